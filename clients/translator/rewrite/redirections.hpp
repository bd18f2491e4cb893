// Finding an element as the program runs, where it may lie in the copy or in the original.
#pragma once

#include "clients/translator/checks/array.hpp"
#include "clients/translator/syntax/edits.hpp"

namespace crosstune::translator {

/// The functions that the array's checked subscripts and redirections call; empty if it has none.
std::string locating_functions(const Array& array);

/// The variables that those calls pass.
std::string declare_locating(const Array& array);

/// In place of `rewrite_accesses`, for an access with a checked subscript.
void rewrite_checked(const File& file, const Array& array, const Access& access, Edits& edits);

void wrap_redirections(const File& file, const Array& array, Edits& edits);

} // namespace crosstune::translator
