#include "tuner/package/implementations.hpp"

#include "tuner/manifest/manifest_node.hpp"
#include "tuner/package/gather.hpp"

#include <fmt/core.h>

namespace crosstune::package {
namespace {

/// They make it the same computation, so an implementation has them and cannot change them.
const std::vector<std::string> shared_keys{"problem", "small_problem", "arguments", "init",
                                           "verify",  "work",          "cache",     "objective"};

Json manifest_of(const manifest::ManifestNode& root, const std::string& key,
                 const manifest::ManifestNode& own) {
    const std::string name = root.at("name").text();
    Json manifest{{"name", name + "-" + key},
                  {"application", root.json().value("application", name)}};
    for (const auto& [own_key, node] : own.members()) {
        if (manifest.contains(own_key) || contains(shared_keys, own_key) ||
            own_key == "implementations") {
            node.fail("an implementation takes this from the kernel that lists it");
        }
        manifest[own_key] = node.json();
    }
    for (const std::string& shared : shared_keys) {
        if (const auto node = root.find(shared)) {
            manifest[shared] = node->json();
        }
    }
    // A layout may name a parameter, and those stay behind.
    if (manifest.contains("arguments")) {
        Json arguments = Json::array();
        for (const manifest::ManifestNode& argument : root.at("arguments").items()) {
            arguments.push_back(argument.json());
            arguments.back().erase("layout");
        }
        manifest["arguments"] = std::move(arguments);
    }
    return manifest;
}

} // namespace

std::vector<Package> implementations_in(const std::string& text, const std::filesystem::path& file,
                                        const Files* embedded) {
    const Json json = parse_json(text);
    const manifest::ManifestNode root(json, file);
    std::vector<Package> packages;
    for (const auto& [key, own] : root.members_at("implementations")) {
        std::string derived = manifest_of(root, key, own).dump(2);
        try {
            packages.push_back(gather_package(std::move(derived), file, embedded));
        } catch (const InputError& error) {
            const std::string message = error.what();
            const std::string origin = file.string() + ": ";
            own.fail(message.substr(message.starts_with(origin) ? origin.size() : 0));
        }
    }
    return packages;
}

Problem small_problem_of(const Package& package) {
    const Json json = parse_json(package.bundle.files.at(package.bundle.manifest));
    Problem problem = package.kernel.problem;
    const manifest::ManifestNode root(json, package.kernel.origin);
    for (const auto& [name, size] : root.at("small_problem").members()) {
        if (!problem.contains(name)) {
            size.fail(fmt::format("unknown size ({})", suggest(name, keys_of(problem), "sizes")));
        }
        problem[name] = size.expression({}).integer({});
    }
    return problem;
}

} // namespace crosstune::package
