// The code around a block: for each array, a copy in the new layout.
#pragma once

#include "clients/translator/checks/array.hpp"

namespace crosstune::translator {

/// Evaluates the sections and the strides, once.
std::string declare_shape(const File& file, const Array& array, bool offloads);

std::string copy_in(const File& file, const Block& block, const Array& array);

/// The pointer that the block uses.
std::string declare_copy(const Array& array);

/// Copies back what may have been written, and frees.
std::string copy_out(const File& file, const Array& array);

} // namespace crosstune::translator
