#include "server/placement.hpp"

#include "server/scheduler/agents.hpp"
#include "server/store/platforms.hpp"
#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

namespace crosstune {
namespace {

std::vector<Platform> requested_platforms(Connection& db, const Moment& moment,
                                          const std::vector<std::string>& wanted) {
    std::vector<Platform> known;
    std::vector<Platform> served;
    for (const Platform& platform : list_platforms(db, moment.now_ms)) {
        if (platform.cores > 0) { // An imported platform has none, and can never have an agent.
            known.push_back(platform);
        }
        if (is_served(db, moment, platform.name)) {
            served.push_back(platform);
        }
    }
    std::vector<Platform> chosen;
    for (const std::string& name : wanted) {
        const Platform* live = platform_id(db, name) == 0 ? match_platform(name, served) : nullptr;
        const Platform& platform = live != nullptr ? *live : choose_platform(name, known);
        if (!contains(names_of(chosen), platform.name)) {
            chosen.push_back(platform);
        }
    }
    return wanted.empty() ? served : chosen;
}

/// A platform that is too small is an error if it was asked for, or if all are.
void drop_small_platforms(SweepPlan& plan, bool asked_for) {
    std::vector<Platform> fitting;
    std::string refusal;
    for (const Platform& platform : plan.platforms) {
        try {
            for (const Problem& problem : plan.problems) {
                check_memory(plan.package.kernel, problem, platform.memory_bytes, platform.name);
            }
            fitting.push_back(platform);
        } catch (const InputError& error) {
            refusal = error.what();
            plan.warnings.push_back(fmt::format("{} is left out: {}", platform.name, refusal));
        }
    }
    if (!refusal.empty() && (asked_for || fitting.empty())) {
        throw InputError(refusal);
    }
    plan.platforms = fitting;
}

} // namespace

void place_sweep(Connection& db, const Moment& moment, const std::vector<std::string>& wanted,
                 SweepPlan& plan) {
    plan.platforms = requested_platforms(db, moment, wanted);
    drop_small_platforms(plan, !wanted.empty());
}

} // namespace crosstune
