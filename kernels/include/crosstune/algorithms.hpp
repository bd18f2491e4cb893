// The one header that an application includes for map, filter, reduce and chains of them.
// docs/algorithms.md describes them. Unlike portable.hpp, it uses the standard library.
#pragma once

// Of a function that lacks CROSSTUNE_FUNCTION nvcc would only warn, and then leave the call out.
#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_diagnostic push
#pragma nv_diag_error 20011, 20014
#endif

#include <crosstune/algorithms/chain.hpp>

#if defined(__NVCC__) && defined(__CUDACC__)
#pragma nv_diagnostic pop
#endif
