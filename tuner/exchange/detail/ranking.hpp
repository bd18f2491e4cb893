// Which of the named figures in a JSON file's rows is the time, and which the objective.
#pragma once

#include "tuner/exchange/detail/json_tree.hpp"
#include "tuner/exchange/detail/row_sink.hpp"

namespace crosstune::exchange {

/// What a file says that it was tuned for.
struct StatedObjective {
    /// None means the time.
    std::vector<std::string> names;
    /// Outranks what the name suggests.
    std::optional<bool> higher_is_better;
};

struct Ranking {
    std::string time;
    /// Nothing if neither the format nor the user gives it.
    std::optional<TimeUnit> unit;
    ResultObjective objective;

    /// Sets the row's time and objective from an entry's members. Returns whether the one that it
    /// is ranked by is there. It needs a `unit`.
    bool read(JsonValue entry, ResultRow& row) const;

    /// Why a row that lacks that figure is left out.
    [[nodiscard]] std::string lack() const;

    /// Says what the columns were taken for.
    void report(RowSink& sink) const;
};

/// The user's choices outrank the format's `time` and `unit`, and the file's objective. Throws
/// BadFile, with a question, where the objective or its direction is not clear.
Ranking choose_ranking(const RowSink& sink, std::string time, std::optional<TimeUnit> unit,
                       const StatedObjective& stated = {});

/// From a name, a list of names, or nothing.
std::vector<std::string> objective_names(JsonValue stated);

} // namespace crosstune::exchange
