// The words with which tuners and scripts say how a trial ended.
#pragma once

#include "schema/measurement.hpp"

namespace crosstune::exchange {

struct Outcome {
    Status status = Status::ok;
    /// False for a trial that was pruned, cancelled or is still running.
    bool has_ended = true;
};

/// Nothing for a word that is not known.
std::optional<Outcome> outcome_named(std::string_view word);

/// Reads one column, whose heading says what `true` and `0` mean in it.
class OutcomeColumn {
public:
    explicit OutcomeColumn(std::string_view heading);

    /// Nothing if the cell's meaning is not known. The cell is not empty.
    [[nodiscard]] std::optional<Outcome> read(std::string_view cell) const;

private:
    enum class Kind : std::uint8_t { words, correctness, success, fault, exit_code };
    Kind kind_ = Kind::words;
};

} // namespace crosstune::exchange
