#include "tuner/analysis/limits.hpp"

#include "schema/json/wire.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::analysis {
namespace {

bool allows(const ParameterLimit& limit, const std::optional<Value>& value) {
    const ValueKey key = key_of(value);
    const std::optional<double>& number = key.first;
    return (limit.values.empty() ||
            std::ranges::find(limit.values, key, key_of) != limit.values.end()) &&
           (!limit.low || (number && *number >= *limit.low)) &&
           (!limit.high || (number && *number <= *limit.high));
}

} // namespace

ParameterLimits parse_limits(const std::string& text) {
    auto limits = decode<ParameterLimits>(text);
    for (const auto& [name, limit] : limits) {
        if (limit.values.empty() && !limit.low && !limit.high) {
            throw InputError(fmt::format(R"(give "{}" some values, a low or a high)", name));
        }
    }
    return limits;
}

std::string limits_text(const ParameterLimits& limits) {
    std::vector<std::string> parts;
    for (const auto& [name, limit] : limits) {
        std::vector<std::string> values;
        for (const std::optional<Value>& value : limit.values) {
            values.push_back(value ? to_text(*value) : "(unset)");
        }
        parts.push_back(name + (values.empty() ? "" : " = " + join_last(values, "or")) +
                        (limit.low ? fmt::format(" from {}", *limit.low) : "") +
                        (limit.high ? fmt::format(" up to {}", *limit.high) : ""));
    }
    return join(parts);
}

bool is_within(const ParameterLimits& limits, const Settings& settings) {
    return std::ranges::all_of(limits, [&](const auto& entry) {
        const auto found = settings.find(entry.first);
        return allows(entry.second,
                      found == settings.end() ? std::nullopt : std::optional(found->second));
    });
}

std::vector<bool> points_within(const ParameterLimits& limits, const PointTable& table,
                                std::size_t count) {
    std::vector<bool> within(count, true);
    for (const auto& [name, limit] : limits) {
        std::vector<bool> allowed;
        for (const std::optional<Value>& value : table.values_of(name)) {
            allowed.push_back(allows(limit, value));
        }
        const std::size_t axis = table.position_of(name);
        for (std::size_t point = 0; point < count; ++point) {
            within[point] =
                within[point] && allowed[axis < table.axes.size() ? table.row(point)[axis] : 0];
        }
    }
    return within;
}

} // namespace crosstune::analysis
