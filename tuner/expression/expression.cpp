#include "tuner/expression/expression.hpp"

#include "system/errors.hpp"
#include "tuner/expression/arithmetic.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::expression {
namespace {

constexpr std::size_t max_list_items = 1'000'000;

/// A single value, or a list if `items` is set.
struct Datum {
    Value value;
    std::shared_ptr<const std::vector<Datum>> items;

    [[nodiscard]] const Value& single() const {
        if (items) {
            throw InputError("expected a single value, not a list");
        }
        return value;
    }
    [[nodiscard]] const std::vector<Datum>& list() const {
        if (!items) {
            throw InputError("expected a list, not " + to_text(value));
        }
        return *items;
    }
    [[nodiscard]] bool truth() const { return items ? !items->empty() : is_true(value); }
    bool operator==(const Datum& other) const {
        if (items || other.items) {
            return items && other.items && *items == *other.items;
        }
        return loosely_equal(value, other.value);
    }
};

bool is_member(const Datum& item, const Datum& collection) {
    const auto* text = std::get_if<std::string>(&collection.value);
    if (text != nullptr && std::holds_alternative<std::string>(item.single())) {
        return text->find(to_text(item.value)) != std::string::npos;
    }
    return contains(collection.list(), item);
}

bool compare(Op link, const Datum& a, const Datum& b) {
    switch (link) {
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::in: return is_member(a, b);
    case Op::not_in: return !is_member(a, b);
    case Op::less: return std::is_lt(order(a.single(), b.single()));
    case Op::less_equal: return std::is_lteq(order(a.single(), b.single()));
    case Op::greater: return std::is_gt(order(a.single(), b.single()));
    default: return std::is_gteq(order(a.single(), b.single()));
    }
}

class Evaluator {
public:
    explicit Evaluator(std::span<const Value> names) : names_(names) {}

    Datum operator()(const Node& node) {
        switch (node.op) {
        case Op::literal: return {node.literal};
        case Op::name: return {names_[node.slot]};
        case Op::local: return locals_[locals_.size() - 1 - node.slot];
        case Op::list: return make_list(operands(node));
        case Op::comprehension: return comprehension(node);
        case Op::subscript: return subscript(node);
        case Op::logical_not: return {!operand(node, 0).truth()};
        case Op::logical_and:
        case Op::logical_or: return short_circuit(node);
        case Op::conditional: return operand(node, operand(node, 1).truth() ? 0 : 2);
        case Op::comparison: return {chain(node)};
        case Op::min:
        case Op::max: return extreme(node);
        case Op::len: return {static_cast<std::int64_t>(operand(node, 0).list().size())};
        case Op::range: return range(operands(node));
        case Op::to_list: return make_list(operand(node, 0).list());
        default: break;
        }
        const Datum a = operand(node, 0);
        if (node.operands.size() == 1) {
            return {apply_unary(node.op, a.single())};
        }
        const Datum b = operand(node, 1);
        if (node.op == Op::add && a.items) {
            std::vector<Datum> joined = a.list();
            joined.insert(joined.end(), b.list().begin(), b.list().end());
            return make_list(std::move(joined));
        }
        return {apply_binary(node.op, a.single(), b.single())};
    }

private:
    Datum operand(const Node& node, std::size_t i) { return (*this)(node.operands[i]); }

    std::vector<Datum> operands(const Node& node) {
        std::vector<Datum> values;
        values.reserve(node.operands.size());
        for (const Node& child : node.operands) {
            values.push_back((*this)(child));
        }
        return values;
    }

    void count_items(std::size_t more) {
        if ((list_items_ += more) > max_list_items) {
            throw InputError(fmt::format("lists of more than {} items", max_list_items));
        }
    }

    Datum make_list(std::vector<Datum> items) {
        count_items(items.size());
        return {{}, std::make_shared<const std::vector<Datum>>(std::move(items))};
    }

    Datum short_circuit(const Node& node) {
        for (std::size_t i = 0;; ++i) {
            Datum result = operand(node, i);
            if (i + 1 == node.operands.size() || result.truth() == (node.op == Op::logical_or)) {
                return result;
            }
        }
    }

    bool chain(const Node& node) {
        Datum left = operand(node, 0);
        for (std::size_t i = 0; i < node.links.size(); ++i) {
            Datum right = operand(node, i + 1);
            if (!compare(node.links[i], left, right)) {
                return false;
            }
            left = std::move(right);
        }
        return true;
    }

    Datum comprehension(const Node& node) {
        const Datum sequence = operand(node, 1);
        count_items(sequence.list().size());
        std::vector<Datum> items;
        for (const Datum& item : sequence.list()) {
            locals_.push_back(item);
            if (node.operands.size() == 2 || operand(node, 2).truth()) {
                items.push_back(operand(node, 0));
            }
            locals_.pop_back();
        }
        return make_list(std::move(items));
    }

    Datum subscript(const Node& node) {
        const Datum sequence = operand(node, 0);
        const auto size = static_cast<std::int64_t>(sequence.list().size());
        const std::int64_t position = as_integer(operand(node, 1).single());
        if (position < -size || position >= size) {
            throw InputError(fmt::format("index {} is outside a list of {}", position, size));
        }
        return sequence.list()[position < 0 ? position + size : position];
    }

    Datum extreme(const Node& node) {
        const std::vector<Datum> items =
            node.operands.size() == 1 ? operand(node, 0).list() : operands(node);
        if (items.empty()) {
            throw InputError("min() or max() of an empty list");
        }
        return *std::ranges::min_element(items, [&node](const Datum& a, const Datum& b) {
            return compare(node.op == Op::min ? Op::less : Op::greater, a, b);
        });
    }

    Datum range(const std::vector<Datum>& arguments) {
        const auto argument = [&](std::size_t i) { return as_integer(arguments[i].single()); };
        const std::int64_t end = argument(arguments.size() == 1 ? 0 : 1);
        const std::int64_t step = arguments.size() == 3 ? argument(2) : 1;
        if (step == 0) {
            throw InputError("range() with a step of 0");
        }
        std::vector<Datum> items;
        std::int64_t i = arguments.size() == 1 ? 0 : argument(0);
        for (bool wrapped = false;
             !wrapped && (step > 0 ? i < end : i > end) && items.size() <= max_list_items;
             wrapped = __builtin_add_overflow(i, step, &i)) {
            items.push_back({i});
        }
        return make_list(std::move(items));
    }

    std::span<const Value> names_;
    std::vector<Datum> locals_;
    std::size_t list_items_ = 0;
};

} // namespace

Expression::Expression(std::string text, const Scope& scope, std::string place)
    : text_(std::move(text)), place_(std::move(place)) {
    try {
        Parsed parsed = parse(text_, scope);
        root_ = std::make_shared<const Node>(std::move(parsed.root));
        names_needed_ = parsed.names_needed;
    } catch (const InputError& error) {
        throw InputError(place_ + ": " + error.what());
    }
}

template <class Convert>
auto Expression::evaluate_as(std::span<const Value> names, Convert convert) const {
    try {
        return convert(Evaluator(names)(*root_));
    } catch (const InputError& error) {
        throw InputError(fmt::format(R"({}: {} in "{}")", place_, error.what(), text_));
    }
}

Value Expression::value(std::span<const Value> names) const {
    return evaluate_as(names, [](const Datum& result) { return result.single(); });
}

bool Expression::holds(std::span<const Value> names) const {
    return evaluate_as(names, [](const Datum& result) {
        // Python would take [a < b] as true whatever a and b are, which nobody means.
        const bool bracketed = result.items && result.items->size() == 1;
        return is_true((bracketed ? result.items->front() : result).single());
    });
}

double Expression::real(std::span<const Value> names) const {
    return evaluate_as(names, [](const Datum& result) { return as_real(result.single()); });
}

std::int64_t Expression::integer(std::span<const Value> names) const {
    return evaluate_as(names, [](const Datum& result) {
        const Value whole = apply_unary(Op::floor, result.single());
        return as_integer(loosely_equal(whole, result.value) ? whole : result.value);
    });
}

std::vector<Value> Expression::list(std::span<const Value> names) const {
    return evaluate_as(names, [](const Datum& result) {
        std::vector<Value> values;
        for (const Datum& item : result.list()) {
            values.push_back(item.single());
        }
        return values;
    });
}

} // namespace crosstune::expression
