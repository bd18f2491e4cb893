#include "tuner/expression/arithmetic.hpp"

#include "system/errors.hpp"

#include <cmath>

namespace crosstune::expression {
namespace {

using Integer = std::int64_t;

bool is_integer(const Value& value) {
    return std::holds_alternative<Integer>(value) || std::holds_alternative<bool>(value);
}

bool is_string(const Value& value) { return std::holds_alternative<std::string>(value); }

void check_overflow(bool overflowed) {
    if (overflowed) {
        throw InputError("the result does not fit in 64 bits");
    }
}

void check_divisor(bool is_zero) {
    if (is_zero) {
        throw InputError("division by zero");
    }
}

Integer multiply(Integer a, Integer b) {
    Integer product = 0;
    check_overflow(__builtin_mul_overflow(a, b, &product));
    return product;
}

Integer power(Integer base, Integer exponent) {
    Integer result = 1;
    for (; exponent > 0; exponent /= 2) {
        result = exponent % 2 == 1 ? multiply(result, base) : result;
        base = exponent > 1 ? multiply(base, base) : base;
    }
    return result;
}

Integer shift(Op op, Integer a, Integer count) {
    if (count < 0) {
        throw InputError("negative shift count");
    }
    if (op == Op::shift_right) {
        return a >> std::min<Integer>(count, 63);
    }
    check_overflow(a != 0 && (count > 63 || (a << count) >> count != a));
    return a == 0 ? 0 : a << count;
}

Integer on_integers(Op op, Integer a, Integer b) {
    Integer result = 0;
    switch (op) {
    case Op::add: check_overflow(__builtin_add_overflow(a, b, &result)); return result;
    case Op::subtract: check_overflow(__builtin_sub_overflow(a, b, &result)); return result;
    case Op::multiply: return multiply(a, b);
    case Op::power: return power(a, b);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left:
    case Op::shift_right: return shift(op, a, b);
    default: break;
    }
    check_divisor(b == 0);
    if (b == -1) {
        return op == Op::modulo ? 0 : multiply(a, -1);
    }
    const bool rounds_up = a % b != 0 && (a < 0) != (b < 0);
    return op == Op::modulo ? a % b + (rounds_up ? b : 0) : a / b - (rounds_up ? 1 : 0);
}

double on_reals(Op op, double a, double b) {
    switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::power: check_divisor(a == 0 && b < 0); return std::pow(a, b);
    case Op::divide: check_divisor(b == 0); return a / b;
    case Op::floor_divide:
    case Op::modulo: break;
    default: throw InputError("bit operations need integers");
    }
    check_divisor(b == 0);
    double remainder = std::fmod(a, b);
    if (remainder != 0 && (remainder < 0) != (b < 0)) {
        remainder += b;
    }
    return op == Op::modulo ? remainder : std::round((a - remainder) / b);
}

Integer to_whole(double rounded) {
    check_overflow(std::isnan(rounded) || rounded < -0x1p63 || rounded >= 0x1p63);
    return static_cast<Integer>(rounded);
}

} // namespace

double as_real(const Value& value) {
    if (is_string(value)) {
        throw InputError("expected a number, not the string \"" + to_text(value) + "\"");
    }
    return is_integer(value) ? static_cast<double>(as_integer(value)) : std::get<double>(value);
}

std::int64_t as_integer(const Value& value) {
    if (const auto* integer = std::get_if<Integer>(&value)) {
        return *integer;
    }
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag ? 1 : 0;
    }
    throw InputError("expected an integer, not " + to_text(value));
}

bool is_true(const Value& value) {
    return is_string(value) ? !std::get<std::string>(value).empty() : as_real(value) != 0;
}

Value apply_binary(Op op, const Value& a, const Value& b) {
    if (is_integer(a) && is_integer(b) && op != Op::divide &&
        (op != Op::power || as_integer(b) >= 0)) {
        return on_integers(op, as_integer(a), as_integer(b));
    }
    if (op == Op::add && is_string(a) && is_string(b)) {
        return to_text(a) + to_text(b);
    }
    const double result = on_reals(op, as_real(a), as_real(b));
    if (!std::isfinite(result)) {
        throw InputError("the result is not a finite real number");
    }
    return result;
}

Value apply_unary(Op op, const Value& a) {
    const bool whole = is_integer(a);
    const double real = as_real(a);
    switch (op) {
    case Op::invert: return ~as_integer(a);
    case Op::to_float: return real;
    case Op::to_int: return whole ? as_integer(a) : to_whole(std::trunc(real));
    case Op::ceil: return whole ? as_integer(a) : to_whole(std::ceil(real));
    case Op::floor: return whole ? as_integer(a) : to_whole(std::floor(real));
    default: break;
    }
    const bool flips = op == Op::negate || (op == Op::abs && real < 0);
    return apply_binary(Op::multiply, a, Integer{flips ? -1 : 1});
}

std::partial_ordering order(const Value& a, const Value& b) {
    if (is_string(a) && is_string(b)) {
        return std::get<std::string>(a) <=> std::get<std::string>(b);
    }
    if (is_integer(a) && is_integer(b)) {
        return as_integer(a) <=> as_integer(b);
    }
    return as_real(a) <=> as_real(b);
}

bool loosely_equal(const Value& a, const Value& b) {
    return is_string(a) == is_string(b) && std::is_eq(order(a, b));
}

} // namespace crosstune::expression
