#include "server/scheduler/sweeps/placement.hpp"

#include "server/scheduler/agents.hpp"
#include "server/store/platforms.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/command_lines.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::scheduler {
namespace {

std::vector<Platform> requested_platforms(store::Connection& db, const Moment& moment,
                                          const std::string& kernel,
                                          const std::vector<std::string>& wanted) {
    std::vector<Platform> known;
    std::vector<Platform> served;
    for (const Platform& platform : store::list_platforms(db, moment.now_ms)) {
        if (platform.cores > 0) { // An imported platform has none, and can never have an agent.
            known.push_back(platform);
        }
        if (is_served(db, moment, platform.name, kernel)) {
            served.push_back(platform);
        }
    }
    std::vector<Platform> chosen;
    for (const std::string& name : wanted) {
        const Platform* live =
            store::platform_id(db, name) == 0 ? match_platform(name, served) : nullptr;
        const Platform& platform = live != nullptr ? *live : choose_platform(name, known);
        if (!contains(names_of(chosen), platform.name)) {
            chosen.push_back(platform);
        }
    }
    return wanted.empty() ? served : chosen;
}

/// Throws InputError.
void check_fit(const SweepPlan& plan, const Platform& platform) {
    if (const auto obstacle = obstacle_on(plan.package.kernel, platform)) {
        throw InputError(fmt::format("{} cannot run {}: {}", platform.name,
                                     plan.package.kernel.name, *obstacle));
    }
    const Kernel& kernel = kernel_on(plan.package.kernel, platform.backend);
    for (const Problem& problem : plan.problems) {
        check_memory(kernel, problem, platform.memory_bytes, platform.name);
        // This finds a space that is empty on this back end, or a constraint that fails in it.
        static_cast<void>(space::Space(kernel, problem, known_to(kernel, plan.search.only)));
    }
}

/// A platform that does not fit is an error if it was asked for, or if none does.
void drop_unfit_platforms(SweepPlan& plan, bool asked_for) {
    std::vector<Platform> fitting;
    std::string refusal;
    for (const Platform& platform : plan.platforms) {
        try {
            check_fit(plan, platform);
            fitting.push_back(platform);
        } catch (const InputError& error) {
            refusal = refusal.empty() ? error.what() : refusal;
            plan.warnings.push_back(fmt::format("{} is left out: {}", platform.name, error.what()));
        }
    }
    if (!refusal.empty() && (asked_for || fitting.empty())) {
        throw InputError(refusal);
    }
    plan.platforms = fitting;
}

/// A program that is already built runs the same whatever compiler a platform has, and on the
/// devices that it was built for if there are any.
void keep_one_for_each_device(SweepPlan& plan) {
    const auto is_named = [&](const Platform& platform) {
        return plan.package.kernel.by_backend.contains(platform.backend);
    };
    if (std::ranges::any_of(plan.platforms, is_named)) {
        std::erase_if(plan.platforms, std::not_fn(is_named));
    }
    const auto rank = [](const Platform& one) {
        return std::tuple(one.compiler == "gcc", one.compiler_major, one.name);
    };
    std::erase_if(plan.platforms, [&, all = plan.platforms](const Platform& one) {
        return std::ranges::any_of(all, [&](const Platform& other) {
            return std::tie(other.backend, other.device, other.cores, other.label) ==
                       std::tie(one.backend, one.device, one.cores, one.label) &&
                   rank(other) > rank(one);
        });
    });
}

void keep_meant_platforms(SweepPlan& plan) {
    const Kernel& kernel = plan.package.kernel;
    const std::vector<std::string> served = names_of(plan.platforms);
    std::erase_if(plan.platforms,
                  [&](const Platform& platform) { return !is_meant_for(kernel, platform); });
    if (is_application(kernel) && kernel.command->build.empty()) {
        keep_one_for_each_device(plan);
    }
    if (is_region(kernel)) {
        throw InputError(kernel.name +
                         " is a region, and runs only within its application; sweep that");
    }
    if (plan.platforms.empty() && !served.empty()) {
        throw Conflict(fmt::format(
            R"(none of {} is for {}, whose language is "{}"; `crosstune doctor` says what a node lacks)",
            join(served), kernel.name, to_text(kernel.language)));
    }
}

} // namespace

void place_sweep(store::Connection& db, const Moment& moment, SweepPlan& plan) {
    if (plan.node_kinds.empty()) {
        plan.platforms = requested_platforms(db, moment, plan.package.kernel.name, plan.wanted);
    }
    if (plan.platforms.empty()) {
        // A fault in the space says more than that no agent is there.
        for (const Problem& problem : plan.problems) {
            static_cast<void>(space::Space(plan.package.kernel, problem));
        }
    }
    if (plan.wanted.empty()) {
        keep_meant_platforms(plan);
    }
    drop_unfit_platforms(plan, !plan.wanted.empty());
}

void place_among(const std::vector<Platform>& offered, SweepPlan& plan) {
    for (const Platform& platform : offered) {
        const auto names_it = [&](const std::string& name) {
            return match_platform(name, offered) == &platform;
        };
        if (plan.wanted.empty() || std::ranges::any_of(plan.wanted, names_it)) {
            plan.platforms.push_back(platform);
        }
    }
    if (plan.wanted.empty()) {
        keep_meant_platforms(plan);
    } else if (plan.platforms.empty()) {
        throw InputError(fmt::format("the sweep is for {}, and these nodes have {}",
                                     join(plan.wanted), join(names_of(offered))));
    }
    drop_unfit_platforms(plan, false);
}

} // namespace crosstune::scheduler
