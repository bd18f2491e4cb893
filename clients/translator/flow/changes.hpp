// Where variables are written, and which keep their values while a block runs.
#pragma once

#include "clients/translator/flow/calls.hpp"
#include "clients/translator/syntax/use.hpp"

#include <unordered_map>

namespace crosstune::translator {

/// What the code does with the variable or member itself, and not with what it points to.
Use use_of_name(const File& file, const Node& name);

class Changes {
public:
    Changes(const File& file, const Block& block, const Calls& calls);

    /// Its declarations, and the names of it that may write it, in the tree that holds `near`.
    const std::vector<const Node*>& writes(const Entity& variable, const Node& near);
    bool is_written_in(const Entity& variable, const Node& code);
    /// Whether its address is taken, so that it may be used under another name.
    bool escapes(const Entity& variable, const Node& near);
    /// Whether code that `#if` skips may write a variable of that name.
    [[nodiscard]] bool is_written_unseen(const Entity& variable, const Range& code) const;
    /// A local whose every change is among `writes`.
    bool is_tracked(const Entity& variable, const Node& near);

    /// Whether a variable or member has one value for as long as the block runs.
    bool is_steady(const Entity& entity);
    /// Whether the size and the elements of every container stay where they are.
    [[nodiscard]] bool containers_are_steady() const {
        return !containers_change_ && !calls_.runs_unseen_code();
    }
    /// Whether an expression, written at an offset of the block, has the value that it had on
    /// entry.
    [[nodiscard]] bool keeps_value(Tokens expression) const;

private:
    struct Index {
        std::unordered_map<Entity, std::vector<const Node*>, Entity::Hash> writes;
        Entities escaping;
        Entities written_in_lambdas;
    };

    Index& index_of(const Node& near);
    void note_store(const Node& object);
    void note_system_call(const Node& call);

    const File& file_;
    const Block& block_;
    const Calls& calls_;
    std::map<const Node*, Index> indices_;
    /// What the block writes by name, and the kinds of value that it stores by name and otherwise.
    Entities written_;
    unsigned named_stores_ = 0;
    unsigned other_stores_ = 0;
    bool containers_change_ = false;
};

} // namespace crosstune::translator
