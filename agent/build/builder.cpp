#include "agent/build/builder.hpp"

#include "agent/backends/device_code.hpp"
#include "agent/backends/runtime.hpp"
#include "agent/platform/node/node.hpp"

#include <algorithm>
#include <set>

namespace crosstune::build {
namespace {

namespace fs = std::filesystem;

/// Precompiling costs about as much as one compile, and keeps the other cores waiting.
constexpr std::size_t worth_preparing = 4;

/// A node that crashed may have left it empty.
bool is_built(const fs::path& file) { return fs::exists(file) && fs::file_size(file) > 0; }

/// The most that any launch needs. Planning is no launch of the kernel's.
Metrics resources_of(const backends::DeviceCode& code) {
    Metrics most;
    for (const backends::DeviceEntry& entry : code.entries) {
        for (const auto& [name, figure] : entry.resources) {
            most[name] = std::max(most[name], entry.name == "crosstune_plan" ? 0 : figure);
        }
    }
    return most;
}

} // namespace

Builder::Builder(const package::Package& package, const platform::LocalPlatform& local,
                 const Workspace& workspace)
    : site_{package.kernel, local, workspace}, version_(package::version_of(package)),
      host_(make_host_compiler(site_)),
      device_(local.device ? make_device_compiler(site_) : nullptr),
      host_fingerprint_(host_->fingerprint()),
      device_fingerprint_(device_ ? device_->fingerprint() : ""),
      node_files_(local.host, workspace.claim().cache()) {}

Compiler& Builder::compiler_for(const backends::Recipe& recipe) const {
    return recipe.is_for_device() ? *device_ : *host_;
}

fs::path Builder::list_for(const backends::Recipe& recipe) const {
    FieldHash hash;
    hash.add(version_).add(recipe.is_for_device() ? device_fingerprint_ : host_fingerprint_);
    hash.add(join(recipe.flags, "\n")).add(join(recipe.entries, "\n"));
    for (const backends::Unit& unit : recipe.units) {
        hash.add(std::to_string(static_cast<int>(unit.kind))).add(unit.preamble).add(unit.body);
        hash.add(unit.file).add(join(unit.flags, "\n"));
    }
    // A new header in a folder that such a kernel names would be in no list.
    fs::path list = (package::uses_node_files(site_.kernel) ? site_.workspace.scratch()
                                                            : site_.workspace.built()) /
                    (hash.hex(32) + ".read");
    site_.workspace.claim().use(list);
    return list;
}

fs::path Builder::code_for(const backends::Recipe& recipe, const fs::path& list,
                           const platform::Paths& read) const {
    fs::path file = fs::path(list).replace_extension(
        node_files_.fingerprint(read) +
        (recipe.is_for_device() && !recipe.has_host_entry ? ".code" : ".so"));
    site_.workspace.claim().use(file);
    return file;
}

std::optional<Built> Builder::find_cached(const backends::Recipe& recipe) const {
    const fs::path list = list_for(recipe);
    const std::scoped_lock lock(mutex_);
    if (const auto found = done_.find(list); found != done_.end()) {
        return found->second;
    }
    if (!fs::exists(list)) {
        return std::nullopt;
    }
    const std::vector<std::string> lines = split(read_file(list), '\n');
    platform::Paths read(lines.begin(), lines.end());
    read.erase("");
    const fs::path file = code_for(recipe, list, read);
    if (!is_built(file)) {
        return std::nullopt;
    }
    return done_[list] = {.file = file, .node_files = node_files_.note(read)};
}

bool Builder::is_done(const backends::Recipe& recipe) const {
    return find_cached(recipe).has_value();
}

std::optional<Built> Builder::find(const backends::Recipe& recipe) const {
    std::optional<Built> built = find_cached(recipe);
    if (built && !built->file.empty() && recipe.is_for_device()) {
        built->result.metrics = resources_of(backends::read_device_code(built->file));
    }
    return built;
}

void Builder::build_one(const backends::Recipe& recipe, bool is_last_try,
                        const std::stop_token& stop) {
    const ScratchFolder folder(site_.workspace.scratch());
    const fs::path output = folder.path() / "library.so";
    const Compilation compiled = compiler_for(recipe).compile(recipe, output, stop);
    const Finished& finished = compiled.finished;
    if (!is_last_try && may_have_lacked_memory(finished)) {
        return;
    }
    const platform::Paths read =
        node_files_.outside_own(compiled.read, site_.workspace.kernel_folder());
    const fs::path list = list_for(recipe);
    Built built{.node_files = node_files_.note(read)};
    const std::scoped_lock lock(mutex_);
    ++compiled_;
    if (!finished.succeeded()) {
        built.result = build_failure(finished, site_.kernel.compile_timeout_s);
    } else if (const auto fault = overridden_parameter(site_.kernel, finished.output)) {
        built.result = *fault;
    } else {
        built.file = code_for(recipe, list, read);
        fs::rename(output, built.file);
        write_file(list, join({read.begin(), read.end()}, "\n"));
    }
    done_[list] = std::move(built);
}

void Builder::build(const std::vector<backends::Recipe>& recipes, const std::stop_token& stop) {
    std::vector<const backends::Recipe*> missing;
    std::set<fs::path> seen;
    for (const backends::Recipe& recipe : recipes) {
        if (seen.insert(list_for(recipe)).second && !is_done(recipe)) {
            missing.push_back(&recipe);
        }
    }
    const bool one_at_a_time = takes_device();
    std::set<std::vector<std::string>> tried;
    for (const backends::Recipe* recipe : missing) {
        if (one_at_a_time ||
            (compiler_for(*recipe).would_decide(*recipe) && tried.insert(recipe->origin).second)) {
            build_one(*recipe, true, stop);
        }
    }
    std::erase_if(missing, [this](const backends::Recipe* recipe) { return is_done(*recipe); });
    if (missing.size() >= worth_preparing) {
        compiler_for(*missing.back()).expect_many(*missing.back(), stop);
    }
    share_among(site_.local.cores, missing.size(),
                [&](std::size_t i) { build_one(*missing[i], false, stop); });
    // One at a time, they have the memory that the batch had to share.
    for (const backends::Recipe* recipe : missing) {
        if (!is_done(*recipe)) {
            build_one(*recipe, true, stop);
        }
    }
}

bool Builder::takes_device() const {
    const auto& device = site_.local.device;
    return device && device->is_exclusive &&
           backends::device_runtime_of(device->backend).compiler().needs_device;
}

std::int64_t Builder::compiled() const {
    const std::scoped_lock lock(mutex_);
    return compiled_;
}

} // namespace crosstune::build
