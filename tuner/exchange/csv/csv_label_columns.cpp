// Finds the columns that say where and how a row ran: its kernel, platform, sizes and status.
#include "system/dates.hpp"
#include "tuner/exchange/csv/csv_columns.hpp"
#include "tuner/exchange/csv/csv_outcome.hpp"
#include "tuner/exchange/measure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::exchange {
namespace {

using enum ColumnRole;

template <class Test>
bool all_cells(const ColumnSample& column, const Test& test) {
    return std::ranges::all_of(column.cells,
                               [&](std::string_view cell) { return cell.empty() || test(cell); });
}

/// `0`, `cuda:1`, `GPU` and `NVIDIA CUDA` do not say which device it is.
bool names_no_device(const ColumnSample& column) {
    return all_cells(column, [](std::string_view cell) {
        return std::ranges::all_of(words_of(cell), [](const std::string& word) {
            return word.size() == 1 && word[0] >= '0' && word[0] <= '9'
                       ? true
                       : is_one_of(word,
                                   "true false yes no gpu cpu cuda hip rocm opencl nvidia amd "
                                   "intel r accelerated parallel processing portable "
                                   "computing language linux x86 64 aarch64");
        });
    });
}

std::vector<CsvColumn*> open_with(CsvColumns& columns, Suggestion suggestion, ColumnRole role) {
    std::vector<CsvColumn*> found = columns.open(suggestion);
    std::erase_if(found, [role](const CsvColumn* column) { return column->role != role; });
    return found;
}

/// The one that tells apart all that the others do, and more.
CsvColumn& finest_of(const CsvColumns& columns, const std::vector<CsvColumn*>& candidates) {
    for (CsvColumn* candidate : candidates) {
        const ColumnSample& own = columns.sample[candidate->index];
        const CsvSample::Groups groups = columns.sample.groups_by({candidate->index});
        if (std::ranges::all_of(candidates, [&](const CsvColumn* other) {
                const ColumnSample& theirs = columns.sample[other->index];
                return theirs.cells == own.cells || (theirs.distinct < own.distinct &&
                                                     !columns.sample.splits(groups, other->index));
            })) {
            return *candidate;
        }
    }
    columns.ask(fmt::format("cannot tell which column names the platform: {}; say which with {}, "
                            "or say so of several to join their names",
                            quoted_choices(headings_of(candidates)),
                            column_option(candidates.front()->heading, "platform")));
}

void settle_platform(CsvColumns& columns) {
    const std::vector<CsvColumn*> certain = open_with(columns, Suggestion::certain, platform);
    const std::vector<CsvColumn*> possible = open_with(columns, Suggestion::possible, platform);
    const std::vector<CsvColumn*> hosts = columns.open(Suggestion::host);
    for (std::vector<CsvColumn*> candidates : {certain, possible}) {
        std::erase_if(candidates, [&](const CsvColumn* column) {
            const ColumnSample& values = columns.sample[column->index];
            return names_no_device(values) || values.has_fractions;
        });
        if (!candidates.empty() && columns.with({platform}).empty()) {
            finest_of(columns, candidates).settle(platform);
        }
    }
    for (const std::vector<CsvColumn*>& candidates : {certain, hosts}) {
        if (!candidates.empty() && columns.with({platform}).empty()) {
            candidates.front()->settle(platform);
        }
    }
    // Identical nodes are one platform, and so are a node's devices 0 and 1.
    for (const std::vector<CsvColumn*>& candidates : {certain, possible, hosts}) {
        for (CsvColumn* column : candidates) {
            const ColumnSample& values = columns.sample[column->index];
            if (column->is_settled || (column->suggestion == Suggestion::possible &&
                                       (names_no_device(values) || values.has_fractions))) {
                continue;
            }
            const bool is_ordinal = values.is_numeric && names_no_device(values);
            if (column->suggestion != Suggestion::host && !is_ordinal &&
                columns.sample.splits(columns.sample.groups_by(columns.with({platform})),
                                      column->index)) {
                columns.ask(fmt::format(
                    R"(cannot tell whether "{}" is part of the platform's name or a parameter; say )"
                    "which with {} or {}",
                    column->heading, column_option(column->heading, "platform"),
                    column_option(column->heading, "parameter")));
            }
            column->settle(ignore);
        }
    }
}

void settle_sizes(CsvColumns& columns) {
    if (!columns.with({problem}).empty()) {
        return;
    }
    std::vector<CsvColumn*> sizes = open_with(columns, Suggestion::possible, size);
    const auto is_named = [](std::string_view names) {
        return [names](const CsvColumn* column) { return is_one_of(csv_key(column->name), names); };
    };
    if (std::ranges::any_of(sizes, is_named("n"))) {
        std::ranges::copy_if(columns.open(Suggestion::nothing), std::back_inserter(sizes),
                             is_named("m k"));
    }
    const bool has_others =
        columns.open(Suggestion::nothing).size() >
            static_cast<std::size_t>(std::ranges::count_if(sizes, is_named("m k"))) ||
        !columns.with({parameter}).empty();
    for (CsvColumn* column : sizes) {
        const ColumnSample& values = columns.sample[column->index];
        // Results at one size are compared with each other, so a size comes in several rows.
        const bool is_plain = values.is_numeric && !values.has_fractions && has_others &&
                              (values.distinct == 1 || !values.is_mostly_distinct());
        if (!is_plain && values.filled > 0 && !(column->is_from_tuner && values.is_numeric)) {
            columns.ask(fmt::format(R"(cannot tell whether "{}" is a size of the problem or a )"
                                    "parameter; say which with {} (whole numbers only) or {}, or "
                                    "keep its values apart with {}",
                                    column->heading, column_option(column->heading, "size"),
                                    column_option(column->heading, "parameter"),
                                    column_option(column->heading, "kernel")));
        }
        column->settle(size);
    }
}

bool suits(const CsvColumns& columns, const CsvColumn& column) {
    const ColumnSample& values = columns.sample[column.index];
    const bool is_first = columns.with({column.role}).empty();
    const OutcomeColumn outcomes(column.name);
    switch (column.role) {
    case kernel: return is_first && !values.has_figures;
    case status: return all_cells(values, [&](auto cell) { return outcomes.read(cell); });
    case unit: return is_first && values.filled > 0 && all_cells(values, parse_time_unit);
    case timestamp: return is_first && all_cells(values, parse_timestamp);
    default: return false;
    }
}

} // namespace

void settle_labels(CsvColumns& columns) {
    for (CsvColumn* column : columns.open(Suggestion::certain)) {
        const bool is_outranked =
            is_objective(column->role) && columns.find(is_objective) != nullptr;
        if (column->role != platform) {
            column->settle(is_outranked ? ignore : column->role);
        }
    }
    if (columns.is_export) {
        for (const Suggestion doubtful : {Suggestion::possible, Suggestion::host}) {
            for (CsvColumn* column : columns.open(doubtful)) {
                column->settle(parameter);
            }
        }
    }
    settle_platform(columns);
    settle_sizes(columns);
    for (CsvColumn* column : columns.open(Suggestion::possible)) {
        const ColumnSample& values = columns.sample[column->index];
        if (suits(columns, *column)) {
            column->settle(column->role);
        } else if (column->role == timestamp) {
            column->settle(ignore);
        } else if (column->role == status && !values.is_numeric &&
                   std::ranges::any_of(values.cells,
                                       [](auto cell) { return outcome_named(cell).has_value(); })) {
            // A row with a word that is not known is refused, and never taken for a success.
            column->settle(status);
        } else {
            column->suggestion = column->role == status && values.has_figures ? Suggestion::measured
                                                                              : Suggestion::nothing;
        }
    }
}

} // namespace crosstune::exchange
