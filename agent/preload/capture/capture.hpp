// Writes one launch out, as schema/launches/capture_files.hpp describes.
#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace crosstune::preload {

/// Held by each function that stands in for another.
inline std::recursive_mutex capture_mutex;

std::string wanted_kernel();

/// A kernel that is not the wanted one has been launched.
void note_other_kernel(const std::string& name);

struct CapturedArgument {
    /// A scalar's bytes.
    std::string value;
    std::size_t local_bytes = 0;
    /// For an array: what tells it from others, and what reads it.
    const void* array = nullptr;
    std::function<std::string()> read;
};

struct CapturedLaunch {
    std::vector<std::pair<std::string, std::string>> facts;
    std::vector<CapturedArgument> arguments;
    std::array<std::size_t, 3> global{1, 1, 1};
    /// 0 where the program leaves it open.
    std::array<std::size_t, 3> local{};
    unsigned axes = 3;
    std::string fault;
    /// Waits for the launch too. Returns whether it succeeded.
    std::function<bool()> run;
};

/// Ends the process, since nothing more is wanted of it.
[[noreturn]] void write_capture(const CapturedLaunch& launch);

} // namespace crosstune::preload
