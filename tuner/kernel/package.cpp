#include "tuner/kernel/package.hpp"

#include "schema/file.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace crosstune {

/// Compiled in from kernels/suite.
const Files& suite_files();

namespace {

namespace fs = std::filesystem;

struct NamedFile {
    std::string key;
    std::string path;
    bool is_code = false;
};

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
        files.push_back({fmt::format("arguments[{}].fill", i), array.fill.file});
        files.push_back({"verify.expected." + array.name, array.expected.value_or(Fill{}).file});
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

/// Collects files from disk, by absolute path.
class Gatherer {
public:
    explicit Gatherer(fs::path folder) : folder_(std::move(folder)), root_(folder_) {}

    void add_files_of(const Kernel& kernel) {
        kernel_ = &kernel;
        check_folders("include_paths", kernel.include_paths);
        check_folders("library_paths", kernel.library_paths);
        for (const NamedFile& file : named_files(kernel)) {
            add_named(file);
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
    void add_named(const NamedFile& file) {
        if (!add(folder_ / file.path, file.is_code)) {
            throw InputError(fmt::format(R"({}: {}: cannot find the file "{}" in {})",
                                         kernel_->origin, file.key, file.path, folder_.string()));
        }
    }

    void check_folders(const char* key, const std::vector<std::string>& folders) const {
        for (const std::string& folder : folders) {
            if (!folder.starts_with('/') && !fs::is_directory(folder_ / folder)) {
                throw InputError(fmt::format(R"({}: {}: cannot find the folder "{}" in {})",
                                             kernel_->origin, key, folder, folder_.string()));
            }
        }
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
        if (!fs::is_regular_file(path, ignored)) {
            return false;
        }
        raise_root_over(given);
        if (files_.contains(path)) {
            return true;
        }
        if ((bytes_ += fs::file_size(path)) > max_bundle_bytes) {
            throw InputError(fmt::format(
                R"({}: with {} the kernel's files pass the limit of {}; make large inputs with "init")",
                kernel_->origin, path.string(), bytes_text(max_bundle_bytes)));
        }
        const std::string& content = files_[path] = read_file(path);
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
    std::map<fs::path, std::string> files_;
    std::uintmax_t bytes_ = 0;
};

} // namespace

bool is_library_file(std::string_view library) {
    return !library.starts_with('-') && (contains(library, '/') || library.ends_with(".a") ||
                                         library.ends_with(".so") || library.ends_with(".o"));
}

bool uses_node_files(const Kernel& kernel) {
    const auto names_one = [](const std::string& item) {
        return item.starts_with('/') || (item.starts_with('-') && contains(item, '/'));
    };
    return std::ranges::any_of(
        std::array{&kernel.include_paths, &kernel.library_paths, &kernel.libraries, &kernel.flags},
        [&](const auto* items) { return std::ranges::any_of(*items, names_one); });
}

std::string Package::bundle_path(const std::string& path) const {
    return (fs::path(bundle.manifest).parent_path() / path).lexically_normal();
}

const std::string& Package::file(const std::string& path) const {
    return bundle.files.at(bundle_path(path));
}

Package load_package(const fs::path& path) {
    const fs::path origin = fs::is_directory(path) ? path / "kernel.json" : path;
    if (!fs::is_regular_file(origin)) {
        throw InputError(origin.string() +
                         ": no such file (`crosstune init` writes one to start from)");
    }
    std::string text = read_file(origin);
    Package package{.kernel = parse_kernel(text, origin)};
    const fs::path folder = fs::canonical(fs::absolute(origin).parent_path());
    Gatherer gatherer(folder);
    for (const Kernel* form : forms_of(package.kernel)) {
        gatherer.add_files_of(*form);
    }
    package.bundle = gatherer.finish(folder / origin.filename(), std::move(text));
    return package;
}

Package open_package(Bundle bundle) {
    check_paths(bundle);
    Package package{.kernel = parse_kernel(bundle.files.at(bundle.manifest), bundle.manifest)};
    package.bundle = std::move(bundle);
    for (const Kernel* form : forms_of(package.kernel)) {
        for (const NamedFile& file : named_files(*form)) {
            if (!package.bundle.files.contains(package.bundle_path(file.path))) {
                throw InputError(fmt::format(R"({}: {}: the bundle has no file "{}")", form->origin,
                                             file.key, file.path));
            }
        }
    }
    return package;
}

Package package_on(Package package, Backend backend) {
    package.kernel = Kernel(kernel_on(package.kernel, backend));
    return package;
}

std::vector<std::string> suite_names() {
    std::vector<std::string> names;
    for (const auto& [path, content] : suite_files()) {
        if (path.ends_with("/kernel.json")) {
            names.push_back(fs::path(path).parent_path());
        }
    }
    return names;
}

std::optional<Package> suite_package(std::string_view name) {
    const std::string folder = std::string(name) + "/";
    Bundle bundle{.manifest = folder + "kernel.json"};
    for (const auto& file : suite_files()) {
        if (file.first.starts_with(folder)) {
            bundle.files.insert(file);
        }
    }
    return bundle.files.empty() ? std::nullopt : std::optional(open_package(std::move(bundle)));
}

} // namespace crosstune
