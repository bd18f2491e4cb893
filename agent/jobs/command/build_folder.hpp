#pragma once

#include <filesystem>
#include <map>
#include <set>

namespace crosstune::jobs {

/// Sets a file's date back, so that a later write shows however coarse the file system's clock is.
void backdate(const std::filesystem::path& file);

/// Keeps the folder of a `command` kernel's build as the build left it, so that no run passes on
/// what an earlier one wrote.
class BuildFolder {
public:
    /// Notes what it holds now. `rewritten` are the files, by relative path, that runs are known to
    /// change; only those are copied.
    BuildFolder(std::filesystem::path root, const std::set<std::filesystem::path>& rewritten);

    /// Returns false, having added to `rewritten`, if a file has changed that it has no copy of.
    [[nodiscard]] bool restore(std::set<std::filesystem::path>& rewritten);

private:
    struct Stamp {
        std::filesystem::file_type type;
        std::uintmax_t size = 0;
        std::filesystem::file_time_type written;

        bool operator==(const Stamp&) const = default;
    };

    [[nodiscard]] std::map<std::filesystem::path, Stamp> look() const;

    std::filesystem::path root_;
    std::filesystem::path copies_;
    std::map<std::filesystem::path, Stamp> built_;
};

} // namespace crosstune::jobs
