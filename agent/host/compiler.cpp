#include "agent/host/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace crosstune {

/// Compiled in from kernels/include.
const Files& portable_headers();

namespace {

namespace fs = std::filesystem;

/// Precompiling costs about as much as one compile, and keeps the other cores waiting.
constexpr std::size_t worth_precompiling = 4;

void append(std::vector<std::string>& to, const std::vector<std::string>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

/// Writes files into a folder named after their content, and returns it.
fs::path unpack(const Bundle& bundle, const fs::path& parent) {
    fs::path folder = parent / hash_of(bundle);
    for (const auto& [path, content] : bundle.files) {
        if (!fs::exists(folder / path) || fs::file_size(folder / path) != content.size()) {
            write_file(folder / path, content);
        }
    }
    return folder;
}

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

/// From the first error on, which is what a reader wants first.
std::string excerpt(const std::string& output) {
    const std::size_t error = std::min(output.find("error:"), output.find("undefined reference"));
    const std::size_t line = error == std::string::npos ? 0 : output.rfind('\n', error) + 1;
    const std::string text = trim(output.substr(line, 2000));
    return text.starts_with("./") ? text.substr(2) : text;
}

/// A driver whose child was killed says so, and exits as for any error.
bool was_killed(const Finished& finished) {
    const auto says = [&](const char* words) {
        return finished.output.find(words) != std::string::npos;
    };
    return finished.exit && !finished.succeeded() &&
           (finished.exit->from_outside() || says("signal terminated program") ||
            says("unable to execute command"));
}

/// Such files can change with no new version of the kernel.
bool uses_node_files(const Kernel& kernel) {
    const auto names_one = [](const std::string& item) {
        return item.starts_with('/') || (item.starts_with('-') && contains(item, '/'));
    };
    return std::ranges::any_of(
        std::array{&kernel.include_paths, &kernel.library_paths, &kernel.libraries, &kernel.flags},
        [&](const auto* items) { return std::ranges::any_of(*items, names_one); });
}

Measurement failure_of(const Finished& finished, double limit_s) {
    if (!finished.exit) {
        return {.status = Status::timeout,
                .message =
                    fmt::format("the compiler did not finish in {} s (compile_timeout_s)", limit_s),
                .limit = Limit{limit_s, true}};
    }
    // These say nothing about the variant, and must not be stored as if they did.
    for (const char* fault : {"No space left on device", "Disk quota exceeded", "cannot run /"}) {
        if (finished.output.find(fault) != std::string::npos) {
            throw Error("the compiler cannot work on this node: " + excerpt(finished.output));
        }
    }
    const std::string message = excerpt(finished.output);
    return {.status = Status::compile_error,
            .message = message.empty() ? "the compiler " + finished.exit->text() : message};
}

} // namespace

Compiler::Compiler(const Package& package, const LocalPlatform& local, const fs::path& cache)
    : package_(package), local_(local), cache_(fs::absolute(cache)), scratch_(cache_ / "work"),
      manifest_(unpack(package.bundle, cache_ / "kernels") / package.bundle.manifest),
      headers_(unpack({.files = portable_headers()}, cache_ / "include")),
      version_(version_of(package)) {
    fs::create_directories(cache_ / "libraries");
    remove_stale(cache_ / "work");
}

std::string Compiler::key_of(const std::vector<Unit>& units) const {
    FieldHash hash;
    hash.add(version_).add(local_.compiler_fingerprint);
    for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        const char* value = std::getenv(variable);
        hash.add(value != nullptr ? value : "");
    }
    for (const Unit& unit : units) {
        hash.add(join(compile_flags(unit.is_c))).add(unit.preamble).add(unit.body);
    }
    return hash.add(join(link_flags())).hex(32);
}

fs::path Compiler::library_at(const std::string& key) const {
    return (uses_node_files(package_.kernel) ? scratch() : cache_ / "libraries") / (key + ".so");
}

std::optional<Compiler::Built> Compiler::find(const std::vector<Unit>& units) const {
    const std::string key = key_of(units);
    if (const auto failure = failures_.find(key); failure != failures_.end()) {
        return Built{.failure = failure->second};
    }
    // A node that crashed may have left it empty.
    const fs::path library = library_at(key);
    return fs::exists(library) && fs::file_size(library) > 0
               ? std::optional(Built{.library = library})
               : std::nullopt;
}

std::vector<std::string> Compiler::compile_flags(bool is_c) const {
    // Hidden symbols keep variants that one worker has loaded from sharing their static data.
    std::vector<std::string> flags{is_c ? "-std=gnu17" : "-std=c++20",
                                   "-fPIC",
                                   "-fvisibility=hidden",
                                   "-iquote",
                                   ".",
                                   "-I",
                                   headers_};
    if (is_c) {
        flags.emplace_back("-Werror=implicit-function-declaration");
    }
    if (local_.platform.compiler != "gcc") {
        flags.emplace_back("-Wno-pass-failed");
    }
    append(flags, local_.platform.flags);
    for (const std::string& folder : package_.kernel.include_paths) {
        append(flags, {"-I", folder});
    }
    for (const std::string& flag : package_.kernel.flags) {
        if (!flag.starts_with("-std=") || is_c != (flag.find("++") != std::string::npos)) {
            flags.push_back(flag);
        }
    }
    return flags;
}

std::vector<std::string> Compiler::link_flags() const {
    std::vector<std::string> flags{"-shared", "-Wl,-z,defs"};
    const auto search = [&](const fs::path& folder) {
        const std::string absolute = manifest_.parent_path() / folder;
        append(flags, {"-L", absolute, "-Xlinker", "-rpath", "-Xlinker", absolute});
    };
    std::ranges::for_each(package_.kernel.library_paths, search);
    for (const std::string& library : package_.kernel.libraries) {
        if (is_library_file(library)) {
            search(fs::path(library).parent_path());
            flags.push_back(manifest_.parent_path() / library);
        } else {
            flags.push_back(library.starts_with('-') ? library : "-l" + library);
        }
    }
    return flags;
}

Finished Compiler::run(std::vector<std::string> arguments, const std::stop_token& stop) const {
    arguments.insert(arguments.begin(), local_.compiler_path);
    const Command command{.arguments = std::move(arguments),
                          .folder = manifest_.parent_path(),
                          .environment = {{"TMPDIR", scratch()}, {"LC_ALL", "C"}},
                          .cores = local_.cores};
    const Seconds limit(package_.kernel.compile_timeout_s);
    const Finished finished = run_command(command, limit, stop);
    return was_killed(finished) ? run_command(command, limit, stop) : finished;
}

void Compiler::precompile(const Unit& unit, const std::stop_token& stop) {
    if (unit.is_c || unit.preamble.empty() || precompiled_.contains(unit.preamble)) {
        return;
    }
    const fs::path header = scratch() / (sha256(unit.preamble) + ".hpp");
    write_file(header, unit.preamble);
    std::vector<std::string> arguments = compile_flags(false);
    append(arguments, {"-c", "-x", "c++-header", header, "-o", header.string() + ".gch"});
    if (!run(arguments, stop).succeeded()) {
        fs::remove(header.string() + ".gch");
    }
    precompiled_[unit.preamble] = header;
}

Finished Compiler::build_one(const std::string& key, const std::vector<Unit>& units,
                             const std::stop_token& stop) const {
    const ScratchFolder folder(scratch());
    const fs::path output = folder.path() / "library.so";
    // A single unit is compiled and linked by one command.
    std::vector<std::string> link = compile_flags(false);
    for (std::size_t i = 0; i < units.size(); ++i) {
        const Unit& unit = units[i];
        const std::string source = folder.path() / fmt::format("crosstune-unit-{}", i);
        const auto header = unit.is_c ? precompiled_.end() : precompiled_.find(unit.preamble);
        std::vector<std::string> arguments = compile_flags(unit.is_c);
        if (header != precompiled_.end()) {
            append(arguments, {"-include", header->second});
        }
        write_file(source, (header == precompiled_.end() ? unit.preamble : "") + unit.body);
        append(arguments, {"-x", unit.is_c ? "c" : "c++", source, "-x", "none"});
        if (units.size() == 1) {
            link = arguments;
            break;
        }
        append(arguments, {"-c", "-o", source + ".o"});
        if (Finished finished = run(arguments, stop); !finished.succeeded()) {
            return finished;
        }
        link.push_back(source + ".o");
    }
    append(link, link_flags());
    append(link, {"-o", output});
    Finished finished = run(link, stop);
    if (finished.succeeded()) {
        fs::rename(output, library_at(key));
    }
    return finished;
}

void Compiler::build(const std::vector<std::vector<Unit>>& libraries, const std::stop_token& stop) {
    std::map<std::string, const std::vector<Unit>*> missing;
    for (const std::vector<Unit>& units : libraries) {
        if (!find(units)) {
            missing[key_of(units)] = &units;
        }
    }
    if (missing.size() >= worth_precompiling && package_.kernel.language == Language::cpp) {
        for (const Unit& unit : libraries.front()) {
            precompile(unit, stop);
        }
    }
    std::mutex mutex;
    on_each_core(local_.cores, [&](std::size_t) {
        std::unique_lock lock(mutex);
        while (!missing.empty()) {
            const auto next = missing.extract(missing.begin());
            lock.unlock();
            const Finished finished = build_one(next.key(), *next.mapped(), stop);
            lock.lock();
            ++compiled_;
            if (!finished.succeeded()) {
                failures_[next.key()] = failure_of(finished, package_.kernel.compile_timeout_s);
            }
        }
    });
}

} // namespace crosstune
