#include "agent/build/builder.hpp"

#include "agent/device/device_code.hpp"
#include "agent/node.hpp"

#include <algorithm>
#include <set>

namespace crosstune {
namespace {

namespace fs = std::filesystem;

/// Precompiling costs about as much as one compile, and keeps the other cores waiting.
constexpr std::size_t worth_preparing = 4;

/// A node that crashed may have left it empty.
bool is_built(const fs::path& file) { return fs::exists(file) && fs::file_size(file) > 0; }

/// The most that any launch needs. Planning is no launch of the kernel's.
Metrics resources_of(const DeviceCode& code) {
    Metrics most;
    for (const DeviceEntry& entry : code.entries) {
        for (const auto& [name, figure] : entry.resources) {
            most[name] = std::max(most[name], entry.name == "crosstune_plan" ? 0 : figure);
        }
    }
    return most;
}

} // namespace

Builder::Builder(const Package& package, const LocalPlatform& local, const Workspace& workspace)
    : site_{package.kernel, local, workspace}, version_(version_of(package)),
      host_(make_host_compiler(site_)),
      device_(local.device ? make_device_compiler(site_) : nullptr) {}

Compiler& Builder::compiler_for(const Recipe& recipe) const {
    return recipe.is_for_device() ? *device_ : *host_;
}

fs::path Builder::file_for(const Recipe& recipe) const {
    FieldHash hash;
    hash.add(version_).add(compiler_for(recipe).fingerprint());
    hash.add(join(recipe.flags, "\n")).add(join(recipe.entries, "\n"));
    for (const Unit& unit : recipe.units) {
        hash.add(std::to_string(static_cast<int>(unit.kind))).add(unit.preamble).add(unit.body);
        hash.add(unit.file).add(join(unit.flags, "\n"));
    }
    fs::path file =
        (uses_node_files(site_.kernel) ? site_.workspace.scratch() : site_.workspace.built()) /
        (hash.hex(32) + (recipe.is_for_device() ? ".code" : ".so"));
    site_.workspace.claim().use(file);
    return file;
}

bool Builder::is_done(const fs::path& file) const {
    const std::scoped_lock lock(mutex_);
    return failures_.contains(file) || is_built(file);
}

bool Builder::is_done(const Recipe& recipe) const { return is_done(file_for(recipe)); }

std::optional<Built> Builder::find(const Recipe& recipe) const {
    const fs::path file = file_for(recipe);
    if (is_built(file)) {
        Built built{.file = file};
        if (recipe.is_for_device()) {
            built.result.metrics = resources_of(read_device_code(file));
        }
        return built;
    }
    const std::scoped_lock lock(mutex_);
    const auto failure = failures_.find(file);
    return failure == failures_.end() ? std::nullopt
                                      : std::optional(Built{.result = failure->second});
}

void Builder::build_one(const Recipe& recipe, bool is_last_try, const std::stop_token& stop) {
    const ScratchFolder folder(site_.workspace.scratch());
    const fs::path output = folder.path() / "library.so";
    const Finished finished = compiler_for(recipe).compile(recipe, output, stop);
    if (!is_last_try && may_have_lacked_memory(finished)) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    ++compiled_;
    if (finished.succeeded()) {
        fs::rename(output, file_for(recipe));
    } else {
        failures_[file_for(recipe)] = build_failure(finished, site_.kernel.compile_timeout_s);
    }
}

void Builder::build(const std::vector<Recipe>& recipes, const std::stop_token& stop) {
    std::vector<const Recipe*> missing;
    std::set<fs::path> seen;
    for (const Recipe& recipe : recipes) {
        if (const fs::path file = file_for(recipe); seen.insert(file).second && !is_done(file)) {
            missing.push_back(&recipe);
        }
    }
    if (missing.size() >= worth_preparing) {
        compiler_for(*missing.back()).expect_many(*missing.back(), stop);
    }
    share_among(site_.local.cores, missing.size(),
                [&](std::size_t i) { build_one(*missing[i], false, stop); });
    // One at a time, they have the memory that the batch had to share.
    for (const Recipe* recipe : missing) {
        if (!is_done(*recipe)) {
            build_one(*recipe, true, stop);
        }
    }
}

std::int64_t Builder::compiled() const {
    const std::scoped_lock lock(mutex_);
    return compiled_;
}

} // namespace crosstune
