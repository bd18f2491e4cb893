#include "agent/build/workspace.hpp"

#include "schema/file.hpp"

namespace crosstune {

/// Compiled in from kernels/include.
const Files& portable_headers();

namespace {

namespace fs = std::filesystem;

/// Folders that killed agents left behind.
void remove_stale(const fs::path& parent) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
        const auto changed = entry.last_write_time(ignored);
        if (!ignored && fs::file_time_type::clock::now() - changed > std::chrono::days(30)) {
            fs::remove_all(entry.path(), ignored);
        }
    }
}

} // namespace

Workspace::Workspace(const Package& package, const fs::path& cache)
    : cache_(fs::absolute(cache)), scratch_(cache_ / "work"),
      manifest_(unpack("kernels", package.bundle) / package.bundle.manifest),
      headers_(unpack("include", {.files = portable_headers()})) {
    fs::create_directories(built());
    remove_stale(cache_ / "work");
}

fs::path Workspace::unpack(const char* kind, const Bundle& bundle) const {
    fs::path folder = cache_ / kind / hash_of(bundle);
    for (const auto& [path, content] : bundle.files) {
        if (!fs::exists(folder / path) || fs::file_size(folder / path) != content.size()) {
            write_file(folder / path, content);
        }
    }
    return folder;
}

} // namespace crosstune
