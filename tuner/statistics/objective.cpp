#include "tuner/statistics/objective.hpp"

#include "tuner/kernel/instance.hpp"
#include "tuner/statistics/statistics.hpp"

#include <fmt/core.h>

#include <cmath>

namespace crosstune::statistics {

struct Costs::Stated {
    Kernel kernel;
    Problem problem;

    [[nodiscard]] const Objective& objective() const { return kernel.objective; }

    [[nodiscard]] double evaluate(const Settings& settings, double time_ns) const {
        std::vector<Value> names = scope_values(kernel, problem, settings);
        names.emplace_back(time_ns);
        return objective().value->real(names);
    }
};

Costs::Costs(const Kernel& kernel, const Problem& problem) {
    if (kernel.objective.kind != Objective::Kind::time || kernel.objective.name != "time") {
        stated_ = std::make_shared<const Stated>(Stated{kernel, problem});
    }
}

bool Costs::needs_power() const {
    return stated_ && stated_->objective().kind != Objective::Kind::expression;
}

bool Costs::seeks_front() const {
    return stated_ && stated_->objective().kind == Objective::Kind::time;
}

bool Costs::reads_settings() const { return stated_ && !needs_power(); }

std::string Costs::signature() const {
    if (!reads_settings()) {
        return needs_power() ? stated_->objective().name : "";
    }
    const Objective& objective = stated_->objective();
    return (objective.higher_is_better ? "highest " : "lowest ") + objective.value->text();
}

Cost Costs::of(const Settings& settings, double time_ns, std::optional<double> power_w) const {
    if (!is_valid_time(time_ns)) {
        return std::nullopt;
    }
    double cost = needs_power() && !seeks_front() ? power_w.value_or(0) * time_ns / 1e9 : time_ns;
    if (reads_settings()) {
        try {
            const double value = stated_->evaluate(settings, time_ns);
            cost = stated_->objective().higher_is_better ? 1 / value : value;
        } catch (const InputError&) {
            return std::nullopt;
        }
    }
    return is_valid_time(cost) ? Cost(cost) : std::nullopt;
}

Cost Costs::of(const Known& point) const {
    return point.status == Status::ok ? of(point.settings, point.time_ns, point.power_w)
                                      : std::nullopt;
}

std::vector<double> Costs::of_samples(const Measurement& measurement) const {
    std::vector<double> costs = measurement.samples_ns;
    if (stated_) {
        for (double& cost : costs) {
            cost = of(measurement.settings, cost, power_of(measurement)).value_or(NAN);
        }
    }
    return costs;
}

std::optional<double> Costs::value_of(const Measurement& measurement) const {
    const Cost cost =
        stated_ && !seeks_front()
            ? of(measurement.settings, median(measurement.samples_ns), power_of(measurement))
            : std::nullopt;
    return cost && stated_->objective().higher_is_better ? 1 / *cost : cost;
}

void Costs::check(const Settings& settings, double time_ns) const {
    if (reads_settings() && !of(settings, time_ns, {})) {
        const double value = stated_->evaluate(settings, time_ns);
        throw InputError(fmt::format("{}: is {} at {}, but must be above 0 to be compared by ratio",
                                     stated_->objective().value->place(), value,
                                     to_text(settings)));
    }
}

std::optional<double> power_of(const Measurement& measurement) {
    const auto found = measurement.metrics.find(power_metric);
    return found == measurement.metrics.end() ? std::nullopt : std::optional(found->second);
}

} // namespace crosstune::statistics
