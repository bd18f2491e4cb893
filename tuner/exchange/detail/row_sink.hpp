#pragma once

#include "tuner/exchange/column_choices.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune::exchange {

/// Where every format's rows go. It holds them to ResultRow's promises and words the warnings.
class RowSink {
public:
    RowSink(std::string name, const std::function<void(const ResultRow&)>& sink,
            const ColumnChoices& choices)
        : name_(std::move(name)), sink_(sink), choices_(choices) {}

    [[nodiscard]] const ColumnChoices& choices() const { return choices_; }

    /// For the summary. Parameters are noted as they come, and the choices are applied to them.
    void note_column(const std::string& name, ColumnRole role);
    /// For a reader that knows all its columns, and has applied the choices itself.
    void set_columns(std::vector<ColumnUse> columns);

    /// Says where the row is that the next calls are about.
    void start_row(std::int64_t line) {
        line_ = line;
        ++row_;
    }

    /// Passes the row on, or leaves it out if it is `ok` without a usable time or objective.
    void add(ResultRow& row);
    void leave_out(std::string_view reason);

    /// Refuses the whole file, for a fault in this row. Throws BadFile.
    [[noreturn]] void refuse(std::string_view reason) const;

    /// About the file as a whole. Saying the same again adds nothing.
    void warn(std::string_view text);

    ReadSummary finish(std::string_view format);

private:
    [[nodiscard]] std::string place() const;
    bool has_figures(ResultRow& row);
    const ColumnUse& use_of(const std::string& parameter);
    ResultRow rearranged(const ResultRow& row);
    void check_choices() const;

    std::string name_;
    const std::function<void(const ResultRow&)>& sink_;
    const ColumnChoices& choices_;
    ReadSummary summary_;
    bool has_all_columns_ = false;
    /// By the name that rows give.
    std::map<std::string, ColumnUse> parameters_;
    std::int64_t line_ = 0;
    std::int64_t row_ = 0;
    std::int64_t left_out_ = 0;
    std::int64_t dropped_samples_ = 0;
    std::string first_dropped_sample_;
};

/// A column's heading as `--problem` can name it.
std::string size_name(std::string heading);

} // namespace crosstune::exchange
