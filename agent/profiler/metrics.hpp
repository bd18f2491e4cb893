// Metrics by the names that users give them: portable, native, or from CUPTI's old API.
#pragma once

#include "agent/profiler/counter_source.hpp"

namespace crosstune::profiler {

struct Reading {
    std::string metric;
    std::optional<double> value;
    /// Why there is no value, in one line.
    std::string reason;
};

/// A sum of native events, each with a weight.
using Formula = std::vector<std::pair<std::string, double>>;

struct Metric {
    std::string name;
    /// Empty if it cannot be counted.
    Formula formula;
    std::string reason;
};

/// The names that mean something on every back end.
std::vector<std::string> portable_metrics();

/// One name a line; `#` starts a comment. Throws InputError.
std::vector<std::string> read_metric_names(const std::string& file);

/// Some metrics, as one source counts them.
class MetricSet {
public:
    MetricSet(std::unique_ptr<CounterSource> source, const std::vector<std::string>& names);

    [[nodiscard]] bool counts_any() const { return !events_.empty(); }
    bool needs_replay();
    /// The metrics at these positions, on the same source.
    [[nodiscard]] MetricSet subset(const std::vector<std::size_t>& positions) const;

    /// One for each metric. If none can be counted, the work does not run at all.
    std::vector<Reading> count(const Counted& work);
    /// For work that could not be counted.
    [[nodiscard]] std::vector<Reading> missed(const std::string& reason) const;

private:
    void add(Metric metric);

    std::shared_ptr<CounterSource> source_;
    std::vector<Metric> metrics_;
    Events events_;
};

} // namespace crosstune::profiler
