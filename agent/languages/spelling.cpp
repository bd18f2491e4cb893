#include "agent/languages/spelling.hpp"

#include "tuner/kernel/placeholders.hpp"

#include <fmt/core.h>

namespace crosstune::languages {

namespace {

constexpr std::string_view conversions = R"(
struct crosstune_array {
    void* crosstune_data;
    template <class crosstune_Taken> operator crosstune_Taken*() const {
        return static_cast<crosstune_Taken*>(crosstune_data);
    }
};
template <unsigned long crosstune_size> struct crosstune_bytes {
    void* crosstune_data;
    template <class crosstune_Taken> operator crosstune_Taken&() const {
        static_assert(sizeof(crosstune_Taken) == crosstune_size,
                      "in kernel.json an argument has another size than its parameter");
        return *static_cast<crosstune_Taken*>(crosstune_data);
    }
};
)";

std::string number_at(const Argument& scalar, std::size_t i) {
    // A constant 0 also serves as a null pointer, such as the default stream.
    if (scalar.value->text() == "0" && element_bytes(scalar.type) == 8 &&
        !is_floating(scalar.type)) {
        return scalar.type == ElementType::u64 ? "0UL" : "0L";
    }
    const bool is_bool = scalar.type == ElementType::boolean;
    return fmt::format(is_bool ? fmt::runtime("(*(unsigned char*)crosstune_arguments[{1}] != 0)")
                               : fmt::runtime("*({0}*)crosstune_arguments[{1}]"),
                       traits_of(scalar.type).c_name, i);
}

} // namespace

std::string portable_name(ElementType type) {
    return is_small_float(type)           ? "crosstune::" + to_text(type)
           : type == ElementType::boolean ? "bool"
                                          : std::string(traits_of(type).c_name);
}

std::string_view argument_conversions() { return conversions; }

std::string argument_at(const Argument& argument, std::size_t i) {
    if (!argument.value) {
        return fmt::format("crosstune_array{{*(void**)crosstune_arguments[{}]}}", i);
    }
    if (argument.record || is_small_float(argument.type)) {
        return fmt::format("crosstune_bytes<{}>{{crosstune_arguments[{}]}}",
                           argument.record ? argument.record->bytes : element_bytes(argument.type),
                           i);
    }
    return number_at(argument, i);
}

std::string c_argument_at(const Argument& argument, std::size_t i, const std::string& type) {
    if (!argument.value || argument.record || is_small_float(argument.type)) {
        return fmt::format("*({}*)crosstune_arguments[{}]", argument.value ? type : "void*", i);
    }
    return number_at(argument, i);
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
