#include "clients/translator/translate.hpp"

#include "clients/translator/checks/accesses.hpp"
#include "clients/translator/checks/bounds.hpp"
#include "clients/translator/checks/overlaps.hpp"
#include "clients/translator/nests/auto_clauses.hpp"
#include "clients/translator/rewrite/copies.hpp"
#include "clients/translator/rewrite/data_clauses.hpp"
#include "clients/translator/rewrite/entry.hpp"
#include "clients/translator/rewrite/original.hpp"
#include "clients/translator/rewrite/prelude.hpp"
#include "clients/translator/rewrite/redirections.hpp"
#include "clients/translator/rewrite/subscripts.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::translator {
namespace {

std::string define_unless_given(const std::string& name, const std::string& value) {
    return fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
}

std::string declare_parameter(const std::string& name, std::size_t rank) {
    std::vector<std::string> faults{fmt::format("{} >= 1{}", name, std::string(rank, '0'))};
    for (std::size_t d = 1; d <= rank; ++d) {
        faults.push_back(fmt::format("CROSSTUNE_DEPTH({}, {}) >= {}", name, d, rank));
    }
    return define_unless_given(name, all_orders(rank).front()) +
           fmt::format("#if {}\n#error \"{} must have each digit from 1 to {} once\"\n#endif\n",
                       join(faults, " || "), name, rank);
}

/// Work that was started with no wait may still be using the array, or its copy.
std::string waits(const std::vector<Construct>& constructs) {
    const auto any = [&](const char* family, const char* clause) {
        return std::ranges::any_of(constructs, [&](const Construct& construct) {
            return construct.family == family && construct.clause(clause) != nullptr &&
                   (construct.offloads() || construct.is_data());
        });
    };
    return std::string(any("acc", "async") ? "#ifdef _OPENACC\n#pragma acc wait\n#endif\n" : "") +
           (any("omp", "nowait") ? "#ifdef _OPENMP\n#pragma omp taskwait\n#endif\n" : "");
}

/// The parts of the code that goes around a block.
struct Surrounding {
    std::string entry;
    /// The variable that says whether the copies can stand in.
    std::string fits;
    std::string copies_in;
    std::string pointers;
    std::string copies_out;
    /// What runs if they cannot; empty if the program then stops.
    std::string original;
};

class Translator {
public:
    Translator(const File& file, const Request& request)
        : file_(file), request_(request), flows_(file), constructs_(find_constructs(file)),
          edits_(file.source.text) {}

    Translation run() {
        for (const HashLine& line : file_.source.lines) {
            if (is_directive(line) && !file_.syntax.is_skipped(line.begin)) {
                translate_directive(line);
            } else if (is_directive(line) && !file_.is_dead(line.begin)) {
                result_.warnings.push_back(file_.source.place(line.begin) +
                                           ": #if skips this directive, so it is left as it is");
            }
        }
        // Where blocks end together, the inner one closes first.
        std::ranges::reverse(endings_);
        for (const auto& [offset, ending] : endings_) {
            edits_.insert(offset, ending);
        }
        result_.text = edits_.result();
        if (!endings_.empty()) {
            const bool marked = result_.text.starts_with(byte_order_mark);
            result_.text.insert(marked ? byte_order_mark.size() : 0, heading());
        }
        return result_;
    }

private:
    [[nodiscard]] std::string heading() const {
        std::string text(prelude);
        text += offloads_ ? device_prelude : "";
        text += request_.check_bounds || locates_ ? checks_prelude : "";
        for (const auto& [name, value] : request_.settings) {
            text += ranks_.contains(name) ? "" : define_unless_given(name, value);
        }
        for (const auto& [name, rank] : result_.parameters) {
            text += declare_parameter(name, rank);
        }
        return fmt::format("{}{}#line 1 {}\n", text, functions_, in_quotes(file_.source.name));
    }

    void settle_parameter(Clause& clause) {
        const std::string& name = clause.parameter;
        const auto refuse = [&](const std::string& reason) {
            file_.source.refuse(clause.array.begin, "the parameter " + name + " " + reason);
        };
        if (ranks_.try_emplace(name, clause.rank()).first->second != clause.rank()) {
            refuse("is shared by arrays with different numbers of dimensions");
        }
        if (find_name(file_.source.code, name) != nullptr || file_.macros.defines(name)) {
            refuse("would replace a name in this file; choose another with auto(NAME)");
        }
        const auto setting = request_.settings.find(name);
        if (setting == request_.settings.end()) {
            result_.parameters[name] = clause.rank();
            return;
        }
        clause.order = order_from_digits(setting->second, clause.rank());
        if (clause.order.empty()) {
            refuse(fmt::format("is {}, which is not a permutation of 1 to {}", setting->second,
                               clause.rank()));
        }
    }

    Array read_array(const Block& block, Clause clause) {
        if (!clause.parameter.empty()) {
            settle_parameter(clause);
        }
        Array array = find_array(file_, block, clause);
        array.accesses = find_accesses(file_, block, array);
        for (Access& access : array.accesses) {
            access.on_device = is_offloaded(constructs_, access.name->begin);
        }
        do {
            array.copy = fmt::format("{}_ct{}", array.name(), ++serial_);
        } while (file_.source.text.find(array.copy) != std::string::npos);
        return array;
    }

    [[nodiscard]] bool uses_device_memory(const Block& block) const {
        const auto any = [&](auto test) { return std::ranges::any_of(constructs_, test); };
        return any([&](const Construct& c) { return block.holds(c.begin) && c.offloads(); }) &&
               !any([](const Construct& c) { return c.clause("unified_shared_memory"); });
    }

    /// Gives each array its checked subscripts, its redirections and its requirements.
    void examine(Values& values, std::vector<Array>& arrays, bool can_fall_back) {
        const Block& block = values.block();
        std::vector<Aliasing> aliasings;
        Origins origins(file_, block, values.calls(), values.changes());
        for (Array& array : arrays) {
            aliasings.push_back(
                check_aliases(file_, flows_, block, array, origins.of_variable(array.variable)));
            if (!request_.check_bounds) {
                check_subscripts(values, array, can_fall_back);
            }
        }
        const std::vector<Touch> touches = find_touches(values, origins);
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            check_overlaps({values, origins, touches, constructs_, can_fall_back}, aliasings[i],
                           arrays, arrays[i]);
        }
        std::vector<const Array*> live;
        for (const auto& [range, earlier] : translated_) {
            for (const Array& array : earlier) {
                live.insert(live.end(), range.holds(block.begin) ? 1 : 0, &array);
            }
        }
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            require_on_entry(block, aliasings[i], live, uses_device_memory(block), arrays[i]);
        }
    }

    /// Tells the user now what the program would tell them on every run.
    void report(const Array& array, bool can_fall_back) {
        const auto say = [&](std::size_t place, const std::string& text) {
            const std::string warning = file_.source.place(place) + ": " + text;
            if (!contains(result_.warnings, warning)) {
                result_.warnings.push_back(warning);
            }
        };
        for (const Requirement& each : array.requirements) {
            if (each.condition.is_never() && each.before.empty()) {
                const std::string text = "cannot transform " + array.name() + ": " + each.otherwise;
                // There would be no order to tune.
                if (!can_fall_back || array.clause.order.empty()) {
                    file_.source.refuse(each.place, text);
                }
                say(each.place, text + ". The block keeps the original layout");
            }
        }
        for (const Access& access : array.accesses) {
            if (access.seems_outside) {
                say(access.name->begin,
                    fmt::format("a subscript of {} leaves its section, so it is checked each "
                                "time; a wider section is faster",
                                array.name()));
            }
        }
    }

    void translate_directive(const HashLine& line) {
        const std::vector<Clause> clauses = parse_directive(file_.source, line);
        const Block block = find_block(file_, line);
        check_placement(file_, constructs_, block);
        std::vector<Array>& arrays = translated_.emplace_back(block, std::vector<Array>()).second;
        for (const Clause& clause : clauses) {
            arrays.push_back(read_array(block, clause));
        }
        const bool can_fall_back = can_be_repeated(file_, block);
        const bool offloads = uses_device_memory(block);
        offloads_ |= offloads;
        Values values(file_, block);
        examine(values, arrays, can_fall_back);

        const std::size_t depth = std::ranges::count_if(
            translated_, [&](const auto& each) { return each.first.holds(block.begin); });
        Surrounding code{.original = can_fall_back
                                         ? original_text(file_, constructs_, block, depth, edits_)
                                         : ""};
        for (Array& array : arrays) {
            rewrite_data_clauses(values, constructs_, array, edits_);
            report(array, can_fall_back);
            rewrite_accesses(file_, array, request_.check_bounds, edits_);
            wrap_redirections(file_, array, edits_);
            locates_ |= array.locates_elements();
            functions_ += splitting_function(array) + locating_functions(array);
            code.entry += declare_shape(file_, array, offloads) + declare_locating(array);
            code.copies_in += copy_in(file_, block, array);
            code.pointers += declare_copy(array);
            code.copies_out += copy_out(file_, array);
        }
        code.fits = arrays[0].copy + "_fits";
        functions_ += fmt::format("static char {}_said __attribute__((unused));\n", code.fits);
        code.entry = waits(constructs_) + code.entry +
                     test_requirements(file_, arrays, code.fits, can_fall_back);
        code.copies_out = waits(constructs_) + code.copies_out;
        surround(block, code);
    }

    void surround(const Block& block, const Surrounding& code) {
        const bool may_throw =
            file_.syntax.is_cpp() && std::ranges::any_of(block.nodes, [](const Node* node) {
                return node->is({CXCursor_CallExpr, CXCursor_CXXThrowExpr, CXCursor_CXXNewExpr,
                                 CXCursor_CXXDynamicCastExpr});
            });
        const std::string attempt = may_throw ? "#ifdef __cpp_exceptions\n    try\n#endif\n" : "";
        const std::string rescue = may_throw ? "#ifdef __cpp_exceptions\n    catch (...) {\n" +
                                                   code.copies_out + "    throw;\n    }\n#endif\n"
                                             : "";
        const auto line_at = [&](std::size_t offset) {
            return "#line " + file_.syntax.presumed_line(offset) + "\n";
        };
        const std::string labels = code.original.empty() ? "" : declare_labels(block);
        const std::string otherwise = code.original.empty()
                                          ? ""
                                          : fmt::format(" else {{\n{}{}{}\n    }}", labels,
                                                        line_at(block.begin), code.original);
        edits_.overwrite(
            *block.directive,
            fmt::format("{{\n{}    if (__builtin_expect({}, 1)) {{\n{}{}    {{\n{}{}{}", code.entry,
                        code.fits, code.copies_in, attempt, labels, code.pointers,
                        line_at(block.begin)));
        endings_.emplace_back(block.end,
                              fmt::format("\n{}    }}\n{}{}    }}{}\n}}\n{}",
                                          line_at(block.directive->begin), rescue, code.copies_out,
                                          otherwise, line_at(block.end)));
    }

    const File& file_;
    const Request& request_;
    Flows flows_;
    std::vector<Construct> constructs_;
    Edits edits_;
    std::vector<std::pair<std::size_t, std::string>> endings_;
    /// Of every `auto` parameter, settled or not.
    std::map<std::string, std::size_t> ranks_;
    std::string functions_;
    /// Those translated so far, with their blocks.
    std::list<std::pair<Range, std::vector<Array>>> translated_;
    bool offloads_ = false;
    bool locates_ = false;
    int serial_ = 0;
    Translation result_;
};

void check_spelling(const Source& source) {
    if (const std::size_t zero = source.text.find('\0'); zero != std::string::npos) {
        source.refuse(zero, "the file is binary or UTF-16; save it as UTF-8");
    }
    const auto check = [&](Tokens tokens) {
        for (std::size_t i = 2; i < tokens.size(); ++i) {
            if (tokens[i - 2] == "_Pragma" && tokens[i].text.starts_with("\"acc transform")) {
                source.refuse(tokens[i - 2].begin, "write the directive with #pragma");
            }
        }
    };
    check(source.code);
    for (const HashLine& line : source.lines) {
        check(line.tokens);
    }
}

/// Calls `read` with the source seen in each of the three ways.
template <class Read>
auto with_file(const Source& source, const Request& request, Read read) {
    const Syntax syntax(source, request.flags);
    Macros macros;
    macros.add(source);
    for (const std::string& header : syntax.headers()) {
        macros.add(Source("", header));
    }
    return read(File{source, syntax, macros});
}

} // namespace

Translation translate(const Request& request, const std::string& text) {
    const Source given(request.file, text);
    check_spelling(given);
    const bool has_nests = std::ranges::any_of(given.lines, has_auto_clause);
    if (!has_nests && std::ranges::none_of(given.lines, is_directive)) {
        return {.text = text,
                .warnings = {request.file +
                             " has no #pragma acc transform, collapse(auto) or tile(auto)"}};
    }
    OpenedNests nests{text};
    if (has_nests) {
        nests =
            with_file(given, request, [&](const File& file) { return open_nests(file, request); });
    }
    Request defined = request;
    for (const auto& [name, values] : nests.choices) {
        defined.flags.insert(defined.flags.begin(), fmt::format("-D{}={}", name, values.front()));
    }
    Translation translation =
        with_file(Source(request.file, nests.text), defined, [&](const File& file) {
            Translation layouts = Translator(file, request).run();
            layouts.included = file.syntax.included_paths();
            return layouts;
        });
    if (!nests.heading.empty()) {
        std::string others;
        for (const auto& [name, value] :
             translation.text == nests.text ? request.settings : decltype(request.settings){}) {
            others += nests.choices.contains(name) ? "" : define_unless_given(name, value);
        }
        translation.text.insert(
            text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0,
            fmt::format("{}{}#line 1 {}\n", nests.heading, others, in_quotes(request.file)));
    }
    translation.choices = std::move(nests.choices);
    std::erase_if(translation.choices,
                  [&](const auto& one) { return request.settings.contains(one.first); });
    // The compiler has not yet seen the expressions in the directives.
    const Source translated(request.file, translation.text);
    const Syntax compiles(translated, request.flags);
    return translation;
}

} // namespace crosstune::translator
