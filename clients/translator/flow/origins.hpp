// Which objects an address may come from, wherever in the file it was assigned.
#pragma once

#include "clients/translator/flow/changes.hpp"

#include <set>

namespace crosstune::translator {

struct Origin {
    Entities variables;
    /// Calls of `malloc` and its kin, and `new`.
    std::set<const Node*> allocations;
    /// It may come from somewhere else too, such as a caller in another file.
    bool is_open = false;
    /// It takes a way that is not followed, so it may come even from its own function's objects.
    bool is_untraced = false;
    /// It may come from a function of another file, or from an integer.
    bool is_foreign = false;
    /// The variables and members that it passes through.
    Entities names;
};

class Origins {
public:
    Origins(const File& file, const Block& block, Calls& calls, Changes& changes);

    /// Of the object that an expression is. A `restrict` pointer whose promise covers the whole
    /// block adds only its name.
    Origin of_object(Site object);
    /// Of what a pointer, a container or another holder of addresses leads to.
    Origin of_contents(Site holder);
    /// Of what a variable is or points to, whether or not it is `restrict`.
    Origin of_variable(const Entity& variable);

private:
    struct Search {
        Origin origin;
        bool trusts_restrict = true;
        std::set<Site> visited;
    };

    void add_object(Site object, Search& search);
    void add_contents(Site holder, Search& search);
    void add_call(Site call, Search& search);
    void add_pointer(const Entity& variable, Site near, Search& search);
    void add_parameter(const Entity& parameter, Site near, Search& search);
    void add_this(const Frame& frame, Search& search);
    void add_unknown(Site expression, Search& search);
    [[nodiscard]] bool is_in_dormant_code(const std::string& name) const;

    const File& file_;
    const Block& block_;
    Calls& calls_;
    Changes& changes_;
    /// For code that the block does not run, such as the callers of its function.
    Frame elsewhere_;
    std::unordered_map<Entity, std::vector<const Node*>, Entity::Hash> mentions_;
};

} // namespace crosstune::translator
