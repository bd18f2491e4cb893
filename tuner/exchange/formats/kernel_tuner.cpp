// Kernel Tuner's cache files.
#include "system/dates.hpp"
#include "tuner/exchange/detail/ranking.hpp"
#include "tuner/exchange/detail/result_format.hpp"

#include <cmath>
#include <set>

namespace crosstune::exchange {
namespace {

std::optional<Status> failure_named(std::string_view kind) {
    if (kind == "InvalidConfig") {
        return Status::unsupported;
    }
    if (kind == "CompilationFailedConfig") {
        return Status::compile_error;
    }
    if (kind == "RuntimeFailedConfig" || kind == "ErrorConfig") {
        return Status::crash;
    }
    return std::nullopt;
}

/// A part of an entry's key, which Python's `str` wrote.
Value value_in_key(const std::string& text) {
    if (const auto integer = parse_integer(text)) {
        return *integer;
    }
    if (const auto real = parse_real(text); real && std::isfinite(*real)) {
        return *real;
    }
    return text == "True" || text == "False" ? Value(text == "True") : Value(text);
}

StatedObjective objective_of(const JsonHeader& header) {
    const JsonValue higher = header["objective_higher_is_better"];
    return {objective_names(header["objective"]),
            higher.is(JsonKind::boolean) ? std::optional(higher.text() == "true") : std::nullopt};
}

class CacheReader {
public:
    CacheReader(const JsonHeader& header, RowSink& sink)
        : sink_(sink), ranking_(choose_ranking(sink, "time", milliseconds, objective_of(header))) {
        ranking_.report(sink);
        row_.kernel = header["kernel_name"].string();
        row_.platform = trim(header["device_name"].string());
        row_.problem = read_problem_size(header["problem_size"]);
        if (row_.problem.empty() && header["problem_size"].exists()) {
            sink.warn(R"("problem_size" is not one to three numbers, so the problem is unknown)");
        }
        for (const JsonValue name : header["tune_params_keys"]) {
            key_order_.emplace_back(name.text());
        }
        if (key_order_.empty()) {
            for (const JsonValue values : header["tune_params"]) {
                key_order_.emplace_back(values.key());
            }
        }
        names_.insert(key_order_.begin(), key_order_.end());
    }

    void operator()(std::string_view key, JsonValue entry) {
        if (names_.empty()) {
            sink_.refuse(R"(the cache has no "tune_params_keys" to name its parameters)");
        }
        row_.settings.clear();
        for (const JsonValue member : entry) {
            if (names_.contains(member.key())) {
                row_.settings.emplace(member.key(), member.setting());
            }
        }
        if (row_.settings.size() < names_.size() && !complete_from(key)) {
            sink_.leave_out("neither the entry nor its key gives every parameter");
        } else if (!read_outcome(entry)) {
            sink_.leave_out(ranking_.lack());
        } else {
            read_samples(entry["times"], milliseconds, row_.samples_ns);
            row_.measured_at_ms = parse_timestamp(entry["timestamp"].string()).value_or(0);
            sink_.add(row_);
        }
    }

private:
    bool complete_from(std::string_view key) {
        const std::vector<std::string> parts = split(key, ',');
        if (parts.size() != key_order_.size()) {
            return false;
        }
        for (std::size_t i = 0; i < parts.size(); ++i) {
            row_.settings.emplace(key_order_[i], value_in_key(parts[i]));
        }
        return true;
    }

    bool read_outcome(JsonValue entry) {
        const bool is_ranked = ranking_.read(entry, row_);
        row_.message = entry["__error__"].string();
        if (row_.message.empty() && !is_ranked) {
            // Before 1.4 the failure stands in place of the objective, whatever its name.
            for (const JsonValue member : entry) {
                if (failure_named(member.string())) {
                    row_.message = member.string();
                }
            }
        }
        const bool failed = !row_.message.empty();
        row_.status = failed ? failure_named(row_.message).value_or(Status::crash) : Status::ok;
        return failed || is_ranked;
    }

    RowSink& sink_;
    Ranking ranking_;
    std::vector<std::string> key_order_;
    std::set<std::string, std::less<>> names_;
    ResultRow row_;
};

bool is_cache_header(const JsonHeader& header) {
    return header["device_name"].exists() || header["tune_params_keys"].exists();
}

} // namespace

ResultFormat kernel_tuner_format() {
    return {.name = "kernel_tuner",
            .tool = "Kernel Tuner",
            .title = "Kernel Tuner caches",
            .may_be_cut_off = true,
            .json = JsonReading{.rows_key = "cache",
                                .rows_opening = '{',
                                .is_recognised = is_cache_header,
                                .header_keys = {"device_name", "kernel_name", "problem_size",
                                                "tune_params_keys", "objective"},
                                .make_reader = reader_of<CacheReader>}};
}

} // namespace crosstune::exchange
