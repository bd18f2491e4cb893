// Points the OpenACC and OpenMP directives in a block at the copy.
#pragma once

#include "clients/transform/array.hpp"
#include "clients/transform/constructs.hpp"
#include "clients/transform/edits.hpp"

namespace crosstune::transform {

/// `scalars` are the variables that the rewritten subscripts use. Throws InputError.
void rewrite_data_clauses(const File& file, const std::vector<Construct>& constructs,
                          const Block& block, const Array& array,
                          const std::vector<std::string>& scalars, Edits& edits);

} // namespace crosstune::transform
