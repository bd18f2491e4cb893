// The tests before a block, which decide whether it runs on the copies or as it was written.
#pragma once

#include "clients/translator/checks/aliases.hpp"

namespace crosstune::translator {

/// Adds what the source cannot show: that the array has the section, and that no other array,
/// thread or device has its memory. `others` are the arrays of this directive and of those around
/// it.
void require_on_entry(const Block& block, const Aliasing& aliasing,
                      const std::vector<const Array*>& others, bool offloads, Array& array);

/// Sets the variable `fits` to whether all the requirements hold, and says once which does not.
/// With `can_fall_back` false, that stops the program.
std::string test_requirements(const File& file, const std::vector<Array>& arrays,
                              const std::string& fits, bool can_fall_back);

} // namespace crosstune::translator
