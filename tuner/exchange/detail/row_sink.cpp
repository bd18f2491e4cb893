#include "tuner/exchange/detail/row_sink.hpp"

#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/limits.hpp"
#include "tuner/exchange/detail/time_units.hpp"
#include "tuner/exchange/spelling.hpp"
#include "tuner/statistics/statistics.hpp"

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
    return is_utf8(row.kernel) && is_utf8(row.platform) && is_utf8(row.objective.name) &&
           std::ranges::all_of(row.problem, size_is_sound) &&
           std::ranges::all_of(row.settings, setting_is_sound);
}

} // namespace

std::string RowSink::place() const { return fmt::format("line {} (row {})", line_, row_); }

void RowSink::add(ResultRow& row) {
    if (!is_named_in_utf8(row)) {
        refuse("a name or a value is not UTF-8 text; save the file as UTF-8");
    }
    if (!has_figures(row)) {
        return;
    }
    const auto dropped =
        std::erase_if(row.samples_ns, [](double ns) { return !statistics::is_valid_time(ns); });
    if (dropped > 0 && dropped_samples_ == 0) {
        first_dropped_sample_ = place();
    }
    dropped_samples_ += static_cast<std::int64_t>(dropped);
    row.kernel = plain_name(row.kernel);
    row.platform = plain_name(row.platform);
    bool is_as_read = true;
    for (auto& [name, value] : row.settings) {
        if (auto* text = std::get_if<std::string>(&value)) {
            *text = plain_text(*text);
        }
        const ColumnUse& use = use_of(name);
        is_as_read = is_as_read && use.role == ColumnRole::parameter && use.name == name;
    }
    is_as_read ? sink_(row) : sink_(rearranged(row));
    ++summary_.rows;
}

bool RowSink::has_figures(ResultRow& row) {
    const bool ok = row.status == Status::ok;
    if (!ok || row.objective.is_time()) {
        row.objective_value = 0;
    } else if (row.objective_value < 0 && std::isfinite(row.objective_value)) {
        refuse(fmt::format(R"(the objective "{:.60}" is {:g}, but must be above 0 to be compared )"
                           "by ratio",
                           row.objective.name, row.objective_value));
    } else if (!statistics::is_valid_time(row.objective_value) ||
               !statistics::is_valid_time(row.cost())) {
        leave_out(fmt::format(R"(the objective "{:.60}" is {:g})", row.objective.name,
                              row.objective_value));
        return false;
    }
    if (!statistics::is_valid_time(row.time_ns)) {
        if (ok && row.objective.is_time()) {
            const TimeUnit unit = parse_time_unit(row.unit).value_or(nanoseconds);
            leave_out(fmt::format("the time is {:g} {}", row.time_ns / unit.ns, unit.symbol));
            return false;
        }
        row.time_ns = 0;
    }
    return true;
}

const ColumnUse& RowSink::use_of(const std::string& parameter) {
    if (const auto known = parameters_.find(parameter); known != parameters_.end()) {
        return known->second;
    }
    if (parameters_.size() == max_parameters) {
        refuse(fmt::format("more parameters than the limit of {}", max_parameters));
    }
    ColumnUse use{plain_name(parameter)};
    if (!has_all_columns_) {
        for (const ColumnUse& choice : choices_) {
            const bool suits = choice.role == ColumnRole::size || choice.role == ColumnRole::ignore;
            use.role =
                suits && name_key(choice.name) == name_key(use.name) ? choice.role : use.role;
        }
        note_column(use.name, use.role);
    }
    return parameters_.emplace(parameter, std::move(use)).first->second;
}

ResultRow RowSink::rearranged(const ResultRow& row) {
    ResultRow other = row;
    other.settings.clear();
    for (const auto& [name, value] : row.settings) {
        const ColumnUse& use = use_of(name);
        if (use.role == ColumnRole::size) {
            const Value number = value_key(value);
            if (!std::holds_alternative<std::int64_t>(number)) {
                refuse(fmt::format(R"(the size "{:.60}" is not an integer)", use.name));
            }
            other.problem[size_name(use.name)] = std::get<std::int64_t>(number);
        } else if (use.role == ColumnRole::parameter &&
                   !other.settings.emplace(use.name, value).second) {
            refuse(fmt::format(R"(the parameter "{:.60}" is given twice)", use.name));
        }
    }
    return other;
}

void RowSink::note_column(const std::string& name, ColumnRole role) {
    if (std::ranges::none_of(summary_.columns, [&](const ColumnUse& column) {
            return column.role == role && column.name == name;
        })) {
        summary_.columns.push_back({name, role});
    }
}

void RowSink::set_columns(std::vector<ColumnUse> columns) {
    summary_.columns = std::move(columns);
    has_all_columns_ = true;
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

/// A time or an objective that is not there leaves every row out, which says so.
void RowSink::check_choices() const {
    for (const ColumnUse& choice : choices_) {
        const bool was_followed = std::ranges::any_of(summary_.columns, [&](const auto& column) {
            return name_key(column.name) == name_key(choice.name) &&
                   (column.role == choice.role || is_time(choice.role) ||
                    is_objective(choice.role));
        });
        if (!was_followed) {
            throw BadFile(fmt::format(
                R"(--column: "{:.60}" cannot be {} here; in this format a parameter ({}) can be )"
                "size or ignore, and a measurement can be the time, lowest or highest",
                choice.name, to_text(choice.role), join(keys_of(parameters_))));
        }
    }
}

ReadSummary RowSink::finish(std::string_view format) {
    if (!has_all_columns_ && summary_.rows > 0) {
        check_choices();
    }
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

std::string size_name(std::string heading) {
    std::ranges::replace_if(heading, [](char c) { return c == ' ' || c == ',' || c == '='; }, '_');
    return heading.empty() ? "size" : heading;
}

} // namespace crosstune::exchange
