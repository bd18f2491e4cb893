// Which assignment gives a local variable the value that it has at some point.
#pragma once

#include "clients/translator/flow/changes.hpp"

namespace crosstune::translator {

struct Definition {
    enum class Kind : unsigned char {
        /// It still has the value with which the frame's code started.
        initial,
        /// `node` is the expression that was assigned.
        assigned,
        /// `node` is a `for` statement, and only its third part changes the variable.
        stepped,
        /// Two uses that get the same `node` have the same value.
        unknown
    };

    Kind kind = Kind::unknown;
    const Node* node = nullptr;
};

/// A `for` statement that has all of its parts.
struct Loop {
    const Node* start;
    const Node* test;
    const Node* step;
    const Node* body;
};
std::optional<Loop> loop_of(const Node& statement);

/// What a loop's third part adds to a variable: `sign` times `amount`, which is null for 1.
struct Step {
    int sign = 1;
    const Node* amount = nullptr;
};

class Definitions {
public:
    Definitions(const File& file, Changes& changes) : file_(file), changes_(changes) {}

    Definition at(const Entity& variable, Site use);
    /// Before a loop's first iteration.
    Definition at_start(const Entity& variable, Site loop);
    std::optional<Step> step_of(const Entity& variable, const Loop& loop);

    /// Whether `earlier` is compiled as it is now wherever `later` is, under any options.
    [[nodiscard]] bool is_certain(const Node& earlier, const Node& later) const;
    /// The `switch`, or all of `code`, from which control can jump into a statement; else null.
    const Node* jumps_into(const Node& statement, const Node& code);

private:
    Definition climb(const Entity& variable, Site from, const Node& use);
    std::optional<Definition> among_siblings(const Entity& variable, Site child, const Node& use);
    Definition in_statement(const Entity& variable, const Node& statement, const Node& use);

    const File& file_;
    Changes& changes_;
    std::map<const Node*, std::vector<const Node*>> labels_;
};

} // namespace crosstune::translator
