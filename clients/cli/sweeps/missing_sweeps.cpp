#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/sweeps/workload.hpp"
#include "clients/cli/views/views.hpp"
#include "clients/node/miss_spool.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

std::string reference_of(const OpenMiss& miss) {
    return miss.version.empty() ? miss.kernel : miss.kernel + "@" + miss.version;
}

/// Why it is not swept now, or nothing.
std::optional<std::string> reason_to_skip(const OpenMiss& miss, const std::string& named,
                                          const std::vector<PlatformEntry>& platforms) {
    const auto platform = std::ranges::find(platforms, miss.platform, &Platform::name);
    if (!miss.platform_known || platform == platforms.end() || platform->agents == 0) {
        return "no agent offers that platform";
    }
    if (miss.version.empty() && !contains(package::suite_names(), miss.kernel)) {
        return "that kernel has never been swept here";
    }
    // A sweep makes its version the one that the bare name means.
    if (miss.superseded && !contains(named, '@')) {
        return "the kernel has a later version; to tune this one, give " + reference_of(miss);
    }
    return std::nullopt;
}

/// The open misses that the options ask for and an agent can serve, the most reported first.
std::vector<OpenMiss> misses_to_sweep(const SweepOptions& options, Transport& server,
                                      const std::stop_token& stop) {
    // Those of applications that had no server, or no token for it.
    node::Config config = node::config_from_environment();
    for (const std::string& url : {std::string(), options.connection.url()}) {
        config.server = url;
        node::deliver_misses(node::miss_folder(config), server, stop);
    }

    const auto known = fetch<PlatformsReport>(server, "/v1/platforms", {}, stop).platforms;
    const std::vector<Platform> platforms(known.begin(), known.end());
    std::vector<std::string> chosen;
    for (const std::string& wanted : options.request.platforms) {
        chosen.push_back(choose_platform(wanted, platforms).name);
    }
    const std::string named = kernel_reference(options.kernel);
    auto misses = fetch<OpenMisses>(server, "/v1/misses", {}, stop).misses;
    std::erase_if(misses, [&](const OpenMiss& miss) {
        const bool is_named = contains(named, '@') ? reference_of(miss).starts_with(named)
                                                   : named.empty() || named == miss.kernel;
        if (!is_named || (!chosen.empty() && !contains(chosen, miss.platform))) {
            return true;
        }
        const auto reason = reason_to_skip(miss, named, known);
        if (reason) {
            note(fmt::format("{} {} on {} stays open: {}", miss.kernel, to_text(miss.problem),
                             miss.platform, *reason));
        }
        return reason.has_value();
    });
    return misses;
}

SweepReport sweep_one(SweepSession& session, const SweepOptions& options, const OpenMiss& miss) {
    SweepRequest request = options.request;
    request.kernel = reference_of(miss);
    request.problems = {miss.problem};
    request.platforms = {miss.platform};
    const SweepReport started = session.submit({"POST", "/v1/sweeps", encode(request)});
    return options.detach ? started : session.finish(started);
}

class MissingSweeps : public Workload {
public:
    /// Text is printed as each sweep ends, since there may be many.
    SweepOutcome run(SweepSession& session, const SweepOptions& options) const override {
        const std::vector<OpenMiss> misses =
            misses_to_sweep(options, session.server(), session.stop());
        if (misses.empty()) {
            note("there is nothing to tune; applications report misses with "
                 "CROSSTUNE_REPORT_MISSES=1");
        }
        SweepOutcome outcome;
        for (const OpenMiss& miss : misses) {
            try {
                const SweepReport sweep = sweep_one(session, options, miss);
                outcome.complete =
                    outcome.complete && (options.detach || sweep.state == SweepState::done);
                if (options.connection.json) {
                    outcome.sweeps.push_back(sweep);
                } else if (options.detach) {
                    print(fmt::format("sweep {} is queued: {} on {}", sweep.id,
                                      title_of(sweep.kernel, sweep.version, miss.problem),
                                      miss.platform));
                } else {
                    print_sweep(sweep, reference_of(miss), options.connection.as_arguments());
                }
            } catch (const InputError& error) {
                // One problem that is too large, say, should not hold up the rest.
                note(fmt::format("{} {}: {}", miss.kernel, to_text(miss.problem), error.what()));
                outcome.complete = false;
            }
        }
        return outcome;
    }

    void show(const SweepOutcome& outcome, Transport& /*server*/,
              const SweepOptions& options) const override {
        if (options.connection.json) {
            print(sweeps_json(outcome.sweeps));
        }
    }
};

} // namespace

std::unique_ptr<Workload> missing_sweeps() { return std::make_unique<MissingSweeps>(); }

} // namespace crosstune::cli
