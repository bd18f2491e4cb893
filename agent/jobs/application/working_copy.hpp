// A copy of the folder that an application runs in, so that its runs write over nothing of the
// user's. It lies at the same path under a root of its own, where paths with `..` still work.
#pragma once

#include "schema/bundle.hpp"
#include "system/scratch_folder.hpp"

#include <filesystem>
#include <vector>

namespace crosstune::jobs {

class WorkingCopy {
public:
    /// Makes it under `scratch`. Programs are linked and not copied. So is the rest of a large
    /// folder, and all beside it, where writes can be limited. Throws Error.
    WorkingCopy(const std::filesystem::path& folder, const std::filesystem::path& scratch);

    [[nodiscard]] std::filesystem::path folder() const { return place_of(folder_); }

    /// For temporary files. Its path is short, since sockets are made in it.
    [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_.path(); }
    [[nodiscard]] bool has(const std::filesystem::path& original) const;

    /// If the word is a path, or ends in `=PATH`: the same with the copy's path.
    std::string redirected(const std::string& word);

    /// Returns the files that were written since the last call, and undoes that.
    Files take_written();

private:
    struct Entry {
        std::filesystem::path original;
        std::filesystem::file_type type;
        std::filesystem::file_time_type written;
    };

    [[nodiscard]] std::filesystem::path place_of(const std::filesystem::path& original) const;
    void open_folder(const std::filesystem::path& original);
    void copy_tree(const std::filesystem::path& original);
    void make(const std::filesystem::path& original, std::filesystem::file_type type);

    std::filesystem::path folder_;
    std::filesystem::path scratch_;
    std::filesystem::path root_;
    ScratchFolder temporary_{std::filesystem::temp_directory_path(), "ct-" + random_hex(10)};
    /// By their place in the copy.
    std::map<std::filesystem::path, Entry> entries_;
    std::uintmax_t copied_bytes_ = 0;
    std::size_t copied_files_ = 0;
};

} // namespace crosstune::jobs
