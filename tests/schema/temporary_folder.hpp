#pragma once

#include "schema/bundle.hpp"
#include "system/file.hpp"
#include "system/hash.hpp"

namespace crosstune::testing {

class TemporaryFolder {
public:
    explicit TemporaryFolder(const Files& files = {})
        : path_(std::filesystem::temp_directory_path() / ("crosstune-test-" + random_hex(16))) {
        std::filesystem::create_directory(path_);
        for (const auto& [name, content] : files) {
            write_file(path_ / name, content);
        }
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace crosstune::testing
