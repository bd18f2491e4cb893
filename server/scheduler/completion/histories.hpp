// What a search can learn from.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/store/measurements.hpp"

#include <mutex>

namespace crosstune::scheduler {

/// It keeps those that it has read lately, since the searches of a sweep want much the same.
/// Safe to use from any number of threads, each with a connection that only reads.
class Histories {
public:
    /// The closest few other series of a kernel of the same name, imported ones included, each
    /// thinned as `thinned` does. A portable kernel that has none gets the platform's other
    /// portable kernels instead.
    std::vector<History> for_search(store::Connection& db, const store::Series& series);

private:
    /// A series, its revision, and how many measurements it has.
    using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t>;

    History history_of(store::Connection& db, const Key& key);

    std::mutex mutex_;
    std::map<Key, std::shared_ptr<const History>> kept_;
    std::size_t kept_rows_ = 0;
};

} // namespace crosstune::scheduler
