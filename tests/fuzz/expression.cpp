// The input is an expression. Its fast form must agree with the plain one wherever it answers.
#include "tests/fuzz/target.hpp"
#include "tuner/expression/arithmetic.hpp"
#include "tuner/expression/numeric.hpp"

#include <cmath>
#include <limits>

namespace crosstune::fuzz {
namespace {

using Integer = std::int64_t;

const expression::Scope scope{.sizes = {"n"}, .parameters = {"a", "b", "s"}};
const std::vector<std::vector<Value>> points{
    {Integer{1000}, Integer{4}, 0.5, std::string("static")},
    {Integer{1000}, Integer{-3}, Integer{0}, true},
    {std::numeric_limits<Integer>::max(), std::numeric_limits<Integer>::min(), 1e308, Integer{-1}},
};

void evaluate(const expression::Expression& plain, expression::NumericExpression& fast,
              const std::vector<Value>& point) {
    std::vector<double> numbers;
    for (const Value& value : point) {
        numbers.push_back(expression::numeric_value(value));
    }
    const double quick = fast(numbers.data());
    const auto value = unless_refused(plain.place(), [&] { return plain.value(point); });
    if (!std::isnan(quick)) {
        require(value && expression::numeric_value(*value) == quick, "both forms agree");
    }
    if (value && std::holds_alternative<double>(*value)) {
        require(std::isfinite(std::get<double>(*value)), "a result is finite");
    }
}

void try_expression(const std::string& text) {
    const auto plain =
        unless_refused("here", [&] { return expression::Expression(text, scope, "here"); });
    if (!plain) {
        return;
    }
    expression::NumericExpression fast(expression::parse(text, scope).root);
    for (const auto& point : points) {
        evaluate(*plain, fast, point);
    }
    const auto needed = std::span(points[0]).first(plain->names_needed());
    unless_refused("here", [&] { return plain->holds(needed); });
    unless_refused("here", [&] { return plain->integer(needed); });
    unless_refused("here", [&] { return plain->list(needed); });
}

} // namespace

void try_input(std::string_view input) { try_expression(std::string(input)); }

} // namespace crosstune::fuzz
