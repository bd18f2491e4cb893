#include "tuner/exchange/column_choices.hpp"

#include "system/text.hpp"
#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace crosstune::exchange {
namespace {

constexpr std::array units{
    std::pair{ColumnRole::time_ns, nanoseconds}, std::pair{ColumnRole::time_us, microseconds},
    std::pair{ColumnRole::time_ms, milliseconds}, std::pair{ColumnRole::time_s, seconds}};

void check_single(const ColumnChoices& choices, bool (*has_role)(ColumnRole), const char* what) {
    if (std::ranges::count_if(choices, has_role, &ColumnUse::role) > 1) {
        throw InputError(fmt::format("column: only one can be {}", what));
    }
}

} // namespace

ColumnChoices parse_column_choices(std::string_view text) {
    ColumnChoices choices;
    while (!text.empty()) {
        const std::string_view pair = text.substr(0, text.find(',', text.find('=')));
        text.remove_prefix(std::min(pair.size() + 1, text.size()));
        const std::size_t sign = pair.rfind('=');
        if (sign == std::string_view::npos) {
            throw InputError(fmt::format(
                R"(column: "{}" is not HEADING=ROLE (write it like objective=time_s))", pair));
        }
        const std::string name = plain_name(pair.substr(0, sign));
        if (contains(names_of(choices), name)) {
            throw InputError(fmt::format(R"(column: "{}" is given twice)", name));
        }
        try {
            choices.push_back({name, parse_enum<ColumnRole>(trim(pair.substr(sign + 1)))});
        } catch (const InputError& error) {
            throw InputError(fmt::format("column: {}: {}", name, error.what()));
        }
    }
    check_single(choices, is_time, "the time");
    check_single(choices, is_objective, "the objective");
    return choices;
}

bool is_time(ColumnRole role) { return role == ColumnRole::time || unit_of(role); }

bool is_objective(ColumnRole role) {
    return role == ColumnRole::lowest || role == ColumnRole::highest;
}

std::optional<TimeUnit> unit_of(ColumnRole role) {
    const auto* found = std::ranges::find_if(units, [role](auto& u) { return u.first == role; });
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

ColumnRole role_of(TimeUnit unit) {
    return std::ranges::find_if(units, [unit](auto& u) { return u.second.ns == unit.ns; })->first;
}

std::string column_option(const std::string& heading, std::string_view role) {
    return is_identifier(heading)
               ? fmt::format("--column {}={}", heading, role)
               : fmt::format("--column '{}={}'", join(split(heading, '\''), R"('\'')"), role);
}

std::string quoted_choices(const std::vector<std::string>& headings) {
    std::vector<std::string> quoted;
    for (const std::string& heading : headings) {
        quoted.push_back(fmt::format(R"("{:.60}")", heading));
    }
    return join_last(quoted, "or");
}

std::string unit_question(const std::string& heading) {
    return fmt::format("the unit is not stated; give it with {} (or time_ns, time_us, time_s)",
                       column_option(heading, "time_ms"));
}

std::string direction_question(const std::string& heading) {
    return fmt::format(R"(cannot tell whether the objective "{:.60}" is best when lowest or when )"
                       "highest; say which with {} or {}",
                       heading, column_option(heading, "lowest"),
                       column_option(heading, "highest"));
}

} // namespace crosstune::exchange
