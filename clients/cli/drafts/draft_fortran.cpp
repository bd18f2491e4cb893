#include "clients/cli/drafts/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <utility>

namespace crosstune::cli {
namespace {

constexpr std::size_t longest_statement = 4000;

/// In lower case, without comments and spaces, and with continued lines joined.
std::vector<std::string> fortran_statements(const std::string& text, bool is_fixed_form) {
    std::vector<std::string> statements;
    bool continues = false;
    for (std::string line : split(lower_case(text), '\n')) {
        line = line.substr(0, line.find('!'));
        if (trim(line).empty() || line[0] == '#' ||
            (is_fixed_form && (line[0] == 'c' || line[0] == '*'))) {
            continue;
        }
        if (is_fixed_form && line.size() > 5 && line.starts_with("     ") && line[5] != ' ') {
            continues = true;
            line.erase(0, 6);
        }
        if (!std::exchange(continues, trim(line).ends_with('&')) || statements.empty()) {
            statements.emplace_back();
        }
        std::erase_if(line, [](char c) { return c == '&' || c == ' ' || c == '\t' || c == '\r'; });
        statements.back() = (statements.back() + line).substr(0, longest_statement);
    }
    return statements;
}

std::vector<std::string> items_outside_brackets(const std::string& list) {
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char c : list) {
        depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
        if (c == ',' && depth == 0) {
            items.emplace_back();
        } else {
            items.back() += c;
        }
    }
    return items;
}

/// Of `a(n, 0:m)`. One that the declaration leaves open is empty.
std::vector<std::string> fortran_extents(const std::string& item) {
    const std::size_t open = item.find('(');
    std::vector<std::string> extents =
        items_outside_brackets(item.substr(open + 1, item.rfind(')') - open - 1));
    for (std::string& extent : extents) {
        const std::vector<std::string> bounds = split(extent, ':');
        extent =
            bounds.back().empty() || bounds.back() == "*" || contains_any(extent, {"size(", "%"})
                ? ""
            : bounds.size() == 1 || bounds[0] == "1"
                ? bounds.back()
                : fmt::format("{} - ({}) + 1", bounds[1], bounds[0]);
    }
    return extents;
}

class FortranReader {
public:
    explicit FortranReader(std::vector<std::string> statements)
        : statements_(std::move(statements)) {}

    /// What the statements from `first` up to one that starts with `end` or `contains` declare.
    [[nodiscard]] std::vector<DraftArgument> declared_from(std::size_t first, int depth = 0) const {
        static const std::regex declaration(
            R"(^(real|integer|logical|complex|doubleprecision|doublecomplex|type(?=\())(\*\d+|\([^()]*(?:\([^()]*\))?\))?(?:(.*)::)?([a-z].*)$)");
        std::vector<DraftArgument> all;
        for (std::size_t i = first; i < statements_.size() && statements_[i] != "contains" &&
                                    !statements_[i].starts_with("end");
             ++i) {
            std::smatch parts;
            if (!std::regex_match(statements_[i], parts, declaration)) {
                continue;
            }
            DraftArgument shared = of_type(parts[1], parts[2], depth);
            for (const std::string& attribute : items_outside_brackets(parts[3])) {
                shared.extents = attribute.starts_with("dimension") ? fortran_extents(attribute)
                                                                    : shared.extents;
                shared.role = attribute.starts_with("intent")
                                  ? attribute.substr(7, attribute.size() - 8)
                                  : shared.role;
            }
            for (const std::string& item : items_outside_brackets(parts[4])) {
                DraftArgument& one = all.emplace_back(shared);
                const std::string declared = item.substr(0, item.find('='));
                one.name = declared.substr(0, declared.find('('));
                one.extents = contains(declared, '(') ? fortran_extents(declared) : one.extents;
            }
        }
        return all;
    }

private:
    /// A named kind is followed to its definition.
    [[nodiscard]] bool is_wide(const std::string& kind, int depth = 0) const {
        static const std::regex name(R"(^\((?:kind=)?([a-z]\w*)\)$)");
        if (std::smatch found; depth < 4 && std::regex_match(kind, found, name)) {
            for (const std::string& statement : statements_) {
                for (const char* before : {"::", ","}) {
                    const std::size_t at = statement.find(before + found[1].str() + "=");
                    if (at != std::string::npos) {
                        const std::string rest = statement.substr(statement.find('=', at) + 1);
                        return is_wide(
                            "(" + items_outside_brackets(rest.substr(rest[0] == '>' ? 1 : 0))[0] +
                                ")",
                            depth + 1);
                    }
                }
            }
        }
        return contains_any(kind, {"8", "16", "64", "double", "dp", "d0", "long", "(12", "(13",
                                   "(14", "(15", "size_t"});
    }

    [[nodiscard]] DraftArgument of_type(const std::string& word, const std::string& kind,
                                        int depth) const {
        DraftArgument argument{.role = "inout"};
        if (word == "type") {
            argument.type = kind.substr(1, kind.size() - 2);
            argument.is_struct = true;
            const auto start = std::ranges::find_if(statements_, [&](const std::string& statement) {
                return statement == "type" + argument.type ||
                       (statement.starts_with("type") && statement[4] != '(' &&
                        statement.ends_with("::" + argument.type));
            });
            if (depth < 8) {
                argument.fields = declared_from(start - statements_.begin() + 1, depth + 1);
            }
            for (DraftArgument& field : argument.fields) {
                for (const std::string& extent : std::exchange(field.extents, {})) {
                    field.count *=
                        std::clamp<std::int64_t>(parse_integer(extent).value_or(1), 1, 1024);
                }
            }
        } else if (word.ends_with("complex")) {
            argument.type =
                word[0] == 'd' || (kind != "*8" && is_wide(kind)) ? "complex128" : "complex64";
        } else {
            argument.type = word == "logical"                 ? "bool"
                            : word == "integer"               ? (is_wide(kind) ? "i64" : "i32")
                            : word[0] == 'd' || is_wide(kind) ? "f64"
                                                              : "f32";
        }
        return argument;
    }

    std::vector<std::string> statements_;
};

} // namespace

void read_fortran(const std::string& text, Draft& draft) {
    read_macros(text, draft);
    const std::string ending =
        lower_case(std::filesystem::path(draft.sources.back()).extension().string());
    const std::vector<std::string> statements =
        fortran_statements(text, ending == ".f" || ending == ".for");
    static const std::regex heading(
        R"(^(?:pure|recursive|elemental)*subroutine(\w+)\(([^()]*)\).*)");
    std::vector<std::string> names;
    std::map<std::string, std::pair<std::size_t, std::string>> headings;
    for (std::size_t i = 0; i < statements.size(); ++i) {
        if (std::smatch parts;
            std::regex_match(statements[i], parts, heading) && !headings.contains(parts[1])) {
            headings[names.emplace_back(parts[1])] = {i, parts[2]};
        }
    }
    draft.entry = lower_case(split(draft.entry, ':').back());
    const auto& [line, list] = headings.at(choose_entry(names, names, draft));
    const std::vector<DraftArgument> declared = FortranReader(statements).declared_from(line + 1);
    std::map<std::string, std::vector<std::string>> dimensions;
    for (std::size_t i = line + 1; i < statements.size() && !statements[i].starts_with("end");
         ++i) {
        const std::string rest =
            statements[i].starts_with("dimension") ? statements[i].substr(9) : "";
        for (const std::string& item :
             items_outside_brackets(rest.substr(rest.starts_with("::") ? 2 : 0))) {
            dimensions[item.substr(0, item.find('('))] = fortran_extents(item);
        }
    }
    for (const std::string& name : list.empty() ? std::vector<std::string>{} : split(list, ',')) {
        const auto found = std::ranges::find(declared, name, &DraftArgument::name);
        DraftArgument& argument = draft.arguments.emplace_back(
            found != declared.end()
                ? *found
                : DraftArgument{.name = name,
                                .type = name[0] >= 'i' && name[0] <= 'n' ? "i32" : "f32"});
        if (dimensions.contains(name)) {
            argument.extents = dimensions.at(name);
            argument.role = found == declared.end() ? "inout" : argument.role;
        }
        argument.is_single = argument.extents.empty() && argument.role == "out";
        argument.is_array = argument.is_single || !argument.extents.empty();
    }
}

} // namespace crosstune::cli
