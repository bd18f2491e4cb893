#include "tuner/package/gather.hpp"

#include "system/file.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/source_text.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/package/npy.hpp"
#include "tuner/package/source_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace crosstune::package {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_searched_files = 100'000;

/// What a folder or a glob does not bring: hidden files, crosstune's own, logs, and what a build
/// has made, which make would take to be up to date for every variant.
bool is_left_out(const fs::path& path) {
    const std::string name = path.filename();
    constexpr std::array endings{".token", ".lock", "-wal", "-shm", "-journal", ".log", ".mod"};
    constexpr std::array names{"token", "CMakeFiles", "CMakeCache.txt", "__pycache__", "nohup.out"};
    constexpr std::array marks{"CMakeCache.txt", "in-use.lock", "cache/in-use.lock"};
    std::error_code unreadable;
    if (name.starts_with('.') || contains(names, name) ||
        (name.starts_with("slurm-") && name.ends_with(".out")) ||
        std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); }) ||
        std::ranges::any_of(
            marks, [&](const char* mark) { return fs::exists(path / mark, unreadable); })) {
        return true;
    }
    std::string start(16, '\0');
    if (fs::is_regular_file(path, unreadable)) {
        std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    }
    return start.starts_with("\177ELF") || start.starts_with("!<arch>") ||
           start.starts_with("SQLite format 3");
}

/// Whether it is a link to a folder that the path has already passed through.
bool leads_back(const fs::path& path) {
    std::error_code broken;
    for (fs::path above = path; fs::is_symlink(path, broken) && above.has_relative_path();) {
        above = above.parent_path();
        if (fs::equivalent(above, path, broken)) {
            return true;
        }
    }
    return false;
}

/// Collects files, by absolute path.
class Gatherer {
public:
    Gatherer(fs::path folder, const Files* embedded)
        : folder_(std::move(folder)), root_(folder_), embedded_(embedded) {}

    void add_files_of(const Kernel& kernel) {
        kernel_ = &kernel;
        check_folders("include_paths", kernel.include_paths);
        check_folders("library_paths", kernel.library_paths);
        for (const NamedFile& file : named_files(kernel)) {
            if (!add(folder_ / file.path, file.is_code) && !file.may_be_on_node &&
                !add_matches(file)) {
                throw InputError(fmt::format(R"({}: {}: cannot find the file "{}" in {})",
                                             kernel.origin, file.key, file.path, folder_.string()));
            }
        }
        add_linked_libraries();
    }

    Bundle finish(const fs::path& manifest, std::string manifest_text) {
        files_[manifest] = std::move(manifest_text);
        Bundle bundle{.manifest = manifest.lexically_relative(root_)};
        for (auto& [path, content] : files_) {
            bundle.files[path.lexically_relative(root_)] = std::move(content);
        }
        return bundle;
    }

private:
    void check_folders(const char* key, const std::vector<std::string>& folders) const {
        for (const std::string& folder : folders) {
            if (!folder.starts_with('/') && !fs::is_directory(folder_ / folder)) {
                throw InputError(fmt::format(R"({}: {}: cannot find the folder "{}" in {})",
                                             kernel_->origin, key, folder, folder_.string()));
            }
        }
    }

    /// Of a folder or a glob. Returns false if it is neither.
    bool add_matches(const NamedFile& named) {
        const FilePattern pattern(named.path, fs::is_directory(folder_ / named.path));
        const fs::path start = folder_ / pattern.folder();
        if (embedded_ != nullptr || (named.key != "source" && named.key != "files") ||
            !fs::is_directory(start)) {
            return false;
        }
        bool found = false;
        std::size_t seen = 0;
        for (auto entry = fs::recursive_directory_iterator(
                 start, fs::directory_options::skip_permission_denied |
                            fs::directory_options::follow_directory_symlink);
             entry != fs::recursive_directory_iterator(); ++entry) {
            const fs::path path = entry->path().lexically_relative(start);
            if (++seen > most_searched_files) {
                throw InputError(
                    fmt::format(R"({}: {}: "{}" has more than {} files to look through)",
                                kernel_->origin, named.key, named.path, most_searched_files));
            }
            if (!pattern.may_match_under(path) || is_left_out(entry->path()) ||
                leads_back(entry->path())) {
                entry.disable_recursion_pending();
            } else if (pattern.matches(path) &&
                       (named.key == "files" || is_source_for(*kernel_, path))) {
                found = add(entry->path(), true) || found;
            }
        }
        if (!found) {
            throw InputError(fmt::format(
                R"({}: {}: "{}" has no {}, in {})", kernel_->origin, named.key, named.path,
                named.key == "files" || kernel_->command ? "file"
                                                         : to_text(kernel_->language) + " source",
                folder_.string()));
        }
        return true;
    }

    void add_linked_libraries() {
        for (const std::string& folder : kernel_->library_paths) {
            for (const std::string& name : kernel_->libraries) {
                if (!folder.starts_with('/') &&
                    !add(folder_ / folder / ("lib" + name + ".so"), false)) {
                    add(folder_ / folder / ("lib" + name + ".a"), false);
                }
            }
        }
    }

    /// `../../src/a.h` names the folder `src`, so the bundle must start above that even when it
    /// holds nothing outside it.
    void raise_root_over(const fs::path& given) {
        fs::path reached;
        for (const fs::path& part : given) {
            if (part == "..") {
                reached = reached.parent_path();
                if (*reached.lexically_relative(root_).begin() == "..") {
                    root_ = reached;
                }
            } else if (part != ".") {
                reached /= part;
            }
        }
    }

    bool add(const fs::path& given, bool is_code) {
        const fs::path path = given.lexically_normal();
        std::error_code ignored;
        if (embedded_ != nullptr ? !embedded_->contains(path.relative_path())
                                 : !fs::is_regular_file(path, ignored)) {
            return false;
        }
        raise_root_over(given);
        if (files_.contains(path)) {
            return true;
        }
        if (embedded_ == nullptr && (bytes_ += fs::file_size(path)) > max_bundle_bytes) {
            throw InputError(fmt::format(
                R"({}: with {} the kernel's files pass the limit of {}; make large inputs with "init")",
                kernel_->origin, path.string(), bytes_text(max_bundle_bytes)));
        }
        const std::string& content = files_[path] =
            embedded_ != nullptr ? embedded_->at(path.relative_path()) : read_file(path);
        if (is_code) {
            for (const Include& include : includes_of(content)) {
                add_header(include, path.parent_path());
            }
        }
        return true;
    }

    /// A header that is not found is the node's own, or one that no variant reaches.
    void add_header(const Include& include, const fs::path& including_folder) {
        if (include.name.starts_with('/') ||
            (include.quoted && add(including_folder / include.name, true))) {
            return;
        }
        for (const std::string& folder : kernel_->include_paths) {
            if (!folder.starts_with('/') && add(folder_ / folder / include.name, true)) {
                return;
            }
        }
    }

    const Kernel* kernel_ = nullptr;
    fs::path folder_;
    /// Where the bundle starts: the highest folder that any path passes through.
    fs::path root_;
    const Files* embedded_;
    std::map<fs::path, std::string> files_;
    std::uintmax_t bytes_ = 0;
};

} // namespace

std::string fill_key(const Kernel& kernel, std::size_t position) {
    const std::vector<Argument>& all = kernel.arguments;
    if (all[position].field) {
        return "the fill of " + all[position].name;
    }
    return fmt::format("arguments[{}].fill",
                       std::count_if(all.data(), all.data() + position,
                                     [](const Argument& before) { return !before.field; }));
}

std::vector<NamedFile> named_files(const Kernel& kernel) {
    std::vector<NamedFile> files;
    for (const std::string& source : kernel.sources) {
        files.push_back({"source", source, true});
    }
    files.push_back({"verify.source", kernel.reference_source, true});
    files.push_back({"verify.check.source", kernel.check_source, true});
    for (const std::string& extra : kernel.extra_files) {
        files.push_back({"files", extra, true});
    }
    for (const std::string& library : kernel.libraries) {
        if (is_library_file(library) && !library.starts_with('/')) {
            files.push_back({"libraries", library});
        }
    }
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& array = kernel.arguments[i];
        const auto add = [&files](const std::string& key, const std::string& path) {
            files.push_back(
                {.key = key, .path = path, .may_be_on_node = is_named_by_content(path)});
        };
        add(array.fill.file.empty() ? "" : fill_key(kernel, i), array.fill.file);
        add("verify.expected." + array.name, array.expected.value_or(Fill{}).file);
    }
    std::erase_if(files, [](const NamedFile& file) { return file.path.empty(); });
    for (const NamedFile& file : files) {
        if (file.path.starts_with('/')) {
            throw InputError(fmt::format(
                R"({}: {}: "{}" is absolute; give it from the kernel's folder, so that it can travel)",
                kernel.origin, file.key, file.path));
        }
    }
    return files;
}

Package gather_package(std::string text, const fs::path& file, const Files* embedded) {
    Package package{.kernel = manifest::parse_kernel(text, file)};
    const fs::path folder = embedded != nullptr ? "/" / file.parent_path()
                                                : fs::canonical(fs::absolute(file).parent_path());
    Gatherer gatherer(folder, embedded);
    for (const Kernel* on_backend : kernels_by_backend(package.kernel)) {
        gatherer.add_files_of(*on_backend);
    }
    package.bundle = gatherer.finish(folder / file.filename(), std::move(text));
    resolve_sources(package);
    return package;
}

fs::path manifest_file(const fs::path& path) {
    fs::path file = fs::is_directory(path) ? path / "kernel.json" : path;
    if (!fs::is_regular_file(file)) {
        throw InputError(file.string() +
                         ": no such file (`crosstune init` writes one to start from)");
    }
    return file;
}

} // namespace crosstune::package
