#include "agent/platform/locks/core_lock.hpp"

#include "system/errors.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <thread>

namespace crosstune::platform {
namespace {

/// A second byte for each core is a turnstile, held while waiting. It stops a process that lets go
/// from taking the core straight back, and compiles from starving a timing.
constexpr long turnstiles = 1L << 20;

Descriptor open_for_everyone(const std::filesystem::path& path) {
    // In a sticky folder, O_CREAT on another user's file is refused even where it exists.
    Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file.is_open()) {
        return open_file(path, O_RDWR | O_NOFOLLOW);
    }
    ::fchmod(file.get(), 0666);
    return file;
}

} // namespace

CoreLock::CoreLock(const std::filesystem::path& file, std::vector<int> cores, std::string title)
    : file_(open_for_everyone(file)), cores_(std::move(cores)), title_(std::move(title)) {}

void CoreLock::acquire(Hold hold, const std::stop_token& stop) {
    if (hold == hold_) {
        return;
    }
    release();
    const auto start = Clock::now();
    take_all(Hold::alone, turnstiles, stop);
    take_all(hold, 0, stop);
    try_hold(file_, Hold::none, turnstiles, turnstiles);
    hold_ = hold;
    waited_ += Clock::now() - start;
}

void CoreLock::take_all(Hold hold, long offset, const std::stop_token& stop) {
    auto complain_at = Clock::now() + std::chrono::seconds(15);
    for (const int core : cores_) {
        while (!try_hold(file_, hold, offset + core)) {
            if (Clock::now() > complain_at) {
                spdlog::warn(
                    "waiting for {}, which another crosstune holds; a suspended one keeps it",
                    title_.empty() ? "core " + std::to_string(core) : title_);
                complain_at += std::chrono::minutes(5);
            }
            if (stop.stop_requested()) {
                release();
                throw Interrupted();
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(15));
        }
    }
}

void CoreLock::release() {
    try_hold(file_, Hold::none, 0, 2 * turnstiles);
    hold_ = Hold::none;
}

std::filesystem::path node_lock_file() {
    const char* folder = std::getenv("CROSSTUNE_LOCK_DIR");
    return std::filesystem::path(folder != nullptr ? folder : "/tmp") / "crosstune-cores.lock";
}

} // namespace crosstune::platform
