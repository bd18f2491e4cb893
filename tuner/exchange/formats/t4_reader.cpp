#include "system/dates.hpp"
#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/ranking.hpp"
#include "tuner/exchange/detail/result_format.hpp"
#include "tuner/exchange/formats/t4.hpp"
#include "tuner/exchange/headings.hpp"
#include "tuner/exchange/measure.hpp"
#include "tuner/exchange/spelling.hpp"
#include "tuner/statistics/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::exchange {
namespace {

/// Stands for the time where a result has samples and states none.
constexpr std::string_view runtimes = "runtimes";

JsonValue measurement_named(JsonValue entry, std::string_view name) {
    const std::string key = name_key(name);
    for (const JsonValue measurement : entry["measurements"]) {
        if (name_key(measurement["name"].string()) == key) {
            return measurement;
        }
    }
    return {};
}

std::string unknown_unit(std::string_view unit) {
    return fmt::format(R"(unknown time unit "{:.60}" (the choices are ns, us, ms, s))", unit);
}

/// The schema has no place for a device or a kernel, and writers have each found their own.
std::string first_text(std::initializer_list<JsonValue> places) {
    const auto* found =
        std::ranges::find_if(places, [](JsonValue v) { return !v.string().empty(); });
    return found == places.end() ? "" : std::string(found->string());
}

/// KTT writes every value as a string.
void read_quoted_numbers(Settings& settings) {
    for (auto& [name, value] : settings) {
        const auto* text = std::get_if<std::string>(&value);
        if (text == nullptr) {
            continue;
        }
        const auto integer = parse_integer(*text);
        const auto real = parse_real(*text);
        if (integer && std::to_string(*integer) == *text) {
            value = *integer;
        } else if (real && std::isfinite(*real) && contains(*text, '.')) {
            value = *real;
        }
    }
}

class T4Reader {
public:
    T4Reader(const JsonHeader& header, RowSink& sink) : sink_(sink) {
        const JsonValue metadata = header["metadata"];
        const std::string_view unit = metadata["timeunit"].string();
        file_unit_ = parse_time_unit(unit);
        if (!file_unit_ && !unit.empty()) {
            throw BadFile("metadata.timeunit: " + unknown_unit(unit));
        }
        const JsonValue environment = metadata["environment"];
        const JsonValue query = environment["device_query"];
        stated_.platform =
            first_text({metadata["device"], metadata["device_name"], metadata["device"]["name"],
                        metadata["hardware"]["device"], metadata["hardware"]["gpu"],
                        environment["device_name"], query["name"],
                        query["nvidia_smi_log"]["gpu"]["product_name"]});
        stated_.kernel = first_text({metadata["kernel"], metadata["kernel_name"]});
        stated_.problem = read_problem_size(metadata["problem_size"]);
        stated_.backend = backend_named(metadata["compute_api"].string());
    }

    void operator()(std::string_view /*key*/, JsonValue entry) {
        if (!entry["configuration"].is(JsonKind::object)) {
            sink_.refuse(R"(this is not a T4 result: it has no "configuration" object)");
        }
        row_ = stated_;
        read_settings(entry["configuration"], row_.settings);
        row_.status = status_of(entry["invalidity"].string());
        row_.measured_at_ms = parse_timestamp(entry["timestamp"].string()).value_or(0);
        const JsonValue own = entry[t4_extension];
        if (own.exists()) {
            read_origin(own);
        } else {
            read_quoted_numbers(row_.settings);
        }
        if (own["time_ns"].exists()) {
            read_exact_figures(own);
        } else if (row_.status != Status::ok) {
            read_failure(entry);
        } else if (!read_figures(entry)) {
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

    void read_exact_figures(JsonValue own) {
        const JsonValue objective = own["objective"];
        const Ranking ranking = choose_ranking(
            sink_, "time", nanoseconds,
            {objective_names(objective["name"]), objective["best"].string() == "highest"});
        if (name_key(ranking.time) != "time" ||
            (!ranking.objective.is_time() &&
             ranking.objective.name != objective["name"].string())) {
            sink_.refuse("an export of crosstune's has only its time and its objective to rank by");
        }
        ranking.report(sink_);
        row_.time_ns = own["time_ns"].number().value_or(0);
        row_.objective = ranking.objective;
        row_.objective_value = objective["value"].number().value_or(0);
        read_samples(own["samples_ns"], nanoseconds, row_.samples_ns);
        row_.message = own["message"].string();
        row_.unit = parse_time_unit(own["unit"].string()).value_or(nanoseconds).symbol;
    }

    /// Some tuners put a vast number in place of a failure's time, and others its cause.
    void read_failure(JsonValue entry) {
        const JsonValue measurement = measurement_named(entry, "time");
        const JsonValue value = measurement["value"];
        row_.message = value.number() || value.string().empty() ? entry["invalidity"].string()
                                                                : value.string();
        const auto unit = file_unit_ ? file_unit_ : parse_time_unit(measurement["unit"].string());
        row_.unit = unit.value_or(milliseconds).symbol;
    }

    /// The objective if that is a time, and else the measurement that is named as one.
    [[nodiscard]] static std::string time_in(JsonValue entry,
                                             const std::vector<std::string>& objectives) {
        for (const std::string& name : objectives) {
            const JsonValue measurement = measurement_named(entry, name);
            const bool is_timed = parse_time_unit(measurement["unit"].string()).has_value();
            if (measurement.exists() &&
                (time_heading(name) || (is_timed && !better_by_heading(name)))) {
                return name;
            }
        }
        std::vector<std::string> times;
        for (const JsonValue measurement : entry["measurements"]) {
            const std::string name = plain_name(measurement["name"].string());
            if (name_key(name) == "time") {
                return name;
            }
            if (time_heading(name)) {
                times.push_back(name);
            }
        }
        return times.size() == 1 ? times.front() : std::string(runtimes);
    }

    /// The first result that succeeded shows what all are ranked by.
    const Ranking& ranking_for(JsonValue entry) {
        std::vector<std::string> objectives = objective_names(entry["objectives"]);
        if (!ranking_) {
            objectives_ = objectives;
            const std::string time = time_in(entry, objectives);
            std::erase_if(objectives, [&](const std::string& name) {
                return time_heading(name) && !measurement_named(entry, name).exists();
            });
            ranking_ = choose_ranking(sink_, time, std::nullopt, {objectives});
        } else if (objectives != objectives_ && !objectives.empty() &&
                   std::ranges::none_of(sink_.choices(), is_objective, &ColumnUse::role)) {
            sink_.refuse(fmt::format(
                R"(its objective is "{:.60}", unlike that of earlier results; say what ranks them )"
                "all with {} (or highest)",
                join(objectives), column_option(objectives.front(), "lowest")));
        }
        return *ranking_;
    }

    /// False if the row is left out.
    bool read_figures(JsonValue entry) {
        Ranking ranking = ranking_for(entry);
        const JsonValue measurement = measurement_named(entry, ranking.time);
        read_samples(entry["times"][runtimes], nanoseconds, row_.samples_ns);
        std::optional<double> time = measurement["value"].number();
        if (ranking.time == runtimes && !time && !row_.samples_ns.empty() &&
            std::ranges::all_of(row_.samples_ns, statistics::is_valid_time)) {
            time = statistics::median(row_.samples_ns);
        }
        const JsonValue objective = measurement_named(entry, ranking.objective.name);
        const std::optional<double> value = objective["value"].number();
        if (ranking.objective.is_time() ? !time : !value) {
            sink_.leave_out(ranking.lack());
            return false;
        }
        if (time && !ranking.unit) {
            ranking.unit = unit_in(measurement, ranking.time);
        }
        ranking.report(sink_);
        const TimeUnit unit = ranking.unit.value_or(file_unit_.value_or(nanoseconds));
        row_.unit = unit.symbol;
        row_.time_ns = time.value_or(0) * unit.ns;
        row_.samples_ns.resize(time ? row_.samples_ns.size() : 0);
        for (double& sample : row_.samples_ns) {
            sample *= file_unit_.value_or(unit).ns;
        }
        if (!ranking.objective.is_time()) {
            row_.objective = ranking.objective;
            row_.objective_value = *value;
            // Values in joules and in millijoules must not be ranked together.
            if (const std::string_view own = objective["unit"].string(); !own.empty()) {
                row_.objective.name += fmt::format(" ({})", own);
            }
        }
        return true;
    }

    [[nodiscard]] TimeUnit unit_in(JsonValue measurement, const std::string& name) const {
        if (const std::string_view text = measurement["unit"].string(); !text.empty()) {
            const auto unit = parse_time_unit(text);
            if (!unit) {
                sink_.refuse(unknown_unit(text));
            }
            return *unit;
        }
        const auto named = time_heading(name).value_or(TimeHeading{}).unit;
        if (!named && !file_unit_) {
            sink_.refuse(fmt::format(R"("{:.60}": {})", name, unit_question(name)));
        }
        return named ? *named : *file_unit_;
    }

    RowSink& sink_;
    std::optional<TimeUnit> file_unit_;
    /// What the metadata says of every row.
    ResultRow stated_;
    std::vector<std::string> objectives_;
    std::optional<Ranking> ranking_;
    ResultRow row_;
};

} // namespace

ResultFormat t4_format() {
    return {.name = "t4",
            .tool = "T4",
            .title = "T4",
            .json = JsonReading{.rows_key = "results",
                                .header_keys = {"metadata"},
                                .make_reader = reader_of<T4Reader>},
            .content_type = "application/json",
            .make_writer = make_t4_writer};
}

} // namespace crosstune::exchange
