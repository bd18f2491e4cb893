#include "agent/host/shim.hpp"

#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/portable_settings.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

/// Converts to whatever pointer the user's function takes, unless that is to numbers of another
/// kind or size, which would be read as garbage.
constexpr std::string_view array_conversion = R"(
template <class crosstune_T> struct crosstune_kind { enum { crosstune_value = 0 }; };
template <class crosstune_T> struct crosstune_kind<const crosstune_T> : crosstune_kind<crosstune_T> {};
#define CROSSTUNE_KIND(type, sign) \
    template <> struct crosstune_kind<type> { enum { crosstune_value = sign (int)sizeof(type) }; };
CROSSTUNE_KIND(float, -) CROSSTUNE_KIND(double, -)
CROSSTUNE_KIND(signed char, +) CROSSTUNE_KIND(short, +) CROSSTUNE_KIND(int, +)
CROSSTUNE_KIND(long, +) CROSSTUNE_KIND(long long, +) CROSSTUNE_KIND(unsigned char, +)
CROSSTUNE_KIND(unsigned short, +) CROSSTUNE_KIND(unsigned, +) CROSSTUNE_KIND(unsigned long, +)
CROSSTUNE_KIND(unsigned long long, +)
template <class crosstune_Declared> struct crosstune_array {
    void* crosstune_data;
    template <class crosstune_Taken> operator crosstune_Taken*() const {
        static_assert(crosstune_kind<crosstune_Taken>::crosstune_value == 0 ||
                      (int)crosstune_kind<crosstune_Taken>::crosstune_value ==
                          (int)crosstune_kind<crosstune_Declared>::crosstune_value,
                      "an array's type in kernel.json differs from the function's parameter");
        return static_cast<crosstune_Taken*>(crosstune_data);
    }
};
)";

const char* c_name(ElementType type) {
    constexpr std::array names{"float",    "double",       "signed char",   "short",
                               "int",      "long",         "unsigned char", "unsigned short",
                               "unsigned", "unsigned long"};
    return names.at(static_cast<std::size_t>(type));
}

std::string scalar_at(const Argument& scalar, std::size_t i) {
    return fmt::format("*({}*)crosstune_arguments[{}]", c_name(scalar.type), i);
}

std::string exported(std::string_view symbol, bool is_c, std::string_view body) {
    return fmt::format("{}__attribute__((visibility(\"default\")))\n"
                       "void {}(void** crosstune_arguments, const void* crosstune_launch) {{\n"
                       "    (void)crosstune_launch;\n{}}}\n",
                       is_c ? "" : "extern \"C\" ", symbol, body);
}

/// The call goes through a volatile pointer so that the function is compiled as it stands, not
/// inlined.
std::string plain_call(const Kernel& kernel, const std::string& function, bool is_c) {
    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& argument = kernel.arguments[i];
        const std::string pointer = fmt::format("*(void**)crosstune_arguments[{}]", i);
        arguments.push_back(
            argument.value ? scalar_at(argument, i)
            : is_c         ? pointer
                   : fmt::format("crosstune_array<{}>{{{}}}", c_name(argument.type), pointer));
    }
    return fmt::format(
        "    __typeof__({0})* volatile crosstune_{0}_call = {0};\n    crosstune_{0}_call({1});\n",
        function, join(arguments));
}

std::string view_at(const Argument& array, const Shape& shape, const Settings& settings,
                    std::size_t i) {
    // Compilers vectorise such short strides with shuffles, if they know them.
    constexpr std::int64_t most_fields = 16;
    const Layout layout = parse_layout(layout_of(array, settings), shape.size());
    const std::int64_t last_stride = place(layout, shape, element_bytes(array.type)).strides.back();
    return fmt::format("crosstune::view<{}{}, {}, {}, {}>(*(crosstune::array_handle*)"
                       "crosstune_arguments[{}])",
                       array.role == Role::in ? "const " : "", c_name(array.type), shape.size(),
                       layout.order.back(), last_stride <= most_fields ? last_stride : 0, i);
}

std::string portable_call(const Kernel& kernel, const Problem& problem, const Settings& settings) {
    const Instance instance = instantiate(kernel, problem);
    std::vector<std::string> arguments{"crosstune_queue"};
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& argument = kernel.arguments[i];
        arguments.push_back(argument.value
                                ? scalar_at(argument, i)
                                : view_at(argument, instance.arguments[i].shape, settings, i));
    }
    return fmt::format("    crosstune::host_queue<{}> crosstune_queue(*(const "
                       "crosstune::launch_settings*)crosstune_launch);\n"
                       "    {}({});\n",
                       streams(settings), kernel.entry, join(arguments));
}

Settings macros_of(const Kernel& kernel, const Problem& problem, const Settings& settings) {
    Settings macros;
    if (kernel.problem_macros) {
        macros.insert(problem.begin(), problem.end());
    }
    for (const Parameter& parameter : kernel.parameters) {
        if (parameter.is_macro) {
            const Value& value = settings.at(parameter.name);
            const auto* flag = std::get_if<bool>(&value);
            macros[parameter.name] = flag != nullptr ? Value(std::int64_t{*flag ? 1 : 0}) : value;
        }
    }
    return macros;
}

bool is_standard_header(const Include& include, const Package& package) {
    const std::string& name = include.name;
    const bool shadowed = std::ranges::any_of(package.bundle.files, [&](const auto& file) {
        return std::filesystem::path(file.first).filename() == name;
    });
    return !include.quoted && !shadowed &&
           (name.find_first_of("./") == std::string::npos ||
            contains(std::array{"math.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h",
                                "omp.h", "immintrin.h"},
                     name));
}

/// The standard headers that a source starts with go before the macros, unless a macro is one
/// that configures such headers.
std::string preamble_of(const Package& package, const std::string& source, const Settings& macros) {
    std::string preamble;
    const bool configured = std::ranges::any_of(macros, [](const auto& macro) {
        return macro.first.starts_with('_') || macro.first == "NDEBUG";
    });
    for (const Include& include : includes_of(package.file(source))) {
        if (include.leading && include.name == "crosstune/portable.hpp") {
            continue;
        }
        if (configured || !include.leading || !is_standard_header(include, package)) {
            break;
        }
        preamble += fmt::format("#include <{}>\n", include.name);
    }
    return preamble;
}

std::vector<Unit> wrap_sources(const Package& package, const std::vector<std::string>& sources,
                               const Settings& macros) {
    const Language language = package.kernel.language;
    std::vector<Unit> units;
    for (const std::string& source : sources) {
        Unit unit{.is_c = source.ends_with(".c") ||
                          (language == Language::c && !source.ends_with(".cpp")),
                  .preamble = preamble_of(package, source, macros)};
        if (language == Language::portable && !unit.is_c) {
            unit.preamble += "#include <crosstune/portable.hpp>\n";
        }
        for (const auto& [name, value] : macros) {
            unit.body += fmt::format("#define {} {}\n", name, to_text(value));
        }
        unit.body += fmt::format("#include \"{}\"\n", source);
        for (const auto& [name, value] : macros) {
            unit.body += fmt::format("#undef {}\n", name);
        }
        unit.body += "#line 1 \"the call made from kernel.json\"\n";
        unit.body += unit.is_c ? "" : array_conversion;
        units.push_back(std::move(unit));
    }
    return units;
}

/// The position of the first source that declares the function, going by its text.
std::size_t declaring_source(const Package& package, const std::vector<std::string>& sources,
                             const std::string& function) {
    const auto found = std::ranges::find_if(sources, [&](const std::string& source) {
        return mentions(package.file(source), function);
    });
    return found == sources.end() ? 0 : found - sources.begin();
}

} // namespace

std::vector<Unit> variant_units(const Package& package, const Problem& problem,
                                const Settings& settings) {
    const Kernel& kernel = package.kernel;
    std::vector<Unit> units =
        wrap_sources(package, kernel.sources, macros_of(kernel, problem, settings));
    Unit& unit = units[declaring_source(package, kernel.sources, kernel.entry)];
    unit.body += exported("crosstune_entry", unit.is_c,
                          kernel.language == Language::portable
                              ? portable_call(kernel, problem, settings)
                              : plain_call(kernel, kernel.entry, unit.is_c));
    return units;
}

std::vector<Unit> support_units(const Package& package, const Problem& problem,
                                const Settings& settings) {
    const Kernel& kernel = package.kernel;
    std::vector<std::string> sources = kernel.sources;
    if (!kernel.reference_source.empty() && !contains(sources, kernel.reference_source)) {
        sources.insert(sources.begin(), kernel.reference_source);
    }
    std::vector<Unit> units = wrap_sources(package, sources, macros_of(kernel, problem, settings));
    for (const auto& [symbol, function] :
         {std::pair{"crosstune_init", kernel.init}, {"crosstune_reference", kernel.reference}}) {
        if (!function.empty()) {
            Unit& unit = units[declaring_source(package, sources, function)];
            unit.body += exported(symbol, unit.is_c, plain_call(kernel, function, unit.is_c));
        }
    }
    return units;
}

} // namespace crosstune
