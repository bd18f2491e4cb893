// What one `sweep` command tunes, apart from where it runs: here, on a server or through Slurm.
#pragma once

#include "clients/cli/sweeps/application_line.hpp"
#include "clients/cli/sweeps/sweep_session.hpp"
#include "system/interface.hpp"

namespace crosstune::cli {

/// The options of `sweep` that hold wherever it runs.
struct SweepOptions {
    std::string kernel;
    /// In place of a kernel.
    ApplicationLine application;
    /// `NAME=VALUE`, as given.
    std::vector<std::string> only;
    /// The budget and so on. Its `node_kinds` are set for nodes whose platforms are not known yet.
    SweepRequest request;
    bool suite = false;
    bool small = false;
    /// Queue the sweeps, and do not wait for them.
    bool detach = false;
    ConnectionOptions connection;
    NodeOptions node;
};

/// The sweeps that a command made.
struct SweepOutcome {
    std::vector<SweepReport> sweeps;
    /// Whether none was refused, and all that were waited for are done.
    bool complete = true;
};

/// The sweeps that a command asks for, and how their results are shown.
class Workload : public Interface {
public:
    /// Submits each sweep, and unless the options say to detach, waits for it.
    virtual SweepOutcome run(SweepSession& session, const SweepOptions& options) const = 0;
    virtual void show(const SweepOutcome& outcome, Transport& server,
                      const SweepOptions& options) const = 0;

    /// Tells apart workloads whose options are equal.
    [[nodiscard]] virtual std::string identity() const { return ""; }
    /// For sweeps that `run` only queued, once they have ended.
    [[nodiscard]] virtual SweepOutcome outcome_of(std::vector<SweepReport> sweeps) const {
        const bool done = sweeps.at(0).state == SweepState::done;
        return {std::move(sweeps), done};
    }
};

/// One sweep of one kernel, which this puts into the options' request.
std::unique_ptr<Workload> one_kernel(SweepOptions& options);

/// `n=1k..64M,m=2`; nothing if no size has a range. Throws InputError.
std::optional<SizeRange> parse_range(const std::string& problem);

/// One kernel over the range that the options' request has.
std::unique_ptr<Workload> range_sweep(SweepOptions& options);

/// The kernel, or each of the suite, with its other implementations. A time budget is for them
/// all. One that is refused, or fails, is noted and does not stop the rest.
std::unique_ptr<Workload> kernel_series(const SweepOptions& options);

/// The problems and platforms that applications asked for and got no exact answer to. If the
/// options name a kernel or platforms, only theirs count.
std::unique_ptr<Workload> missing_sweeps();

} // namespace crosstune::cli
