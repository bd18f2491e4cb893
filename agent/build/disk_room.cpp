#include "agent/build/disk_room.hpp"

#include "system/clock.hpp"
#include "system/file.hpp"
#include "system/scratch_folder.hpp"
#include "system/text.hpp"

#include <spdlog/spdlog.h>

namespace crosstune::build {
namespace {

constexpr int most_excuses = 10;

/// A quota does not show in a file system's free blocks, so this writes.
bool has_room(const std::filesystem::path& folder) {
    try {
        const ScratchFolder scratch(folder);
        write_file(scratch.path() / "room", std::string(4 << 20, '\0'), Durability::on_disk);
        return true;
    } catch (const std::exception& error) {
        return !tells_of_shortage(error.what());
    }
}

} // namespace

bool tells_of_shortage(const std::string& text) {
    return contains_any(text, {"No space left on device", "Disk quota exceeded"});
}

bool tells_of_node_fault(const std::string& text) {
    return tells_of_shortage(text) ||
           contains_any(text, {"File too large", "File size limit exceeded", "Too many open files",
                               "Input/output error", "Stale file handle"});
}

void DiskRoom::excuse(Batch& batch) {
    if (!batch.measurements.empty() || !batch.round.empty()) {
        excused_in_a_row_ = 0;
    }
    if (batch.end != JobState::failed || !tells_of_shortage(batch.error.value_or(""))) {
        return;
    }
    is_short_ = true;
    if (++excused_in_a_row_ > most_excuses) {
        excused_in_a_row_ = 0;
        return;
    }
    spdlog::warn("{}; work waits until the disk has room", *batch.error);
    batch.end = JobState::queued;
    batch.error.reset();
}

void DiskRoom::await(const std::filesystem::path& folder, const std::stop_token& stop) {
    for (BackOff back_off; is_short_ && !stop.stop_requested(); is_short_ = !has_room(folder)) {
        sleep_for(back_off.next(), stop);
    }
}

} // namespace crosstune::build
