#include "tuner/search/search.hpp"

#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/search/history.hpp"
#include "tuner/search/sources.hpp"
#include "tuner/space/translation.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::search {
namespace {

/// Above this, equal launches are weeded out as they are proposed, not beforehand.
constexpr std::size_t max_compared = 100'000;
/// A cost below this fraction of the one at the last progress is progress.
constexpr double progress = 0.99;
/// Equal launches that a very large space may propose in a row before it counts as exhausted.
constexpr int max_repeats = 100'000;
/// With more, a model finds the effects sooner by changing several parameters at once.
constexpr std::size_t most_first_changes = 8;

/// Fewer would not pay for starting a worker and computing the reference.
constexpr std::int64_t least_share = 4;
constexpr double least_share_s = 2;
constexpr std::int64_t max_shares = 64;
constexpr std::int64_t max_waves = 24;
constexpr double waves_in_time_budget = 4;

std::int64_t owner(const space::Point& point, const Share& share) {
    return static_cast<std::int64_t>(random_at(space::PointHash{}(point), share.wave) % share.of);
}

} // namespace

Search::Search(const Kernel& kernel, Problem problem, Platform platform,
               const SearchOptions& options, const std::vector<History>& histories,
               std::optional<Share> share)
    : kernel_(kernel), problem_(std::move(problem)), platform_(std::move(platform)), share_(share),
      seconds_(options.budget.seconds), space_(kernel, problem_, options.only),
      baseline_(space::representative(kernel, problem_, platform_,
                                      space::default_settings(kernel, problem_))),
      patience_(options.patience) {
    const bool is_unbounded = strategy_named(options.strategy).is_unbounded;
    const bool has_equal_launches =
        is_portable(kernel) || !std::ranges::all_of(kernel.parameters, &Parameter::is_used);
    if (has_equal_launches && space_.is_listed() && space_.size() <= max_compared) {
        keep_distinct_launches();
    }
    planned_ = distinct_ = static_cast<std::int64_t>(space_.size()) + (point_of(baseline_) ? 0 : 1);
    const bool has_no_budget = !options.budget.evaluations && !seconds_;
    if (options.budget.evaluations || (has_no_budget && !is_unbounded)) {
        planned_ = std::min(planned_, options.budget.evaluations.value_or(default_evaluations));
    }
    const bool covers = planned_ == distinct_ && !seconds_ && !patience_;
    StrategySetup setup{.space = space_, .seed = static_cast<std::uint64_t>(options.seed)};
    const StrategyKind& kind = strategy_named(options.strategy, covers);
    if (kind.uses_sources) {
        setup.sources = learn(histories);
    }
    learns_ = kind.learns;
    if (share_ && learns_) {
        setup.seed = random_at(setup.seed, share_->wave * max_shares + share_->index);
        setup.may_propose = [part = *share_](const space::Point& point) {
            return owner(point, part) == part.index;
        };
    }
    strategy_ = kind.make(setup);
    if (kind.uses_sources && learned_from_.empty() && !share_ && is_portable(kernel) &&
        platform_.backend == host_backend) {
        plan_first_changes();
    }
    if (has_no_budget && learns_ && !patience_) {
        patience_ = default_patience;
    }
}

double Search::uncapped(std::int64_t count) const {
    return count >= static_cast<std::int64_t>(space_.size()) && !space_.is_listed()
               ? space_.count()
               : static_cast<double>(count);
}

Settings Search::launch_at(const space::Point& point) const {
    return space::representative(kernel_, problem_, platform_, space_.settings(point));
}

std::optional<space::Point> Search::point_of(const Settings& launch) const {
    const auto found = representatives_.find(launch);
    return found != representatives_.end() ? found->second : space_.digits_of(launch);
}

void Search::keep_distinct_launches() {
    space::PointSet kept;
    for (std::size_t i = 0; i < space_.size(); ++i) {
        const space::Point point = space_.point(i);
        const Settings launch = launch_at(point);
        const std::optional<space::Point> same = point_of(launch);
        // A held parameter can leave the space without the settings that are measured.
        kept.insert(same ? *same : representatives_[launch] = point);
    }
    space_ = space::Space(space_.parameters(), {kept.begin(), kept.end()});
}

/// The default launch of a portable kernel is seldom far from the best one, and most is gained by
/// other code. A random point would hide that gain behind the changes to its launch.
void Search::plan_first_changes() {
    const std::optional<space::Point> usual = point_of(baseline_);
    for (std::size_t i = 0; usual && i < usual->size(); ++i) {
        const Parameter& parameter = space_.parameters()[i];
        // Another layout would take a copy of the arrays.
        const bool changes_code =
            parameter.is_macro ||
            (is_portable_setting(kernel_, parameter.name) && parameter.name != "layout" &&
             !is_applied_at_launch(parameter.name, platform_.backend));
        for (std::uint32_t value = 0; changes_code && value < parameter.values.size(); ++value) {
            if (value != (*usual)[i]) {
                first_changes_.emplace_back(i, value);
            }
        }
    }
    leader_.point = usual.value_or(space::Point{});
    if (first_changes_.size() > most_first_changes) {
        first_changes_.clear();
    }
}

std::optional<Settings> Search::next_first_change() {
    while (!first_changes_.empty() && has_budget() && !is_stalled()) {
        space::Point point = leader_.point;
        point[first_changes_.front().first] = first_changes_.front().second;
        first_changes_.pop_front();
        if (!space_.contains(point)) {
            continue;
        }
        if (Settings launch = launch_at(point); admit(launch)) {
            return launch;
        }
    }
    return std::nullopt;
}

std::shared_ptr<Sources> Search::learn(const std::vector<History>& histories) {
    const auto sources = std::make_shared<Sources>(space_);
    const statistics::Costs costs(kernel_, problem_);
    for (const History& history : histories) {
        std::vector<Observation> carried;
        space::PointSet seen;
        for (const Observation& result : observations_in(space_, history, costs)) {
            const space::Point point = point_of(launch_at(result.point)).value_or(result.point);
            if (seen.insert(point).second) {
                carried.push_back({point, result.cost});
            }
        }
        if (sources->add(carried)) {
            learned_from_.push_back(history.name);
        }
    }
    return sources;
}

void Search::add_known(const std::vector<Settings>& known) {
    if (learns_) {
        known_pending_.assign(known.begin(), known.end());
    }
    if (known.size() > first_changes_.size()) {
        first_changes_.clear();
    }
}

bool Search::admit(const Settings& launch) {
    if (!asked_.insert(launch).second) {
        return false;
    }
    const std::optional<space::Point> point = share_ ? point_of(launch) : std::nullopt;
    asked_in_share_ += point && owner(*point, *share_) == share_->index ? 1 : 0;
    return true;
}

bool Search::has_budget() const {
    if (share_ && share_->budget.evaluations) {
        return has_known_pending() || asked_in_share_ < *share_->budget.evaluations;
    }
    return std::ssize(asked_) < planned_;
}

std::optional<Settings> Search::ask() {
    if (admit(baseline_)) {
        return baseline_;
    }
    while (has_known_pending() && has_budget()) {
        Settings known = std::move(known_pending_.front());
        known_pending_.pop_front();
        if (admit(known)) {
            return known;
        }
    }
    known_pending_.clear();
    if (std::optional<Settings> changed = next_first_change()) {
        return changed;
    }
    for (int repeats = 0; repeats < max_repeats && has_budget() && !is_stalled(); ++repeats) {
        const std::optional<space::Point> proposed = strategy_->ask();
        if (!proposed) {
            break;
        }
        Settings launch = launch_at(*proposed);
        const space::Point point = point_of(launch).value_or(*proposed);
        const bool is_own = !share_ || owner(point, *share_) == share_->index;
        // A fixed order counts the others' points too, so that the shares add up to the budget.
        const bool is_new = (is_own || !learns_) && admit(launch);
        if (!is_own || !is_new || point != *proposed) {
            strategy_->withdraw(*proposed);
        }
        if (is_own && is_new) {
            if (!point_of(launch)) {
                representatives_[launch] = point;
            }
            return launch;
        }
    }
    return std::nullopt;
}

void Search::tell(const Settings& settings, statistics::Cost cost) {
    ++told_;
    ++since_progress_;
    if (cost && (!progress_cost_ || *cost < progress * *progress_cost_)) {
        progress_cost_ = cost;
        since_progress_ = 0;
    }
    if (const auto point = point_of(settings)) {
        strategy_->tell(*point, cost);
        if (cost && (!leader_.cost || *cost < *leader_.cost)) {
            leader_ = {*point, cost};
        }
    }
}

std::size_t Search::batch_size(std::size_t wanted) const {
    return learns_ ? std::min<std::size_t>(wanted, std::max<std::int64_t>(2, told_ / 4)) : wanted;
}

std::vector<Share> Search::next_wave(std::int64_t agents, std::int64_t wave, std::int64_t known,
                                     double spent_s) const {
    const std::int64_t left = planned_ - known;
    const std::int64_t count = std::min({agents, max_shares, left / least_share});
    const double left_s = seconds_ ? *seconds_ - spent_s : HUGE_VAL;
    if (count < 2 || wave >= (learns_ ? max_waves : 1) || left_s < least_share_s || is_stalled()) {
        return {};
    }
    Share share{.wave = wave, .of = count};
    if (seconds_) {
        share.budget.seconds =
            learns_ ? std::clamp(*seconds_ / waves_in_time_budget, least_share_s, left_s) : left_s;
    } else if (learns_) {
        // Each wave doubles what is known, so most points are chosen with most results in hand.
        share.budget.evaluations = std::clamp(known / count, least_share, left / count);
    }
    std::vector<Share> shares;
    for (; share.index < count; ++share.index) {
        shares.push_back(share);
    }
    for (const Settings& launch : asked_) {
        if (const auto point = point_of(launch); point && share.budget.evaluations) {
            ++*shares[owner(*point, share)].budget.evaluations;
        }
    }
    return shares;
}

} // namespace crosstune::search
