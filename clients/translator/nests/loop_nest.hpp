// The loops under a parallel directive that could all be shared out, or cut into tiles.
#pragma once

#include "clients/translator/syntax/constructs.hpp"

namespace crosstune::translator {

/// `for (i = first; i < limit; step)`
struct NestLoop {
    const Node* statement = nullptr;
    Entity variable;
    /// If not, it was declared before the loop.
    bool declares = false;
    const Node* first = nullptr;
    const Node* condition = nullptr;
    const Node* limit = nullptr;
    /// It counts up by one, while `<` or `<=` holds.
    bool counts_up = false;
    bool includes_limit = false;
};

struct LoopNest {
    /// From the outermost. The directive vouches for the first, and the others are shown to have
    /// independent iterations, taking arrays of different names not to overlap.
    std::vector<NestLoop> loops;
    /// Where, and why, the next loop is not among them.
    std::size_t stop = 0;
    std::string reason;
};

LoopNest find_nest(const File& file, const Construct& construct);

} // namespace crosstune::translator
