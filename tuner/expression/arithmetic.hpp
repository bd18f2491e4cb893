// Python's operators on single values. Failures are InputErrors.
#pragma once

#include "tuner/expression/syntax.hpp"

#include <compare>

namespace crosstune::expression {

Value apply_binary(Op op, const Value& a, const Value& b);
Value apply_unary(Op op, const Value& a);
std::partial_ordering order(const Value& a, const Value& b);
bool is_true(const Value& value);
double as_real(const Value& value);
/// Only integers and booleans.
std::int64_t as_integer(const Value& value);

} // namespace crosstune::expression
