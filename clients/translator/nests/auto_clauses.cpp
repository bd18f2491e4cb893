#include "clients/translator/nests/auto_clauses.hpp"

#include "clients/translator/directive/directive.hpp"
#include "clients/translator/nests/loop_nest.hpp"
#include "clients/translator/syntax/edits.hpp"
#include "clients/translator/syntax/expressions.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <numeric>

namespace crosstune::translator {
namespace {

class NestOpener {
public:
    NestOpener(const File& file, const Request& request)
        : file_(file), request_(request), edits_(file.source.text) {}

    OpenedNests run() {
        for (const Construct& construct : find_constructs(file_)) {
            if (has_auto_clause(*construct.line) && !file_.syntax.is_skipped(construct.begin)) {
                open(construct);
            }
        }
        result_.text = edits_.result();
        return result_;
    }

private:
    static const ConstructClause* auto_clause(const Construct& construct, std::string_view name) {
        const ConstructClause* clause = construct.clause(name);
        return clause != nullptr && !clause->arguments.empty() && clause->arguments[0] == "auto"
                   ? clause
                   : nullptr;
    }

    /// From its name to its closing bracket.
    static Range range_of(const ConstructClause& clause) {
        return {clause.name->begin, (&clause.arguments.back() + 1)->end};
    }

    void open(const Construct& construct) {
        const ConstructClause* collapse = auto_clause(construct, "collapse");
        const ConstructClause* tile = auto_clause(construct, "tile");
        const Token& name = *(tile != nullptr ? tile : collapse)->name;
        const auto refuse = [&](const std::string& reason) {
            file_.source.refuse(name.begin, reason);
        };
        if (!construct.has_word({"for", "loop", "distribute", "taskloop"})) {
            refuse(name.text + "(auto) needs a directive that shares out a loop");
        }
        for (const char* other : {"ordered", "lastprivate", "linear"}) {
            if (construct.clause(other) != nullptr) {
                refuse(fmt::format("{}(auto) does not go with {}", name.text, other));
            }
        }
        LoopNest nest = find_nest(file_, construct);
        if (nest.loops.size() < 2) {
            file_.source.refuse(
                nest.stop,
                fmt::format("{}(auto) needs a second loop that may run in any order, but {}",
                            name.text, nest.reason));
        }
        if (tile != nullptr && construct.family == "acc") {
            if (construct.clause("collapse") != nullptr) {
                refuse("in OpenACC, tile does not go with collapse");
            }
            std::vector<std::string> sizes;
            for (const NestLoop& loop : nest.loops) {
                sizes.insert(sizes.begin(), declare(*tile, "_" + loop.variable.name(), nest,
                                                    {8, 1, 4, 16, 32}, 1));
            }
            edits_.replace(range_of(*tile), "tile(" + join(sizes) + ")");
        } else if (tile != nullptr) {
            if (construct.has_word({"simd"}) ||
                (collapse == nullptr && construct.clause("collapse") != nullptr)) {
                refuse("tile(auto) does not go with simd, or with a collapse that is not auto");
            }
            cut_into_tiles(construct, *tile, nest);
        }
        if (collapse != nullptr) {
            std::vector<long> depths(nest.loops.size());
            std::iota(depths.begin(), depths.end(), 1);
            const std::string macro = declare(*collapse, "", nest, depths, 1);
            result_.heading += fmt::format("#if {0} > {1}\n#error \"{0} is at most {1}\"\n#endif\n",
                                           macro, depths.back());
            edits_.replace(range_of(*collapse), "collapse(" + macro + ")");
        }
    }

    /// Returns the macro: `auto(NAME)`, or else the clause and the function, and then the ending.
    std::string declare(const ConstructClause& clause, const std::string& ending,
                        const LoopNest& nest, const std::vector<long>& values, long least) {
        const Tokens given = clause.arguments;
        if (given.size() != 1 && (given.size() != 4 || given[1] != "(" || !given[2].is_word())) {
            file_.source.refuse(given[0].begin, "write auto or auto(NAME)");
        }
        const Node* function = nest.loops[0].statement->inside(
            {CXCursor_FunctionDecl, CXCursor_CXXMethod, CXCursor_FunctionTemplate});
        const std::string own = function != nullptr ? function->entity().name() : "";
        const std::string base = given.size() == 4
                                     ? given[2].text
                                     : clause.name->text + (is_identifier(own) ? "_" + own : "");
        std::string name = base + ending;
        for (int number = 2; given.size() == 1 && result_.choices.contains(name); ++number) {
            name = fmt::format("{}_{}{}", base, number, ending);
        }
        if (find_name(file_.source.code, name) != nullptr || file_.macros.defines(name)) {
            file_.source.refuse(
                given[0].begin,
                "the parameter " + name +
                    " would replace a name in this file; choose another with auto(NAME)");
        }
        const auto setting = request_.settings.find(name);
        if (setting != request_.settings.end() &&
            parse_integer(setting->second).value_or(-1) < least) {
            file_.source.refuse(given[0].begin,
                                fmt::format("the parameter {} is {}, and not a number from {} up",
                                            name, setting->second, least));
        }
        // Nests that share a parameter get the values that suit them all.
        std::vector<long>& known = result_.choices.try_emplace(name, values).first->second;
        std::erase_if(known, [&](long value) { return !contains(values, value); });
        result_.heading += fmt::format(
            "#ifndef {0}\n#define {0} {1}\n#endif\n", name,
            setting != request_.settings.end() ? setting->second : std::to_string(values.front()));
        return name;
    }

    /// Loops over the tiles go before the nest, whose own loops then each cover one tile. A size
    /// of 0 is the whole loop, so the first values change nothing.
    void cut_into_tiles(const Construct& construct, const ConstructClause& clause,
                        const LoopNest& nest) {
        std::string tile_loops;
        std::vector<std::string> undeclared;
        for (const NestLoop& loop : nest.loops) {
            if (!loop.counts_up || !is_written_out(file_, *loop.first) ||
                !is_written_out(file_, *loop.limit)) {
                file_.source.refuse(loop.statement->begin,
                                    "tile(auto) needs loops that count up by one");
            }
            const std::string variable = loop.variable.name();
            const std::string size =
                declare(clause, "_" + variable, nest,
                        &loop == &nest.loops.back()    ? std::vector<long>{0, 16, 64, 256, 1024}
                        : &loop == &nest.loops.front() ? std::vector<long>{1, 4, 16, 64}
                                                       : std::vector<long>{0, 4, 16, 64},
                        0);
            const std::string start = variable + "_tile_ct";
            const std::string first = "(" + spell(written_tokens(file_, *loop.first)) + ")";
            const std::string end =
                fmt::format("(({}){})", spell(written_tokens(file_, *loop.limit)),
                            loop.includes_limit ? " + 1" : "");
            tile_loops += fmt::format(
                "for ({0} {1} = {2}; {1} < {3}; {1} += {4} > 0 ? {4} : {3} > {2} ? {3} - {2} : 1) ",
                take_string(clang_getTypeSpelling(loop.variable.type())), start, first, end, size);
            edits_.replace(*loop.first, start);
            edits_.replace(*loop.condition,
                           fmt::format("{0} < ({1} > 0 && {2} - {3} > {1} ? {3} + {1} : {2})",
                                       variable, size, end, start));
            const ConstructClause* own = construct.clause("private");
            if (!loop.declares &&
                (own == nullptr || find_name(own->arguments, variable) == nullptr)) {
                undeclared.push_back(variable);
            }
        }
        edits_.insert(nest.loops.front().statement->begin, tile_loops);
        edits_.replace(range_of(clause),
                       undeclared.empty() ? "" : "private(" + join(undeclared) + ")");
    }

    const File& file_;
    const Request& request_;
    Edits edits_;
    OpenedNests result_;
};

} // namespace

OpenedNests open_nests(const File& file, const Request& request) {
    return NestOpener(file, request).run();
}

} // namespace crosstune::translator
