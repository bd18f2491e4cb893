#include "system/errors.hpp"
#include "system/text.hpp"
#include "tuner/expression/syntax.hpp"
#include "tuner/expression/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::expression {
namespace {

constexpr int max_depth = 200;

struct Binary {
    Op op;
    int precedence;
};

const std::map<std::string, Binary> binaries{
    {"|", {Op::bit_or, 1}},      {"^", {Op::bit_xor, 2}},       {"&", {Op::bit_and, 3}},
    {"<<", {Op::shift_left, 4}}, {">>", {Op::shift_right, 4}},  {"+", {Op::add, 5}},
    {"-", {Op::subtract, 5}},    {"*", {Op::multiply, 6}},      {"/", {Op::divide, 6}},
    {"%", {Op::modulo, 6}},      {"//", {Op::floor_divide, 6}},
};

const std::map<std::string, Op> comparisons{
    {"==", Op::equal},  {"!=", Op::not_equal},     {"<", Op::less}, {"<=", Op::less_equal},
    {">", Op::greater}, {">=", Op::greater_equal}, {"in", Op::in},
};

const std::map<std::string, Op> prefixes{{"-", Op::negate}, {"+", Op::plus}, {"~", Op::invert}};

struct Function {
    Op op;
    std::size_t most_arguments;
};

const std::map<std::string, Function> functions{
    {"min", {Op::min, SIZE_MAX}}, {"max", {Op::max, SIZE_MAX}}, {"abs", {Op::abs, 1}},
    {"len", {Op::len, 1}},        {"range", {Op::range, 3}},    {"list", {Op::to_list, 1}},
    {"int", {Op::to_int, 1}},     {"float", {Op::to_float, 1}}, {"ceil", {Op::ceil, 1}},
    {"floor", {Op::floor, 1}},
};

void check_depth(int depth) {
    if (depth > max_depth) {
        throw InputError(fmt::format("nested more than {} levels deep", max_depth));
    }
}

void add_operand(Node& node, Node operand) {
    node.height = std::max(node.height, operand.height + 1);
    check_depth(node.height);
    node.operands.push_back(std::move(operand));
}

template <class... Operands>
Node make(Op op, Operands... operands) {
    Node node{.op = op};
    (add_operand(node, std::move(operands)), ...);
    return node;
}

/// Builds the tree. A name is left as text, because a comprehension binds its variable after
/// the item that uses it.
class Parser {
public:
    explicit Parser(std::string_view text) : tokens_(tokenize(text)) {}

    Node whole() {
        Node root = conditional();
        if (next().kind != Token::Kind::end) {
            fail("an operator");
        }
        return root;
    }

private:
    [[nodiscard]] const Token& next() const { return tokens_[at_]; }

    bool accept(std::string_view text) {
        const bool found = next().text == text;
        at_ += found ? 1 : 0;
        return found;
    }

    void expect(std::string_view text) {
        if (!accept(text)) {
            fail(fmt::format(R"("{}")", text));
        }
    }

    [[noreturn]] void fail(std::string_view wanted) const {
        throw InputError(fmt::format(
            "expected {} at column {}, found {}", wanted, next().column,
            next().kind == Token::Kind::end ? "the end" : fmt::format(R"("{}")", next().text)));
    }

    Node nested(Node (Parser::*rule)()) {
        check_depth(++depth_);
        Node node = (this->*rule)();
        --depth_;
        return node;
    }

    Node conditional() {
        Node then = disjunction();
        if (!accept("if")) {
            return then;
        }
        Node condition = disjunction();
        expect("else");
        return make(Op::conditional, std::move(then), std::move(condition),
                    nested(&Parser::conditional));
    }

    Node series(std::string_view word, Op op, Node (Parser::*operand)()) {
        Node first = (this->*operand)();
        if (next().text != word) {
            return first;
        }
        Node node = make(op, std::move(first));
        while (accept(word)) {
            add_operand(node, (this->*operand)());
        }
        return node;
    }

    Node disjunction() { return series("or", Op::logical_or, &Parser::conjunction); }
    Node conjunction() { return series("and", Op::logical_and, &Parser::negation); }

    Node negation() {
        return accept("not") ? make(Op::logical_not, nested(&Parser::negation)) : comparison();
    }

    Node comparison() {
        Node chain = make(Op::comparison, binary(1));
        for (;;) {
            if (accept("not")) {
                expect("in");
                chain.links.push_back(Op::not_in);
            } else if (const auto link = comparisons.find(next().text); link != comparisons.end()) {
                ++at_;
                chain.links.push_back(link->second);
            } else {
                return chain.links.empty() ? std::move(chain.operands[0]) : std::move(chain);
            }
            add_operand(chain, binary(1));
        }
    }

    Node binary(int lowest) {
        Node left = unary();
        for (;;) {
            const auto found = binaries.find(next().text);
            if (found == binaries.end() || found->second.precedence < lowest) {
                return left;
            }
            ++at_;
            left = make(found->second.op, std::move(left), binary(found->second.precedence + 1));
        }
    }

    Node unary() {
        if (const auto prefix = prefixes.find(next().text); prefix != prefixes.end()) {
            ++at_;
            return make(prefix->second, nested(&Parser::unary));
        }
        Node base = atom();
        while (accept("[")) {
            base = make(Op::subscript, std::move(base), nested(&Parser::conditional));
            expect("]");
        }
        return accept("**") ? make(Op::power, std::move(base), nested(&Parser::unary))
                            : std::move(base);
    }

    Node atom() {
        const Token& token = next();
        if (token.kind == Token::Kind::literal) {
            ++at_;
            return {.literal = token.literal};
        }
        if (accept("(")) {
            Node items = sequence(")");
            const bool bracketed =
                items.op == Op::list && items.operands.size() == 1 && tokens_[at_ - 2].text != ",";
            return bracketed ? std::move(items.operands[0]) : std::move(items);
        }
        if (accept("[") || accept("{")) {
            return sequence(token.text == "[" ? "]" : "}");
        }
        if (token.kind != Token::Kind::word) {
            fail("a value");
        }
        ++at_;
        return accept("(") ? call(token.text) : Node{.op = Op::name, .literal = token.text};
    }

    Node sequence(std::string_view closing) {
        Node items{.op = Op::list};
        while (!accept(closing)) {
            add_operand(items, nested(&Parser::conditional));
            if (items.operands.size() == 1 && accept("for")) {
                finish_comprehension(items);
                expect(closing);
                break;
            }
            if (!accept(",")) {
                expect(closing);
                break;
            }
        }
        return items;
    }

    void finish_comprehension(Node& node) {
        if (next().kind != Token::Kind::word) {
            fail("a name");
        }
        node.op = Op::comprehension;
        node.literal = tokens_[at_++].text;
        expect("in");
        add_operand(node, nested(&Parser::disjunction));
        if (accept("if")) {
            add_operand(node, nested(&Parser::disjunction));
        }
    }

    Node call(const std::string& name) {
        const auto function = functions.find(name);
        if (function == functions.end()) {
            throw InputError(fmt::format(R"(unknown function "{}" ({}))", name,
                                         suggest(name, keys_of(functions), "functions")));
        }
        Node node = sequence(")");
        if (node.op == Op::comprehension) {
            return make(function->second.op, std::move(node));
        }
        if (node.operands.empty() || node.operands.size() > function->second.most_arguments) {
            throw InputError(
                fmt::format("{}() cannot take {} arguments", name, node.operands.size()));
        }
        node.op = function->second.op;
        return node;
    }

    std::vector<Token> tokens_;
    std::size_t at_ = 0;
    int depth_ = 0;
};

[[noreturn]] void refuse_name(const std::string& name, const Scope& scope) {
    std::vector<std::string> known;
    if (!scope.parameters.empty()) {
        known.push_back("parameters are " + join(scope.parameters));
    }
    if (!scope.sizes.empty()) {
        known.push_back("problem sizes are " + join(scope.sizes));
    }
    throw InputError(fmt::format(R"(unknown name "{}" ({}))", name,
                                 known.empty() ? "no names can be used here" : join(known, "; ")));
}

/// Gives each name its slot, and returns how many of the scope's names are needed.
std::size_t bind(Node& node, const Scope& scope, std::vector<std::string>& locals) {
    if (node.op == Op::name) {
        const auto& name = std::get<std::string>(node.literal);
        if (const auto local = std::find(locals.rbegin(), locals.rend(), name);
            local != locals.rend()) {
            node.op = Op::local;
            node.slot = local - locals.rbegin();
            return 0;
        }
        node.slot = std::ranges::find(scope.sizes, name) - scope.sizes.begin();
        if (node.slot == scope.sizes.size()) {
            node.slot += std::ranges::find(scope.parameters, name) - scope.parameters.begin();
        }
        if (node.slot == scope.sizes.size() + scope.parameters.size()) {
            refuse_name(name, scope);
        }
        return node.slot + 1;
    }
    std::size_t needed = 0;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
        const bool sees_variable = node.op == Op::comprehension && i != 1;
        if (sees_variable) {
            locals.push_back(std::get<std::string>(node.literal));
        }
        needed = std::max(needed, bind(node.operands[i], scope, locals));
        if (sees_variable) {
            locals.pop_back();
        }
    }
    return needed;
}

} // namespace

Parsed parse(std::string_view text, const Scope& scope) {
    Parsed parsed{.root = Parser(text).whole()};
    std::vector<std::string> locals;
    parsed.names_needed = expression::bind(parsed.root, scope, locals);
    return parsed;
}

} // namespace crosstune::expression
