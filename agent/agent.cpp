#include "agent/agent.hpp"

#include "agent/job_runner.hpp"
#include "agent/profile_job.hpp"
#include "agent/uplink.hpp"
#include "schema/hash.hpp"
#include "schema/wire.hpp"
#include "tuner/kernel/backends.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>

namespace crosstune {
namespace {

constexpr Seconds retry_pause{0.5};
constexpr Seconds parting_limit{3};

bool compete(const LocalPlatform& a, const LocalPlatform& b) {
    if (a.is_discrete() || b.is_discrete()) {
        return a.is_discrete() && b.is_discrete() && a.device->id == b.device->id;
    }
    return std::ranges::find_first_of(a.cores, b.cores) != a.cores.end();
}

/// Groups of platforms such that no two groups time on the same core or device.
std::vector<Agent::Lane> lanes_of(const std::vector<LocalPlatform>& platforms) {
    std::vector<Agent::Lane> lanes;
    for (const LocalPlatform& local : platforms) {
        Agent::Lane joined{&local};
        std::erase_if(lanes, [&](const Agent::Lane& lane) {
            const bool overlaps = std::ranges::any_of(
                lane, [&](const LocalPlatform* other) { return compete(local, *other); });
            if (overlaps) {
                std::ranges::copy(lane, std::back_inserter(joined));
            }
            return overlaps;
        });
        lanes.push_back(std::move(joined));
    }
    return lanes;
}

} // namespace

Agent::Agent(Transport& server, AgentOptions options, const std::stop_token& stop)
    : server_(server), options_(std::move(options)) {
    Hello hello{.agent = random_hex(24), .node = options_.host.node};
    for (const LocalPlatform& local : options_.platforms) {
        if (std::ranges::count(hello.platforms, identity_of(local.platform), identity_of) == 0) {
            hello.platforms.push_back(local.platform);
        }
    }
    const auto welcome = decode<Welcome>(server_.call({"POST", "/v1/agents", encode(hello)}, stop));
    path_ = "/v1/agents/" + hello.agent;
    uplink_ = std::make_unique<Uplink>(server_, path_,
                                       options_.spool / sha256(welcome.database).substr(0, 16),
                                       Seconds(std::min(welcome.lease_s / 5, 1.0)));
    uplink_->drain(parting_limit);
}

Agent::~Agent() {
    const bool delivered = uplink_->drain(parting_limit);
    uplink_.reset();
    if (!delivered) {
        spdlog::warn("results remain under {}; the next agent there delivers them",
                     options_.spool.string());
        return;
    }
    try {
        call_within(server_, {"DELETE", path_}, parting_limit);
    } catch (const std::exception& error) {
        spdlog::debug("could not sign off: {}", error.what());
    }
}

void Agent::run(const std::stop_token& stop, std::optional<std::int64_t> sweep) {
    std::stop_source all_lanes;
    const std::stop_callback forward(stop, [&all_lanes] { all_lanes.request_stop(); });
    std::vector<std::future<void>> lanes;
    for (const Lane& lane : lanes_of(options_.platforms)) {
        lanes.push_back(std::async(std::launch::async, [&, lane] {
            try {
                serve_lane(lane, sweep, all_lanes.get_token());
            } catch (...) {
                all_lanes.request_stop();
                throw;
            }
        }));
    }
    for (std::future<void>& lane : lanes) {
        lane.get();
    }
}

void Agent::serve_lane(const Lane& lane, std::optional<std::int64_t> sweep,
                       const std::stop_token& stop) {
    LeaseRequest request{.sweep = sweep};
    for (const LocalPlatform* local : lane) {
        request.platforms.push_back(identity_of(local->platform));
    }
    bool away = false;
    while (!stop.stop_requested()) {
        try {
            const std::string body =
                server_.call({"POST", path_ + "/lease", encode(request)}, stop);
            if (std::exchange(away, false)) {
                spdlog::info("the server is back");
            }
            if (!body.empty()) {
                execute(decode<Job>(body), lane, stop);
            }
        } catch (const Interrupted&) {
            return;
        } catch (const Unavailable& error) {
            if (!std::exchange(away, true)) {
                spdlog::warn("{}; trying again", error.what());
            }
            sleep_for(retry_pause, stop);
        }
    }
}

void Agent::execute(Job job, const Lane& lane, const std::stop_token& stop) {
    const auto found = std::ranges::find(lane, job.platform, [](const LocalPlatform* candidate) {
        return identity_of(candidate->platform);
    });
    if (found == lane.end()) {
        throw Error("the server sent a job for a platform that this agent did not offer");
    }
    const LocalPlatform* local = *found;
    const std::string title =
        fmt::format("{} {} on {}", to_text(job.kind), job.kernel, local->platform.name);
    spdlog::info("{}: started", title);
    std::stop_source job_stop;
    const std::stop_callback forward(stop, [&job_stop] { job_stop.request_stop(); });
    std::int64_t sent = 0;
    const BatchSink sink = [&](const Batch& batch) {
        sent = batch.number;
        uplink_->submit(batch);
        if (batch.end) {
            spdlog::info(
                "{}: {}", title,
                batch.error.value_or(*batch.end == JobState::done ? "done" : "handed back"));
        }
    };
    const auto end_early = [&](JobState end, std::optional<std::string> error) {
        sink({.lease = job.lease, .number = sent + 1, .end = end, .error = std::move(error)});
    };

    uplink_->hold(job.lease, job_stop);
    try {
        const Package package = package_on(
            open_package(decode<Bundle>(server_.call({"GET", "/v1/bundles/" + job.bundle}, stop))),
            local->platform.backend);
        const auto executor =
            make_executor({package, job.problem, *local, options_.host, job_stop.get_token()});
        job.search.only = known_to(package.kernel, job.search.only);
        if (job.kind == JobKind::profile) {
            run_profile_job(job, *executor, sink);
        } else {
            run_job(job, package.kernel, local->platform, *executor, sink, job_stop.get_token());
        }
    } catch (const Interrupted&) {
        end_early(JobState::queued, std::nullopt);
    } catch (const Unavailable&) {
        end_early(JobState::queued, std::nullopt);
    } catch (const std::exception& error) {
        end_early(JobState::failed, error.what());
    }
    uplink_->let_go(job.lease);
}

} // namespace crosstune
