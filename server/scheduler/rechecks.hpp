// A best goes stale when a node reports other software than it was measured with, and a round
// checks it again. Only a change in what a node reports starts that, so it cannot go on for ever.
#pragma once

#include "server/scheduler/moment.hpp"
#include "server/store/measurements.hpp"

namespace crosstune::scheduler {

/// Marks the platform's bests that this makes stale. If the node reports nothing new, it costs one
/// look-up for each entry.
void note_software(store::Connection& db, const Moment& moment, std::int64_t platform,
                   const std::string& node, const RunContext& software);

/// Marks the series' best if its latest round comes from an agent that checks less than this
/// release's do, as through a spool or a merge.
void mark_if_checked_less(store::Connection& db, const store::Series& series,
                          const RunContext& context);

/// The libraries that an agent is to report on.
std::vector<std::string> libraries_for(store::Connection& db, const std::string& agent);

/// If the series' best is stale, makes a job that is being leased run the round that checks it.
void add_recheck(store::Connection& db, const Kernel& kernel, const store::Series& series,
                 Job& job);

/// Call when a batch's round has been stored.
void finish_recheck(store::Connection& db, const Moment& moment, const store::Series& series,
                    const Batch& batch);

} // namespace crosstune::scheduler
