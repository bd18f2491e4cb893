// What must be true when a block is entered, as C that the translated program evaluates.
#pragma once

#include <string>
#include <vector>

namespace crosstune::translator {

struct Condition {
    std::string text;

    static Condition always() { return {"1"}; }
    static Condition never() { return {"0"}; }

    [[nodiscard]] bool is_always() const { return text == "1"; }
    [[nodiscard]] bool is_never() const { return text == "0"; }
};

inline Condition both(const Condition& a, const Condition& b) {
    if (a.is_never() || b.is_always() || a.text == b.text) {
        return a;
    }
    return a.is_always() || b.is_never() ? b : Condition{"(" + a.text + " && " + b.text + ")"};
}

inline Condition either(const Condition& a, const Condition& b) {
    if (a.is_always() || b.is_never() || a.text == b.text) {
        return a;
    }
    return a.is_never() || b.is_always() ? b : Condition{"(" + a.text + " || " + b.text + ")"};
}

/// Unless it holds, a copy cannot stand in for the array.
struct Requirement {
    Condition condition;
    /// The offset that the message names.
    std::size_t place = 0;
    std::string otherwise;
    /// `#if` lines to put round the test, where it concerns code that they skip.
    std::string before;
    std::string after;
};
using Requirements = std::vector<Requirement>;

} // namespace crosstune::translator
