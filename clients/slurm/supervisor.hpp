// The background process that keeps a sweep's jobs in Slurm's queue.
#pragma once

#include "clients/slurm/run_folder.hpp"

#include <stop_token>

namespace crosstune::slurm {

/// Keeps a job in Slurm for each kind of node that has work, until the folder's sweeps have ended,
/// and then cleans up. When stopped, it leaves all as it is for the next supervisor.
void supervise(const RunFolder& folder, const std::stop_token& stop);

} // namespace crosstune::slurm
