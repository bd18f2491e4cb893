// Which variables may take an address from which, anywhere in the file and in any order. A struct's
// member stands for that member of every such struct.
#pragma once

#include "clients/translator/syntax/block.hpp"

#include <unordered_map>

namespace crosstune::translator {

class Flows {
public:
    explicit Flows(const File& file);

    /// These and all that their addresses may reach.
    [[nodiscard]] Entities downstream(Entities from) const;
    /// These and all that their addresses may come from.
    [[nodiscard]] Entities upstream(Entities from) const;
    /// Whether it is passed to a function that is defined in another file.
    [[nodiscard]] bool leaves_file(const Entity& variable) const;
    /// Whether its address goes where it is not followed: to an integer, or to a system library.
    [[nodiscard]] bool is_obscured(const Entity& variable) const;

private:
    using Edges = std::unordered_map<Entity, Entities, Entity::Hash>;

    void add(const Node& node);
    void add_call(const Node& call);
    void add_dormant(Tokens statement);
    void connect(const Entities& from, const Entity& to);
    void gather(const Node& node, bool address, Entities& into) const;
    [[nodiscard]] Entities sources(const Node& expression, bool address) const;

    const File& file_;
    Edges forward_;
    Edges backward_;
    Entities leaving_;
    Entities obscured_;
};

} // namespace crosstune::translator
