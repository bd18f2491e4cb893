#include "schema/dependencies.hpp"

#include <algorithm>

namespace crosstune::inline schema {
namespace {

std::string value_at(const RunContext& context, const std::string& key) {
    const auto found = context.find(key);
    return found == context.end() ? "" : found->second;
}

} // namespace

RunContext dependencies_in(const RunContext& context) {
    RunContext dependencies;
    for (const auto& [key, value] : context) {
        if (!value.empty() &&
            (key.starts_with(file_key) || key == node_files_key || key == verification_key)) {
            dependencies[key] = value;
        }
    }
    return dependencies;
}

bool outdates(const RunContext& context, const RunContext& stored, bool only_confirms) {
    const auto differs = [&](const std::string& key) {
        return value_at(context, key) != value_at(stored, key);
    };
    // Other variants may read other files, so one that only one side names is no change.
    const auto has_changed = [&](const auto& entry) {
        return entry.first.starts_with(file_key) && context.contains(entry.first) &&
               differs(entry.first);
    };
    return differs(node_files_key) || (!only_confirms && differs(verification_key)) ||
           std::ranges::any_of(stored, has_changed);
}

} // namespace crosstune::inline schema
