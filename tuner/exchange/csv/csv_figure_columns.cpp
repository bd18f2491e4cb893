// Finds the columns that results are ranked by: the time and the objective.
#include "tuner/exchange/csv/csv_columns.hpp"
#include "tuner/exchange/measure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::exchange {
namespace {

using enum ColumnRole;
using Candidates = std::vector<CsvColumn*>;

TimeHeading time_in(const CsvColumn* column) { return *time_heading(column->name); }

Candidates with_figures(CsvColumns& columns, Suggestion suggestion) {
    Candidates found = columns.open(suggestion);
    std::erase_if(
        found, [&](const CsvColumn* column) { return !columns.sample[column->index].has_figures; });
    return found;
}

/// Of each time, only the statistic that is preferred, and the column that states its unit.
Candidates times_of(CsvColumns& columns) {
    Candidates all = with_figures(columns, Suggestion::time);
    // A `time` may also be a time of day.
    std::erase_if(all, [&](const CsvColumn* column) {
        const ColumnSample& values = columns.sample[column->index];
        return std::ranges::none_of(values.numbers, [](auto number) { return number.has_value(); });
    });
    if (all.empty()) {
        // Its first cell that is no number is then refused by its line.
        all = columns.open(Suggestion::time);
    }
    Candidates kept;
    std::ranges::copy_if(all, std::back_inserter(kept), [&](const CsvColumn* column) {
        const TimeHeading own = time_in(column);
        return std::ranges::none_of(all, [&](const CsvColumn* other) {
            const TimeHeading theirs = time_in(other);
            const bool is_same = theirs.selection == own.selection || theirs.selection.empty();
            return is_same && (theirs.unit || !own.unit) &&
                   (theirs.statistic < own.statistic ||
                    (theirs.statistic == own.statistic && theirs.unit && !own.unit));
        });
    });
    return kept;
}

[[noreturn]] void ask_for_time(const CsvColumns& columns, Candidates candidates) {
    std::ranges::sort(candidates, {}, [](const CsvColumn* column) {
        return std::pair(column->suggestion != Suggestion::objective, column->index);
    });
    if (candidates.empty()) {
        columns.ask("this is neither JSON nor a CSV with a time column such as time_ms; if one of "
                    "its columns is the time, say which with --column HEADING=time_ms (for a table "
                    "of implementations and platforms, use `crosstune score`)");
    }
    const std::string& first = candidates.front()->heading;
    const auto stated = time_heading(candidates.front()->name).value_or(TimeHeading{}).unit;
    columns.ask(fmt::format(
        "cannot tell which column is the time: {}; say which, with its unit, as in {} (the units "
        "are ns, us, ms and s), or rank the rows by a column that is no time, as in {} (or "
        "highest)",
        quoted_choices(headings_of(candidates)),
        column_option(first, to_text(role_of(stated.value_or(seconds)))),
        column_option(first, "lowest")));
}

/// Whether a tuner wrote the table, or a column is named as the thing that was optimised.
bool is_a_search(CsvColumns& columns, const Candidates& objectives) {
    return std::ranges::any_of(columns.all, &CsvColumn::is_from_tuner) ||
           std::ranges::any_of(objectives, [](const CsvColumn* column) {
               return has_any(words_of(column->name), "objective objectives");
           });
}

/// A search's clock rises from row to row. So do sorted times, so it matters only where another
/// column could be the result.
bool is_doubtful(CsvColumns& columns, const CsvColumn& candidate, const Candidates& others) {
    const CsvSample::Groups series = columns.series();
    const bool may_be_clock = time_in(&candidate).may_be_clock;
    const bool rises = columns.sample[candidate.index].rises();
    const bool is_in_seconds = time_in(&candidate).unit.value_or(seconds).ns == seconds.ns;
    return std::ranges::any_of(others, [&](const CsvColumn* other) {
        const ColumnSample& values = columns.sample[other->index];
        if (other == &candidate || values.filled == 0 ||
            columns.sample.follows(series, other->index, candidate.index)) {
            return false;
        }
        switch (other->suggestion) {
        case Suggestion::time:
            return is_in_seconds && rises && !values.rises() && values.filled >= 3;
        case Suggestion::objective: return may_be_clock;
        case Suggestion::measured: return may_be_clock && rises;
        default:
            return may_be_clock && rises && values.has_fractions && values.is_mostly_distinct();
        }
    });
}

/// Nothing is settled if the table does not show which it is.
void choose_time(CsvColumns& columns) {
    const Candidates times = times_of(columns);
    const Candidates objectives = with_figures(columns, Suggestion::objective);
    Candidates others;
    for (const Suggestion kind :
         {Suggestion::measured, Suggestion::time, Suggestion::objective, Suggestion::nothing}) {
        std::ranges::copy(with_figures(columns, kind), std::back_inserter(others));
    }

    const bool is_search = is_a_search(columns, objectives);
    const bool is_ranked = columns.find(is_objective) != nullptr;
    Candidates likely = times;
    if (is_search || is_ranked ||
        !std::ranges::all_of(times, &TimeHeading::may_be_clock, time_in)) {
        std::erase_if(likely, [](const CsvColumn* column) { return time_in(column).may_be_clock; });
    }
    if (likely.size() != 1 || is_doubtful(columns, *likely.front(), others)) {
        return;
    }
    CsvColumn& chosen = *likely.front();
    const auto is_the_time = [&](const CsvColumn* objective) {
        return columns.sample[objective->index].numbers == columns.sample[chosen.index].numbers;
    };
    if (is_ranked ? time_in(&chosen).unit || !columns.with({unit}).empty()
                  : !is_search || std::ranges::all_of(objectives, is_the_time)) {
        chosen.settle(time);
    }
}

/// A table with no time is ranked by its one measurement, if the name says which way.
void choose_objective(CsvColumns& columns) {
    Candidates candidates = with_figures(columns, Suggestion::measured);
    for (const Candidates& more :
         {times_of(columns), with_figures(columns, Suggestion::objective)}) {
        candidates.insert(candidates.end(), more.begin(), more.end());
    }
    if (candidates.size() == 1 && candidates.front()->suggestion == Suggestion::measured &&
        better_by_heading(candidates.front()->name) == Better::higher) {
        candidates.front()->settle(highest);
        return;
    }
    for (CsvColumn* column : with_figures(columns, Suggestion::nothing)) {
        const ColumnSample& values = columns.sample[column->index];
        if (values.has_fractions && values.is_mostly_distinct()) {
            candidates.push_back(column);
        }
    }
    ask_for_time(columns, candidates);
}

} // namespace

void settle_figures(CsvColumns& columns) {
    for (CsvColumn& column : columns.all) {
        const auto named = time_heading(column.name);
        // To rank by the lowest time is to have no other objective.
        if (column.is_settled && column.role == lowest && named && named->unit &&
            columns.find(is_time) == nullptr && !columns.is_export) {
            column.role = time;
        }
    }
    if (columns.find(is_time) == nullptr) {
        choose_time(columns);
    }
    if (columns.find(is_time) == nullptr && columns.find(is_objective) == nullptr) {
        choose_objective(columns);
    }
    for (const std::size_t index : columns.with({time})) {
        CsvColumn& column = columns.all[index];
        const Words words = words_of(column.name);
        const auto stated = std::ranges::find_if(
            words, [](const std::string& word) { return parse_time_unit(word).has_value(); });
        if (stated != words.end()) {
            column.role = role_of(*parse_time_unit(*stated));
        } else if (columns.with({unit}).empty()) {
            columns.table.refuse(columns.table.header(), index, unit_question(column.heading));
        }
    }
}

} // namespace crosstune::exchange
