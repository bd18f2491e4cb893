#include "server/upkeep/integrity.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "server/store/measurements.hpp"
#include "system/hash.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::upkeep {
namespace {

constexpr std::size_t faults_of_a_kind = 10;

using Faults = std::vector<std::string>;

void add_faults(store::Rows rows, Faults& faults) {
    while (faults.size() < faults_of_a_kind && rows.next()) {
        faults.push_back(rows.text(0));
    }
}

void check_pages(store::Connection& db, Faults& faults) {
    add_faults(db.query("PRAGMA integrity_check"), faults);
    std::erase(faults, "ok");
}

void check_references(store::Connection& db, Faults& faults) {
    add_faults(db.query(R"(
        SELECT format('a row of %s refers to one of %s that is gone', "table", parent)
        FROM pragma_foreign_key_check GROUP BY "table", parent)"),
               faults);
}

void check_sources(store::Connection& db, Faults& faults) {
    for (store::Rows rows = db.query("SELECT sha256, bytes FROM contents");
         faults.size() < faults_of_a_kind && rows.next();) {
        if (sha256(rows.text(1)) != rows.text(0)) {
            faults.push_back("a kernel's file no longer has the hash " + rows.text(0));
        }
    }
}

/// Empty if there is none. Imported results state their time or their objective, and may have no
/// samples.
std::string fault_of(const store::Rows& row) {
    try {
        decode<Settings>(row.text(1));
        auto metrics = decode<Metrics>(row.text(5));
        if (parse_enum<Status>(row.text(2)) != Status::ok ||
            (row.integer(6) != 0 && row.is_null(3) &&
             statistics::is_valid_time(metrics[queries::objective_metric]))) {
            return "";
        }
    } catch (const InputError& error) {
        return error.what();
    }
    const std::vector<double> samples = store::unpack_samples(row.text(4));
    const bool agrees =
        row.integer(6) != 0 ||
        (!samples.empty() && std::ranges::all_of(samples, statistics::is_valid_time) &&
         statistics::median(samples) == row.real(3));
    return agrees && statistics::is_valid_time(row.real(3))
               ? ""
               : "its time is not the median of its samples";
}

void check_measurements(store::Connection& db, Faults& faults) {
    store::Rows rows = db.query(
        R"(
        SELECT id, settings, status, time_ns, samples_ns, metrics, series IN (
            SELECT s.id FROM series s JOIN kernels k ON k.id = s.kernel
            WHERE k.version = 'imported')
        FROM measurements)");
    while (faults.size() < faults_of_a_kind && rows.next()) {
        if (const std::string fault = fault_of(rows); !fault.empty()) {
            faults.push_back(fmt::format("measurement {}: {}", rows.integer(0), fault));
        }
    }
}

void check_rounds(store::Connection& db, Faults& faults) {
    add_faults(db.query(R"(
        SELECT format('round %d was won by %s, which was never measured', id, winner) FROM rounds r
        WHERE winner IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM measurements
            WHERE series = r.series AND settings = r.winner AND status = 'ok'))"),
               faults);
}

void check_count(store::Connection& db, Faults& faults) {
    faults = db.texts(R"(
        SELECT format('%d measurements were stored, and %d are there', measurements, found)
        FROM tally, (SELECT count(*) AS found FROM measurements) WHERE measurements <> found)");
}

} // namespace

IntegrityReport check_integrity(store::Connection& db) {
    IntegrityReport report;
    try {
        for (const auto check : {check_pages, check_references, check_sources, check_measurements,
                                 check_rounds, check_count}) {
            Faults faults;
            check(db, faults);
            report.faults.insert(report.faults.end(), faults.begin(), faults.end());
        }
        report.measurements = store::count_measurements(db);
    } catch (const Error& error) {
        report.faults.emplace_back(error.what());
    }
    report.sound = report.faults.empty();
    return report;
}

} // namespace crosstune::upkeep
