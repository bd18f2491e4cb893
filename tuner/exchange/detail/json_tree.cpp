#include "tuner/exchange/detail/json_tree.hpp"

#include "system/text.hpp"
#include "tuner/exchange/spelling.hpp"

#include <charconv>
#include <cmath>

namespace crosstune::exchange {
namespace {

std::string compact_text(JsonValue value) {
    const auto quoted = [](std::string_view text) { return '"' + std::string(text) + '"'; };
    const bool is_object = value.is(JsonKind::object);
    if (!is_object && !value.is(JsonKind::array)) {
        return value.is(JsonKind::string) ? quoted(value.text()) : std::string(value.text());
    }
    std::vector<std::string> parts;
    for (const JsonValue part : value) {
        parts.push_back((is_object ? quoted(part.key()) + ':' : "") + compact_text(part));
    }
    return is_object ? '{' + join(parts, ",") + '}' : '[' + join(parts, ",") + ']';
}

} // namespace

std::optional<double> JsonValue::number() const {
    return is(JsonKind::number) ? node_->number : parse_real(string());
}

std::optional<std::int64_t> JsonValue::whole_number() const {
    const auto integer = parse_integer(text());
    return integer ? integer : as_whole(number().value_or(NAN));
}

Value JsonValue::setting() const {
    const std::string_view written = text();
    if (is(JsonKind::number) && std::isfinite(node_->number)) {
        std::int64_t integer = 0;
        const auto result =
            std::from_chars(written.data(), written.data() + written.size(), integer);
        if (result.ptr != written.data() + written.size()) {
            return node_->number;
        }
        if (result.ec == std::errc{}) {
            return integer;
        }
    }
    if (is(JsonKind::boolean)) {
        return written == "true";
    }
    return is(JsonKind::string) ? std::string(written) : compact_text(*this);
}

JsonValue JsonValue::operator[](std::string_view key) const {
    for (const JsonValue member : *this) {
        if (member.key() == key) {
            return member;
        }
    }
    return {};
}

void read_settings(JsonValue object, Settings& settings) {
    settings.clear();
    for (const JsonValue member : object) {
        settings.emplace(member.key(), member.setting());
    }
}

Problem read_problem_size(JsonValue sizes) {
    if (const auto size = sizes.whole_number()) {
        return {{"x", *size}};
    }
    constexpr std::string_view axes = "xyz";
    Problem problem;
    for (const JsonValue element : sizes) {
        const auto size = element.whole_number();
        if (!size || problem.size() == axes.size()) {
            return {};
        }
        problem.emplace(axes.substr(problem.size(), 1), *size);
    }
    return problem;
}

} // namespace crosstune::exchange
