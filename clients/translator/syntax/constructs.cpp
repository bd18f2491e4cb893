#include "clients/translator/syntax/constructs.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

bool is_name_word(const Token& token) {
    return is_one_of(token.text, {"parallel", "kernels", "serial", "loop", "data", "enter", "exit",
                                  "update", "target", "teams", "distribute", "for", "simd",
                                  "sections", "master", "masked", "taskloop"});
}

bool stands_alone(const Construct& construct) {
    return (construct.has_word({"enter", "exit", "update"}) && !construct.has_word({"atomic"})) ||
           construct.has_word({"wait", "cache", "declare", "routine", "init", "shutdown", "set",
                               "barrier", "taskwait", "taskyield", "flush", "threadprivate",
                               "requires", "cancel", "cancellation", "begin", "end"});
}

Construct read_construct(const File& file, const HashLine& line) {
    const Tokens tokens = line.tokens;
    Construct construct{line, &line, tokens[1].text};
    for (std::size_t i = 2; i < tokens.size(); ++i) {
        const bool has_arguments = i + 1 < tokens.size() && tokens[i + 1] == "(";
        if (i == 2 || (construct.clauses.empty() && !has_arguments && is_name_word(tokens[i]))) {
            construct.words.push_back(tokens[i].text);
            construct.name_end = tokens[i].end;
        } else if (!has_arguments) {
            construct.clauses.push_back({&tokens[i], {}});
        }
        if (has_arguments) {
            const std::size_t close = closing(tokens, i + 1);
            construct.clauses.push_back({&tokens[i], tokens.subspan(i + 2, close - i - 2)});
            i = close;
        }
    }
    if (construct.is_parallel_model() && !stands_alone(construct)) {
        const Node* statement = file.syntax.statement_after(line);
        construct.end = statement != nullptr ? statement->end : line.end;
    }
    return construct;
}

bool names_model(const Token& token) {
    return is_one_of(token.text, {"omp", "acc"}) || token.text.starts_with("\"omp ") ||
           token.text.starts_with("\"acc ");
}

/// A directive made by _Pragma could be any of those that are checked or rewritten here.
void check_hidden_directives(const File& file, const Block& block) {
    const Tokens tokens = file.source.code_in({block.function->begin, block.end});
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] != "_Pragma" && !file.macros.can_yield(tokens[i].text, {"_Pragma"})) {
            continue;
        }
        std::vector<Token> parts = file.macros.reach(tokens[i].text);
        const std::size_t last = std::min(closing(tokens, i + 1), tokens.size() - 1);
        parts.insert(parts.end(), &tokens[i], &tokens[last] + 1);
        if (std::ranges::any_of(parts, names_model) && !file.is_dead(tokens[i].begin)) {
            file.source.refuse(tokens[i].begin, "an OpenACC or OpenMP directive is hidden in "
                                                "_Pragma or a macro; write it with #pragma");
        }
    }
}

void check_hidden_words(const File& file, const Construct& construct) {
    for (const Token& token : construct.line->tokens) {
        if (file.macros.can_yield(token.text, {"parallel", "kernels", "serial", "target", "teams",
                                               "for", "loop", "data", "async", "nowait"})) {
            file.source.refuse(token.begin, "the kind of this directive is hidden in a macro");
        }
    }
}

} // namespace

bool Construct::has_word(std::initializer_list<std::string_view> any) const {
    return std::ranges::any_of(words, [&](const auto& word) { return is_one_of(word, any); });
}

const ConstructClause* Construct::clause(std::string_view name) const {
    const auto found =
        std::ranges::find_if(clauses, [&](const auto& each) { return *each.name == name; });
    return found == clauses.end() ? nullptr : &*found;
}

bool Construct::is_data() const {
    return is_parallel_model() && has_word({"data", "update", "declare", "host_data"}) &&
           !has_word({"atomic"});
}

bool Construct::offloads() const {
    return !is_data() && (family == "acc" ? has_word({"parallel", "kernels", "serial"})
                                          : family == "omp" && has_word({"target"}));
}

bool Construct::starts_threads() const {
    return offloads() || (family == "omp" && has_word({"parallel", "teams"}));
}

std::vector<Construct> find_constructs(const File& file) {
    std::vector<Construct> constructs;
    for (const HashLine& line : file.source.lines) {
        if (line.starts_with({"pragma"}) && line.tokens.size() > 1 && !file.is_dead(line.begin)) {
            constructs.push_back(read_construct(file, line));
        }
    }
    return constructs;
}

bool is_offloaded(const std::vector<Construct>& constructs, std::size_t offset) {
    return std::ranges::any_of(constructs, [&](const Construct& construct) {
        return construct.offloads() && construct.holds(offset);
    });
}

void check_placement(const File& file, const std::vector<Construct>& constructs,
                     const Block& block) {
    check_hidden_directives(file, block);
    for (const Construct& construct : constructs) {
        if (construct.is_parallel_model() && block.function->holds(construct.begin)) {
            check_hidden_words(file, construct);
        }
        if (!construct.is_parallel_model() || construct.is_data() ||
            construct.has_word({"transform"})) {
            continue;
        }
        if (construct.holds(block.directive->begin)) {
            file.source.refuse(block.directive->begin,
                               "the directive is inside the parallel construct on line " +
                                   std::to_string(file.source.line_of(construct.begin)) +
                                   ", where each thread would make its own copy; move it outside");
        }
        const bool needs_team =
            construct.has_word({"for", "loop", "sections", "single", "master", "masked", "barrier",
                                "task", "taskloop", "distribute", "ordered", "critical", "atomic"});
        const bool has_team = std::ranges::any_of(constructs, [&](const Construct& outer) {
            return outer.starts_threads() && outer.holds(construct.begin);
        });
        if (block.holds(construct.begin) && needs_team && !has_team) {
            file.source.refuse(construct.begin, "this belongs to threads that start outside the "
                                                "block, each of which would make its own copy");
        }
    }
}

} // namespace crosstune::translator
