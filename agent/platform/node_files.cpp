#include "agent/platform/node_files.hpp"

#include "schema/dependencies.hpp"
#include "system/errors.hpp"
#include "system/hash.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

namespace crosstune::platform {
namespace {

namespace fs = std::filesystem;

/// A larger file goes by its size and its date.
constexpr std::int64_t most_hashed_bytes = std::int64_t{1} << 30;

bool is_file(const fs::path& path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent);
}

/// Nodes that were installed from the same packages agree on it.
std::string size_and_date(const struct stat& status) {
    return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string hash_of_content(const std::string& path) {
    FieldHash hash;
    std::ifstream file(path, std::ios::binary);
    for (std::string part(1 << 20, '\0'); file.read(part.data(), std::ssize(part)).gcount() > 0;) {
        hash.add(sha256({part.data(), static_cast<std::size_t>(file.gcount())}));
    }
    return hash.hex(16);
}

/// Where a compiler from a module, Spack or Conda has its own headers and libraries.
std::optional<std::string> prefix_of(const std::string& compiler) {
    std::error_code absent;
    const fs::path prefix = fs::canonical(compiler, absent).parent_path().parent_path();
    const bool has_own = std::ranges::any_of(
        std::array{"lib/gcc", "lib64/gcc", "lib/clang"},
        [&](const char* folder) { return fs::is_directory(prefix / folder, absent); });
    // These two also hold what users install.
    return has_own && prefix.has_relative_path() && prefix != "/usr" && prefix != "/usr/local"
               ? std::optional((prefix / "").string())
               : std::nullopt;
}

} // namespace

std::string content_version(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return absent_file;
    }
    if (status.st_size > most_hashed_bytes) {
        return sha256(size_and_date(status)).substr(0, 16);
    }
    // Dates are coarse, so a file that has just been written may change again with none of its own.
    if (std::time(nullptr) - status.st_ctim.tv_sec < 2) {
        return hash_of_content(path);
    }
    static std::mutex mutex;
    static std::map<std::string, std::pair<std::string, std::string>> known;
    const std::string stamp = fmt::format("{} {} {}.{}", size_and_date(status), status.st_ino,
                                          status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    const std::scoped_lock lock(mutex);
    auto& [seen, version] = known[path];
    if (seen != stamp) {
        version = hash_of_content(path);
        seen = stamp;
    }
    return version;
}

Paths prerequisites_in(std::string_view rules) {
    Paths paths;
    std::string word;
    bool after_colon = false;
    for (std::size_t i = 0; i <= rules.size(); ++i) {
        const char c = i < rules.size() ? rules[i] : '\n';
        const char next = i + 1 < rules.size() ? rules[i + 1] : '\n';
        const bool continues = c == '\\' && next == '\n';
        if ((c == '\\' && (next == ' ' || next == '#')) || (c == '$' && next == '$')) {
            word += rules[++i];
        } else if (c == ':' && (next == ' ' || next == '\n') && !after_colon) {
            after_colon = true;
            word.clear();
        } else if (c == ' ' || c == '\t' || c == '\n' || continues) {
            if (after_colon && !word.empty()) {
                paths.insert(word);
            }
            word.clear();
            after_colon = after_colon && c != '\n';
            i += continues ? 1 : 0;
        } else {
            word += c;
        }
    }
    return paths;
}

Paths take_traced_files(std::string& output) {
    Paths paths;
    std::vector<std::string> lines = split(output, '\n');
    std::erase_if(lines, [&paths](const std::string& line) {
        // As `/lib/libm.so`, `-lm (/lib/libm.so)`, `(/lib/a.a)b.o` or `/lib/a.a(b.o)`.
        const std::size_t open = line.find('(');
        const std::string inside =
            open == std::string::npos ? "" : line.substr(open + 1, line.find(')') - open - 1);
        if (line.find(": ") != std::string::npos) {
            return false;
        }
        for (const std::string& path : {line, inside, line.substr(0, open)}) {
            if (path.starts_with('/') && is_file(path)) {
                paths.insert(path);
                return true;
            }
        }
        return line.starts_with('/') && line.ends_with(".o"); // The driver has removed it.
    });
    output = join(lines, "\n");
    return paths;
}

Paths files_named_in(const std::vector<std::string>& words) {
    Paths paths;
    std::vector<std::string> folders;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (word.starts_with("-L/") || (i > 0 && words[i - 1] == "-L" && word.starts_with('/'))) {
            folders.push_back(word.substr(word.find('/')));
        }
        std::string pieces = word;
        std::ranges::replace_if(
            pieces, [](char c) { return contains(std::string_view("=,@ <>\t\r\"'();&|"), c); },
            '\n');
        for (const std::string& path : split(pieces + "\n" + word, '\n')) {
            if (path.starts_with('/') && !path.starts_with("/proc/") &&
                !path.starts_with("/sys/") && !path.starts_with("/dev/std") && is_file(path)) {
                paths.insert(path);
            }
        }
    }
    for (const std::string& word : words) {
        for (const std::string& folder :
             word.starts_with("-l") ? folders : std::vector<std::string>{}) {
            for (const char* ending : {".so", ".a"}) {
                if (const auto file = folder + "/lib" + word.substr(2) + ending; is_file(file)) {
                    paths.insert(file);
                }
            }
        }
    }
    return paths;
}

NodeFiles::NodeFiles(const HostToolchain& toolchain, const fs::path& own_folder)
    : own_((own_folder / "").lexically_normal()),
      installed_{"/usr/include/", "/usr/lib", "/usr/bin/", "/lib/", "/lib64/", "/bin/"} {
    for (const std::string& compiler : {toolchain.path, toolchain.fortran_path}) {
        if (const auto prefix = prefix_of(compiler)) {
            installed_.push_back(*prefix);
        }
    }
    compilers_ = {toolchain.path, toolchain.fortran_path};
}

bool NodeFiles::is_installed(const std::string& path) const {
    return compilers_.contains(path) ||
           std::ranges::any_of(installed_,
                               [&](const std::string& start) { return path.starts_with(start); });
}

Paths NodeFiles::outside_own(const Paths& read, const fs::path& folder) const {
    Paths files;
    for (const std::string& path : read) {
        const fs::path whole = folder / path;
        const std::string normal = whole.lexically_normal();
        if (normal.starts_with(own_)) {
            continue;
        }
        // A link is kept, since it may come to point elsewhere. Only `..` after one misleads.
        std::error_code absent;
        if (normal == whole || fs::equivalent(normal, whole, absent)) {
            files.insert(normal);
        } else if (const fs::path real = fs::canonical(whole, absent); !absent) {
            files.insert(real);
        }
    }
    return files;
}

std::string NodeFiles::fingerprint(const Paths& files) const {
    FieldHash hash;
    for (const std::string& path : files) {
        struct stat status{};
        hash.add(path).add(!is_installed(path)                  ? content_version(path)
                           : ::stat(path.c_str(), &status) == 0 ? size_and_date(status)
                                                                : absent_file);
    }
    return hash.hex(16);
}

Paths NodeFiles::note(const Paths& files) {
    Paths noted;
    for (const std::string& path : files) {
        if (is_installed(path)) {
            continue;
        }
        const std::string version = content_version(path);
        const std::scoped_lock lock(mutex_);
        if (noted_.emplace(path, version).first->second != version) {
            throw Error(path + " changed while the job ran; sweep again");
        }
        noted.insert(path);
    }
    return noted;
}

RunContext NodeFiles::context(const Paths& of_default) const {
    RunContext context;
    const std::scoped_lock lock(mutex_);
    for (const auto& [path, version] : noted_) {
        context[std::string(file_key) + path] = version;
    }
    if (!of_default.empty()) {
        context[node_files_key] =
            sha256(join({of_default.begin(), of_default.end()}, "\n")).substr(0, 16);
    }
    return context;
}

} // namespace crosstune::platform
