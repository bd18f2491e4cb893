// Points the OpenACC and OpenMP directives in a block at the copy.
#pragma once

#include "clients/translator/checks/array.hpp"
#include "clients/translator/syntax/constructs.hpp"
#include "clients/translator/syntax/edits.hpp"
#include "clients/translator/values/values.hpp"

namespace crosstune::translator {

/// Where only the running program can tell that a clause covers the section, that becomes a
/// requirement of the array. Throws InputError.
void rewrite_data_clauses(Values& values, const std::vector<Construct>& constructs, Array& array,
                          Edits& edits);

} // namespace crosstune::translator
