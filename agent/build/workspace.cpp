#include "agent/build/workspace.hpp"

#include "system/file.hpp"

namespace crosstune::build {

/// Compiled in from kernels/include.
const Files& portable_headers();

namespace fs = std::filesystem;

Workspace::Workspace(const package::Package& package, const fs::path& cache)
    : claim_(cache), manifest_(unpack("kernels", package.bundle) / package.bundle.manifest),
      headers_(unpack("include", {.files = portable_headers()})) {
    fs::create_directories(built());
}

fs::path Workspace::unpack(const char* kind, const Bundle& bundle) const {
    fs::path folder = claim_.cache() / kind / hash_of(bundle);
    claim_.use(folder);
    for (const auto& [path, content] : bundle.files) {
        if (!fs::exists(folder / path) || fs::file_size(folder / path) != content.size()) {
            write_file(folder / path, content);
        }
    }
    return folder;
}

} // namespace crosstune::build
