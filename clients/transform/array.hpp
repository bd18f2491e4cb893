// An array that a clause names, and all that the block does with it.
#pragma once

#include "clients/transform/block.hpp"
#include "clients/transform/directive.hpp"

#include <set>

namespace crosstune::transform {

/// `a[i][j]`, or `a[i][j].x` for an expanded struct.
struct Access {
    const Token* name = nullptr;
    /// What is between each pair of brackets.
    std::vector<Tokens> subscripts;
    /// The member's name, which follows the dot, and its position in the struct.
    const Token* member = nullptr;
    std::size_t member_index = 0;
    bool writes = false;
    /// Whether the order in which the subscripts are evaluated may matter.
    bool has_effects = false;
    /// For `redim`: the last new length and the index within it, where both are constants.
    std::optional<std::pair<long, long>> last_index;
};

struct Array {
    Clause clause;
    Entity variable;
    /// What all the subscripts give.
    CXType element{};
    bool is_const = false;
    bool is_restrict = false;
    /// For `expand`.
    std::vector<std::string> members;
    std::vector<Access> accesses;
    /// Starts the name of everything generated for it, and is the name of the copy.
    std::string copy;

    [[nodiscard]] const std::string& name() const { return clause.array.text; }
    [[nodiscard]] bool is_written() const;
    /// Whether the type gives the extent of a declared dimension.
    [[nodiscard]] bool has_extent(std::size_t dimension) const;
    /// The only indices of a dimension that are written, if those are constants.
    [[nodiscard]] std::optional<std::set<long>> written_indices(const Macros& macros,
                                                                std::size_t dimension) const;
};

/// Finds the variable and checks the clause against its type. Throws InputError.
Array find_array(const File& file, const Block& block, const Clause& clause);

/// The start and the length, each if it is a constant.
std::pair<std::optional<long>, std::optional<long>> bounds_of(const Macros& macros,
                                                              const Section& section);

} // namespace crosstune::transform
