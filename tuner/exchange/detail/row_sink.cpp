#include "tuner/exchange/detail/row_sink.hpp"

#include "tuner/statistics.hpp"

#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/limits.hpp"
#include "tuner/exchange/detail/times.hpp"
#include "tuner/exchange/detail/utf8.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::exchange {
namespace {

constexpr std::int64_t rows_named = 5;

/// Other bytes would all be stored as U+FFFD, and different settings would become the same.
bool is_named_in_utf8(const ResultRow& row) {
    const auto size_is_sound = [](const auto& size) { return is_utf8(size.first); };
    const auto setting_is_sound = [](const auto& setting) {
        const auto* text = std::get_if<std::string>(&setting.second);
        return is_utf8(setting.first) && (text == nullptr || is_utf8(*text));
    };
    return is_utf8(row.kernel) && is_utf8(row.platform) &&
           std::ranges::all_of(row.problem, size_is_sound) &&
           std::ranges::all_of(row.settings, setting_is_sound);
}

} // namespace

std::string RowSink::place() const { return fmt::format("line {} (row {})", line_, row_); }

void RowSink::add(ResultRow& row) {
    if (row.settings.size() > max_parameters) {
        refuse(fmt::format("more parameters than the limit of {}", max_parameters));
    }
    if (!is_named_in_utf8(row)) {
        refuse("a name or a value is not UTF-8 text; save the file as UTF-8");
    }
    if (!is_valid_time(row.time_ns)) {
        if (row.status == Status::ok) {
            const TimeUnit unit = parse_time_unit(row.unit).value_or(nanoseconds);
            leave_out(fmt::format("the time is {:g} {}", row.time_ns / unit.ns, unit.symbol));
            return;
        }
        row.time_ns = 0;
    }
    const auto dropped =
        std::erase_if(row.samples_ns, [](double ns) { return !is_valid_time(ns); });
    if (dropped > 0 && dropped_samples_ == 0) {
        first_dropped_sample_ = place();
    }
    dropped_samples_ += static_cast<std::int64_t>(dropped);
    sink_(row);
    ++summary_.rows;
}

void RowSink::leave_out(std::string_view reason) {
    if (++left_out_ <= rows_named) {
        warn(fmt::format("{}: {}, so the row is left out", place(), reason));
    }
}

void RowSink::refuse(std::string_view reason) const {
    throw BadFile(fmt::format("{}: {}", place(), reason));
}

void RowSink::warn(std::string_view text) {
    std::string warning = fmt::format("{}: {}", name_, text);
    if (!contains(summary_.warnings, warning)) {
        summary_.warnings.push_back(std::move(warning));
    }
}

ReadSummary RowSink::finish(std::string_view format) {
    if (left_out_ > rows_named) {
        warn(fmt::format("{} rows are left out in all", left_out_));
    }
    if (dropped_samples_ > 0) {
        warn(fmt::format("{}: samples that are not above 0 are left out ({} in the file)",
                         first_dropped_sample_, dropped_samples_));
    }
    summary_.format = format;
    return std::move(summary_);
}

} // namespace crosstune::exchange
