#include "agent/profiler/application/output_file.hpp"

#include "agent/profiler/application/environment.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>

namespace crosstune::profiler {
namespace {

constexpr mode_t owner_only = 0600;

void require(bool done) {
    if (!done) {
        throw Error(std::strerror(errno));
    }
}

/// The program's own stream if the path leads to it, as /dev/stdout does; else null.
std::FILE* standard_stream(const std::string& path) {
    struct stat named{};
    if (::stat(path.c_str(), &named) != 0) {
        return nullptr;
    }
    for (std::FILE* stream : {stdout, stderr}) {
        struct stat open{};
        if (::fstat(::fileno(stream), &open) == 0 && open.st_dev == named.st_dev &&
            open.st_ino == named.st_ino) {
            return stream;
        }
    }
    return nullptr;
}

/// Whether the file starts as the journal starts one of this kind.
bool holds_earlier(const std::string& path, OutputKind kind) {
    std::string start(4096, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (kind == OutputKind::trace) {
        return start.starts_with(R"({"displayTimeUnit": "ns", "traceEvents": [)");
    }
    const std::vector<std::string> lines = split(start, '\n');
    return lines.size() > 2 && lines[0] == "{" &&
           (lines[1] == "}" || lines[2].starts_with(R"(    {"Metrics": {)"));
}

void write_file(const std::string& path, OutputKind kind,
                const std::function<void(std::FILE*)>& write) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, owner_only);
    require(descriptor >= 0);
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(::fdopen(descriptor, "w"), std::fclose);
    if (!file) {
        ::close(descriptor);
        throw Error("out of memory");
    }
    struct stat status{};
    require(::fstat(descriptor, &status) == 0);
    if (S_ISREG(status.st_mode)) {
        if (status.st_size > 0 && !holds_earlier(path, kind)) {
            throw Error(std::string("it holds something other than a ") +
                        (kind == OutputKind::trace ? "trace" : "profile") +
                        ", which would be lost; name another file");
        }
        // Some file systems have no modes, but another user's file is theirs to read.
        require(::fchmod(descriptor, owner_only) == 0 || status.st_uid == ::geteuid());
        require(::ftruncate(descriptor, 0) == 0);
    }
    write(file.get());
    require(std::ferror(file.get()) == 0 && std::fclose(file.release()) == 0);
}

} // namespace

bool write_output(const std::string& path, OutputKind kind,
                  const std::function<void(std::FILE*)>& write) {
    try {
        if (std::FILE* stream = standard_stream(path)) {
            write(stream);
        } else {
            write_file(path, kind, write);
        }
        return true;
    } catch (const Error& error) {
        warn("cannot write " + path + ": " + error.what());
        return false;
    }
}

} // namespace crosstune::profiler
