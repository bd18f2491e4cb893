#include "system/file.hpp"

#include "system/errors.hpp"
#include "system/hash.hpp"
#include "system/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace crosstune::inline system {
namespace {

void write_all(const Descriptor& file, std::string_view bytes, const std::string& name) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            throw_system_error("cannot write " + name);
        }
        bytes.remove_prefix(written < 0 ? 0 : written);
    }
}

struct flock byte_range(int type, long first, long count) {
    return {
        .l_type = static_cast<short>(type), .l_whence = SEEK_SET, .l_start = first, .l_len = count};
}

} // namespace

void Descriptor::close() {
    if (fd_ >= 0) {
        ::close(std::exchange(fd_, -1));
    }
}

void throw_system_error(const std::string& what) {
    throw Error(what + ": " + std::generic_category().message(errno));
}

Descriptor open_file(const std::filesystem::path& path, int flags, unsigned mode) {
    Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
    if (!file.is_open()) {
        throw_system_error("cannot open " + path.string());
    }
    return file;
}

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes) {
    const Descriptor file = open_file(path, O_RDONLY);
    std::string bytes;
    std::array<char, 65536> buffer{};
    while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
        if (count < 0 && errno != EINTR) {
            throw_system_error("cannot read " + path.string());
        }
        bytes.append(buffer.data(), count < 0 ? 0 : count);
        if (bytes.size() > most_bytes) {
            throw InputError(path.string() + ": the file is larger than the limit of " +
                             bytes_text(static_cast<double>(most_bytes)));
        }
    }
    return bytes;
}

void create_private_folders(const std::filesystem::path& path) {
    std::error_code unreadable;
    if (path.empty() || std::filesystem::is_directory(path, unreadable)) {
        return;
    }
    if (path.has_relative_path()) {
        create_private_folders(path.parent_path());
    }
    if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
        throw_system_error("cannot create the folder " + path.string());
    }
}

void make_private(const std::filesystem::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || status.st_uid != ::geteuid()) {
        return;
    }
    const bool is_shared = (status.st_mode & (S_IWGRP | S_IWOTH)) == S_IWGRP;
    const mode_t open_to = status.st_mode & (is_shared ? S_IRWXO : S_IRWXO | S_IRWXG);
    if (open_to == 0) {
        return;
    }
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(path, no_folder)) {
        if (!entry.is_symlink(no_folder)) {
            make_private(entry.path());
        }
    }
    // The folder comes last, so that a pass that was cut short is made again.
    ::chmod(path.c_str(), status.st_mode & ~open_to);
}

void write_file(const std::filesystem::path& path, std::string_view bytes, Durability durability,
                unsigned mode) {
    const auto folder = std::filesystem::absolute(path).parent_path();
    create_private_folders(folder);
    const auto partial = folder / ("." + random_hex(16) + ".partial");
    try {
        const Descriptor file = open_file(partial, O_WRONLY | O_CREAT | O_EXCL, mode);
        write_all(file, bytes, path.string());
        if (durability == Durability::on_disk && ::fsync(file.get()) != 0) {
            throw_system_error("cannot write " + path.string());
        }
        std::filesystem::rename(partial, path);
    } catch (...) {
        ::unlink(partial.c_str());
        throw;
    }
    if (durability == Durability::on_disk) {
        ::fsync(open_file(folder, O_RDONLY).get());
    }
}

bool try_hold(const Descriptor& file, Hold hold, long first, long count) {
    const int type = hold == Hold::none ? F_UNLCK : hold == Hold::shared ? F_RDLCK : F_WRLCK;
    struct flock range = byte_range(type, first, count);
    if (::fcntl(file.get(), F_OFD_SETLK, &range) == 0) {
        return true;
    }
    if (errno != EAGAIN && errno != EACCES) {
        throw_system_error("cannot lock a file (use a folder on a local disk)");
    }
    return false;
}

bool is_held(const Descriptor& file, long byte) {
    struct flock range = byte_range(F_WRLCK, byte, 1);
    return ::fcntl(file.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

std::string read_if_present(const std::filesystem::path& path) {
    try {
        return trim(read_file(path));
    } catch (const Error&) {
        return {};
    }
}

} // namespace crosstune::inline system
