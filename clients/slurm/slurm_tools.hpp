// sbatch, squeue and scancel. A job's name is its agent's label, so no job number need be kept.
// All of these throw Unavailable with the tool's own words, and Interrupted.
#pragma once

#include "clients/slurm/node_request.hpp"

#include <filesystem>
#include <stop_token>

namespace crosstune::slurm {

/// A line of squeue.
struct SlurmJob {
    std::int64_t id = 0;
    std::string name;
    /// Such as PENDING, RUNNING or TIMEOUT.
    std::string state;
    /// Why it is pending; empty if Slurm gives no reason.
    std::string reason;
    std::string node;

    [[nodiscard]] bool has_ended() const;
    /// `job 12 PENDING (Priority)`
    [[nodiscard]] std::string text() const;
};

/// Has sbatch judge the request, and submits nothing. Throws InputError if it is refused.
void check_request(const NodeRequest& request, const std::stop_token& stop);

/// Returns the job's id. Its output goes to `log_of` that.
std::int64_t submit_job(const NodeRequest& request, const std::string& name,
                        const std::filesystem::path& script, const std::stop_token& stop);

std::filesystem::path log_of(const std::filesystem::path& script, std::int64_t job);

/// The user's jobs with these names, also those that have lately ended, oldest first.
std::vector<SlurmJob> list_jobs(const std::vector<std::string>& names, const std::stop_token& stop);

/// Returns how many of the jobs with these names had not ended.
std::size_t cancel_jobs(const std::vector<std::string>& names, const std::stop_token& stop);

} // namespace crosstune::slurm
