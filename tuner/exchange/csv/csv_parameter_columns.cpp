// Tells parameters from measurements. A measurement that is taken for a parameter makes every row
// a point of its own, and a parameter that is left out makes different points one.
#include "tuner/exchange/csv/csv_columns.hpp"
#include "tuner/exchange/measure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::exchange {
namespace {

using enum ColumnRole;

class ParameterFinder {
public:
    explicit ParameterFinder(CsvColumns& columns)
        : columns_(columns), sample_(columns.sample), series_(columns.series()),
          result_(columns.find(is_time) != nullptr ? columns.find(is_time)->index
                                                   : columns.find(is_objective)->index) {}

    void settle() {
        const bool are_marked = std::ranges::any_of(columns_.all, [](const CsvColumn& column) {
            return column.is_from_tuner && column.role == parameter;
        });
        for (CsvColumn& column : columns_.all) {
            if (!column.is_settled && are_marked) {
                column.settle(ignore);
            } else if (!column.is_settled && is_plainly_set(column)) {
                column.settle(parameter);
            }
        }
        const std::vector<std::size_t> plain = columns_.with({parameter});
        is_any_varied_ = std::ranges::any_of(
            plain, [this](std::size_t column) { return sample_.splits(series_, column); });
        is_any_before_ = !plain.empty() && plain.front() < result_;
        points_ =
            sample_.groups_by(columns_.with({kernel, platform, backend, problem, size, parameter}));
        const std::size_t unnamed = columns_.open(Suggestion::nothing).size();
        std::vector<CsvColumn*> doubtful;
        for (CsvColumn& column : columns_.all) {
            if (column.is_settled) {
                continue;
            }
            const auto role = column.suggestion == Suggestion::nothing
                                  ? role_by_values(column, unnamed == 1)
                                  : role_by_name(column);
            role ? column.settle(*role) : doubtful.push_back(&column);
        }
        if (!doubtful.empty()) {
            const std::string& first = doubtful.front()->heading;
            columns_.ask(fmt::format(
                "cannot tell whether {} is a parameter or something measured; say which{} with {} "
                "or {}",
                quoted_choices(headings_of(doubtful)), doubtful.size() > 1 ? ", for each," : "",
                column_option(first, "parameter"), column_option(first, "ignore")));
        }
    }

private:
    /// Scripts write what they set, and then what they measured.
    [[nodiscard]] bool is_plainly_set(const CsvColumn& column) const {
        const ColumnSample& values = sample_[column.index];
        if (column.suggestion != Suggestion::nothing) {
            return !values.has_figures;
        }
        if (columns_.is_export || !values.has_figures) {
            return true;
        }
        const bool is_unique = values.is_mostly_distinct();
        if (column.index < result_) {
            return !is_unique ||
                   !(values.has_long_fractions || values.uneven_from >= 10'000 ||
                     values.counts_rows() || (values.has_fractions && follows_result(column)));
        }
        return !values.has_fractions &&
               !(is_unique &&
                 (values.uneven_from > 16 || values.has_large_numbers || values.counts_rows())) &&
               !(values.is_numeric && follows_result(column));
    }

    [[nodiscard]] bool follows_result(const CsvColumn& column) const {
        return sample_.follows(series_, column.index, result_);
    }

    /// For a column whose values could be measurements.
    [[nodiscard]] std::optional<ColumnRole> role_by_values(const CsvColumn& column,
                                                           bool is_only_one) const {
        const ColumnSample& values = sample_[column.index];
        const bool is_needed = sample_.splits(points_, column.index);
        const bool is_in_place = column.index < result_ || !is_any_before_;
        if (!is_any_varied_ && is_only_one && is_in_place) {
            return parameter;
        }
        if (follows_result(column) && (values.has_fractions || values.uneven_from > 16)) {
            return ignore;
        }
        if (is_needed && is_in_place && values.counts_rows()) {
            return parameter;
        }
        // Each of its few values was tried with the same other settings.
        if (is_needed && !values.has_long_fractions && !values.is_mostly_distinct()) {
            return parameter;
        }
        return std::nullopt;
    }

    /// For a column that is named as a measurement, such as `power`, which may yet have been set.
    [[nodiscard]] std::optional<ColumnRole> role_by_name(const CsvColumn& column) const {
        const ColumnSample& values = sample_[column.index];
        const bool looks_set = values.is_numeric && !values.has_fractions &&
                               values.uneven_from <= 16 && !follows_result(column) &&
                               (!values.is_mostly_distinct() || !is_any_varied_);
        const bool is_figure = column.suggestion == Suggestion::time ||
                               has_any(words_of(column.name), "objective std stddev stdev");
        if (looks_set && !is_figure && sample_.splits(points_, column.index)) {
            return std::nullopt;
        }
        return ignore;
    }

    CsvColumns& columns_;
    const CsvSample& sample_;
    CsvSample::Groups series_;
    /// The column of the time, or else of the objective.
    std::size_t result_;
    /// These three are of the columns that are plainly parameters.
    CsvSample::Groups points_;
    bool is_any_varied_ = false;
    bool is_any_before_ = false;
};

} // namespace

void settle_parameters(CsvColumns& columns) { ParameterFinder(columns).settle(); }

} // namespace crosstune::exchange
