#include "server/scheduler/completion/job_completer.hpp"

#include "server/store/measurements.hpp"
#include "tuner/search/strategy.hpp"

#include <algorithm>

namespace crosstune::scheduler {

void JobCompleter::complete(store::Database& database, Job& job) {
    readers_.acquire();
    try {
        database.read([&](store::Connection& db) { complete(db, job); });
    } catch (...) {
        readers_.release();
        throw;
    }
    readers_.release();
}

void JobCompleter::complete(store::Connection& db, Job& job) {
    constexpr double batches_a_second = 1000;
    constexpr double longest_batch_s = 10;
    // The count takes as long as the fleet is large, and changes slowly.
    constexpr std::uint64_t leases_between_counts = 64;
    if (completed_++ % leases_between_counts == 0) {
        leased_ = db.integer(
            "SELECT count(*) FROM jobs INDEXED BY jobs_by_expiry WHERE state = 'leased'");
    }
    job.batch_s =
        std::clamp(static_cast<double>(leased_) / batches_a_second, job.batch_s, longest_batch_s);
    if (job.kind == JobKind::tune && !job.search.cold &&
        search::strategy_named(job.search.strategy).uses_sources) {
        const std::int64_t series = db.integer(
            "SELECT j.series FROM leases l JOIN jobs j ON j.id = l.job WHERE l.id = ?", job.lease);
        job.histories = histories_.for_search(db, store::load_series(db, series));
    }
}

} // namespace crosstune::scheduler
