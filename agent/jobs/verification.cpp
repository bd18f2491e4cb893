#include "agent/jobs/verification.hpp"

#include "schema/metric_names.hpp"
#include "system/random.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::jobs {
namespace {

constexpr int most_checked_calls = 2000;
constexpr Seconds time_for_more_calls{0.05};
constexpr std::size_t most_compared = 24;

} // namespace

Measurement verify_many_calls(Executor& executor, const Settings& settings,
                              const std::function<void()>& between) {
    executor.restart();
    Clock::time_point start;
    int calls = 0;
    while (calls < least_checked_calls ||
           (calls < most_checked_calls && Clock::now() - start < time_for_more_calls)) {
        Measurement result = executor.verify(settings);
        ++calls;
        if (result.status != Status::ok) {
            result.message = fmt::format("in call {} of a new process: {}", calls, result.message);
            return result;
        }
        start = calls == 1 ? Clock::now() : start;
        between();
    }
    return {.metrics = {{checked_calls_metric, calls}}};
}

std::optional<std::string> question_default(Executor& executor, const Settings& usual,
                                            const std::vector<Known>& points,
                                            const std::function<void()>& between) {
    std::vector<Settings> rejected;
    for (const Known& point : points) {
        if (point.status == Status::wrong_result && point.settings == usual) {
            return fmt::format("the default ({}) does not pass against its own output: {}",
                               to_text(usual), point.message);
        }
        if (point.status == Status::wrong_result) {
            rejected.push_back(point.settings);
        }
    }
    if (rejected.empty()) {
        return std::nullopt;
    }
    const auto all = static_cast<double>(rejected.size());
    Random(1).shuffle(rejected);
    rejected.resize(std::min(rejected.size(), most_compared));
    executor.compile(rejected);
    std::vector<statistics::Dissent> dissents;
    for (const Settings& settings : rejected) {
        const auto first = executor.compare(settings);
        if (const auto second = first ? executor.compare(settings) : std::nullopt) {
            dissents.push_back({settings, *first, *second});
        }
        between();
    }
    return statistics::doubt_about_default(
        usual, std::ranges::count(points, Status::ok, &Known::status), std::move(dissents),
        all / static_cast<double>(rejected.size()));
}

} // namespace crosstune::jobs
