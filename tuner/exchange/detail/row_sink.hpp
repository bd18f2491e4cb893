#pragma once

#include "tuner/exchange/exchange.hpp"

namespace crosstune::exchange {

/// Where every format's rows go. It holds them to ResultRow's promises and words the warnings.
class RowSink {
public:
    RowSink(std::string name, const std::function<void(const ResultRow&)>& sink)
        : name_(std::move(name)), sink_(sink) {}

    /// Says where the row is that the next calls are about.
    void start_row(std::int64_t line) {
        line_ = line;
        ++row_;
    }

    /// Passes the row on, or leaves it out if it is `ok` without a usable time.
    void add(ResultRow& row);
    void leave_out(std::string_view reason);

    /// Refuses the whole file, for a fault in this row. Throws BadFile.
    [[noreturn]] void refuse(std::string_view reason) const;

    /// About the file as a whole. Saying the same again adds nothing.
    void warn(std::string_view text);

    ReadSummary finish(std::string_view format);

private:
    [[nodiscard]] std::string place() const;

    std::string name_;
    const std::function<void(const ResultRow&)>& sink_;
    ReadSummary summary_;
    std::int64_t line_ = 0;
    std::int64_t row_ = 0;
    std::int64_t left_out_ = 0;
    std::int64_t dropped_samples_ = 0;
    std::string first_dropped_sample_;
};

} // namespace crosstune::exchange
