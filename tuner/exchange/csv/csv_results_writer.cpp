#include "system/dates.hpp"
#include "tuner/exchange/csv/csv_results.hpp"
#include "tuner/exchange/csv/csv_table.hpp"
#include "tuner/exchange/detail/time_units.hpp"
#include "tuner/exchange/headings.hpp"

#include <fmt/ranges.h>

#include <utility>

namespace crosstune::exchange {
namespace {

/// A last zero keeps a number such as 1.234 from being taken for 1234.
std::string unambiguous(std::string number) {
    const std::size_t point = number.find('.');
    if (point <= 4 && number.size() == point + 4 && !contains(number, 'e')) {
        number += '0';
    }
    return number;
}

std::string value_cell(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        return reads_as_string(*text) ? *text : '"' + *text + '"';
    }
    return std::holds_alternative<double>(value) ? unambiguous(to_text(value)) : to_text(value);
}

class CsvWriter final : public ResultWriter {
public:
    CsvWriter(std::vector<std::string> parameter_names, ByteSink out)
        : names_(std::move(parameter_names)), out_(std::move(out)) {}

    void add(const ResultRow& row) override {
        write_header_once(row.objective);
        std::vector<std::string> cells{row.kernel, row.platform,
                                       row.backend ? to_text(*row.backend) : "",
                                       to_text(row.problem)};
        std::size_t written = 0;
        for (const std::string& name : names_) {
            const auto found = row.settings.find(name);
            written += found == row.settings.end() ? 0 : 1;
            cells.push_back(found == row.settings.end() ? "" : value_cell(found->second));
        }
        if (written < row.settings.size()) {
            throw Error(fmt::format("the CSV has no column for one of {}", to_text(row.settings)));
        }
        cells.insert(cells.end(),
                     {to_text(row.status),
                      row.time_ns > 0 ? unambiguous(fmt::format("{}", row.time_ns)) : "",
                      fmt::format("{}", fmt::join(row.samples_ns, " ")), row.message,
                      row.measured_at_ms != 0 ? exact_timestamp_text(row.measured_at_ms) : "",
                      row.unit});
        if (has_objective_) {
            cells.push_back(
                row.objective_value > 0 ? unambiguous(fmt::format("{}", row.objective_value)) : "");
        }
        write(cells);
    }

    void finish() override { write_header_once({}); }

private:
    void write_header_once(const ResultObjective& objective) {
        if (std::exchange(started_, true)) {
            return;
        }
        std::vector<std::string> cells{"kernel", "platform", "backend", "problem"};
        for (const std::string& name : names_) {
            const bool is_plain =
                is_identifier(name) && read_heading(name).suggestion == Suggestion::nothing;
            cells.push_back(is_plain ? name : std::string(parameter_mark) + name);
        }
        cells.insert(cells.end(), {"status", "time_ns", "samples_ns", "message", "timestamp",
                                   std::string(source_unit_heading)});
        has_objective_ = !objective.is_time();
        if (has_objective_) {
            cells.push_back(std::string(objective.higher_is_better ? highest_mark : lowest_mark) +
                            objective.name);
        }
        write(cells);
    }

    void write(std::vector<std::string>& cells) {
        for (std::string& cell : cells) {
            // A crashing program may print a zero byte, which would make the file binary.
            cell = csv_cell(contains(cell, '\0') ? join(split(cell, '\0'), "\uFFFD") : cell);
        }
        out_(join(cells, ",") + '\n');
    }

    std::vector<std::string> names_;
    ByteSink out_;
    bool started_ = false;
    bool has_objective_ = false;
};

} // namespace

std::unique_ptr<ResultWriter> make_csv_writer(const std::vector<std::string>& parameter_names,
                                              ByteSink out) {
    return std::make_unique<CsvWriter>(parameter_names, std::move(out));
}

} // namespace crosstune::exchange
