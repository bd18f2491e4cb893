// The way out to a node with no route to the server. `merge_database` is the way back.
#pragma once

#include "schema/protocol/job_file.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/bearer.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::imports {

/// A job file, and the jobs that writing it showed to need no node.
struct WrittenJobs {
    JobFile file;
    /// Cross-applications that were left out, since they have nothing to measure.
    std::vector<std::int64_t> empty_jobs;
    /// Sweeps, each with a cross-application that has only others' values left to measure.
    std::vector<std::pair<std::int64_t, std::int64_t>> foreign_jobs;
};

/// The queued jobs of the kind of node `label`, if that is not empty, and of `platforms`. With
/// neither, those of every platform that has no agent. They stay queued. Only an admin who names no
/// label gets other submitters' jobs.
WrittenJobs write_job_file(store::Connection& db, const scheduler::Moment& moment,
                           const store::Bearer& who, const std::string& label,
                           const std::vector<std::string>& platforms);

/// Ends those that are still empty, as a lease would. No agent may ever come to do that.
void end_empty_jobs(store::Connection& db, const scheduler::Moment& moment,
                    const std::vector<std::int64_t>& jobs);

/// Stores what the file knows, and starts a sweep for each job that a connected agent can run.
/// Throws InputError.
TakenJobs take_job_file(store::Connection& db, const scheduler::Moment& moment,
                        const JobFile& file);

} // namespace crosstune::imports
