#include "tuner/manifest/manifest.hpp"

#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/manifest/manifest_node.hpp"
#include "tuner/manifest/manifest_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace crosstune::manifest {
namespace {

void read_build(const ManifestNode& root, Kernel& kernel) {
    const bool is_command = traits_of(kernel.language).entry == EntryKind::none;
    if (const auto code = root.find("code")) {
        kernel.code = code->text();
    }
    if (!is_command && !is_device_language(kernel.language)) {
        kernel.entry = read_function(root.at("entry"), kernel);
    }
    if (const auto init = root.find("init")) {
        kernel.init = read_function(*init, kernel);
    }
    kernel.sources = root.texts_at("source");
    if (kernel.sources.empty() && !is_command) {
        root.at("source").fail("name at least one file");
    }
    kernel.extra_files = root.texts_at("files");
    kernel.include_paths = root.texts_at("include_paths");
    kernel.library_paths = root.texts_at("library_paths");
    kernel.libraries = root.texts_at("libraries");
    kernel.flags = root.texts_at("flags");
    for (const std::string& flag : kernel.flags) {
        if (flag.find(" -") != std::string::npos && !flag.starts_with("-D")) {
            root.at("flags").fail(
                "\"" + flag + "\" would be one argument; give a list with an item for each flag");
        }
    }
}

void read_problem(const ManifestNode& root, Kernel& kernel) {
    for (const auto& [name, size] : root.members_at("problem")) {
        if (!is_identifier(name)) {
            size.fail("a size needs a name of letters, digits and _");
        }
        kernel.problem[name] = size.expression({}).integer({});
    }
    if (const auto macros = root.find("problem_macros")) {
        kernel.problem_macros = macros->flag();
    }
}

void read_timing(const ManifestNode& root, Kernel& kernel) {
    if (const auto work = root.find("work")) {
        work->allow_only({"bytes", "flops"});
        const expression::Scope scope{keys_of(kernel.problem), names_of(kernel.parameters)};
        if (const auto bytes = work->find("bytes")) {
            kernel.work_bytes = bytes->expression(scope);
        }
        if (const auto flops = work->find("flops")) {
            kernel.work_flops = flops->expression(scope);
        }
    }
    if (const auto roof = root.find("roof")) {
        kernel.roof = roof->choice<Roof>();
        if (!(kernel.roof == Roof::bandwidth ? kernel.work_bytes : kernel.work_flops)) {
            roof->fail(R"(needs "work": bytes for the bandwidth, flops for the others)");
        }
    }
    if (const auto cache = root.find("cache")) {
        kernel.cache = cache->choice<CacheState>();
    }
    if (const auto samples = root.find("least_samples")) {
        const std::int64_t count = samples->expression({}).integer({});
        if (count < 1 || count > 1000) {
            samples->fail("must be from 1 to 1000");
        }
        kernel.least_samples = static_cast<int>(count);
    }
    for (const auto& [key, limit] : {std::pair{"timeout_s", &kernel.timeout_s},
                                     {"compile_timeout_s", &kernel.compile_timeout_s}}) {
        if (const auto node = root.find(key)) {
            *limit = node->number();
            if (*limit <= 0 || *limit > 1e6) {
                node->fail("must be more than 0 and at most 1000000 seconds");
            }
        }
    }
}

void read_objective(const ManifestNode& node, Kernel& kernel) {
    Objective& objective = kernel.objective;
    if (node.json().is_array()) {
        if (node.json() != Json::array({"time", "energy"}) &&
            node.json() != Json::array({"energy", "time"})) {
            node.fail(R"(the only list of objectives is ["time", "energy"])");
        }
        objective.name = "time and energy";
        return;
    }
    if (!node.json().is_object()) {
        objective.name = node.text();
        if (objective.name != "time" && objective.name != "energy") {
            node.fail(R"(expected "time", "energy", or an object with "name" and "value")");
        }
        objective.kind = objective.name == "time" ? Objective::Kind::time : Objective::Kind::energy;
        return;
    }
    node.allow_only({"name", "value", "higher_is_better"});
    expression::Scope scope{keys_of(kernel.problem), names_of(kernel.parameters)};
    scope.parameters.emplace_back("time_ns");
    objective.kind = Objective::Kind::expression;
    objective.name = node.at("name").text();
    objective.value = node.at("value").expression(scope);
    objective.higher_is_better = node.at("higher_is_better").flag();
}

void read_python(const ManifestNode& root, Kernel& kernel) {
    if (const auto arrays = root.find("arrays")) {
        kernel.array_library = arrays->choice<ArrayLibrary>();
    }
    for (const std::string& source : kernel.sources) {
        const std::string ending = std::filesystem::path(source).extension();
        if (!contains(std::array{"", ".py"}, ending) && !contains(source, '*')) {
            root.at("source").fail("\"" + source + R"(" does not end in .py; list it in "files")");
        }
    }
    for (const Argument& argument : kernel.arguments) {
        if (argument.record && !argument.is_complex) {
            root.at("arguments")
                .fail("\"" + argument.name +
                      "\": a Python function takes no struct; give each field as an argument");
        }
    }
}

std::vector<std::string> keys_for(Language language) {
    if (language == Language::application) {
        return application_keys();
    }
    if (language == Language::region) {
        return {"name", "language", "code", "problem", "parameters", "constraints"};
    }
    std::vector<std::string> keys{"name",          "description",    "application",
                                  "roof",          "language",       "source",
                                  "files",         "problem",        "parameters",
                                  "constraints",   "default",        "backends",
                                  "verify",        "work",           "objective",
                                  "least_samples", "timeout_s",      "compile_timeout_s",
                                  "small_problem", "implementations"};
    if (language == Language::command) {
        std::ranges::copy(command_keys(), std::back_inserter(keys));
        return keys;
    }
    if (language == Language::python) {
        keys.insert(keys.end(), {"entry", "init", "arguments", "arrays", "cache"});
        return keys;
    }
    keys.insert(keys.end(), {"entry", "init", "include_paths", "library_paths", "libraries",
                             "flags", "problem_macros", "arguments", "loops", "cache"});
    if (is_device_language(language)) {
        std::ranges::copy(launch_keys(), std::back_inserter(keys));
    }
    return keys;
}

Kernel read_kernel(const ManifestNode& root, Backend backend) {
    const auto language = root.at("language").choice<Language>();
    root.allow_only(keys_for(language));
    Kernel kernel{
        .origin = root.place(), .name = read_kernel_name(root.at("name")), .language = language};
    const auto application = root.find("application");
    kernel.application = application ? application->text() : kernel.name;
    read_build(root, kernel);
    read_problem(root, kernel);
    if (traits_of(language).entry != EntryKind::none) {
        read_arguments(root, kernel);
    }
    read_space(root, kernel, backend);
    read_timing(root, kernel);
    if (const auto flags = root.find("flags")) {
        flags->guard([&] { return flags_for(kernel, kernel.problem, {}); });
    }
    if (is_device_language(language)) {
        read_device_program(root, kernel);
    } else if (language == Language::python) {
        read_python(root, kernel);
    } else if (language == Language::command) {
        read_command(root, kernel);
    } else if (language == Language::application) {
        read_application(root, kernel);
    }
    if (const auto objective = root.find("objective")) {
        read_objective(*objective, kernel);
    }
    return kernel;
}

/// Those that `backends` names, and for a portable kernel all that have settings of their own.
std::set<Backend> other_backends(const ManifestNode& root, const Kernel& kernel) {
    std::set<Backend> backends;
    if (is_portable(kernel)) {
        for (const Backend backend : all_backends()) {
            if (backend != host_backend && runs_on(kernel.language, backend)) {
                backends.insert(backend);
            }
        }
    }
    if (const auto named = root.find("backends")) {
        for (const auto& member : named->members()) {
            backends.insert(named->guard([&] { return parse_enum<Backend>(member.first); }));
        }
    }
    return backends;
}

} // namespace

Json parse_document(std::string_view text, const std::string& origin) {
    const Json nothing;
    return ManifestNode(nothing, origin).guard([&] { return parse_json(text); });
}

std::string read_kernel_name(const ManifestNode& node) {
    std::string name = node.text();
    if (contains(name, '@') || name.size() > 200) {
        node.fail("a name has at most 200 bytes, and no @");
    }
    return name;
}

std::string read_function(const ManifestNode& node, const Kernel& kernel) {
    const std::vector<std::string> parts = split(node.text(), ':');
    const bool in_module = is_fortran(kernel) && parts.size() == 3 && is_identifier(parts[0]) &&
                           parts[1].empty() && is_identifier(parts[2]);
    return in_module ? node.text() : node.identifier();
}

Kernel parse_kernel(std::string_view text, const std::string& origin) {
    const Json json = parse_document(text, origin);
    const ManifestNode root(json, origin);
    if (root.find("ConfigurationSpace")) {
        return read_t1_kernel(root);
    }
    if (!root.find("language")) {
        // A misspelt key explains more than a missing one.
        root.allow_only(keys_for(Language::cuda));
    }
    const Json on_host = manifest_on(root, host_backend);
    Kernel kernel = read_kernel({on_host, origin}, host_backend);
    for (const Backend backend : other_backends(root, kernel)) {
        const Json manifest = manifest_on(root, backend);
        const ManifestNode node(manifest, fmt::format("{} (on {})", origin, to_text(backend)));
        const ManifestNode language = node.at("language");
        if (!runs_on(language.choice<Language>(), backend)) {
            language.fail(fmt::format(R"("{}" does not run there)", language.text()));
        }
        kernel.by_backend[backend] = std::make_shared<Kernel>(read_kernel(node, backend));
    }
    return kernel;
}

} // namespace crosstune::manifest
