#include "tuner/kernel/manifest_node.hpp"

#include <algorithm>

namespace crosstune {
namespace {

void read_build(const ManifestNode& root, Kernel& kernel) {
    kernel.language = root.at("language").choice<Language>();
    kernel.entry = root.at("entry").identifier();
    if (const auto init = root.find("init")) {
        kernel.init = init->identifier();
    }
    kernel.sources = root.texts_at("source");
    if (kernel.sources.empty()) {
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
    if (const auto problem = root.find("problem")) {
        for (const auto& [name, size] : problem->members()) {
            if (!is_identifier(name)) {
                size.fail("a size needs a name of letters, digits and _");
            }
            kernel.problem[name] = size.expression({}).integer({});
        }
    }
    if (const auto macros = root.find("problem_macros")) {
        kernel.problem_macros = macros->flag();
    }
}

void read_timing(const ManifestNode& root, Kernel& kernel) {
    if (const auto work = root.find("work")) {
        work->allow_only({"bytes", "flops"});
        const Scope scope{.sizes = keys_of(kernel.problem)};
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
    if (!node.json().is_object()) {
        objective.name = node.text();
        if (objective.name != "time" && objective.name != "energy") {
            node.fail(R"(expected "time", "energy", or an object with "name" and "value")");
        }
        objective.kind = objective.name == "time" ? Objective::Kind::time : Objective::Kind::energy;
        return;
    }
    node.allow_only({"name", "value", "higher_is_better"});
    Scope scope{keys_of(kernel.problem), names_of(kernel.parameters)};
    scope.parameters.emplace_back("time_ns");
    objective.kind = Objective::Kind::expression;
    objective.name = node.at("name").text();
    objective.value = node.at("value").expression(scope);
    objective.higher_is_better = node.at("higher_is_better").flag();
}

Json parse_document(std::string_view text, const std::string& origin) {
    try {
        return parse_json(text);
    } catch (const InputError& error) {
        throw InputError(origin + ": " + error.what());
    }
}

} // namespace

Kernel parse_kernel(std::string_view text, const std::string& origin) {
    const Json json = parse_document(text, origin);
    const ManifestNode root(json, origin);
    root.allow_only(
        {"name",          "description", "application", "roof",      "language",
         "source",        "entry",       "init",        "files",     "include_paths",
         "library_paths", "libraries",   "flags",       "problem",   "problem_macros",
         "arguments",     "parameters",  "constraints", "default",   "loops",
         "verify",        "work",        "cache",       "timeout_s", "compile_timeout_s",
         "objective"});
    Kernel kernel{.origin = origin, .name = root.at("name").text()};
    if (contains(kernel.name, '@') || kernel.name.size() > 200) {
        root.at("name").fail("a name has at most 200 bytes, and no @");
    }
    const auto application = root.find("application");
    kernel.application = application ? application->text() : kernel.name;
    read_build(root, kernel);
    read_problem(root, kernel);
    read_arguments(root, kernel);
    read_space(root, kernel);
    read_timing(root, kernel);
    if (const auto objective = root.find("objective")) {
        read_objective(*objective, kernel);
    }
    return kernel;
}

const Kernel& kernel_on(const Kernel& kernel, Backend backend) {
    const auto found = kernel.by_backend.find(backend);
    return found == kernel.by_backend.end() ? kernel : *found->second;
}

const Parameter* find_parameter(const Kernel& kernel, std::string_view name) {
    const auto found = std::ranges::find(kernel.parameters, name, &Parameter::name);
    return found == kernel.parameters.end() ? nullptr : &*found;
}

} // namespace crosstune
