#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/kernel/source_text.hpp"
#include "tuner/manifest/manifest_node.hpp"
#include "tuner/manifest/manifest_parts.hpp"

#include <algorithm>

namespace crosstune::manifest {
namespace {

std::vector<std::string> overridable_keys() {
    std::vector<std::string> keys{"language",      "source",    "entry",       "files",
                                  "include_paths", "libraries", "flags",       "library_paths",
                                  "parameters",    "default",   "constraints", "verify",
                                  "arrays"};
    std::ranges::copy(launch_keys(), std::back_inserter(keys));
    std::ranges::copy(command_keys(), std::back_inserter(keys));
    return keys;
}

Json as_list(const Json& json) { return json.is_array() ? json : Json::array({json}); }

void merge(Json& manifest, const ManifestNode& overlay) {
    overlay.allow_only(overridable_keys());
    for (const auto& [key, node] : overlay.members()) {
        const bool both = manifest.contains(key);
        if (both && key == "constraints") {
            manifest[key] = as_list(manifest[key]);
            for (const ManifestNode& item : node.items()) {
                manifest[key].push_back(item.json());
            }
        } else if (both && manifest[key].is_object() && node.json().is_object() &&
                   contains(std::array{"parameters", "default", "environment"}, key)) {
            manifest[key].update(node.json());
        } else {
            manifest[key] = node.json();
        }
    }
}

void drop_member(Json& manifest, const char* key, const std::string& name) {
    if (manifest.contains(key) && manifest[key].is_object()) {
        manifest[key].erase(name);
    }
}

void drop_setting(Json& manifest, const std::string& name) {
    drop_member(manifest, "parameters", name);
    drop_member(manifest, "default", name);
    if (!manifest.contains("constraints")) {
        return;
    }
    // Each keeps its place, so that messages count as the file does.
    for (Json& constraint : manifest["constraints"] = as_list(manifest["constraints"])) {
        if (constraint.is_string() && mentions(constraint.get<std::string>(), name)) {
            constraint = "True";
        }
    }
}

/// The standard values differ by back end, so a default among the host's stays with the host.
void fit_portable_settings(Json& manifest, Backend backend) {
    // A back end with no queue has a source of its own, which inherits the host's parameters.
    const std::vector<std::string> kept =
        portable_setting_names(runs_on(Language::portable, backend) ? backend : host_backend);
    for (const std::string& name : portable_setting_names()) {
        const bool listed =
            manifest.contains("parameters") && manifest["parameters"].contains(name);
        const bool is_a_size = manifest.contains("problem") && manifest["problem"].contains(name);
        if (!contains(kept, name) && !is_a_size) {
            drop_setting(manifest, name);
        } else if (!listed && backend != host_backend) {
            drop_member(manifest, "default", name);
        }
    }
}

} // namespace

Json manifest_on(const ManifestNode& root, Backend backend) {
    Json manifest = root.json();
    manifest.erase("backends");
    if (root.at("language").choice<Language>() == Language::portable) {
        fit_portable_settings(manifest, backend);
    }
    const auto backends = root.find("backends");
    if (const auto overlay = backends ? backends->find(to_text(backend)) : std::nullopt) {
        merge(manifest, *overlay);
    }
    return manifest;
}

} // namespace crosstune::manifest
