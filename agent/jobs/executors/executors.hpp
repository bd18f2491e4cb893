#pragma once

#include "agent/jobs/executors/executor.hpp"
#include "agent/platform/local_platform.hpp"
#include "schema/protocol/job.hpp"
#include "tuner/package/package.hpp"

namespace crosstune::jobs {

struct HostSetup {
    std::string node;
    std::filesystem::path cache;
    std::filesystem::path lock_file;
};

/// One job's kernel, as it is on the platform's back end. All of it must outlive the executor.
struct Assignment {
    const package::Package& package;
    const Problem& problem;
    const platform::LocalPlatform& local;
    const HostSetup& setup;
    std::stop_token stop;
};

/// For a kernel that is compiled, and called in a worker.
std::unique_ptr<Executor> make_worker_executor(const Assignment& assignment);

/// Runs the reference, or else the default variant, and writes each output to NAME.bin in the
/// folder. Throws Error.
void write_answer(const Assignment& assignment, const std::filesystem::path& folder);

std::unique_ptr<Executor> make_command_executor(const Assignment& assignment);

/// The one that suits the kernel. Throws Error if the platform cannot run it.
std::unique_ptr<Executor> make_executor(const Assignment& assignment);

/// What every executor's context has.
RunContext context_of(const Assignment& assignment);

/// The context for a job's measurements: the executor's, the node's files that it has built from so
/// far, and the present state of those that the stored results were built from. It may compile.
RunContext context_for(const Job& job, Executor& executor);

/// Why the variant cannot be launched on the platform, as far as that shows before it is compiled.
std::optional<Measurement> refusal_of(const Kernel& kernel, const Problem& problem,
                                      const platform::LocalPlatform& local,
                                      const Settings& settings);

} // namespace crosstune::jobs
