// The integers and addresses that a block computes, in terms of what is known when it is entered.
// Names and macros stay symbols, since a translation may be compiled with other values for them.
// numbers.cpp has the integers, places.cpp the addresses, guards.cpp what loops and branches show,
// and spellings.cpp the names that can be used before the block.
#pragma once

#include "clients/translator/flow/definitions.hpp"
#include "clients/translator/values/prover.hpp"

namespace crosstune::translator {

struct Extent {
    Polynomial address;
    Polynomial bytes;
};

/// Where an object lies.
struct Place {
    std::optional<Polynomial> address;
    /// An object of its type, as it can be written before the block. Empty if there is none.
    std::string like;
    /// Whether `like` is this very object, provided that `guard`, if there is one, is true.
    bool is_exact = false;
    std::string guard;
    /// Memory that it cannot leave, such as a declared array.
    std::optional<Extent> within;
};

class Values {
public:
    Values(const File& file, const Block& block);

    [[nodiscard]] const File& file() const { return file_; }
    [[nodiscard]] const Block& block() const { return block_; }
    Calls& calls() { return calls_; }
    Changes& changes() { return changes_; }
    Prover& prover() { return prover_; }

    Polynomial number(Site expression);
    /// An expression from a directive, as it is on entry.
    Polynomial number(Tokens expression);
    /// Of an expression that is an object.
    Place place(Site object);
    /// Of what a pointer points to, or of an array's first element.
    Place pointee(Site pointer);
    /// Of a container's elements.
    Place elements(Site container);
    /// Nothing if it has no `like`.
    std::optional<Polynomial> size_of(const Place& place);

    /// What is true whenever control reaches a site.
    Facts facts_at(Site site);
    /// Whether nothing but loops decides that control reaches it.
    [[nodiscard]] bool is_unguarded(Site site) const;

private:
    // numbers.cpp
    Polynomial compute(Site expression);
    Polynomial unknown_of(CXType type);
    Polynomial converted(const Polynomial& value, CXType from, CXType to);
    Polynomial literal(const Node& node);
    Polynomial loaded(Site name);
    Polynomial local_number(const Entity& variable, Definition definition, Site use);
    Polynomial binary(Site expression);
    Polynomial divided(const Polynomial& dividend, const Polynomial& divisor, CXType type);
    Polynomial remainder(const Polynomial& dividend, const Polynomial& divisor, CXType type);
    Polynomial called(Site call);
    /// What a loop has added to a variable so far, in its own units.
    std::optional<Polynomial> progress(const Entity& variable, Site loop);
    Polynomial counter_of(Site loop);

    // places.cpp
    Place variable_place(Site name);
    Place member_place(Site member);
    Place object_of_frame(const Frame& frame);
    /// Of an object, or of what a pointer to it points to.
    Place object_or_pointee(Site base);
    Place local_pointee(const Entity& variable, Definition definition, Site use);
    Place loaded_pointee(Site name);
    Place pointee_of(const Place& pointer, CXType type);
    Place moved(Place place, const Polynomial& elements);
    Place exactly(const std::string& object, const std::string& guard, CXType type);
    /// The object that a name stands for, if it has one value while the block runs.
    std::optional<Place> steady_object(Site name);

    // guards.cpp
    void add_condition(Site condition, bool is_true, Facts& into);
    void add_comparison(Site comparison, const std::string& sign, Facts& into);
    void add_loop(Site loop, Facts& into);
    void add_exits(Site statement, const Node& use, Facts& into);
    std::optional<Polynomial> comparable(Site operand);

    // spellings.cpp
    /// What a name means at the directive.
    [[nodiscard]] std::optional<Entity> meaning_of(const std::string& name) const;
    /// How a variable or an enumerator can be written before the block; empty if it cannot.
    [[nodiscard]] std::string spelling_of(Site name) const;
    /// The same, for a local that the frame's code has not changed.
    std::string initial_spelling(Site name);
    [[nodiscard]] bool can_name_macro(const std::string& macro) const;
    /// The node's own text as a symbol, if that gives its value on entry too.
    std::optional<Polynomial> as_written(Site expression);
    /// The value of a constant, if no option can change what it is declared as.
    std::optional<Polynomial> declared_value(const Entity& constant);
    std::optional<Polynomial> parse(Tokens expression);
    std::optional<Polynomial> parse_word(const Token& word);

    const File& file_;
    const Block& block_;
    Calls calls_;
    Changes changes_;
    Definitions definitions_;
    Prover prover_;
    /// For initialisers of constants, which belong to no call.
    Frame declarations_;
    std::map<Site, Polynomial> numbers_;
    std::map<Site, Polynomial> counters_;
    std::map<std::pair<Site, std::string>, Polynomial> unknowns_;
    std::map<Site, Facts> loop_facts_;
};

/// The tokens with one space between them, so that equal expressions have equal text.
std::string canonical_text(Tokens tokens);

} // namespace crosstune::translator
