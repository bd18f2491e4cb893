// The input is a C or C++ file, whose tokens and `transform` directives are read.
#include "clients/translator/directive/directive.hpp"
#include "tests/fuzz/target.hpp"

#include <algorithm>
#include <ranges>

namespace crosstune::fuzz {
namespace {

void check_tokens(const translator::Source& source, translator::Tokens tokens) {
    std::size_t reached = 0;
    for (const translator::Token& token : tokens) {
        require(reached <= token.begin && token.begin < token.end &&
                    token.end <= source.text.size(),
                "tokens lie in the file, in order");
        reached = token.end;
    }
}

void check_clause(const translator::Clause& clause) {
    require(clause.rank() > 0, "an array has a dimension");
    require(clause.order.empty() != clause.parameter.empty(), "the order is fixed or tuned");
    require(clause.order.empty() ||
                std::ranges::is_permutation(clause.order,
                                            std::views::iota(std::size_t{0}, clause.rank())),
            "an order has each dimension once");
}

} // namespace

void try_input(std::string_view input) {
    const translator::Source source("file.c", std::string(input));
    check_tokens(source, source.code);
    for (const translator::HashLine& line : source.lines) {
        check_tokens(source, line.tokens);
        if (translator::is_directive(line)) {
            const auto clauses = unless_refused(
                "file.c:", [&] { return translator::parse_directive(source, line); });
            std::ranges::for_each(clauses.value_or(std::vector<translator::Clause>()),
                                  check_clause);
        }
    }
}

} // namespace crosstune::fuzz
