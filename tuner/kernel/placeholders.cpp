#include "tuner/kernel/placeholders.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::inline kernel {
namespace {

/// The name in the placeholder that the text starts with, or nothing.
std::string_view leading_name(std::string_view text) {
    if (!text.starts_with('{') || !contains(text, '}')) {
        return "";
    }
    const std::string_view name = text.substr(1, text.find('}') - 1);
    return is_identifier(name) ? name : "";
}

} // namespace

std::string macro_text(const Value& value) {
    const auto* flag = std::get_if<bool>(&value);
    return flag == nullptr ? to_text(value) : *flag ? "1" : "0";
}

Settings named_values(const Kernel& kernel, const Problem& problem, const Settings& settings) {
    Settings values = settings;
    values.insert(problem.begin(), problem.end());
    for (const Parameter& parameter : kernel.parameters) {
        values.emplace(parameter.name, parameter.preferred);
    }
    return values;
}

std::string fill_placeholders(std::string_view text, const Settings& values) {
    std::string filled;
    while (!text.empty()) {
        const std::string escaped(text[0] == '{' ? leading_name(text.substr(1)) : "");
        const std::string name(leading_name(text));
        if (!escaped.empty() && text.starts_with("{{" + escaped + "}}")) {
            filled += "{" + escaped + "}";
            text.remove_prefix(escaped.size() + 4);
        } else if (name.empty()) {
            filled += text[0];
            text.remove_prefix(1);
        } else if (values.contains(name)) {
            filled += macro_text(values.at(name));
            text.remove_prefix(name.size() + 2);
        } else {
            throw InputError(fmt::format("unknown name in {{{}}} ({})", name,
                                         suggest(name, keys_of(values), "names")));
        }
    }
    return filled;
}

std::vector<std::string> flags_for(const Kernel& kernel, const Problem& problem,
                                   const Settings& settings) {
    const Settings values = named_values(kernel, problem, settings);
    std::vector<std::string> flags;
    for (const std::string& flag : kernel.flags) {
        const std::string filled = fill_placeholders(flag, values);
        if (flag.starts_with('{') && leading_name(flag).size() + 2 == flag.size()) {
            std::ranges::copy(split(filled, ' '), std::back_inserter(flags));
        } else {
            flags.push_back(filled);
        }
    }
    std::erase(flags, "");
    return flags;
}

} // namespace crosstune::inline kernel
