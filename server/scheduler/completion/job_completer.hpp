#pragma once

#include "schema/protocol/job.hpp"
#include "server/scheduler/completion/histories.hpp"
#include "server/store/database/database.hpp"

#include <atomic>
#include <cstdint>
#include <semaphore>

namespace crosstune::scheduler {

/// Adds to a leased job what it can learn from, and its pace. It is much to read, so it is not done
/// by the one writer. Safe to use from any number of threads.
class JobCompleter {
public:
    void complete(store::Database& database, Job& job);

private:
    void complete(store::Connection& db, Job& job);

    Histories histories_;
    /// A commit hands out many leases at once, and each reader costs a connection and its cache.
    std::counting_semaphore<> readers_{3};
    std::atomic<std::uint64_t> completed_{0};
    std::atomic<std::int64_t> leased_{0};
};

} // namespace crosstune::scheduler
