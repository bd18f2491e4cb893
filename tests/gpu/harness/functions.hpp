#pragma once

#include "tests/gpu/harness/simt.hpp"

#include <vector>

namespace simt {

/// Those announced since the last call, as by the initialisers of a library that was just loaded.
std::vector<Function> take_functions();

} // namespace simt
