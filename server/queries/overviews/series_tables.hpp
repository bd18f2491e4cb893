// A series' settings as tables in memory, so that a question with other limits reads no row again.
#pragma once

#include "server/queries/results/points.hpp"
#include "server/queries/results/selection.hpp"
#include "tuner/analysis/importance/point_table.hpp"

#include <memory>
#include <mutex>

namespace crosstune::queries {

/// The distinct settings, in the order in which they were first measured.
struct MeasuredSpace {
    struct Point {
        Status status = Status::ok;
        /// A position in `messages`, if it failed.
        std::uint32_t message = 0;
        double time_ns = 0;
    };
    std::vector<Point> points;
    analysis::PointTable table;
    /// Positions in `points`: the fastest first, and failures last.
    std::vector<std::uint32_t> ranked;
    std::vector<std::string> messages;
};

/// Every measurement, outdated ones too.
struct MeasurementTable {
    struct Entry {
        std::int64_t id = 0;
        std::optional<double> time_ns;
        Status status = Status::ok;
    };
    std::vector<Entry> entries;
    analysis::PointTable table;
};

/// Keeps those that were used last, up to a million rows in all. For any thread.
class SeriesTables {
public:
    std::shared_ptr<const MeasuredSpace>
    space(store::Connection& db, const store::StoredKernel& stored, const store::Series& series);
    std::shared_ptr<const MeasurementTable> measurements(store::Connection& db,
                                                         const store::Series& series);

private:
    struct Slot;
    std::shared_ptr<Slot> slot_of(store::Connection& db, const store::Series& series);

    std::mutex mutex_;
    /// The least recently used first.
    std::vector<std::shared_ptr<Slot>> slots_;
};

} // namespace crosstune::queries
