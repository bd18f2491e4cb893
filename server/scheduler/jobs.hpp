// The life of a job. No other file inserts into or updates the table `jobs`.
//
//   From     To          Transition              Made for
//   (none)   queued      queue_job               a sweep, a changed best, a job file, a merge
//                        queue_rechecks          a stale best
//                        split_job               an agent that shares its search with others
//   queued   leased      grant_lease             an agent that asks; leases.cpp picks the job
//   leased   leased      renew_lease             its heartbeat
//                        record_progress         its batches
//                        extend_all_leases       a server that could not store heartbeats
//   leased   queued      end_lease               an agent that stops, or waits for shares
//                        hand_back_jobs          an agent that leaves, or whose token is revoked
//                        expire_leases           the clock
//   leased   done        end_lease               the agent's last batch
//   leased   failed      end_lease               likewise
//                        expire_leases           the clock, once too many agents were lost
//   free     done        finish_job              a cross-application with nothing left to measure
//                        finish_recheck_jobs     a round that did a re-check's work
//                        end_carried_job         a merge of the database that ran it
//   free     failed      fail_job                a job that no agent can be given
//                        end_carried_job, fail_carried_job     a merge
//   open     cancelled   cancel_jobs             the last sweep that waited for it
//   queued   cancelled   end_carried_job         a share of a search that ended elsewhere
//
// `open` is queued or leased. `free` is queued, or leased past its time: leases expire only when an
// agent next asks for a job. Done, failed and cancelled are final. A transition that takes a job's
// id relies on its caller to have seen the state, in the same transaction.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::scheduler {

/// Returns its id. `sweep` waits for it. A cross-application also runs the `requested` settings.
std::int64_t queue_job(store::Connection& db, JobKind kind, std::int64_t series,
                       std::optional<std::int64_t> sweep = {},
                       const std::vector<Settings>& requested = {});
/// Gives each stale best a job, if it has none: one may have failed, or gone with its sweep.
void queue_rechecks(store::Connection& db);
/// Queues a job for each share, as one wave that the parent waits for. Throws InputError.
void split_job(store::Connection& db, std::int64_t parent, const std::vector<Share>& shares);
/// For queued tuning that an earlier job file brought too. It keeps the time that was spent on it,
/// and if the search was finished, only its cross-application is left.
void resume_job(store::Connection& db, std::int64_t job, bool was_finished, double spent_s);

void grant_lease(store::Connection& db, const Moment& moment, std::int64_t job, std::int64_t bundle,
                 const std::string& lease, const std::string& agent);
/// Unless the agent no longer holds it.
void renew_lease(store::Connection& db, const Moment& moment, const std::string& lease,
                 const std::string& agent);
void extend_all_leases(store::Connection& db, const Moment& moment);
/// `spent_s` is kept, so that a job that is handed back does not start its time budget afresh.
void record_progress(store::Connection& db, std::int64_t job, const Progress& progress,
                     std::int64_t measured, double spent_s);
void end_lease(store::Connection& db, std::int64_t job, JobState state,
               const std::optional<std::string>& error);
void hand_back_jobs(store::Connection& db, const std::string& agent);
void expire_leases(store::Connection& db, const Moment& moment);

void finish_job(store::Connection& db, std::int64_t job);
/// The series' queued cross-applications that no sweep waits for.
void finish_recheck_jobs(store::Connection& db, std::int64_t series);
void fail_job(store::Connection& db, std::int64_t job, const std::string& error);
/// The sweep's open jobs, but for those that a sweep which is not cancelled waits for.
void cancel_jobs(store::Connection& db, std::int64_t sweep);

/// Tuning ends here as it did in the database that it was carried to.
void end_carried_job(store::Connection& db, std::int64_t job, JobState state,
                     const Progress& progress, const std::optional<std::string>& error);
/// Likewise a cross-application. `their_job` is kept as its lease.
void fail_carried_job(store::Connection& db, std::int64_t job, const std::string& their_job,
                      const std::string& error);

} // namespace crosstune::scheduler
