#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"
#include "clients/translator/values/values.hpp"

#include <fmt/core.h>

#include <climits>

namespace crosstune::translator {
namespace {

long largest_of(CXType type) {
    const long long bits = CHAR_BIT * clang_Type_getSizeOf(type) - (is_unsigned(type) ? 0 : 1);
    return type.kind == CXType_Bool ? 1 : bits >= 63 || bits < 1 ? LONG_MAX : (1L << bits) - 1;
}

bool is_narrow(CXType type) { return clang_Type_getSizeOf(type) < 4; }

} // namespace

Values::Values(const File& file, const Block& block)
    : file_(file), block_(block), calls_(file, block), changes_(file, block, calls_),
      definitions_(file, changes_), declarations_{&file.syntax.root()} {}

Polynomial Values::number(Site expression) {
    if (!numbers_.contains(expression)) {
        // An initialiser may use its own variable.
        numbers_[expression] = prover_.unknown();
        const Polynomial value = compute(expression);
        numbers_[expression] = value.is_valid() ? value : prover_.unknown();
    }
    return numbers_.at(expression);
}

Polynomial Values::unknown_of(CXType type) {
    Polynomial value = prover_.unknown();
    if (is_unsigned(type)) {
        prover_.learn(value, {value});
    }
    return value;
}

Polynomial Values::compute(Site expression) {
    const Node& node = *expression.node;
    const CXType type = node.type();
    if (!is_integer(type) || !file_.source.lines_in(node).empty()) {
        return prover_.unknown();
    }
    if (node.kind() == CXCursor_UnaryExpr || varies_with_options(file_, node)) {
        const auto value = as_written(expression);
        return value ? *value : unknown_of(type);
    }
    if (lies_in_macro(file_, node) && only_measures(node)) {
        if (const auto value = as_written(expression)) {
            return *value;
        }
    }
    if (const Node* operand = converted_operand(node)) {
        return is_integer(operand->type())
                   ? converted(number(expression.at(operand)), operand->type(), type)
                   : unknown_of(type);
    }
    const std::string sign = operator_of(file_, node);
    switch (node.kind()) {
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral: return literal(node);
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr: return loaded(expression);
    case CXCursor_BinaryOperator: return binary(expression);
    case CXCursor_CallExpr: return called(expression);
    case CXCursor_UnaryOperator:
        return sign == "-" || sign == "+"
                   ? number(expression.at(node.children[0])) * (sign == "-" ? -1 : 1)
                   : unknown_of(type);
    case CXCursor_ConditionalOperator: {
        const Node& test = without_conversions(*node.children.at(0));
        if (test.kind() == CXCursor_BinaryOperator && operator_of(file_, test).empty()) {
            // Without its test, a minimum would seem to reach the larger value.
            return unknown_of(type);
        }
        std::vector<Case> cases;
        for (const bool taken : {true, false}) {
            Case each{number(expression.at(node.children.at(taken ? 1 : 2)))};
            add_condition(expression.at(node.children[0]), taken, each.facts);
            cases.push_back(std::move(each));
        }
        return prover_.choice(std::move(cases));
    }
    default: return unknown_of(type);
    }
}

/// Unsigned arithmetic wraps, which sums and products undo again. What divides or compares such a
/// value provides that it is not negative.
Polynomial Values::converted(const Polynomial& value, CXType from, CXType to) {
    const bool widens = largest_of(to) >= largest_of(from) &&
                        clang_Type_getSizeOf(to) >= clang_Type_getSizeOf(from) &&
                        (!is_unsigned(to) || is_unsigned(from) || !is_narrow(to));
    const long constant = value.constant().value_or(-1);
    if (widens || (constant >= 0 && constant <= largest_of(to))) {
        return value;
    }
    const std::vector<Polynomial> fits{Polynomial(largest_of(to)) - value,
                                       value + (is_unsigned(to) ? 0 : largest_of(to))};
    Polynomial result = unknown_of(to);
    prover_.learn(result, {result - value, fits});
    prover_.learn(result, {value - result, fits});
    return result;
}

Polynomial Values::literal(const Node& node) {
    const auto value = constant_of(node.cursor);
    const MacroOrigin origin = file_.syntax.macro_around(node);
    const Token name{{}, Token::Kind::word, origin.name};
    if (origin.name.empty() || file_.macros.constant({&name, 1}) ||
        (!origin.is_whole_body && file_.macros.defines(origin.name))) {
        return value ? Polynomial(*value) : prover_.unknown();
    }
    return origin.is_whole_body && can_name_macro(origin.name) ? prover_.on_entry(origin.name)
                                                               : prover_.unknown();
}

Polynomial Values::loaded(Site name) {
    const Entity entity = name.node->entity();
    const CXType type = name.node->type();
    if (const auto value = declared_value(entity)) {
        return *value;
    }
    if (entity.kind() == CXCursor_EnumConstantDecl) {
        const std::string text = spelling_of(name);
        return text.empty() ? prover_.unknown() : prover_.on_entry(text);
    }
    if (name.frame == &declarations_ && !clang_isConstQualifiedType(entity.type())) {
        return prover_.unknown();
    }
    if (name.frame != &declarations_ && changes_.is_tracked(entity, *name.node)) {
        return local_number(entity, definitions_.at(entity, name), name);
    }
    if (const auto argument = Calls::argument_for(entity, *name.frame);
        argument && clang_isConstQualifiedType(without_reference(entity.type()))) {
        // A constant reference has its argument's value, if nothing can change that.
        const Node& given = without_conversions(*argument->node);
        if (!names_variable(given) || changes_.is_tracked(given.entity(), given)) {
            return given.is({CXCursor_ArraySubscriptExpr, CXCursor_UnaryOperator})
                       ? unknown_of(type)
                       : number(*argument);
        }
    }
    const auto object = steady_object(name);
    if (!object) {
        return unknown_of(type);
    }
    return prover_.on_entry(object->guard.empty()
                                ? object->like
                                : fmt::format("{} ? {} : 0", object->guard, object->like),
                            is_unsigned(type));
}

Polynomial Values::local_number(const Entity& variable, Definition definition, Site use) {
    const Site origin = use.at(definition.node);
    if (definition.kind == Definition::Kind::assigned) {
        return number(origin);
    }
    if (definition.kind == Definition::Kind::initial) {
        if (const auto argument = Calls::argument_for(variable, *use.frame)) {
            return number(*argument);
        }
        const std::string text = initial_spelling(use);
        return text.empty() ? unknown_of(variable.type())
                            : prover_.on_entry(text, is_unsigned(variable.type()));
    }
    if (definition.kind == Definition::Kind::stepped && !is_narrow(variable.type())) {
        const Polynomial start =
            local_number(variable, definitions_.at_start(variable, origin), use);
        if (const auto added = progress(variable, origin)) {
            return start + *added;
        }
    }
    const Site same = definition.kind == Definition::Kind::stepped ? use : origin;
    if (!unknowns_.contains({same, variable.name()})) {
        unknowns_[{same, variable.name()}] = unknown_of(variable.type());
    }
    return unknowns_.at({same, variable.name()});
}

std::optional<Polynomial> Values::progress(const Entity& variable, Site loop) {
    const auto step = definitions_.step_of(variable, *loop_of(*loop.node));
    if (!step) {
        return std::nullopt;
    }
    const Polynomial amount = step->amount == nullptr ? 1 : number(loop.at(step->amount));
    return prover_.is_known_on_entry(amount) ? std::optional(amount * step->sign * counter_of(loop))
                                             : std::nullopt;
}

Polynomial Values::counter_of(Site loop) {
    if (!counters_.contains(loop)) {
        counters_[loop] = prover_.counter();
    }
    return counters_.at(loop);
}

Polynomial Values::binary(Site expression) {
    const Node& node = *expression.node;
    const std::string sign = operator_of(file_, node);
    const CXType type = node.type();
    if (!is_one_of(sign, {"+", "-", "*", "/", "%", "&", "<<", ">>"}) ||
        !is_integer(node.children[0]->type())) {
        return unknown_of(type);
    }
    const Polynomial a = number(expression.at(node.children[0]));
    const Polynomial b = number(expression.at(node.children[1]));
    if (is_one_of(sign, {"+", "-", "*"})) {
        return sign == "+" ? a + b : sign == "-" ? a - b : a * b;
    }
    if (is_one_of(sign, {"/", "%"})) {
        return sign == "/" ? divided(a, b, type) : remainder(a, b, type);
    }
    if (const long bits = b.constant().value_or(-1); sign != "&" && bits >= 0 && bits < 31) {
        return sign == "<<" ? a * (1L << bits) : divided(a, 1L << bits, type);
    }
    Polynomial result = unknown_of(type);
    for (const Polynomial& mask : sign == "&" ? std::vector{a, b} : std::vector<Polynomial>()) {
        prover_.learn(result, {result, {mask}});
        prover_.learn(result, {mask - result, {mask}});
    }
    return result;
}

Polynomial Values::divided(const Polynomial& dividend, const Polynomial& divisor, CXType type) {
    const std::vector<Polynomial> plain{dividend, divisor - 1};
    std::vector<Polynomial> unwrapped = plain;
    if (is_unsigned(type)) {
        unwrapped.push_back(Polynomial(largest_of(type)) - dividend);
    }
    if (dividend.constant() >= 0 && divisor.constant() > 0) {
        return prover_.quotient(dividend, divisor);
    }
    Polynomial result = unknown_of(type);
    if (prover_.is_known_on_entry(dividend) && prover_.is_known_on_entry(divisor)) {
        const Polynomial exact = prover_.quotient(dividend, divisor);
        prover_.learn(result, {exact - result, plain});
        prover_.learn(result, {result - exact, unwrapped});
        return result;
    }
    prover_.learn(result, {dividend - divisor * result, plain});
    prover_.learn(result, {divisor * result + divisor - 1 - dividend, unwrapped});
    return result;
}

Polynomial Values::remainder(const Polynomial& dividend, const Polynomial& divisor, CXType type) {
    Polynomial result = unknown_of(type);
    // The divisor is not 0, or the program would have stopped.
    prover_.learn(result, {divisor - 1 - result, {divisor}});
    if (!is_unsigned(type)) {
        prover_.learn(result, {result, {dividend}});
    }
    return result;
}

Polynomial Values::called(Site call) {
    const Node& node = *call.node;
    const std::string name = node.entity().name();
    const std::vector<const Node*> arguments = arguments_of(node);
    if (container_method(node) == "size") {
        const Place container = object_or_pointee(call.at(object_of(node)));
        if (container.is_exact && container.guard.empty() && changes_.containers_are_steady()) {
            return prover_.on_entry(container.like + " . size ( )", true);
        }
    }
    if (node.entity().is_system() && is_one_of(name, {"min", "max"}) && arguments.size() == 2) {
        const Polynomial a = number(call.at(arguments[0]));
        const Polynomial b = number(call.at(arguments[1]));
        const Polynomial lead = name == "max" ? a - b : b - a;
        const auto wraps = is_unsigned(node.type()) ? std::vector{a, b} : std::vector<Polynomial>();
        return prover_.choice({{a, {{lead, wraps, true}}}, {b, {{lead * -1, wraps, true}}}});
    }
    const auto result = call.frame == &declarations_ ? std::nullopt : calls_.result_of(call);
    return result ? number(*result) : unknown_of(node.type());
}

} // namespace crosstune::translator
