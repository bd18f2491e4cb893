// Agents that are started for a sweep run as its submitter, so they run only code and values that
// this submitter brought. A parameter's value can be code.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/store/bearer.hpp"
#include "server/store/kernels.hpp"

namespace crosstune::scheduler {

/// Whose sweeps count as one submitter's. Whoever writes to the file can do all that `admin` can.
std::string owner_name(const store::Bearer& who);

/// Throws Forbidden if the sweep only names a kernel that its owner never submitted.
void check_own_code(store::Connection& db, std::int64_t sweep);

/// The sweep that the agent would run this job for, if the agent was started for it.
std::optional<std::int64_t> sweep_served(store::Connection& db, const std::string& agent,
                                         const LeaseRequest& request, std::int64_t job);

store::StoredKernel kernel_of_sweep(store::Connection& db, std::int64_t sweep);
/// That, and the other bundles of its version that its owner has submitted.
std::vector<Kernel> own_kernels(store::Connection& db, std::int64_t sweep);

/// Those of a round's entrants whose values these kernels list. None if that leaves out `best`,
/// which they are to be compared with.
std::vector<Settings> own_entrants(const std::vector<Kernel>& kernels,
                                   std::vector<Settings> entrants,
                                   const std::optional<Settings>& best);

/// The sweep stops waiting for the job, which stays queued for other agents, and says so.
void leave_to_others(store::Connection& db, std::int64_t sweep, std::int64_t job);

} // namespace crosstune::scheduler
