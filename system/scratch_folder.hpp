#pragma once

#include "system/hash.hpp"

#include <filesystem>

namespace crosstune::inline system {

/// A new private folder, removed with all that it holds.
class ScratchFolder {
public:
    explicit ScratchFolder(const std::filesystem::path& parent,
                           const std::string& name = "crosstune-" + random_hex(16))
        : path_(std::filesystem::absolute(parent) / name) {
        std::filesystem::create_directories(path_);
        std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace crosstune::inline system
