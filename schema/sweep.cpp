#include "schema/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::inline schema {

std::string to_text(SettingsCount count) {
    return count.is_exact() ? fmt::format("{:.0f}", count.value)
                            : fmt::format("about {:.2g}", count.value);
}

bool SizeRange::holds(const Problem& problem) const {
    const auto own = problem.find(size);
    return own != problem.end() && low <= own->second && own->second <= high &&
           problem.size() == others.size() + 1 && std::ranges::includes(problem, others);
}

double parse_share(std::string_view text) {
    const bool is_percent = text.ends_with('%');
    const auto number = parse_real(text.substr(0, text.size() - (is_percent ? 1 : 0)));
    if (!number || !(*number >= 0) || *number >= (is_percent ? 1e6 : 1)) {
        throw InputError("\"" + std::string(text) + "\" is not a share, such as 5%");
    }
    return is_percent ? *number / 100 : *number;
}

Budget parse_budget(std::string_view text) {
    if (const auto count = parse_integer(text); count && *count > 0) {
        return {.evaluations = count};
    }
    for (const auto& [unit, seconds] : {std::pair<std::string_view, double>{"ms", 1e-3},
                                        {"s", 1},
                                        {"m", 60},
                                        {"min", 60},
                                        {"h", 3600}}) {
        if (text.ends_with(unit)) {
            const auto amount = parse_real(text.substr(0, text.size() - unit.size()));
            if (amount && *amount > 0 && std::isfinite(*amount * seconds)) {
                return {.seconds = *amount * seconds};
            }
        }
    }
    throw InputError(fmt::format(
        R"(budget: "{}" is neither a number of evaluations (200) nor a time (30s, 5m, 2h))", text));
}

} // namespace crosstune::inline schema
