#include "agent/profiler/metrics.hpp"

#include "agent/profiler/metric_names.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>

namespace crosstune::profiler {

std::vector<std::string> read_metric_names(const std::string& file) {
    std::ifstream stream(file);
    std::vector<std::string> names;
    int number = 0;
    for (std::string text; std::getline(stream, text);) {
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        text.resize(text.size() - (text.ends_with('\r') ? 1 : 0));
        for (const std::string& line : split(text, '\r')) {
            ++number;
            const std::string name = trim(line.substr(0, line.find('#')));
            if (std::ranges::any_of(name, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
                throw InputError(fmt::format(
                    "{}:{}: give one metric a line, in ASCII and with no spaces", file, number));
            }
            // The duration is always recorded.
            if (!name.empty() && name != "kernelDuration" && !contains(names, name)) {
                names.push_back(name);
            }
        }
    }
    if (!stream.eof()) {
        throw InputError(
            fmt::format("cannot read the metrics in {}: {}", file, std::strerror(errno)));
    }
    return names;
}

MetricSet::MetricSet(std::unique_ptr<CounterSource> source, const std::vector<std::string>& names)
    : source_(std::move(source)) {
    for (const std::string& name : names) {
        add(resolve_metric(*source_, name));
    }
}

void MetricSet::add(Metric metric) {
    for (const auto& [event, weight] : metrics_.emplace_back(std::move(metric)).formula) {
        if (!contains(events_, event)) {
            events_.push_back(event);
        }
    }
}

MetricSet MetricSet::subset(const std::vector<std::size_t>& positions) const {
    MetricSet part(nullptr, {});
    part.source_ = source_;
    for (const std::size_t position : positions) {
        part.add(metrics_.at(position));
    }
    return part;
}

bool MetricSet::needs_replay() {
    try {
        return !events_.empty() && source_->needs_replay(events_);
    } catch (const CountingFailed&) {
        return false; // `count` will fail in the same way, and give the reason.
    }
}

std::vector<Reading> MetricSet::missed(const std::string& reason) const {
    std::vector<Reading> readings;
    for (const Metric& metric : metrics_) {
        readings.push_back(
            {metric.name, std::nullopt, metric.formula.empty() ? metric.reason : reason});
    }
    return readings;
}

std::vector<Reading> MetricSet::count(const Counted& work) {
    Counts counts;
    try {
        counts = events_.empty() ? counts : source_->count(events_, work);
    } catch (const CountingFailed& error) {
        return missed(error.what());
    }
    std::vector<Reading> readings =
        missed("it needs another pass, and the launch cannot be run again");
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
        const Formula& formula = metrics_[i].formula;
        if (formula.empty() || !std::ranges::all_of(formula, [&](const auto& term) {
                return counts.contains(term.first);
            })) {
            continue;
        }
        double sum = 0;
        for (const auto& [event, weight] : formula) {
            sum += weight * counts[event];
        }
        readings[i].value = std::isfinite(sum) ? std::optional(sum) : std::nullopt;
        readings[i].reason = std::isfinite(sum) ? "" : "the device gave no value for it";
    }
    return readings;
}

} // namespace crosstune::profiler
