#pragma once

#include "schema/value.hpp"

#include <memory>
#include <span>
#include <vector>

namespace crosstune::expression {

struct Node;

/// The names that an expression may use. Values are passed in the same order: sizes first.
struct Scope {
    std::vector<std::string> sizes;
    std::vector<std::string> parameters;
};

/// An expression with Python's rules and 64-bit integers.
/// Every failure is an InputError that starts with `place`.
class Expression {
public:
    Expression(std::string text, const Scope& scope, std::string place);

    [[nodiscard]] Value value(std::span<const Value> names) const;
    [[nodiscard]] bool holds(std::span<const Value> names) const;
    [[nodiscard]] double real(std::span<const Value> names) const;
    /// A float is accepted if it is whole, since `n / 2` is one.
    [[nodiscard]] std::int64_t integer(std::span<const Value> names) const;
    [[nodiscard]] std::vector<Value> list(std::span<const Value> names) const;

    /// How many of the scope's names, from the first, must have values.
    [[nodiscard]] std::size_t names_needed() const { return names_needed_; }
    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] const std::string& place() const { return place_; }

private:
    template <class Convert>
    auto evaluate_as(std::span<const Value> names, Convert convert) const;

    std::string text_;
    std::string place_;
    std::shared_ptr<const Node> root_;
    std::size_t names_needed_ = 0;
};

/// Python's `==`, by which 1, 1.0 and true are equal.
bool loosely_equal(const Value& a, const Value& b);

} // namespace crosstune::expression
