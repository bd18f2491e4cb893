#include "agent/languages/spelling.hpp"

#include "tuner/kernel/placeholders.hpp"

#include <fmt/core.h>

#include <array>

namespace crosstune::languages {

const char* c_name(ElementType type) {
    constexpr std::array names{"float",    "double",       "signed char",   "short",
                               "int",      "long",         "unsigned char", "unsigned short",
                               "unsigned", "unsigned long"};
    return names.at(static_cast<std::size_t>(type));
}

Macros macros_of(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    Macros macros;
    for (const auto& [name, size] : kernel.problem_macros ? variant.problem : Problem{}) {
        macros[name] = std::to_string(size);
    }
    for (const Parameter& parameter : kernel.parameters) {
        if (parameter.is_macro && parameter.is_used) {
            macros[parameter.name] = macro_text(variant.settings.at(parameter.name));
        }
    }
    return macros;
}

std::string definitions(const Macros& macros) {
    std::string text;
    for (const auto& [name, value] : macros) {
        text += fmt::format("#define {} {}\n", name, value);
    }
    return text;
}

std::string removals(const Macros& macros) {
    std::string text;
    for (const auto& [name, value] : macros) {
        text += fmt::format("#undef {}\n", name);
    }
    return text;
}

} // namespace crosstune::languages
