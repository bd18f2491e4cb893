#include "tuner/exchange/csv/csv_sample.hpp"

#include "tuner/exchange/csv/csv_outcome.hpp"
#include "tuner/exchange/measure.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace crosstune::exchange {
namespace {

bool is_whole(double number) { return number == std::trunc(number); }

bool is_long_fraction(double number) {
    if (is_whole(number * 16)) {
        return false;
    }
    const double scaled = number / std::pow(10, std::floor(std::log10(std::abs(number))) - 1);
    return std::abs(scaled - std::round(scaled)) > 1e-6;
}

bool is_uneven(double number) {
    return is_whole(number) && std::fmod(number, 8) != 0 && std::fmod(number, 50) != 0;
}

bool starts_as_figure(std::string_view cell) {
    const std::size_t first = cell.find_first_not_of("+-.[ ");
    return first != std::string_view::npos && cell[first] >= '0' && cell[first] <= '9';
}

/// Beside numbers such as 1.5, a cell such as 16,16 is a list.
bool has_decimal_points(const std::vector<const CsvTable::Cells*>& rows) {
    return std::ranges::any_of(rows, [](const CsvTable::Cells* row) {
        return std::ranges::any_of(*row, [](const std::string& cell) {
            const auto [with_point, with_comma] = read_number(cell);
            return with_point && !with_comma;
        });
    });
}

void describe(ColumnSample& column, const CsvTable& table, std::size_t index, bool has_points) {
    std::set<std::string_view> texts;
    std::set<double> values;
    std::size_t figures = 0;
    std::size_t numbers = 0;
    std::size_t long_fractions = 0;
    std::size_t uneven = 0;
    std::size_t large = 0;
    for (const std::string_view cell : column.cells) {
        const auto [with_point, with_comma] = read_number(cell);
        std::optional<double> number =
            with_point || !has_points ? table.reading(cell, index) : std::nullopt;
        if (!number && with_point) {
            // Where its mark is not settled, it most likely groups the digits of a whole number.
            number = is_whole(*with_point) ? with_point : with_comma;
        }
        column.numbers.push_back(number);
        if (cell.empty()) {
            continue;
        }
        ++column.filled;
        figures += number || starts_as_figure(cell) || outcome_named(cell) ? 1 : 0;
        if (!number) {
            texts.insert(cell);
            continue;
        }
        values.insert(*number);
        ++numbers;
        column.has_fractions = column.has_fractions || !is_whole(*number);
        long_fractions += is_long_fraction(*number) ? 1 : 0;
        large += *number > 100 && std::fmod(*number, 32) != 0 ? 1 : 0;
        uneven += is_uneven(*number) ? 1 : 0;
    }
    column.distinct = texts.size() + values.size();
    column.has_figures = 2 * figures >= column.filled;
    column.is_numeric = numbers > 0 && numbers == column.filled;
    column.has_long_fractions = numbers > 0 && 2 * long_fractions >= numbers;
    column.has_large_numbers = 2 * large > numbers;
    column.uneven_from = 2 * uneven > numbers ? *values.begin() : 0;
}

} // namespace

bool marks_a_gap(std::string_view cell) {
    return cell.size() < 9 &&
           is_one_of(lower_case(cell), "x n/a na #n/a - \u2013 \u2014 nan inf -inf null none");
}

bool marks_a_summary(std::string_view cell) {
    cell.remove_suffix(cell.ends_with(':') ? 1 : 0);
    const std::string key = cell.size() < 12 ? csv_key(cell) : "";
    return key == "grand total" ||
           is_one_of(key, "total totals subtotal sum average avg mean median geomean min minimum "
                          "max maximum best std stdev count");
}

bool ColumnSample::rises() const {
    std::vector<std::optional<double>> given = numbers;
    std::erase(given, std::nullopt);
    std::size_t steps_up = 0;
    for (std::size_t i = 1; i < given.size(); ++i) {
        steps_up += given[i] > given[i - 1] ? 1 : 0;
    }
    return steps_up > 0 && 4 * steps_up >= 3 * (given.size() - 1);
}

bool ColumnSample::counts_rows() const {
    const auto is_no_step = [](auto a, auto b) { return !a || !b || *b - *a != 1; };
    return numbers.size() >= 10 && std::ranges::adjacent_find(numbers, is_no_step) == numbers.end();
}

CsvSample::CsvSample(const CsvTable& table) : columns_(table.header().cells.size()) {
    std::vector<const CsvTable::Cells*> rows;
    for (const CsvTable::Cells& row : table.first_rows()) {
        rows.push_back(&row);
    }
    const auto is_summary = [](const CsvTable::Cells* row) {
        return marks_a_summary(row->front());
    };
    // Where most rows start so, it is the name of a kernel.
    if (2 * std::ranges::count_if(rows, is_summary) <= std::ssize(rows)) {
        std::erase_if(rows, is_summary);
    }
    rows_ = rows.size();
    const bool has_points = has_decimal_points(rows);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        for (const CsvTable::Cells* row : rows) {
            const bool is_filled = i < row->size() && !marks_a_gap((*row)[i]);
            columns_[i].cells.push_back(is_filled ? (*row)[i] : std::string_view());
        }
        describe(columns_[i], table, i, has_points);
    }
}

CsvSample::Groups CsvSample::groups_by(const std::vector<std::size_t>& columns) const {
    Groups groups;
    std::map<std::vector<std::string_view>, std::size_t> first_rows;
    for (std::size_t row = 0; row < rows_; ++row) {
        std::vector<std::string_view> key;
        for (const std::size_t column : columns) {
            key.push_back(columns_[column].cells[row]);
        }
        groups.push_back(first_rows.emplace(std::move(key), row).first->second);
    }
    return groups;
}

bool CsvSample::splits(const Groups& groups, std::size_t column) const {
    const std::vector<std::string_view>& cells = columns_[column].cells;
    for (std::size_t row = 0; row < rows_; ++row) {
        if (!cells[row].empty() && !cells[groups[row]].empty() &&
            cells[row] != cells[groups[row]]) {
            return true;
        }
    }
    return false;
}

bool CsvSample::follows(const Groups& groups, std::size_t column, std::size_t other) const {
    // Files round their figures.
    const auto is_near_one = [](double ratio) { return std::abs(ratio - 1) < 0.02; };
    bool rises_with = true;
    bool falls_with = true;
    std::size_t telling = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
        const auto change = [&](std::size_t of) {
            const auto& numbers = columns_[of].numbers;
            return numbers[row].value_or(NAN) / numbers[groups[row]].value_or(NAN);
        };
        if (std::isnormal(change(other)) && std::isfinite(change(column))) {
            rises_with = rises_with && is_near_one(change(column) / change(other));
            falls_with = falls_with && is_near_one(change(column) * change(other));
            telling += std::abs(change(other) - 1) > 0.05 ? 1 : 0;
        }
    }
    return telling >= 2 && (rises_with || falls_with);
}

} // namespace crosstune::exchange
