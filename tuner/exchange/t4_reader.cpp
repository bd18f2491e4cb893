#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/json_format.hpp"
#include "tuner/exchange/t4.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::exchange {
namespace {

JsonValue time_measurement(JsonValue entry) {
    for (const JsonValue measurement : entry["measurements"]) {
        if (lower_case(trim(measurement["name"].string())) == "time") {
            return measurement;
        }
    }
    return {};
}

std::string unknown_unit(std::string_view unit) {
    return fmt::format(R"(unknown time unit "{:.60}" (the choices are ns, us, ms, s))", unit);
}

class T4Reader {
public:
    T4Reader(JsonValue metadata, RowSink& sink) : sink_(sink) {
        const std::string_view unit = metadata["timeunit"].string();
        file_unit_ = parse_time_unit(unit);
        if (!file_unit_ && !unit.empty()) {
            throw BadFile("metadata.timeunit: " + unknown_unit(unit));
        }
    }

    void operator()(std::string_view /*key*/, JsonValue entry) {
        if (!entry["configuration"].is(JsonKind::object)) {
            sink_.refuse(R"(this is not a T4 result: it has no "configuration" object)");
        }
        read_settings(entry["configuration"], row_.settings);
        row_.status = status_of(entry["invalidity"].string());
        row_.measured_at_ms = parse_timestamp(entry["timestamp"].string()).value_or(0);
        const JsonValue own = entry[t4_extension];
        read_origin(own);
        if (own["time_ns"].exists()) {
            read_exact_times(own);
        } else if (!read_times(entry)) {
            sink_.leave_out(R"(there is no measurement named "time" with a number)");
            return;
        }
        sink_.add(row_);
    }

private:
    [[nodiscard]] Status status_of(std::string_view invalidity) const {
        const auto* found = std::ranges::find(t4_invalidities, invalidity);
        if (found == t4_invalidities.end()) {
            sink_.refuse(fmt::format(R"("invalidity" is "{:.60}" (the choices are {}))", invalidity,
                                     join({t4_invalidities.begin(), t4_invalidities.end()})));
        }
        return static_cast<Status>(found - t4_invalidities.begin());
    }

    void read_origin(JsonValue own) {
        row_.kernel = own["kernel"].string();
        row_.platform = own["platform"].string();
        row_.backend = backend_named(own["backend"].string());
        row_.problem.clear();
        for (const JsonValue member : own["problem"]) {
            const auto size = member.whole_number();
            if (!size) {
                sink_.refuse(fmt::format(R"(the size "{:.60}" is not an integer)", member.key()));
            }
            row_.problem.emplace(member.key(), *size);
        }
    }

    void read_exact_times(JsonValue own) {
        row_.time_ns = own["time_ns"].number().value_or(0);
        read_samples(own["samples_ns"], nanoseconds, row_.samples_ns);
        row_.message = own["message"].string();
        row_.unit = parse_time_unit(own["unit"].string()).value_or(nanoseconds).symbol;
    }

    bool read_times(JsonValue entry) {
        const JsonValue measurement = time_measurement(entry);
        const JsonValue value = measurement["value"];
        const auto time = value.number();
        const bool ok = row_.status == Status::ok;
        if (ok && !time) {
            return false;
        }
        const TimeUnit unit = unit_of(measurement);
        row_.unit = unit.symbol;
        // Some tuners put a vast number in place of a failure's time.
        row_.time_ns = ok ? *time * unit.ns : 0;
        read_samples(entry["times"]["runtimes"], file_unit_.value_or(unit), row_.samples_ns);
        if (ok) {
            row_.message.clear();
        } else {
            row_.message =
                time || value.string().empty() ? entry["invalidity"].string() : value.string();
        }
        return true;
    }

    TimeUnit unit_of(JsonValue measurement) {
        if (const std::string_view text = measurement["unit"].string(); !text.empty()) {
            const auto unit = parse_time_unit(text);
            if (!unit) {
                sink_.refuse(unknown_unit(text));
            }
            return *unit;
        }
        if (!file_unit_ && row_.status == Status::ok) {
            sink_.warn("no time unit is given, so milliseconds are assumed; set "
                       "metadata.timeunit if that is wrong");
        }
        return file_unit_.value_or(milliseconds);
    }

    RowSink& sink_;
    std::optional<TimeUnit> file_unit_;
    ResultRow row_;
};

} // namespace

const JsonFormat t4_format{"t4",
                           [](const JsonHeader& header) { return header["metadata"].exists(); },
                           [](const JsonHeader& header, RowSink& sink) {
                               return EntryReader(T4Reader(header["metadata"], sink));
                           }};

} // namespace crosstune::exchange
