// The fastest known implementation of an application on each device, and who held that before.
#pragma once

#include "schema/reports/efficiency.hpp"
#include "server/store/measurements.hpp"

namespace crosstune::queries {

/// One version of one implementation, at its best on a platform.
struct Attempt {
    std::int64_t kernel_id = 0;
    std::string kernel;
    std::string version;
    Platform platform;
    double time_ns = 0;
};

/// Of every version of every implementation; on all devices, unless one is named.
std::vector<Attempt> attempts_at(store::Connection& db, const std::string& application,
                                 const Problem& problem, const std::string& device = "");

/// Call when a series' best may have changed.
void note_record(store::Connection& db, const store::Series& changed, std::int64_t now_ms);

std::vector<RecordEntry> list_records(store::Connection& db, const std::string& application,
                                      const Problem& problem);

} // namespace crosstune::queries
