#include "agent/languages/host_recipes.hpp"

#include "agent/backends/runtime.hpp"
#include "agent/languages/argument_assertions.hpp"
#include "agent/languages/fortran/fortran.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/kernel/python/python_files.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::languages {
namespace {

/// A variant must neither pay for the profiler's hook nor profile itself.
constexpr std::string_view no_profile = "#define CROSSTUNE_NO_PROFILE\n";

constexpr std::string_view assertions_place = "/* The arguments fit. */\n";

/// The call goes through a volatile pointer so that the function is compiled as it stands, not
/// inlined.
std::string plain_call(const Kernel& kernel, const std::string& function, bool is_c,
                       const std::vector<package::Signature>& signatures) {
    std::vector<std::string> arguments;
    for (const Argument& argument : kernel.arguments) {
        if (argument.field) {
            continue;
        }
        const std::size_t i = arguments.size();
        std::string type = argument.record ? argument.record->type_name : "";
        if (!signatures.empty() && i < signatures.front().parameters.size()) {
            type = signatures.front().parameters[i].type_text;
        }
        arguments.push_back(is_c ? c_argument_at(argument, i, type) : argument_at(argument, i));
    }
    return fmt::format(
        "    __typeof__({0})* volatile crosstune_{0}_call = {0};\n    crosstune_{0}_call({1});\n",
        function, join(arguments));
}

bool is_standard_header(const Include& include, const package::Package& package) {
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
std::string preamble_of(const package::Package& package, const std::string& source,
                        const Macros& macros) {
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

/// Adds `symbol`, which passes the arguments to a function of the user's.
void export_call(const Variant& variant, const std::vector<std::string>& sources,
                 const char* symbol, const std::string& function,
                 std::vector<backends::Unit>& units) {
    backends::Unit& unit = units[declaring_source(variant.package, sources, function)];
    if (unit.kind == SourceKind::fortran) {
        if (is_external(function, variant.package, sources)) {
            unit.external_procedures.push_back(function);
        }
        units.push_back(fortran_shim(variant, sources, symbol, function));
        return;
    }
    const Kernel& kernel = variant.package.kernel;
    const std::vector<package::Passed> passed = package::passed_to_host(
        kernel, package::each_argument(kernel, variant.problem, variant.settings));
    const bool is_c = unit.kind == SourceKind::c;
    if (is_c) {
        unit.body.insert(unit.body.rfind(assertions_place),
                         c_assertions(variant.package, sources, function, passed, false));
    } else {
        unit.body += cpp_assertions(function, passed, false);
    }
    const auto signatures = is_c ? package::signatures_of(variant.package, sources, function)
                                 : std::vector<package::Signature>{};
    unit.body += exported(symbol, is_c, plain_call(kernel, function, is_c, signatures));
}

void export_check(const std::string& function, backends::Unit& unit) {
    if (unit.kind == SourceKind::fortran) {
        throw InputError("verify.check: the function must be in C or C++");
    }
    unit.body += fmt::format("{}__attribute__((visibility(\"default\")))\n"
                             "int crosstune_check(const char* name, const void* got, const void* "
                             "expected, long count) {{\n"
                             "    return {}(name, got, expected, count) != 0;\n}}\n",
                             unit.kind == SourceKind::c ? "" : "extern \"C\" ", function);
}

} // namespace

std::string exported(std::string_view symbol, bool is_c, std::string_view body) {
    return fmt::format("{}__attribute__((visibility(\"default\")))\n"
                       "void {}(void** crosstune_arguments, const void* crosstune_launch) {{\n"
                       "    (void)crosstune_launch;\n{}}}\n",
                       is_c ? "" : "extern \"C\" ", symbol, body);
}

std::vector<backends::Unit> wrap_sources(const Variant& variant,
                                         const std::vector<std::string>& sources) {
    const Kernel& kernel = variant.package.kernel;
    const Macros macros = macros_of(variant);
    std::vector<backends::Unit> units;
    for (const std::string& source : sources) {
        const SourceKind kind = host_source_kind(source, kernel.language);
        if (kind == SourceKind::fortran) {
            units.push_back(fortran_file(source, macros));
            continue;
        }
        backends::Unit unit{.kind = kind, .preamble = preamble_of(variant.package, source, macros)};
        if (is_portable(kernel) && kind == SourceKind::cpp) {
            unit.preamble += std::string(no_profile) + "#include <crosstune/portable.hpp>\n";
        }
        unit.body = fmt::format("{}{}#include \"{}\"\n{}", no_profile, definitions(macros), source,
                                call_heading);
        // A parameter may be what names a type.
        unit.body += kind == SourceKind::c
                         ? std::string(assertions_place) + removals(macros)
                         : removals(macros) + std::string(argument_conversions()) +
                               std::string(signature_templates());
        units.push_back(std::move(unit));
    }
    return units;
}

std::size_t declaring_source(const package::Package& package,
                             const std::vector<std::string>& sources, const std::string& function) {
    const auto found = std::ranges::find_if(sources, [&](const std::string& source) {
        return mentions(package.file(source), function);
    });
    return found == sources.end() ? 0 : found - sources.begin();
}

void add_variant_support(Backend backend, std::size_t calling, std::vector<backends::Unit>& units) {
    if (const std::string code = backends::runtime_of(backend).variant_support(); !code.empty()) {
        (units[calling].kind == SourceKind::fortran ? units.emplace_back() : units[calling]).body +=
            code;
    }
}

backends::Recipe function_recipe(const Variant& variant, const Program& program) {
    const Kernel& kernel = variant.package.kernel;
    backends::Recipe recipe{wrap_sources(variant, program.sources),
                            flags_for(kernel, variant.problem, variant.settings)};
    export_call(variant, program.sources, "crosstune_entry", kernel.entry, recipe.units);
    add_variant_support(variant.backend,
                        declaring_source(variant.package, program.sources, kernel.entry),
                        recipe.units);
    return recipe;
}

std::optional<backends::Recipe> support_recipe(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    const std::string init = python_files_of_init(kernel).empty() ? kernel.init : "";
    const std::string reference = python_files_of_reference(kernel).empty() ? kernel.reference : "";
    const std::string check = python_files_of_check(kernel).empty() ? kernel.check : "";
    if (init.empty() && reference.empty() && check.empty()) {
        return std::nullopt;
    }
    std::vector<std::string> sources =
        kernel.device || is_python(kernel) ? std::vector<std::string>{} : kernel.sources;
    for (const std::string& extra : {kernel.reference_source, kernel.check_source}) {
        if (!extra.empty() && !is_python_file(extra) && !contains(sources, extra) &&
            (!kernel.device || is_host_source(kernel, extra))) {
            // A Fortran file comes after the modules that it uses.
            sources.insert(is_fortran(kernel) ? sources.end() : sources.begin(), extra);
        }
    }
    backends::Recipe recipe{.units = wrap_sources(variant, sources)};
    if (!kernel.device) {
        recipe.flags = flags_for(kernel, variant.problem, variant.settings);
    }
    if (!check.empty()) {
        export_check(check, recipe.units[declaring_source(variant.package, sources, check)]);
    }
    for (const auto& [symbol, function] :
         {std::pair{"crosstune_init", init}, {"crosstune_reference", reference}}) {
        if (!function.empty()) {
            export_call(variant, sources, symbol, function, recipe.units);
        }
    }
    return recipe;
}

} // namespace crosstune::languages
