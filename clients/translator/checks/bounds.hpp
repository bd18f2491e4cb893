// Whether an array's subscripts stay in its section.
#pragma once

#include "clients/translator/checks/array.hpp"
#include "clients/translator/values/values.hpp"

namespace crosstune::translator {

/// The start and the length that a section has on entry. A dimension's own extent stands in for an
/// empty length.
std::pair<Polynomial, Polynomial> values_of(Values& values, const Array& array,
                                            std::size_t dimension, const Section& section);

/// Finds for each subscript that it stays inside, or a requirement under which it does, or else
/// marks it to be checked each time. With `on_entry` false, no requirement is made for a subscript.
void check_subscripts(Values& values, Array& array, bool on_entry);

} // namespace crosstune::translator
