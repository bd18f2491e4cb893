// Turns `collapse(auto)` and `tile(auto)` into macros.
#pragma once

#include "clients/translator/directive/translation.hpp"
#include "clients/translator/syntax/block.hpp"

namespace crosstune::translator {

struct OpenedNests {
    /// With each line where it was.
    std::string text;
    /// Goes before it, to define the macros.
    std::string heading;
    /// As `Translation::choices`, with those that the request settles.
    std::map<std::string, std::vector<long>> choices;
};

/// Throws InputError for a nest that does not allow its clause.
OpenedNests open_nests(const File& file, const Request& request);

} // namespace crosstune::translator
