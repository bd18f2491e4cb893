#include "clients/cli/options/translated_kernel.hpp"

#include "clients/cli/options/translator.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/translator/directive/directive.hpp"
#include "schema/json/json.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/manifest/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;
using Ranks = std::map<std::string, std::size_t>;
using Choices = std::map<std::string, std::vector<long>>;

/// Where its first directive is, or nothing.
std::optional<std::string> directive_in(const std::string& name, const std::string& text) {
    if (!contains_any(text, {"transform", "collapse", "tile"}) || contains(text, '\0')) {
        return std::nullopt;
    }
    const translator::Source source(name, text);
    const auto found = std::ranges::find_if(source.lines, [](const translator::HashLine& line) {
        return is_directive(line) || has_auto_clause(line);
    });
    return found == source.lines.end() ? std::nullopt : std::optional(source.place(found->begin));
}

void check_headers(const package::Package& package) {
    for (const auto& [path, text] : package.bundle.files) {
        const auto place = directive_in(path, text);
        if (place && (path.ends_with(".h") || path.ends_with(".hpp"))) {
            throw InputError(*place + ": a directive in a header is not translated; move it into "
                                      "one of the kernel's sources");
        }
    }
}

translator::Translation translate_source(const package::Package& package, const Kernel& kernel,
                                         const std::string& source) {
    Settings preferred;
    for (const Parameter& parameter : kernel.parameters) {
        preferred[parameter.name] = parameter.preferred;
    }
    // The text must not depend on where the folder is, since the kernel's version is its hash.
    const fs::path folder = fs::path(package.kernel.origin).parent_path();
    const Settings macros = source_macros(kernel, preferred, kernel.problem);
    try {
        return run_translator(
            {.file = source, .flags = compiler_options(kernel, source, macros, ".")}, folder);
    } catch (const InputError& refusal) {
        throw InputError((folder / refusal.what()).string());
    }
}

void translate_sources(const Kernel& on_backend, package::Package& package, Ranks& ranks,
                       Choices& choices) {
    for (const std::string& source : on_backend.sources) {
        if (directive_in(source, package.file(source))) {
            translator::Translation translation = translate_source(package, on_backend, source);
            std::ranges::for_each(translation.warnings, note);
            ranks.merge(translation.parameters);
            choices.merge(translation.choices);
            package.bundle.files[package.bundle_path(source)] = std::move(translation.text);
        }
    }
}

void check_listed_orders(const Kernel& kernel, const Parameter& listed, std::size_t rank) {
    for (const Value& value : listed.values) {
        if (translator::order_from_digits(to_text(value), rank).empty()) {
            throw InputError(fmt::format(
                "{}: parameters.{}: {} is not an order; give each digit from 1 to {} once",
                kernel.origin, listed.name, to_text(value), rank));
        }
    }
}

/// A parameter that the manifest lists keeps its values; the others get every order.
std::string with_parameters(const package::Package& package, const Ranks& ranks,
                            const Choices& choices) {
    Json manifest = parse_json(package.bundle.files.at(package.bundle.manifest));
    for (const auto& [name, values] : choices) {
        if (find_parameter(package.kernel, name) == nullptr) {
            manifest["parameters"][name] = values;
        }
    }
    for (const auto& [name, rank] : ranks) {
        if (const Parameter* listed = find_parameter(package.kernel, name)) {
            check_listed_orders(package.kernel, *listed, rank);
            continue;
        }
        for (const std::string& order : translator::all_orders(rank)) {
            manifest["parameters"][name].push_back(std::stol(order));
        }
    }
    return dump_json(manifest, 2);
}

} // namespace

package::Package with_layouts_translated(package::Package package) {
    const Kernel& kernel = package.kernel;
    Ranks ranks;
    Choices choices;
    for (const Kernel* on_backend : kernels_by_backend(kernel)) {
        if (traits_of(on_backend->language).entry == EntryKind::function &&
            !is_fortran(*on_backend)) {
            check_headers(package);
            translate_sources(*on_backend, package, ranks, choices);
        }
    }
    if (!ranks.empty() || !choices.empty()) {
        const std::string manifest = with_parameters(package, ranks, choices);
        package.bundle.files[package.bundle.manifest] = manifest;
        package.kernel = manifest::parse_kernel(manifest, kernel.origin);
    }
    return package;
}

std::vector<std::string> compiler_options(const Kernel& kernel, const std::string& source,
                                          const Settings& macros, const fs::path& folder) {
    const bool is_c = host_source_kind(source, kernel.language) == SourceKind::c;
    std::vector<std::string> options{"-x", is_c ? "c" : "c++", "-fopenmp", "-iquote", folder};
    for (const std::string& path : kernel.include_paths) {
        options.insert(options.end(), {"-I", folder / path});
    }
    for (const auto& [name, value] : macros) {
        options.push_back("-D" + name + "=" + to_text(value));
    }
    options.insert(options.end(), kernel.flags.begin(), kernel.flags.end());
    return options;
}

Settings source_macros(const Kernel& kernel, const Settings& settings, const Problem& problem) {
    Settings macros;
    if (kernel.problem_macros) {
        macros.insert(problem.begin(), problem.end());
    }
    for (const auto& [name, value] : settings) {
        const bool* flag = std::get_if<bool>(&value);
        macros[name] = flag != nullptr ? Value(std::int64_t{*flag ? 1 : 0}) : value;
    }
    return macros;
}

} // namespace crosstune::cli
