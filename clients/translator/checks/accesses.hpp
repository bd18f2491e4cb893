#pragma once

#include "clients/translator/checks/array.hpp"

namespace crosstune::translator {

/// Every use of the array in the block, in order. Throws InputError unless each one is an element,
/// written out in the file, whose address goes nowhere.
std::vector<Access> find_accesses(const File& file, const Block& block, const Array& array);

} // namespace crosstune::translator
