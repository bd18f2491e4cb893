#include "clients/translator/syntax/macros.hpp"

#include <algorithm>
#include <cstdlib>

namespace crosstune::translator {
namespace {

std::optional<long> number(const Token& token) {
    char* end = nullptr;
    const long value = std::strtol(token.text.c_str(), &end, 0);
    const bool whole = std::string_view(end).find_first_not_of("lL") == std::string_view::npos;
    return token.kind == Token::Kind::number && whole ? std::optional(value) : std::nullopt;
}

/// The position of the last operator outside parentheses that has an operand before it, or 0.
std::size_t last_operator(Tokens tokens, std::initializer_list<std::string_view> operators) {
    std::size_t found = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] == "(") {
            i = closing(tokens, i);
        } else if (i > 0 && is_one_of(tokens[i].text, operators) &&
                   (tokens[i - 1] == ")" || tokens[i - 1].kind == Token::Kind::number)) {
            found = i;
        }
    }
    return found;
}

std::optional<long> apply(const Token& operation, long a, long b) {
    long result = 0;
    if (operation == "/") {
        return a >= 0 && b > 0 ? std::optional(a / b) : std::nullopt;
    }
    const bool overflows = operation == "+"   ? __builtin_add_overflow(a, b, &result)
                           : operation == "-" ? __builtin_sub_overflow(a, b, &result)
                                              : __builtin_mul_overflow(a, b, &result);
    return overflows ? std::nullopt : std::optional(result);
}

bool is_enclosed(Tokens tokens) {
    return !tokens.empty() && tokens[0] == "(" && closing(tokens, 0) == tokens.size() - 1;
}

std::optional<long> evaluate(Tokens tokens) {
    if (tokens.size() <= 1) {
        return tokens.empty() ? std::nullopt : number(tokens[0]);
    }
    std::size_t at = last_operator(tokens, {"+", "-"});
    at = at > 0 ? at : last_operator(tokens, {"*", "/"});
    if (at > 0 || tokens[0] == "-") {
        const auto left = at > 0 ? evaluate(tokens.first(at)) : 0;
        const auto right = evaluate(tokens.subspan(at + 1));
        return left && right ? apply(tokens[at], *left, *right) : std::nullopt;
    }
    return is_enclosed(tokens) ? evaluate(tokens.subspan(1, tokens.size() - 2)) : std::nullopt;
}

/// Only sums of products of names, numbers and parentheses, so that no other operator outranks
/// them.
std::optional<long> remainder_of(Tokens sum, long divisor) {
    std::optional<long> total = 0;
    for (const Tokens term : split_at(sum, "+")) {
        std::optional<long> product = 1;
        for (const Tokens factor : split_at(term, "*")) {
            std::optional<long> value = evaluate(factor);
            if (!is_enclosed(factor) && (factor.size() != 1 || (!value && !factor[0].is_word()))) {
                return std::nullopt;
            }
            if (!value && is_enclosed(factor)) {
                value = remainder_of(factor.subspan(1, factor.size() - 2), divisor);
            }
            if (product == 0 || (value && *value % divisor == 0)) {
                product = 0;
            } else {
                product = product && value ? std::optional(*product * (*value % divisor) % divisor)
                                           : std::nullopt;
            }
        }
        total = total && product ? std::optional((*total + *product + divisor) % divisor)
                                 : std::nullopt;
    }
    return total;
}

} // namespace

void Macros::add(const Source& source) {
    int depth = 0;
    for (const HashLine& line : source.lines) {
        depth += line.nesting();
        for (std::size_t i = 1; i < line.tokens.size(); ++i) {
            const bool asks = is_one_of(line.tokens[i - 1].text, {"ifdef", "ifndef", "defined"}) ||
                              (i > 1 && line.tokens[i - 2] == "defined");
            if (asks) {
                tested_.insert(line.tokens[i].text);
            }
        }
        if (!line.starts_with({"define"}) || line.tokens.size() < 2) {
            continue;
        }
        const Tokens rest = Tokens(line.tokens).subspan(2);
        Definition definition{.takes_arguments = !rest.empty() && rest[0] == "(" &&
                                                 rest[0].begin == line.tokens[1].end,
                              .conditional = depth > 0};
        const Tokens parameters = rest.first(
            definition.takes_arguments ? std::min(closing(rest, 0) + 1, rest.size()) : 0);
        for (std::size_t i = parameters.size(); i < rest.size(); ++i) {
            const bool member = i > 0 && is_one_of(rest[i - 1].text, {".", "->"});
            if (!rest[i].is_word() || (!member && find_name(parameters, rest[i].text) == nullptr)) {
                definition.body.push_back(rest[i]);
            }
        }
        definitions_[line.tokens[1].text].push_back(std::move(definition));
    }
}

bool Macros::defines(const std::string& name) const { return definitions_.contains(name); }

bool Macros::has_several_definitions(const std::string& name) const {
    return defines(name) && definitions_.at(name).size() > 1;
}

bool Macros::has_one_definition(const std::string& word) const {
    const auto is_number = [](const Definition& definition) {
        const Tokens body = definition.body;
        const Tokens inner = is_enclosed(body) ? body.subspan(1, body.size() - 2) : body;
        return inner.size() == 1 && inner[0].kind == Token::Kind::number &&
               !definition.takes_arguments;
    };
    const auto is_settled = [&](const std::string& name) {
        return !defines(name) || (!has_several_definitions(name) && !tested_.contains(name)) ||
               std::ranges::all_of(definitions_.at(name), is_number);
    };
    return is_settled(word) && std::ranges::all_of(reach(word), is_settled, &Token::text);
}

bool Macros::is_one_operand(const std::string& word) const {
    const auto is_whole = [&](const std::string& name) {
        return !defines(name) || std::ranges::all_of(definitions_.at(name), [](const auto& each) {
            return each.body.size() == 1 || is_enclosed(each.body);
        });
    };
    return is_whole(word) && std::ranges::all_of(reach(word), is_whole, &Token::text);
}

std::vector<Token> Macros::reach(const std::string& word) const {
    std::vector<Token> reached;
    std::set<std::string> seen;
    for (std::vector<std::string> pending{word}; !pending.empty();) {
        const auto found = definitions_.find(pending.back());
        pending.pop_back();
        if (found == definitions_.end() || !seen.insert(found->first).second) {
            continue;
        }
        for (const Definition& definition : found->second) {
            for (const Token& token : definition.body) {
                pending.push_back(reached.emplace_back(token).text);
            }
        }
    }
    return reached;
}

bool Macros::can_yield(const std::string& word, std::initializer_list<std::string_view> any) const {
    return std::ranges::any_of(reach(word),
                               [&](const Token& token) { return is_one_of(token.text, any); });
}

std::vector<Token> Macros::expand(Tokens tokens, int depth) const {
    constexpr int deepest = 8;
    std::vector<Token> expanded;
    for (const Token& token : tokens) {
        const Definition* first = defines(token.text) ? &definitions_.at(token.text)[0] : nullptr;
        if (first == nullptr) {
            expanded.push_back(token);
        } else if (depth == deepest || has_several_definitions(token.text) ||
                   first->takes_arguments || first->conditional) {
            expanded.push_back({token, Token::Kind::symbol, "@"});
        } else {
            std::ranges::copy(expand(first->body, depth + 1), std::back_inserter(expanded));
        }
    }
    return expanded;
}

std::optional<long> Macros::constant(Tokens expression) const {
    return evaluate(expand(expression));
}

std::optional<long> Macros::remainder(Tokens expression, long divisor) const {
    return remainder_of(expand(expression), divisor);
}

} // namespace crosstune::translator
