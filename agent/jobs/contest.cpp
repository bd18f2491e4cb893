#include "agent/jobs/contest.hpp"

#include "agent/jobs/verification.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::jobs {
namespace {

constexpr Seconds time_to_confirm{2};
constexpr Seconds time_to_compare{20};

Measurement* entry_of(statistics::Round& round, const std::optional<Settings>& settings) {
    const auto found = std::ranges::find_if(round, [&](const Measurement& entry) {
        return entry.settings == settings && entry.status == Status::ok;
    });
    return found == round.end() ? nullptr : &*found;
}

/// Empty if one of its entries fails, which is then marked in `round`.
statistics::Round confirm(const Contest& contest, const Settings& winner,
                          statistics::Round& round) {
    std::vector<Side> sides{{&contest.executor, contest.usual}};
    if (contest.best != winner && contest.best != contest.usual &&
        entry_of(round, contest.best) != nullptr) {
        sides.push_back({&contest.executor, *contest.best});
    }
    sides.push_back({&contest.executor, winner});
    statistics::Round again =
        time_in_new_processes(sides, time_to_confirm, contest.seed, contest.between);
    for (Measurement& entry : again) {
        contest.racer.add_energy(entry);
        if (entry.status != Status::ok) {
            *entry_of(round, entry.settings) = entry;
            return {};
        }
    }
    return again;
}

} // namespace

void check_many_calls(Executor& executor, Measurement& entry, const BetweenSteps& between) {
    Measurement result =
        verify_many_calls(executor, entry.settings, [&] { between(std::nullopt); });
    if (result.status == Status::ok) {
        entry.metrics.merge(result.metrics);
    } else {
        entry = stamped(result, entry.settings);
    }
}

ContestResult decide(const Contest& contest, statistics::Round& round) {
    std::vector<Settings> checked(contest.is_checked && contest.best ? 1 : 0,
                                  contest.best.value_or(Settings{}));
    const auto passes = [&](const Settings& settings) {
        if (!contains(checked, settings)) {
            checked.push_back(settings);
            check_many_calls(contest.executor, *entry_of(round, settings), contest.between);
        }
        return entry_of(round, settings) != nullptr;
    };
    for (;;) {
        ContestResult result{statistics::pick_winner(round, contest.best, contest.eligible,
                                                     contest.costs, contest.usual)};
        if (result.winner && !passes(*result.winner)) {
            continue;
        }
        if (!result.winner || result.winner == contest.usual ||
            entry_of(round, contest.usual) == nullptr ||
            (result.winner == contest.best && contest.is_confirmed)) {
            return result;
        }
        result.confirmation = confirm(contest, *result.winner, round);
        result.winner = statistics::pick_winner(result.confirmation, contest.usual,
                                                contest.eligible, contest.costs, contest.usual);
        if (result.winner && passes(*result.winner)) {
            return result;
        }
    }
}

VersionComparison compare_versions(const Side& old_side, const Side& new_side, std::uint64_t seed,
                                   const BetweenSteps& between) {
    const auto check = [&](const Measurement& result, const Side& side) {
        side.executor->rest();
        if (result.status != Status::ok) {
            throw Error(fmt::format("the {} version's best now ends as {}: {}",
                                    &side == &old_side ? "old" : "new", to_text(result.status),
                                    result.message));
        }
    };
    new_side.executor->rest();
    for (const Side* side : {&old_side, &new_side}) {
        side->executor->compile({side->settings});
        check(side->executor->verify(side->settings), *side);
    }
    const statistics::Round round =
        time_in_new_processes({old_side, new_side}, time_to_compare, seed, between);
    check(round[0], old_side);
    check(round[1], new_side);
    const statistics::Ratio ratio =
        statistics::paired_ratio(round[1].samples_ns, round[0].samples_ns);
    const double new_ns = statistics::median(round[1].samples_ns);
    return {old_side.settings,   new_side.settings,    round[0].samples_ns,
            round[1].samples_ns, new_ns / ratio.value, new_ns,
            ratio.value,         ratio.interval};
}

} // namespace crosstune::jobs
