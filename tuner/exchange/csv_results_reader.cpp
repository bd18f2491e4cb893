#include "tuner/exchange/csv_results.hpp"
#include "tuner/exchange/csv_table.hpp"
#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace crosstune::exchange {
namespace {

using namespace std::string_view_literals;

constexpr std::array time_names{
    "time"sv,         "runtime"sv,     "run time"sv,       "duration"sv,  "elapsed"sv,
    "elapsed time"sv, "kernel time"sv, "execution time"sv, "mean time"sv, "median time"sv};

constexpr std::array field_names{"kernel"sv,      "kernel name"sv, "platform"sv,  "device"sv,
                                 "device name"sv, "backend"sv,     "problem"sv,   "status"sv,
                                 "samples ns"sv,  "message"sv,     "timestamp"sv, "source unit"sv};

constexpr std::array remark_names{"note"sv,     "notes"sv,  "comment"sv,
                                  "comments"sv, "remark"sv, "remarks"sv};

constexpr std::array summary_labels{"total"sv, "totals"sv,  "grand total"sv, "subtotal"sv,
                                    "sum"sv,   "average"sv, "mean"sv};

/// The unit in `time_ms`, `Time (ms)`, `time [ms]`, `time/ms` or `Time in ms`.
std::optional<TimeUnit> unit_in_heading(std::string_view heading) {
    std::string spaced(heading);
    std::ranges::replace_if(spaced, [](char c) { return contains("()[]/"sv, c); }, ' ');
    const std::string key = csv_key(spaced);
    const std::size_t last_space = key.rfind(' ');
    std::string_view name = std::string_view(key).substr(0, last_space);
    name.remove_suffix(name.ends_with(" in") ? 3 : 0);
    return last_space != std::string::npos && contains(time_names, name)
               ? parse_time_unit(key.substr(last_space + 1))
               : std::nullopt;
}

bool is_bare_time(std::string_view heading) { return contains(time_names, csv_key(heading)); }

bool is_header(const std::vector<std::string>& cells) {
    return cells.size() > 1 && std::ranges::any_of(cells, [](const std::string& cell) {
               return unit_in_heading(cell) || is_bare_time(cell);
           });
}

bool is_number(std::string_view text) {
    const NumberReadings readings = read_number(text);
    return readings.with_point || readings.with_comma;
}

bool is_in_quotes(std::string_view text) {
    return text.size() > 1 && text.starts_with('"') && text.ends_with('"');
}

std::optional<bool> parse_boolean(std::string_view text) {
    const std::string word = lower_case(text);
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

class CsvReader {
public:
    CsvReader(const ByteSource& source, const std::string& name, RowSink& sink)
        : table_(name, source, is_header), sink_(sink) {
        find_time();
        find_parameters();
    }

    void read() {
        while (table_.next(cells_)) {
            sink_.start_row(static_cast<std::int64_t>(cells_.line));
            if (is_summary()) {
                sink_.leave_out(
                    fmt::format(R"("{}" marks a summary of other rows)", cells_.cells[0]));
                continue;
            }
            read_origin();
            read_settings();
            read_samples();
            if (read_outcome()) {
                sink_.add(row_);
            }
        }
    }

private:
    using Column = std::optional<std::size_t>;
    using Parameter = std::pair<std::size_t, std::string>;

    void find_time() {
        const CsvRow& header = table_.header();
        Column found;
        for (std::size_t i = 0; i < header.cells.size(); ++i) {
            if (const auto unit = unit_in_heading(header.cells[i])) {
                if (found) {
                    table_.refuse(header, i,
                                  fmt::format("column {} is a time too; keep one", *found + 1));
                }
                found = i;
                unit_ = *unit;
            }
        }
        if (found) {
            time_ = *found;
            return;
        }
        if (const auto bare = std::ranges::find_if(header.cells, is_bare_time);
            bare != header.cells.end()) {
            table_.refuse(header, bare - header.cells.begin(),
                          "the unit is not stated; name the column time_ns, time_us, time_ms or "
                          "time_s");
        }
        throw BadFile(fmt::format(
            "line {}: this is neither JSON nor a CSV with a time column such as time_ms (for a "
            "table of implementations and platforms, use `crosstune score`)",
            header.line));
    }

    void find_parameters() {
        const CsvRow& header = table_.header();
        const std::array fields{kernel_,  platform_, backend_,   problem_,     status_,
                                samples_, message_,  timestamp_, source_unit_, Column(time_)};
        std::set<std::string> names;
        for (std::size_t i = 0; i < header.cells.size(); ++i) {
            if (contains(fields, i)) {
                continue;
            }
            std::string name = csv_text(header.cells[i]);
            if (name.starts_with(csv_parameter_mark)) {
                name.erase(0, csv_parameter_mark.size());
            } else if (name.empty() || is_reserved_heading(name)) {
                sink_.warn(fmt::format("column {} ({}) is left out", i + 1,
                                       name.empty() ? "no heading" : name));
                continue;
            } else if (!is_identifier(name)) {
                sink_.warn(fmt::format("column {} ({:.60}) is read as a parameter; remove it if "
                                       "it is something measured",
                                       i + 1, name));
            }
            if (!names.insert(name).second) {
                table_.refuse(header, i, "an earlier column has the same heading");
            }
            parameters_.emplace_back(i, std::move(name));
        }
    }

    [[nodiscard]] std::string text(Column column) const {
        return column ? csv_text(cells_.cells[*column]) : "";
    }

    template <class Parse>
    auto parse_cell(Column column, const Parse& parse) const {
        try {
            return parse(text(column));
        } catch (const InputError& error) {
            table_.refuse(cells_, *column, error.what());
        }
    }

    template <class Enum>
    std::optional<Enum> enum_in(Column column) const {
        return parse_cell(column, [](const std::string& cell) {
            std::string word = csv_key(cell);
            std::ranges::replace(word, ' ', '_');
            return word.empty() ? std::nullopt : std::optional(parse_enum<Enum>(word));
        });
    }

    /// A kernel or a value may be called "sum" too, but its row then has a status, or no gap in
    /// what says where and how it ran.
    [[nodiscard]] bool is_summary() const {
        const auto is_gap = [this](Column column) { return column && text(column).empty(); };
        return contains(summary_labels, csv_key(cells_.cells[0])) && text(status_).empty() &&
               (is_gap(platform_) || is_gap(problem_) ||
                std::ranges::any_of(parameters_, is_gap, &Parameter::first));
    }

    void read_origin() {
        row_.kernel = text(kernel_);
        row_.platform = text(platform_);
        row_.backend = enum_in<Backend>(backend_);
        row_.problem = parse_cell(problem_, parse_problem);
        row_.unit = parse_time_unit(text(source_unit_)).value_or(unit_).symbol;
        const std::string stamp = text(timestamp_);
        const auto moment = parse_timestamp(stamp);
        if (!moment && !stamp.empty()) {
            sink_.warn("timestamps that are not like 2024-07-10 07:36:36 are left out");
        }
        row_.measured_at_ms = moment.value_or(0);
    }

    /// Asks the table what it would make of an ambiguous time.
    bool times_have_decimal_points() {
        if (!times_have_points_) {
            CsvRow probe{.cells = std::vector<std::string>(time_ + 1, "1,000")};
            try {
                times_have_points_ = table_.number(probe, time_) > 1;
            } catch (const InputError&) {
                times_have_points_ = false;
            }
        }
        return *times_have_points_;
    }

    Value value_in(std::size_t column) {
        std::string cell = text(column);
        if (const auto integer = parse_integer(cell)) {
            return *integer;
        }
        if (is_in_quotes(cell)) {
            return cell.substr(1, cell.size() - 2);
        }
        if (const auto boolean = parse_boolean(cell)) {
            return *boolean;
        }
        // Beside times such as 1.5, a value such as 16,16 is a list and not a fraction.
        const auto [with_point, with_comma] = read_number(cell);
        if (!with_point && (!with_comma || times_have_decimal_points())) {
            return cell;
        }
        const double number = table_.number(cells_, column);
        std::erase_if(cell, [](char c) { return (c < '0' || c > '9') && c != '-' && c != 'e'; });
        const auto ungrouped = parse_integer(cell);
        const bool is_grouped_integer =
            ungrouped && number != 0 && static_cast<double>(*ungrouped) == number;
        return is_grouped_integer ? Value(*ungrouped) : Value(number);
    }

    void read_settings() {
        row_.settings.clear();
        for (const auto& [column, name] : parameters_) {
            if (!cells_.cells[column].empty()) {
                row_.settings.emplace(name, value_in(column));
            }
        }
    }

    void read_samples() {
        row_.samples_ns.clear();
        for (const std::string& word : split(text(samples_), ' ')) {
            if (word.empty()) {
                continue;
            }
            auto sample = parse_real(word);
            sample = sample ? sample : read_number(word).with_comma;
            if (!sample) {
                table_.refuse(cells_, *samples_, "samples are numbers with spaces between them");
            }
            row_.samples_ns.push_back(*sample);
        }
    }

    bool read_outcome() {
        constexpr std::array unsupported_marks{"x"sv, "n/a"sv, "na"sv, "#n/a"sv, "-"sv};
        const auto status = enum_in<Status>(status_);
        const std::string cell = trim(text(time_));
        const bool marked = contains(unsupported_marks, lower_case(cell));
        row_.status = status.value_or(marked ? Status::unsupported : Status::ok);
        row_.message = marked && !status && !message_ ? cell : text(message_);
        row_.time_ns = 0;
        if (row_.status != Status::ok && !is_number(cell)) {
            return true;
        }
        if (cell.empty() || marked) {
            sink_.leave_out("there is no time");
            return false;
        }
        const auto plain = parse_real(cell);
        const bool is_finite = !plain || std::isfinite(*plain);
        row_.time_ns = (is_finite ? table_.number(cells_, time_) : *plain) * unit_.ns;
        return true;
    }

    CsvTable table_;
    RowSink& sink_;
    Column kernel_ = table_.column({"kernel", "kernel name"});
    Column platform_ = table_.column({"platform", "device", "device name"});
    Column backend_ = table_.column({"backend"});
    Column problem_ = table_.column({"problem"});
    Column status_ = table_.column({"status"});
    Column samples_ = table_.column({"samples ns"});
    Column message_ = table_.column({"message"});
    Column timestamp_ = table_.column({"timestamp"});
    Column source_unit_ = table_.column({"source unit"});
    std::size_t time_ = 0;
    TimeUnit unit_;
    std::optional<bool> times_have_points_;
    std::vector<Parameter> parameters_;
    CsvRow cells_;
    ResultRow row_;
};

} // namespace

bool is_reserved_heading(std::string_view heading) {
    const std::string key = csv_key(heading);
    return contains(field_names, key) || contains(remark_names, key) || is_bare_time(heading) ||
           unit_in_heading(heading);
}

bool reads_as_string(std::string_view text) {
    return !text.empty() && !is_in_quotes(text) && !parse_boolean(text) && !is_number(text);
}

void read_csv_results(const ByteSource& source, const std::string& name, RowSink& sink) {
    CsvReader(source, name, sink).read();
}

} // namespace crosstune::exchange
