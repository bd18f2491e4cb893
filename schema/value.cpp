#include "schema/value.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::inline schema {

std::string to_text(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        return *text;
    }
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return std::to_string(*integer);
    }
    if (const auto* real = std::get_if<double>(&value)) {
        const std::string digits = fmt::format("{}", *real);
        return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
    }
    return std::get<bool>(value) ? "true" : "false";
}

std::string to_text(const Settings& settings) {
    std::vector<std::string> pairs;
    for (const auto& [name, value] : settings) {
        pairs.push_back(name + "=" + to_text(value));
    }
    return join(pairs, " ");
}

std::string to_text(const Problem& problem) {
    std::string text;
    for (const auto& [name, size] : problem) {
        text.append(text.empty() ? "" : ",").append(name).append("=").append(std::to_string(size));
    }
    return text;
}

Problem parse_problem(std::string_view text) {
    Problem problem;
    for (const std::string& pair : split(text, ',')) {
        if (trim(pair).empty()) {
            continue;
        }
        const auto sides = split(pair, '=');
        const auto size = sides.size() == 2 ? parse_integer(sides[1]) : std::nullopt;
        if (!size || trim(sides[0]).empty()) {
            throw InputError(fmt::format(
                R"(problem: "{}" is not NAME=INTEGER (write it like nx=256,ny=256))", pair));
        }
        if (!problem.emplace(trim(sides[0]), *size).second) {
            throw InputError(fmt::format(R"(problem: "{}" is given twice)", trim(sides[0])));
        }
    }
    return problem;
}

} // namespace crosstune::inline schema
