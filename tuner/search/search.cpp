#include "tuner/search/search.hpp"

#include "tuner/translation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

namespace crosstune {

void check_strategy(std::string_view name) {
    const std::vector<std::string> names{"auto", "exhaustive", "random"};
    if (!contains(names, name)) {
        throw InputError(
            fmt::format(R"(unknown strategy "{}" ({}))", name, suggest(name, names, "strategies")));
    }
}

Search::Search(const Kernel& kernel, Problem problem, Platform platform,
               const SearchOptions& options)
    : kernel_(kernel), problem_(std::move(problem)), platform_(std::move(platform)),
      space_(kernel, problem_, options.only),
      baseline_(representative(kernel, problem_, platform_, default_settings(kernel, problem_))),
      distinct_(count_distinct(options.only)), planned_(distinct_) {
    check_strategy(options.strategy);
    if (options.budget.evaluations) {
        planned_ = std::min(planned_, *options.budget.evaluations);
    } else if (!options.budget.seconds && options.strategy != "exhaustive") {
        planned_ = std::min(planned_, default_evaluations);
    }
    const bool covered = planned_ == distinct_ && !options.budget.seconds;
    strategy_ = options.strategy == "exhaustive" || (options.strategy == "auto" && covered)
                    ? make_exhaustive(space_)
                    : make_random(space_, static_cast<std::uint64_t>(options.seed));
}

std::int64_t Search::count_distinct(const Settings& only) const {
    if (kernel_.language != Language::portable) {
        return static_cast<std::int64_t>(space_.size()) +
               (std::ranges::includes(baseline_, only) ? 0 : 1);
    }
    const std::hash<std::string> hash;
    std::unordered_set<std::size_t> launches{hash(to_text(baseline_))};
    for (std::size_t i = 0; i < space_.size(); ++i) {
        launches.insert(hash(to_text(representative(kernel_, problem_, platform_, space_.at(i)))));
    }
    return static_cast<std::int64_t>(launches.size());
}

std::optional<Settings> Search::ask() {
    if (asked_.insert(baseline_).second) {
        return baseline_;
    }
    while (std::ssize(asked_) < planned_) {
        const auto proposed = strategy_->ask();
        if (!proposed) {
            break;
        }
        const auto [settings, is_new] =
            asked_.insert(representative(kernel_, problem_, platform_, *proposed));
        if (is_new) {
            return *settings;
        }
    }
    return std::nullopt;
}

void Search::tell(const Settings& settings, std::optional<double> time_ns) {
    strategy_->tell(settings, time_ns);
}

} // namespace crosstune
