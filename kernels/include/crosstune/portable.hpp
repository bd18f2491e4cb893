// The one header that a portable kernel includes. docs/portable-kernels.md describes the library.
#pragma once

#include <crosstune/atomic.hpp>
#include <crosstune/math.hpp>
#include <crosstune/pack.hpp>
#include <crosstune/prefetch.hpp>
#include <crosstune/range.hpp>
#include <crosstune/small_float.hpp>
#include <crosstune/view.hpp>
#include <crosstune/writes.hpp>

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#include <crosstune/device/queue.hpp>
#elif defined(CROSSTUNE_TARGET_FORM)
#include <crosstune/target/queue.hpp>
#else
#include <crosstune/host/queue.hpp>
#endif
