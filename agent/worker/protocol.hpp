// What an agent and its worker say to each other: one line of JSON each way, over a socket that
// the variant's own output never reaches.
#pragma once

#include "agent/backends/order.hpp"
#include "system/file.hpp"
#include "tuner/statistics/default_answer.hpp"

#include <atomic>

namespace crosstune::worker {

/// What a worker is sent once it has connected. A launcher such as srun would pass on none.
struct WorkerFiles {
    /// Inputs and expected outputs. It outlives workers, so the reference runs once.
    int data = -1;
    /// A `CallWatch`.
    int watch = -1;
    /// A pipe that closes when the worker is to die.
    int lifeline = -1;
};

/// Shared memory through which the agent times each call into the user's code.
struct CallWatch {
    /// On the steady clock; 0 outside a call.
    std::atomic<std::int64_t> started_ns;
};

struct Reply {
    Status status = Status::ok;
    std::string message;
    std::vector<double> samples_ns;
    Metrics metrics;
    /// To `compare`, unless it agrees.
    std::optional<statistics::Difference> difference;
    /// To `prepare`.
    std::vector<std::string> warnings;
    /// The variant wrote out of bounds or broke the device, so nothing more should run here.
    bool spent = false;
    /// The worker could not do its own part, which says nothing about the variant.
    std::string error;
};

/// These four use a Unix socket with an abstract name. They throw Error.
Descriptor listen_at(const std::string& name);
Descriptor connect_to(const std::string& name);
WorkerFiles receive_files(int socket);
void send_files(int socket, const WorkerFiles& files);

/// Whether all of it was sent.
bool send_line(int socket, const std::string& line);

/// Waits for a whole line. Nothing at the end of the stream.
std::optional<std::string> receive_line(int socket);

} // namespace crosstune::worker
