// Every use of memory by a block and by the functions that it calls, other than of a plain
// variable.
#pragma once

#include "clients/translator/flow/origins.hpp"
#include "clients/translator/values/values.hpp"

namespace crosstune::translator {

struct Touch {
    /// An object; or an argument of a function whose code is not seen.
    Site site;
    bool is_object = true;
    bool writes = false;
    /// The kinds of value that it may read or write, as `kinds_in` gives them.
    unsigned kinds = 0;
    Origin origin;
    /// The count of `memcpy` and its kin.
    const Node* bytes = nullptr;
    /// The offset in the block that leads to it.
    std::size_t place = 0;
};

std::vector<Touch> find_touches(Values& values, Origins& origins);

/// Memory that holds all that it uses, if there is a formula for that.
std::optional<Extent> extent_of(Values& values, const Touch& touch);

} // namespace crosstune::translator
