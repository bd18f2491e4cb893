#include "tuner/regions/region_search.hpp"

#include "tuner/regions/region_kernel.hpp"
#include "tuner/search/history.hpp"
#include "tuner/statistics/race.hpp"

#include <algorithm>

namespace crosstune::regions {
namespace {

/// New settings in one run, and in all unless a budget says otherwise.
constexpr std::size_t most_at_once = 24;
constexpr std::int64_t usual_evaluations = 48;
/// The runs that the search of a region with few calls may take.
constexpr std::int64_t search_runs = 10;
constexpr std::size_t most_finalists = 3;
constexpr std::size_t most_offers = 8;
/// Six is the fewest with a 95% interval.
constexpr std::size_t fewest_passes = 6;
/// A finalist costs less than this share of the default. Where a round takes many runs, the search
/// must promise more.
constexpr double promising = 0.97;
constexpr double very_promising = 0.9;

SearchOptions with_budget(SearchOptions options, const Workload& workload, const Kernel& kernel) {
    const auto room = search_runs * static_cast<std::int64_t>(workload.buckets());
    options.budget = {options.budget.evaluations.value_or(std::min(usual_evaluations, room + 1))};
    std::erase_if(options.only,
                  [&](const auto& held) { return find_parameter(kernel, held.first) == nullptr; });
    return options;
}

std::vector<History> histories_in(const Earlier& earlier, bool cold) {
    std::vector<History> histories;
    for (std::size_t i = 0; !cold && i < std::min(earlier.others.size(), most_offers); ++i) {
        History& history = histories.emplace_back(earlier.others[i]->kernel);
        for (const Known& point : earlier.others[i]->known) {
            search::add_row(history, point.settings, point.time_ns);
        }
    }
    return histories;
}

/// As many passes as one run has room for, with several calls in a turn if it can.
std::size_t passes_for(const Workload& workload, std::size_t entries, std::size_t fewest,
                       std::size_t most) {
    return std::clamp(
        std::max(workload.long_turns() / entries, std::min(workload.buckets() / entries, most / 2)),
        fewest, most);
}

} // namespace

RegionSearch::RegionSearch(Workload workload, const Platform& platform,
                           const SearchOptions& options, const Earlier& earlier, bool searches)
    : workload_(std::move(workload)), kernel_(kernel_to_search(workload_.region())),
      seed_(options.seed), search_(kernel_, {}, platform, with_budget(options, workload_, kernel_),
                                   histories_in(earlier, options.cold)),
      searches_(searches), best_(search_.baseline()) {
    const auto offer = [this](const Settings& settings) {
        if (keys_of(settings) == keys_of(usual()) && !known.contains(settings) &&
            !contains(offered_, settings) && offered_.size() < most_offers) {
            offered_.push_back(settings);
        }
    };
    if (const KnownRegion* own = earlier.own) {
        std::ranges::for_each(own->candidates, offer);
        for (const Known& point : own->known) {
            const bool is_fault = point.status != Status::ok && point.status != Status::unsupported;
            if (!is_fault || !options.retry_failed) {
                known[point.settings] = point;
                fault_ = is_fault ? point.message : fault_;
            }
        }
        reused = std::ssize(known);
        has_stored_best_ = own->best && known.contains(*own->best) && known.contains(usual());
        if (has_stored_best_ && fault_.empty()) {
            best_ = *own->best;
        }
    }
    for (const KnownRegion* other : earlier.others) {
        if (other->best && !has_stored_best_) {
            offer(*other->best);
        }
    }
    if (fault_.empty()) {
        start_search_trial();
        return;
    }
    // What another platform offers would fail as the others did, and is not tried.
    for (const Settings& settings : offered_) {
        note({.settings = settings, .status = Status::unsupported, .message = fault_}, 0);
    }
}

void RegionSearch::note(Measurement result, double time_ns) {
    known[result.settings] = {.settings = result.settings,
                              .status = result.status,
                              .time_ns = time_ns,
                              .message = result.message};
    measurements.push_back(std::move(result));
}

void RegionSearch::start_search_trial() {
    const std::size_t room =
        std::clamp<std::size_t>(workload_.buckets() / 3, 2, most_at_once + 1) - 1;
    std::vector<Settings> entries{usual()};
    while (searches_ && entries.size() <= room) {
        const std::optional<Settings> settings = search_.ask();
        if (!settings) {
            break;
        }
        if (const auto found = known.find(*settings); found != known.end()) {
            search_.tell(*settings, statistics::Costs().of(found->second));
        } else if (*settings != usual()) {
            entries.push_back(*settings);
        }
    }
    if (entries.size() == 1) {
        start_round();
        return;
    }
    const bool takes_turns = workload_.buckets() >= 4 && region().model != Model::kokkos;
    trial_.emplace(workload_, entries, takes_turns,
                   passes_for(workload_, entries.size() - (takes_turns ? 0 : 1), 1, 15), seed_++);
}

void RegionSearch::start_round() {
    is_in_round_ = true;
    trial_.reset();
    std::vector<Settings> entries{usual()};
    const auto enter = [&](const Settings& settings) {
        if (const auto obstacle = obstacle_to(region(), settings)) {
            note({.settings = settings, .status = Status::unsupported, .message = *obstacle}, 0);
        } else if (!contains(entries, settings)) {
            entries.push_back(settings);
        }
    };
    const bool has_room = workload_.buckets() >= 2 * fewest_passes;
    if ((!measurements.empty() || !has_stored_best_) && known.contains(usual())) {
        std::vector<Known> points;
        for (const auto& [settings, point] : known) {
            points.push_back(point);
        }
        for (const Known& finalist : statistics::choose_finalists(points)) {
            if (finalist.time_ns <
                    known[usual()].time_ns * (has_room ? promising : very_promising) &&
                entries.size() <= std::clamp<std::size_t>(workload_.buckets() / fewest_passes, 2,
                                                          most_finalists + 1) -
                                      1) {
                enter(finalist.settings);
            }
        }
    }
    std::ranges::for_each(offered_, enter);
    if (entries.size() > 1 || (!measurements.empty() && best_ != usual())) {
        enter(best_);
        const bool takes_turns = region().model != Model::kokkos;
        trial_.emplace(
            workload_, entries, takes_turns,
            passes_for(workload_, entries.size() - (takes_turns ? 0 : 1), fewest_passes, 41),
            seed_++);
    } else if (!has_stored_best_) {
        round = {{.settings = usual(), .samples_ns = {region().mean_ns()}}};
    }
}

void RegionSearch::end_search() {
    searches_ = false;
    if (!is_in_round_ && trial_) {
        start_round();
    }
}

void RegionSearch::take(const RunRecord& run) {
    trial_->take(find_region(run, region()));
    if (!trial_->is_over()) {
        return;
    }
    std::vector<Measurement> results = trial_->results();
    trial_.reset();
    if (results.front().samples_ns.empty()) {
        fault_ = "its calls differ too much from run to run";
        best_ = usual();
    } else if (is_in_round_) {
        round = std::move(results);
        best_ = statistics::pick_winner(
                    round, usual(), [](const Settings&) { return true; }, {}, usual())
                    .value();
        const Measurement& winner = *std::ranges::find(round, best_, &Measurement::settings);
        gain_ = statistics::paired_ratio(round.front().samples_ns, winner.samples_ns);
    } else {
        // Each trial's times are brought to the speed that the default had in the first.
        const double usual_ns = statistics::median(results.front().samples_ns);
        const double slowdown = known.contains(usual()) ? usual_ns / known[usual()].time_ns : 1;
        for (Measurement& result : results) {
            if (!known.contains(result.settings)) {
                const double time_ns = statistics::median(result.samples_ns) / slowdown;
                result.metrics[statistics::slowdown_metric] = slowdown;
                search_.tell(result.settings, time_ns);
                note(std::move(result), time_ns);
            }
        }
        start_search_trial();
    }
}

void RegionSearch::reject(Status status, const std::string& message) {
    // A run's fault cannot be traced to one of the settings that took turns in it.
    std::vector<Settings> blamed{best_};
    for (const Measurement& entry : trial_ ? trial_->results() : std::vector<Measurement>{}) {
        blamed.push_back(entry.settings);
    }
    for (const auto& [settings, point] : known) {
        blamed.push_back(settings);
    }
    measurements.clear();
    for (const Settings& settings : std::set(blamed.begin(), blamed.end())) {
        if (settings != usual()) {
            note({.settings = settings, .status = status, .message = message}, 0);
        }
    }
    trial_.reset();
    gain_.reset();
    best_ = usual();
    fault_ = message;
    round = {{.settings = usual(), .samples_ns = {region().mean_ns()}}};
}

double RegionSearch::expected_gain() const {
    return best_ == usual() ? 1
           : gain_          ? gain_->value
                            : std::max(1.0, known.at(usual()).time_ns / known.at(best_).time_ns);
}

RegionPlan RegionSearch::best_plan() const {
    const RegionCalls& calls = region();
    RegionPlan plan{calls.code, calls.model, calls.range, calls.device};
    if (best_ == usual()) {
        return plan;
    }
    plan.launches = {launch_values(best_)};
    if (calls.model == Model::openmp && plan.launches[0][0] != 0) {
        plan.default_ns = static_cast<std::int64_t>(calls.mean_ns()) + 1;
        plan.planned_ns = static_cast<std::int64_t>(calls.mean_ns() / expected_gain()) + 1;
    }
    return plan;
}

} // namespace crosstune::regions
