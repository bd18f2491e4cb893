#include "server/upkeep/metrics.hpp"

#include "schema/json/wire.hpp"
#include "server/store/measurements.hpp"

#include <fmt/core.h>

namespace crosstune::upkeep {
namespace {

class Exposition {
public:
    void begin(const char* name, const char* type, const char* help) {
        name_ = std::string("crosstune_") + name;
        text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
    }

    /// `rest` follows the name: a suffix, and labels.
    template <class Number>
    void sample(const std::string& rest, Number value) {
        text += fmt::format("{}{} {}\n", name_, rest, value);
    }

    template <class Number>
    void single(const char* name, const char* type, const char* help, Number value) {
        begin(name, type, help);
        sample("", value);
    }

    std::string text;

private:
    std::string name_;
};

void add_work(store::Connection& db, std::int64_t now_ms, Exposition& out) {
    out.single("measurements", "gauge", "Measurements stored.", store::count_measurements(db));
    out.single("agents", "gauge", "Agents that are alive.",
               db.integer("SELECT count(*) FROM agents WHERE expires_ms > ?", now_ms));
    out.single("jobs_queued", "gauge", "Jobs waiting for an agent.",
               db.integer("SELECT count(*) FROM jobs WHERE state = 'queued'"));
    out.single("jobs_leased", "gauge", "Jobs that agents hold.",
               db.integer("SELECT count(*) FROM jobs WHERE state = 'leased'"));
    out.single("jobs_failed_total", "counter", "Jobs that ended with an error.",
               db.integer("SELECT count(*) FROM jobs WHERE state = 'failed'"));
    out.single(
        "database_bytes", "gauge", "The size of the database, without its journal.",
        db.integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"));
}

void add_writing(store::Database& database, Exposition& out) {
    std::error_code unknown;
    const auto space = std::filesystem::space(database.file().parent_path(), unknown);
    if (!unknown) {
        out.single("disk_free_bytes", "gauge", "Room on the database's disk.", space.available);
    }
    const store::WriteRecord record = database.write_record();
    out.single("disk_full", "gauge", "1 while writes are refused for want of room.",
               record.disk_full ? 1 : 0);
    out.single("writes_refused_total", "counter", "Writes that found the disk full.",
               record.refused);
    out.single("commits_total", "counter", "Commits, each of one or more writes.", record.commits);
    out.single("writer_busy_seconds_total", "counter", "Time that the one writer was at work.",
               record.busy_s);
}

void add_traffic(const Traffic& traffic, Exposition& out) {
    const auto routes = traffic.by_route();
    out.begin("requests_total", "counter", "Requests that were answered or turned away.");
    for (const auto& [route, counts] : routes) {
        for (const auto& [status, count] : counts.by_status) {
            out.sample(fmt::format(R"({{route="{}",status="{}"}})", route, status), count);
        }
    }
    out.begin("request_seconds", "histogram", "Time to answer, with the wait for a commit.");
    for (const auto& [route, counts] : routes) {
        std::int64_t all = 0;
        for (const auto& [status, count] : counts.by_status) {
            all += count;
        }
        for (std::size_t i = 0; i < Traffic::bounds_s.size(); ++i) {
            out.sample(
                fmt::format(R"(_bucket{{route="{}",le="{}"}})", route, Traffic::bounds_s.at(i)),
                counts.within.at(i));
        }
        out.sample(fmt::format(R"(_bucket{{route="{}",le="+Inf"}})", route), all);
        out.sample(fmt::format(R"(_sum{{route="{}"}})", route), counts.total_s);
        out.sample(fmt::format(R"(_count{{route="{}"}})", route), all);
    }
}

} // namespace

std::string metrics_text(store::Database& database, const Traffic& traffic, std::int64_t now_ms) {
    Exposition out;
    out.begin("build_info", "gauge", "The release that is running.");
    out.sample(fmt::format(R"({{version="{}"}})", product_version()), 1);
    database.read([&](store::Connection& db) { add_work(db, now_ms, out); });
    add_writing(database, out);
    add_traffic(traffic, out);
    return out.text;
}

} // namespace crosstune::upkeep
