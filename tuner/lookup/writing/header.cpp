#include "tuner/lookup/writing/header.hpp"

#include "schema/json/wire.hpp"
#include "system/hash.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/kernel/portable/layout.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/space/space.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace crosstune::lookup {
namespace {

/// Those that a kernel or a parameter might be called.
constexpr std::string_view keywords =
    " and auto bool break case catch char class concept const continue default delete do double "
    "else enum export extern false float for goto if inline int long new not operator or private "
    "public register return short signed static struct switch template this throw true try "
    "typename union unsigned using variant virtual void volatile while xor ";

/// Names of imported results can be any text.
std::string identifier_for(std::string name) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    if (!is_identifier(name)) {
        name.insert(0, "n");
    }
    return keywords.find(" " + name + " ") == std::string_view::npos ? name : name + "_";
}

std::string literal(std::string_view text) {
    std::string quoted = "\"";
    for (const unsigned char c : text) {
        quoted += c == '"' || c == '\\' || c == '?' ? fmt::format("\\{}", static_cast<char>(c))
                  : c < ' ' || c > '~'              ? fmt::format("\\{:03o}", c)
                                                    : std::string(1, static_cast<char>(c));
    }
    return quoted + '"';
}

/// A member of the table's rows.
struct Column {
    std::string type;
    std::string name;
    /// An initialiser for each variant.
    std::vector<std::string> cells;
};

/// Of the narrowest type that holds every value. Another back end's variant has `{}`.
Column column_for(const std::string& parameter, const std::vector<Settings>& variants) {
    constexpr std::array types{"bool", "long", "double", "const char*"};
    std::size_t widest = 0;
    for (const Settings& variant : variants) {
        widest = std::max(widest, variant.contains(parameter) ? variant.at(parameter).index() : 0);
    }
    Column column{types.at(widest), parameter};
    for (const Settings& variant : variants) {
        const auto found = variant.find(parameter);
        const std::string text = found == variant.end() ? ""
                                 : widest == 0          ? to_text(found->second)
                                                        : macro_text(found->second);
        column.cells.push_back(widest == 3 ? literal(text) : text.empty() ? "{}" : text);
    }
    return column;
}

std::string layout_text(const Argument& array, const Settings& settings) {
    const Layout layout = parse_layout(layout_of(array, settings), array.shape.size());
    return fmt::format("{{{}, {{{}}}, {}, {}}}", layout.order.size(), fmt::join(layout.order, ", "),
                       layout.lanes, layout.padded);
}

Column layout_column(const Argument& array, const std::vector<Settings>& variants) {
    Column column{"::crosstune::layout", array.name + "_layout"};
    for (Settings variant : variants) {
        variant.emplace(array.layout, std::string("row"));
        column.cells.push_back(layout_text(array, variant));
    }
    return column;
}

std::vector<Column> columns_for(const std::vector<Settings>& variants, const Kernel& whole) {
    std::set<std::string> parameters;
    for (const Settings& variant : variants) {
        std::ranges::copy(keys_of(variant), std::inserter(parameters, parameters.end()));
    }
    std::vector<Column> columns;
    for (const std::string& parameter : parameters) {
        columns.push_back(column_for(parameter, variants));
    }
    for (const Argument& array : whole.arguments) {
        if (is_portable(whole) && parameters.contains(array.layout)) {
            columns.push_back(layout_column(array, variants));
        }
    }
    std::set<std::string> taken;
    for (Column& column : columns) {
        column.name = identifier_for(column.name);
        while (!taken.insert(column.name).second) {
            column.name += '_';
        }
    }
    return columns;
}

std::string table_text(const std::vector<Column>& columns, std::size_t variants) {
    std::string text = "struct variant {\n";
    for (const Column& column : columns) {
        text += fmt::format("    {} {};\n", column.type, column.name);
    }
    text += fmt::format("}};\n\ninline constexpr int variant_count = {};\n"
                        "inline constexpr variant variants[] = {{\n",
                        variants);
    for (std::size_t i = 0; i < variants; ++i) {
        std::vector<std::string> cells;
        for (const Column& column : columns) {
            cells.push_back(column.cells[i]);
        }
        text += "    {" + join(cells) + "},\n";
    }
    return text + "};\n";
}

/// A call of the body for each problem whose best settings have `fixed_strides`. The application
/// compiles them all, so they are few.
std::string calls_with_fixed_strides(const SettingsFile& file, const Kernel& whole) {
    constexpr std::size_t most_calls = 8;
    const auto has_fixed_strides = [&](const Outcome& outcome) {
        return !outcome.ranked.empty() &&
               portable_flag(file.settings.at(outcome.ranked.front()), "fixed_strides");
    };
    std::vector<std::string> calls;
    for (const auto& [problem, outcomes] : file.problems) {
        if (calls.size() == most_calls || std::ranges::none_of(outcomes, has_fixed_strides)) {
            continue;
        }
        const Instance instance = instantiate(whole, problem);
        std::vector<std::string> tests;
        std::string views;
        for (std::size_t i = 0; i < whole.arguments.size(); ++i) {
            if (!whole.arguments[i].value) {
                const std::string shape = fmt::format("::crosstune::shape{{{{{}}}}}",
                                                      fmt::join(instance.arguments[i].shape, ", "));
                tests.push_back(fmt::format("laid_out_{}.has_shape({})", i, shape));
                views += fmt::format(", laid_out_{}.template view_of_shape<{}>()", i, shape);
            }
        }
        calls.push_back(fmt::format(R"(        if constexpr (chosen.fixed_strides != 0) {{
            if ({}) {{
                ::crosstune::call_with_fixed_strides(body, queue{});
                return;
            }}
        }}
)",
                                    join(tests, " && "), views));
    }
    return join(calls, "");
}

/// For a portable kernel: a function that does all that a launch on the host takes.
std::string run_text(const SettingsFile& file, const Kernel& whole,
                     const std::vector<Column>& columns) {
    const auto member = [&](const std::string& name, const std::string& otherwise) {
        return contains(names_of(columns), name) ? "chosen." + name : otherwise;
    };
    std::string parameters;
    std::string arrays;
    std::string views;
    for (std::size_t i = 0; i < whole.arguments.size(); ++i) {
        const Argument& array = whole.arguments[i];
        if (array.value) {
            continue;
        }
        const std::string_view plain = traits_of(array.type).c_name;
        const std::string type =
            (array.role == Role::in ? "const " : "") +
            (is_small_float(array.type) ? "::crosstune::" + to_text(array.type)
                                        : std::string(plain.empty() ? "bool" : plain));
        parameters += fmt::format("\n    ::crosstune::row_major<{}> array_{}, // {}", type, i,
                                  identifier_for(array.name));
        arrays += fmt::format(
            "        const ::crosstune::laid_out<{}, {}> laid_out_{}(array_{});\n", type,
            member(identifier_for(array.name + "_layout"),
                   "::crosstune::layout" + layout_text(array, space::preferred_settings(whole))),
            i, i);
        views += fmt::format(", laid_out_{}.view()", i);
    }
    return fmt::format(R"(
#ifdef _OPENMP
/// Calls `body(queue, views...)` with the host's best settings for these sizes. An array that they
/// lay out in another way is copied before the call and back after it.
template <int Count, class Body>
::crosstune::answer run(const ::crosstune::problem_size (&sizes)[Count],{}
    Body&& body) {{
    const ::crosstune::answer answer = ::crosstune::choose(kernel, sizes);
    return ::crosstune::with_any_variant<variant_count>(answer, [&](auto row) {{
        [[maybe_unused]] constexpr variant chosen = variants[row];
{}        const ::crosstune::host_queue<{}, ({} > 1 ? {} : 1)> queue(answer.launch());
{}        body(queue{});
    }});
}}
#endif
)",
                       parameters, arrays, member("streaming", "false"), member("interleave", "1"),
                       member("interleave", "1"), calls_with_fixed_strides(file, whole), views);
}

std::string wrapped_literal(std::string_view text) {
    constexpr std::size_t line_bytes = 80;
    std::string lines;
    for (std::size_t at = 0; at < text.size(); at += line_bytes) {
        lines += "\n    " + literal(text.substr(at, line_bytes));
    }
    return lines;
}

} // namespace

std::string header_text(const SettingsFile& file, const Kernel& whole) {
    const std::vector<Settings>& variants = file.variants.value();
    const std::vector<Column> columns = columns_for(variants, whole);
    return fmt::format(
        R"(// Written by `crosstune export --format header`. Export it again rather than editing it.
#pragma once

#include <crosstune/client.hpp>
{0}
namespace crosstune_tuned::{1} {{
// A library and its application may hold different exports, which the linker must keep apart.
inline namespace export_{6} {{

{2}
inline constexpr const char* version = {3};

/// For crosstune::choose, which falls back on these results if it has no newer ones.
inline constexpr ::crosstune::compiled_kernel kernel{{{4},{5}}};
{7}

}} // namespace export_{6}
}} // namespace crosstune_tuned::{1}
)",
        is_portable(whole) ? "#include <crosstune/layouts.hpp>\n#ifdef _OPENMP\n"
                             "#include <crosstune/run_tuned.hpp>\n#endif\n"
                           : "",
        identifier_for(file.kernel), table_text(columns, variants.size()), literal(file.version),
        literal(file.kernel), wrapped_literal(encode(file)), sha256(encode(file)).substr(0, 16),
        is_portable(whole) ? run_text(file, whole, columns) : "");
}

} // namespace crosstune::lookup
