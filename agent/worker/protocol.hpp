// What an agent and its worker say to each other: one line of JSON each way, over a socket that
// the variant's own output never reaches.
#pragma once

#include "schema/measurement.hpp"

#include <atomic>

namespace crosstune {

/// The descriptors that a worker starts with.
inline constexpr int worker_socket_fd = 3;
/// Inputs and expected outputs. It outlives workers, so the reference runs once.
inline constexpr int worker_data_fd = 4;
inline constexpr int worker_watch_fd = 5;

/// Shared memory through which the agent times each call into the user's code.
struct CallWatch {
    /// On the steady clock; 0 outside a call.
    std::atomic<std::int64_t> started_ns;
};

enum class Task : std::uint8_t { open, prepare, verify, sample };
inline std::vector<std::string> names_of_values(Task /*tag*/) {
    return {"open", "prepare", "verify", "sample"};
}

struct Order {
    Task task = Task::open;

    // open
    std::string manifest;
    Problem problem;
    std::vector<int> cores;
    std::int64_t memory_bytes = 0;
    /// As a program that is linked with -ffast-math does.
    bool flush_denormals = false;

    // prepare: the library with `init` and the reference
    std::string support;

    // The variant to verify or sample, or the one whose output is the answer
    std::string library;
    Settings settings;
    int count = 0;
};

struct Reply {
    Status status = Status::ok;
    std::string message;
    std::vector<double> samples_ns;
    /// The variant wrote out of bounds, so nothing more should run in this worker.
    bool memory_damaged = false;
    /// The worker could not do its own part, which says nothing about the variant.
    std::string error;
};

/// Whether all of it was sent.
bool send_line(int socket, const std::string& line);

/// Waits for a whole line. Nothing at the end of the stream.
std::optional<std::string> receive_line(int socket);

} // namespace crosstune
