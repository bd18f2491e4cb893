#pragma once

#include "agent/platform/local_platform.hpp"
#include "agent/worker/protocol.hpp"
#include "system/memory_map.hpp"

#include <memory>
#include <set>

namespace crosstune::worker {

/// The agent's side of a worker process, which it starts on demand and replaces when it dies.
class Worker {
public:
    /// `opening` is what each new process is told first. `variables` go over the platform's.
    Worker(const platform::LocalPlatform& local, const std::filesystem::path& folder,
           backends::Order opening, const Environment& variables = {});

    /// A crash, or a call into the user's code that lasts longer than `call_limit`, is a result.
    /// Throws Interrupted, and Error if the worker fails for reasons of its own.
    Measurement run(const backends::Order& order, Seconds call_limit, const std::stop_token& stop);

    /// To the latest order; empty if the worker died of it.
    [[nodiscard]] const Reply& reply() const { return reply_; }

    /// Freezes it until the next order, so that its idle threads stop spinning on the cores.
    void pause();
    /// The next order gets a new process.
    void retire();

    /// Those that the present process has loaded.
    [[nodiscard]] const std::set<std::string>& libraries() const { return libraries_; }

private:
    void start(const std::stop_token& stop);
    void accept(const Descriptor& listener, const std::stop_token& stop);
    void signal(int number) const;
    Measurement attempt(const backends::Order& order, Seconds call_limit,
                        const std::stop_token& stop);
    Measurement exchange(const backends::Order& order, Seconds call_limit,
                         const std::stop_token& stop);
    Measurement report_death();

    backends::Order opening_;
    Reply reply_;
    Descriptor data_;
    Descriptor watch_file_;
    MemoryMap watch_;
    Command command_;
    bool has_launcher_;
    Descriptor socket_;
    Descriptor lifeline_;
    /// Set where a launcher may have put it outside the process group.
    int launched_pid_ = 0;
    std::unique_ptr<Process> process_;
    std::set<std::string> libraries_;
    bool paused_ = false;
    /// The latest death may not have been the variant's fault.
    bool deserves_retry_ = false;
};

/// The verdict on a call into the user's code that ran past its limit.
Measurement call_timeout(Seconds limit);

} // namespace crosstune::worker
