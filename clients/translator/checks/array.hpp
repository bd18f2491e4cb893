// An array that a clause names, and all that the block does with it.
#pragma once

#include "clients/translator/directive/directive.hpp"
#include "clients/translator/syntax/block.hpp"
#include "clients/translator/values/condition.hpp"

#include <set>

namespace crosstune::translator {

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
    /// What all the subscripts give: several nodes where a macro uses its argument several times.
    std::vector<const Node*> elements;
    /// The subscripts that may leave the section, and so are checked each time.
    std::set<std::size_t> checked;
    /// Whether the loops around it take it outside the section.
    bool seems_outside = false;
    bool on_device = false;
};

/// An object of another name that may lie in the section, and is then looked for in the copy.
struct Redirection {
    Tokens object;
    bool writes = false;
    bool on_device = false;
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
    std::vector<Redirection> redirections;
    Requirements requirements;
    /// Starts the name of everything generated for it, and is the name of the copy.
    std::string copy;

    [[nodiscard]] const std::string& name() const { return clause.array.text; }
    /// By its own name.
    [[nodiscard]] bool is_written() const;
    /// By any name.
    [[nodiscard]] bool may_change() const;
    [[nodiscard]] bool has_checked_access() const;
    [[nodiscard]] bool locates_elements() const {
        return has_checked_access() || !redirections.empty();
    }
    void require(const Condition& condition, std::size_t place, const std::string& otherwise);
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

} // namespace crosstune::translator
