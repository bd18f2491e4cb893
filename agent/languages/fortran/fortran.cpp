#include "agent/languages/fortran/fortran.hpp"

#include "agent/languages/host_recipes.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/package/signature_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace crosstune::languages {
namespace {

/// A procedure outside a module has no interface, and takes a struct's address as that of bytes.
std::string fortran_type(const Argument& argument, const Kernel& kernel, std::size_t position,
                         bool has_interface) {
    if (argument.is_complex) {
        const Argument& part = argument.record ? kernel.arguments[position + 1] : argument;
        return part.type == ElementType::f32 ? "complex(c_float_complex)"
                                             : "complex(c_double_complex)";
    }
    if (argument.record) {
        return has_interface ? "type(" + argument.record->type_name + ")" : "integer(c_int8_t)";
    }
    return std::string(traits_of(argument.type).fortran_name);
}

std::vector<std::string> words_of(const std::string& line) {
    std::string code = lower_case(line.substr(0, line.find('!')));
    std::ranges::replace_if(
        code, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
    std::vector<std::string> words = split(code, ' ');
    std::erase(words, "");
    return words;
}

/// Empty for a procedure outside any.
std::string module_of(const std::string& procedure, const package::Package& package,
                      const std::vector<std::string>& sources) {
    const std::vector<std::string> heading{"subroutine", lower_case(procedure)};
    for (const std::string& source : sources) {
        std::string module;
        for (const std::string& line : split(package.file(source), '\n')) {
            const std::vector<std::string> words = words_of(line);
            if (words.size() == 2 && words[0] == "module") {
                module = words[1];
            } else if (join(words, "").starts_with("endmodule")) {
                module.clear();
            } else if (std::search(words.begin(), words.end(), heading.begin(), heading.end()) !=
                       words.end()) {
                return module;
            }
        }
    }
    return "";
}

} // namespace

bool is_external(const std::string& procedure, const package::Package& package,
                 const std::vector<std::string>& sources) {
    return !contains(procedure, ':') && module_of(procedure, package, sources).empty();
}

std::optional<std::string> misfit_in_prototypes(const Kernel& kernel, const std::string& procedure,
                                                const std::string& prototypes) {
    // Everything is passed by its address, as an array is.
    std::vector<package::Passed> passed;
    for (const Argument& argument : kernel.arguments) {
        if (!argument.field) {
            passed.push_back({.name = argument.name,
                              .type = argument.type,
                              .is_scratch = argument.record.has_value()});
        }
    }
    const auto found = package::signatures_in(prototypes, lower_case(procedure) + "_", true);
    return found.empty() ? std::nullopt : package::misfit(procedure, found.front(), passed, false);
}

backends::Unit fortran_file(const std::string& path, const Macros& macros) {
    backends::Unit unit{.kind = SourceKind::fortran, .file = path, .flags = {"-cpp"}};
    for (const auto& [name, value] : macros) {
        unit.flags.push_back(fmt::format("-D{}={}", name, value));
    }
    return unit;
}

backends::Unit fortran_shim(const Variant& variant, const std::vector<std::string>& sources,
                            const std::string& symbol, const std::string& procedure) {
    const Kernel& kernel = variant.package.kernel;
    const Instance instance = instantiate(kernel, variant.problem, variant.settings);
    const std::vector<std::string> parts = split(procedure, ':');
    const std::string module =
        parts.size() > 1 ? parts.front() : module_of(procedure, variant.package, sources);
    std::set<std::string> used{parts.back()};
    std::string declarations;
    std::string bindings;
    std::vector<std::string> passed;
    for (const ArgumentRule& rule : usual_arguments(kernel)) {
        const Argument& argument = kernel.arguments[rule.position];
        const std::string& name =
            passed.emplace_back(fmt::format("crosstune_{}", passed.size() + 1));
        const std::string type = fortran_type(argument, kernel, rule.position, !module.empty());
        if (type.starts_with("type")) {
            used.insert(argument.record->type_name);
        }
        if (argument.value) {
            declarations += fmt::format("{}, pointer :: {}\n", type, name);
            bindings +=
                fmt::format("call c_f_pointer(crosstune_arguments({}), {})\n", passed.size(), name);
            continue;
        }
        std::vector<std::string> extents;
        for (const std::int64_t extent : instance.arguments[rule.position].shape) {
            extents.push_back(fmt::format("{}_c_int64_t", extent));
        }
        if (argument.record || argument.is_complex) {
            extents.pop_back();
        }
        if (argument.is_single) {
            declarations += fmt::format("{}, pointer :: {}\n", type, name);
            bindings += fmt::format("call c_f_pointer(crosstune_arguments({}), crosstune_data)\n"
                                    "call c_f_pointer(crosstune_data, {})\n",
                                    passed.size(), name);
            continue;
        }
        declarations += fmt::format("{}, pointer, contiguous :: {}({})\n", type, name,
                                    join(std::vector<std::string>(extents.size(), ":"), ","));
        bindings += fmt::format("call c_f_pointer(crosstune_arguments({}), crosstune_data)\n"
                                "call c_f_pointer(crosstune_data, {}, [{}])\n",
                                passed.size(), name, join(extents));
        if (type.starts_with("type")) {
            declarations +=
                fmt::format("integer, parameter :: {0}_has_the_size_that_kernel_json_gives = "
                            "1 / merge(1, 0, storage_size({0}) == {1})\n",
                            name, 8 * argument.record->bytes);
        }
    }
    return {.kind = SourceKind::fortran,
            .body = fmt::format(
                R"(subroutine {0}(crosstune_arguments) bind(C, name="{0}")
use, intrinsic :: iso_c_binding
{1}
implicit none
type(c_ptr), intent(in) :: crosstune_arguments(*)
type(c_ptr), pointer :: crosstune_data
{2}{3}call {4}({5})
end subroutine
)",
                symbol,
                module.empty()
                    ? ""
                    : fmt::format("use {}, only: {}", module, join({used.begin(), used.end()})),
                declarations, bindings, parts.back(), join(passed))};
}

template <>
backends::Recipe recipe_in<Language::fortran>(const Variant& variant, const Program& program) {
    return function_recipe(variant, program);
}

} // namespace crosstune::languages
