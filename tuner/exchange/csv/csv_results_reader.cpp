#include "system/dates.hpp"
#include "tuner/exchange/csv/csv_columns.hpp"
#include "tuner/exchange/csv/csv_outcome.hpp"
#include "tuner/exchange/csv/csv_results.hpp"
#include "tuner/exchange/measure.hpp"
#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::exchange {
namespace {

/// A line such as `Time,10:32` or `Time unit,ms` above the header is a note.
bool is_header(const std::vector<std::string>& cells) {
    const bool is_note = cells.size() == 2 && cells[1].find_first_of("0123456789") == 0;
    return cells.size() > 1 && !is_note && std::ranges::any_of(cells, [](const std::string& cell) {
               return cell.size() < 100 && time_heading(cell) && !parse_time_unit(cell);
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
        : table_(name, source, is_header), sink_(sink),
          columns_(find_columns(table_, sink.choices())) {
        std::vector<ColumnUse> uses;
        for (const CsvColumn& column : columns_.all) {
            uses.push_back({column.heading, column.role});
            if (column.role == ColumnRole::status) {
                statuses_.emplace_back(column.index, OutcomeColumn(column.name));
            }
        }
        sink.set_columns(std::move(uses));
        if (objective_ != nullptr) {
            find_direction();
        }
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
    using Columns = std::vector<std::size_t>;

    [[nodiscard]] Column only(ColumnRole role) const {
        const Columns found = columns_.with({role});
        return found.empty() ? Column() : found.front();
    }

    /// A tuner that can only maximise is given a cost with a minus sign, and the other way round.
    void find_direction() {
        const auto& numbers = columns_.sample[objective_->index].numbers;
        is_negated_ =
            std::ranges::any_of(numbers, [](auto value) { return value && *value < 0; }) &&
            std::ranges::none_of(numbers, [](auto value) { return value > 0; });
        const std::string name = objective_->name.empty() ? "objective" : objective_->name;
        row_.objective = {(is_negated_ ? "-" : "") + name,
                          (objective_->role == ColumnRole::highest) != is_negated_};
    }

    [[nodiscard]] std::string text(Column column) const {
        return column ? csv_text(cells_.cells[*column]) : "";
    }

    [[nodiscard]] std::string joined(const Columns& columns) const {
        std::vector<std::string> parts;
        for (const std::size_t column : columns) {
            parts.push_back(text(column));
        }
        return join(parts, " ");
    }

    template <class Parse>
    auto parse_cell(Column column, const Parse& parse) const {
        try {
            return parse(text(column));
        } catch (const InputError& error) {
            table_.refuse(cells_, *column, error.what());
        }
    }

    /// A kernel or a value may be called "sum" too, but its row then has a status, or no gap in
    /// what says where and how it ran, and the column is not one of numbers.
    [[nodiscard]] bool is_summary() const {
        if (!marks_a_summary(cells_.cells[0]) || columns_.is_export ||
            std::ranges::any_of(statuses_, [&](auto& one) { return !text(one.first).empty(); })) {
            return false;
        }
        const auto is_gap = [this](Column column) { return column && text(column).empty(); };
        Columns settings = parameters_;
        std::erase(settings, 0);
        return columns_.sample[0].is_numeric || std::ranges::any_of(platforms_, is_gap) ||
               is_gap(problem_) || (!settings.empty() && std::ranges::all_of(settings, is_gap));
    }

    void read_origin() {
        row_.kernel = joined(kernels_);
        row_.platform = joined(platforms_);
        row_.backend = parse_cell(backend_, [](const std::string& cell) {
            const std::string word = join(split(csv_key(cell), ' '), "_");
            return word.empty() ? std::nullopt : std::optional(parse_enum<Backend>(word));
        });
        row_.problem = parse_cell(problem_, parse_problem);
        for (const std::size_t column : sizes_) {
            if (!text(column).empty() && !marks_a_gap(text(column))) {
                row_.problem[size_name(columns_.all[column].name)] = size_in(column);
            }
        }
        const std::string stamp = text(timestamp_);
        const auto moment = parse_timestamp(stamp);
        if (!moment && !stamp.empty()) {
            sink_.warn("timestamps that are not like 2024-07-10 07:36:36 are left out");
        }
        row_.measured_at_ms = moment.value_or(0);
    }

    /// `4,096` has only one reading that is whole.
    [[nodiscard]] std::int64_t size_in(std::size_t column) const {
        const auto [with_point, with_comma] = read_number(text(column));
        for (const auto& number : {table_.reading(text(column), column), with_point, with_comma}) {
            if (const auto size = as_whole(number.value_or(NAN))) {
                return *size;
            }
        }
        table_.refuse(cells_, column, "a size is a whole number");
    }

    [[nodiscard]] Value value_in(std::size_t column) const {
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
        if (!with_point && (!with_comma || table_.reading("1,000", result_) > 1)) {
            return cell;
        }
        // pandas and spreadsheets write 16.0 for 16.
        const double number = table_.number(cells_, column);
        const bool is_real = columns_.is_export || columns_.sample[column].has_fractions;
        return is_real ? Value(number) : whole_if_possible(number);
    }

    void read_settings() {
        row_.settings.clear();
        for (const std::size_t column : parameters_) {
            if (!cells_.cells[column].empty()) {
                row_.settings.emplace(columns_.all[column].name, value_in(column));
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

    /// The first that is no success, of all the status columns. Nothing if they are empty.
    std::optional<Outcome> stated_outcome() {
        std::optional<Outcome> stated;
        for (const auto& [column, outcomes] : statuses_) {
            const std::string cell = text(column);
            if (cell.empty() || (statuses_.size() > 1 && marks_a_gap(cell))) {
                continue;
            }
            stated = marks_a_gap(cell) && !outcomes.read(cell)
                         ? std::optional(Outcome{.has_ended = false})
                         : outcomes.read(cell);
            if (!stated) {
                table_.refuse(cells_, column,
                              fmt::format(R"("{:.60}" is no known status (ours are {}); if this )"
                                          "column is something else, say so with {}",
                                          cell, join(names_of_values(Status{})),
                                          column_option(columns_.all[column].heading, "ignore")));
            }
            if (stated->status != Status::ok || !stated->has_ended) {
                if (!message_) {
                    row_.message = columns_.all[column].heading + ": " + cell;
                }
                break;
            }
        }
        return stated;
    }

    /// With no status, the result's own cell may say why there is none.
    static std::optional<Outcome> outcome_in_result(const std::string& cell) {
        if (is_one_of(lower_case(cell), "x n/a na #n/a -")) {
            return Outcome{Status::unsupported};
        }
        const auto named = is_number(cell) ? std::nullopt : outcome_named(cell);
        return named && (named->status != Status::ok || !named->has_ended) ? named : std::nullopt;
    }

    /// NaN if the cell says that there is none.
    [[nodiscard]] double figure(std::size_t column) const {
        const std::string cell = text(column);
        const auto plain = parse_real(cell);
        if (plain && !std::isfinite(*plain)) {
            return *plain;
        }
        const bool is_absent =
            !is_number(cell) && (cell.empty() || marks_a_gap(cell) || row_.status != Status::ok);
        return is_absent ? NAN : table_.number(cells_, column);
    }

    [[nodiscard]] TimeUnit time_unit() const {
        const auto unit = time_ == nullptr       ? nanoseconds
                          : unit_of(time_->role) ? unit_of(time_->role)
                                                 : parse_time_unit(text(unit_));
        if (!unit && row_.status == Status::ok) {
            table_.refuse(cells_, *unit_, "the unit of a time is ns, us, ms or s");
        }
        return unit.value_or(nanoseconds);
    }

    bool read_outcome() {
        const std::string result = trim(text(result_));
        row_.message = text(message_);
        std::optional<Outcome> outcome = stated_outcome();
        if (const auto own = outcome_in_result(result);
            own && (!outcome || (outcome->status == Status::ok && !marks_a_gap(result)))) {
            outcome = own;
            row_.message = message_ ? row_.message : result;
        }
        row_.status = outcome.value_or(Outcome{}).status;
        if (outcome && !outcome->has_ended) {
            sink_.leave_out("the trial did not end");
            return false;
        }
        if (row_.status == Status::ok && (result.empty() || outcome_in_result(result))) {
            sink_.leave_out(objective_ == nullptr ? "there is no time" : "there is no objective");
            return false;
        }
        const TimeUnit unit = time_unit();
        row_.unit = parse_time_unit(text(source_unit_)).value_or(unit).symbol;
        row_.time_ns = time_ == nullptr ? 0 : figure(time_->index) * unit.ns;
        row_.objective_value = objective_ == nullptr ? 0 : figure(result_) * (is_negated_ ? -1 : 1);
        return true;
    }

    CsvTable table_;
    RowSink& sink_;
    CsvColumns columns_;
    Columns kernels_ = columns_.with({ColumnRole::kernel});
    Columns platforms_ = columns_.with({ColumnRole::platform});
    Columns sizes_ = columns_.with({ColumnRole::size});
    Columns parameters_ = columns_.with({ColumnRole::parameter});
    Column backend_ = only(ColumnRole::backend);
    Column problem_ = only(ColumnRole::problem);
    Column samples_ = only(ColumnRole::samples);
    Column message_ = only(ColumnRole::message);
    Column timestamp_ = only(ColumnRole::timestamp);
    Column unit_ = only(ColumnRole::unit);
    Column source_unit_ = table_.column({std::string(source_unit_heading)});
    const CsvColumn* time_ = columns_.find(is_time);
    const CsvColumn* objective_ = columns_.find(is_objective);
    /// What the rows are ranked by.
    std::size_t result_ = (objective_ != nullptr ? objective_ : time_)->index;
    std::vector<std::pair<std::size_t, OutcomeColumn>> statuses_;
    bool is_negated_ = false;
    CsvRow cells_;
    ResultRow row_;
};

} // namespace

bool reads_as_string(std::string_view text) {
    return !text.empty() && !is_in_quotes(text) && !parse_boolean(text) && !is_number(text);
}

void read_csv_results(const ByteSource& source, const std::string& name, RowSink& sink) {
    CsvReader(source, name, sink).read();
}

} // namespace crosstune::exchange
