// The JSON output of the Kernel Tuning Toolkit.
#include "system/dates.hpp"
#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/ranking.hpp"
#include "tuner/exchange/detail/result_format.hpp"

#include <fmt/core.h>

namespace crosstune::exchange {
namespace {

std::optional<Status> status_named(std::string_view name) {
    static const std::map<std::string_view, Status> statuses{
        {"Ok", Status::ok},
        {"CompilationFailed", Status::compile_error},
        {"DeviceLimitsExceeded", Status::unsupported},
        {"ComputationFailed", Status::crash},
        {"ValidationFailed", Status::wrong_result}};
    const auto found = statuses.find(name);
    return found == statuses.end() ? std::nullopt : std::optional(found->second);
}

Value value_of(JsonValue pair) {
    Value value = pair["Value"].setting();
    const std::string_view type = pair["ValueType"].string();
    const auto* integer = std::get_if<std::int64_t>(&value);
    if (integer != nullptr && (type == "Double" || type == "Float")) {
        return static_cast<double>(*integer);
    }
    return value;
}

class KttReader {
public:
    KttReader(const JsonHeader& header, RowSink& sink) : sink_(sink) {
        const JsonValue metadata = header["Metadata"];
        const auto unit = parse_time_unit(metadata["TimeUnit"].string());
        if (!unit) {
            throw BadFile("Metadata.TimeUnit must be Nanoseconds, Microseconds, Milliseconds or "
                          "Seconds for these to be read as KTT results");
        }
        ranking_ = choose_ranking(sink, "TotalDuration", unit);
        ranking_.report(sink);
        row_.platform = trim(metadata["Device"].string());
        row_.backend = backend_named(metadata["ComputeApi"].string());
        written_at_ms_ = parse_timestamp(metadata["Timestamp"].string()).value_or(0);
    }

    void operator()(std::string_view /*key*/, JsonValue entry) {
        const std::string_view kind = entry["Status"].string();
        const auto status = status_named(kind);
        if (!status) {
            sink_.refuse(fmt::format(R"("Status" is "{:.60}", which KTT does not write)", kind));
        }
        read_configuration(entry["Configuration"]);
        row_.kernel = entry["KernelName"].string();
        row_.status = *status;
        row_.message = *status == Status::ok ? "" : kind;
        row_.measured_at_ms = parse_timestamp(entry["Timestamp"].string()).value_or(written_at_ms_);
        if (!ranking_.read(entry, row_) && *status == Status::ok) {
            sink_.leave_out(ranking_.lack());
            return;
        }
        // A failed result's duration is a placeholder.
        row_.time_ns = *status == Status::ok ? row_.time_ns : 0;
        sink_.add(row_);
    }

private:
    void read_configuration(JsonValue pairs) {
        if (!pairs.is(JsonKind::array)) {
            sink_.refuse(R"(a KTT result needs a "Configuration" list)");
        }
        row_.settings.clear();
        for (const JsonValue pair : pairs) {
            if (pair["Name"].string().empty() || !pair["Value"].exists()) {
                sink_.refuse(R"(each item of "Configuration" needs a "Name" and a "Value")");
            }
            row_.settings.emplace(pair["Name"].string(), value_of(pair));
        }
    }

    RowSink& sink_;
    Ranking ranking_;
    std::int64_t written_at_ms_ = 0;
    ResultRow row_;
};

} // namespace

ResultFormat ktt_format() {
    return {.name = "ktt",
            .tool = "KTT",
            .title = "KTT JSON",
            .json = JsonReading{.rows_key = "Results",
                                .header_keys = {"Metadata"},
                                .make_reader = reader_of<KttReader>}};
}

} // namespace crosstune::exchange
