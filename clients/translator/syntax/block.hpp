// The statement that a directive governs.
#pragma once

#include "clients/translator/syntax/macros.hpp"
#include "clients/translator/syntax/syntax.hpp"

namespace crosstune::translator {

/// The file being translated, seen in each of the three ways.
struct File {
    const Source& source;
    const Syntax& syntax;
    const Macros& macros;

    /// The code in a range that `#if` skips now, and that other options could bring in.
    [[nodiscard]] std::vector<Tokens> dormant_code(Range range) const;
    /// The `#if` lines of a range before and after an offset, to put other code under the same
    /// ones.
    [[nodiscard]] std::pair<std::string, std::string> lines_around(Range range,
                                                                   std::size_t offset) const;
    /// Under `#if 0`.
    [[nodiscard]] bool is_dead(std::size_t offset) const;
};

/// Its range runs from the end of the directive to the end of the statement.
struct Block : Range {
    const HashLine* directive = nullptr;
    const Node* statement = nullptr;
    const Node* function = nullptr;
    /// The statement and all below it.
    std::vector<const Node*> nodes;
};

/// Throws InputError unless control enters only at the top and leaves only at the bottom.
Block find_block(const File& file, const HashLine& directive);

} // namespace crosstune::translator
