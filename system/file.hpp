// The few file operations that stored formats rest on.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace crosstune::inline system {

class Descriptor {
public:
    explicit Descriptor(int fd = -1) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }

    [[nodiscard]] int get() const { return fd_; }
    [[nodiscard]] bool is_open() const { return fd_ >= 0; }
    void close();

private:
    int fd_;
};

/// Throws Error with `what` and the text of `errno`.
[[noreturn]] void throw_system_error(const std::string& what);

/// Opens with close-on-exec added to `flags`. Throws Error.
Descriptor open_file(const std::filesystem::path& path, int flags, unsigned mode = 0600);

/// Throws InputError, having read no more than the limit, for a file that is larger.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = SIZE_MAX);

/// Each folder that this creates is its owner's alone.
void create_private_folders(const std::filesystem::path& path);

/// Takes others' access away from a file of this user's, or from a folder and all that it holds.
/// A group that may write to it was given that on purpose, and keeps its access.
void make_private(const std::filesystem::path& path);

enum class Durability : unsigned char { cached, on_disk };

/// Readers see the old content or the new, never a part. Creates the folders above it.
void write_file(const std::filesystem::path& path, std::string_view bytes,
                Durability durability = Durability::cached, unsigned mode = 0600);

enum class Hold : unsigned char { none, shared, alone };

/// Changes this descriptor's hold on a range of bytes, without waiting. The hold ends with the
/// descriptor, so also when its process is killed.
bool try_hold(const Descriptor& file, Hold hold, long first, long count = 1);

/// Whether another descriptor holds the byte.
bool is_held(const Descriptor& file, long byte);

/// For files of /proc and /sys. Trimmed, and empty if it cannot be read.
std::string read_if_present(const std::filesystem::path& path);

} // namespace crosstune::inline system
