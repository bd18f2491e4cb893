#include "agent/build/cache.hpp"

#include "system/errors.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/utsname.h>

#include <algorithm>
#include <thread>

namespace crosstune::build {
namespace {

namespace fs = std::filesystem;

/// Entries share these bytes, which keeps the kernel's list of locks short.
constexpr long entry_bytes = 1L << 16;
/// Held by the one agent that is trimming.
constexpr long trimming_byte = entry_bytes;

Descriptor open_lock(const fs::path& cache) {
    fs::create_directories(cache);
    return open_file(cache / "in-use.lock", O_RDWR | O_CREAT);
}

long byte_of(const fs::path& entry) {
    return std::stol(sha256(entry.filename().string()).substr(0, 4), nullptr, 16);
}

/// Some shared file systems keep locks for each node alone, so a job's folder names its node.
std::string own_prefix() {
    utsname system{};
    ::uname(&system);
    return sha256(system.nodename).substr(0, 8) + "-";
}

/// Returns false if a job has claimed it.
bool remove_unclaimed(const Descriptor& lock, const fs::path& entry) {
    if (!try_hold(lock, Hold::alone, byte_of(entry))) {
        return false;
    }
    std::error_code failed;
    fs::remove_all(entry, failed);
    try_hold(lock, Hold::none, byte_of(entry));
    return !failed;
}

void remove_leftovers(const Descriptor& lock, const fs::path& work) {
    const std::string own = own_prefix();
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::days(7);
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(work, gone)) {
        if (entry.path().filename().string().starts_with(own) ||
            (entry.last_write_time(gone) < long_ago && !gone)) {
            remove_unclaimed(lock, entry.path());
        }
    }
}

std::int64_t bytes_of(const fs::directory_entry& entry) {
    std::error_code gone;
    if (!entry.is_directory(gone) || entry.is_symlink(gone)) {
        const std::uintmax_t size = entry.file_size(gone);
        return gone ? 0 : static_cast<std::int64_t>(size);
    }
    std::int64_t bytes = 0;
    for (const fs::directory_entry& inner : fs::directory_iterator(entry.path(), gone)) {
        bytes += bytes_of(inner);
    }
    return bytes;
}

} // namespace

CacheClaim::CacheClaim(const fs::path& cache)
    : cache_(fs::absolute(cache)), lock_(open_lock(cache_)) {
    const std::string name = own_prefix() + random_hex(16);
    use(cache_ / "work" / name);
    scratch_.emplace(cache_ / "work", name);
}

void CacheClaim::use(const fs::path& entry) const {
    const std::scoped_lock lock(mutex_);
    if (!used_.insert(entry).second) {
        return;
    }
    try {
        while (!try_hold(lock_, Hold::shared, byte_of(entry))) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    } catch (const Error& error) {
        // Where there are no locks, nothing is ever removed either.
        spdlog::debug("{}", error.what());
    }
    std::error_code absent;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), absent);
}

void trim_cache(const fs::path& cache, std::int64_t limit_bytes) {
    const Descriptor lock = open_lock(cache);
    if (!try_hold(lock, Hold::alone, trimming_byte)) {
        return;
    }
    remove_leftovers(lock, cache / "work");
    std::vector<std::tuple<fs::file_time_type, fs::path, std::int64_t>> entries;
    std::int64_t total = 0;
    for (const char* kind : {"libraries", "kernels", "include"}) {
        std::error_code gone;
        for (const fs::directory_entry& entry : fs::directory_iterator(cache / kind, gone)) {
            const std::int64_t bytes = bytes_of(entry);
            entries.emplace_back(entry.last_write_time(gone), entry.path(), bytes);
            total += bytes;
        }
    }
    std::ranges::sort(entries);
    for (const auto& [used, path, bytes] : entries) {
        total -= total > limit_bytes && remove_unclaimed(lock, path) ? bytes : 0;
    }
}

void CacheKeeper::trim_if_due() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    const auto start = Clock::now();
    if (!lock || start < due_ || !has_grown_.exchange(false)) {
        return;
    }
    try {
        trim_cache(cache_, limit_bytes_);
    } catch (const std::exception& error) {
        spdlog::warn("cannot trim the cache {}: {}", cache_.string(), error.what());
    }
    due_ = start + 100 * (Clock::now() - start);
}

} // namespace crosstune::build
