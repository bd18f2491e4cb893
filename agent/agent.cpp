#include "agent/agent.hpp"

#include "agent/job_runner.hpp"
#include "agent/uplink.hpp"
#include "schema/hash.hpp"
#include "schema/wire.hpp"
#include "tuner/kernel/instance.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <set>

namespace crosstune {
namespace {

constexpr Seconds retry_pause{0.5};
constexpr Seconds parting_limit{3};

/// Groups of platforms, by identity, such that no two groups share a core.
std::vector<std::vector<std::string>> lanes_of(const std::vector<LocalPlatform>& platforms) {
    struct Lane {
        std::set<int> cores;
        std::vector<std::string> identities;
    };
    std::vector<Lane> lanes;
    for (const LocalPlatform& local : platforms) {
        Lane joined{{local.cores.begin(), local.cores.end()}, {identity_of(local.platform)}};
        std::erase_if(lanes, [&](const Lane& lane) {
            const bool overlaps = std::ranges::any_of(
                local.cores, [&](int core) { return lane.cores.contains(core); });
            if (overlaps) {
                joined.cores.insert(lane.cores.begin(), lane.cores.end());
                std::ranges::copy(lane.identities, std::back_inserter(joined.identities));
            }
            return overlaps;
        });
        lanes.push_back(std::move(joined));
    }
    std::vector<std::vector<std::string>> identities;
    std::ranges::transform(lanes, std::back_inserter(identities), &Lane::identities);
    return identities;
}

} // namespace

Agent::Agent(Transport& server, AgentOptions options, const std::stop_token& stop)
    : server_(server), options_(std::move(options)) {
    Hello hello{.agent = random_hex(24), .node = options_.host.node};
    for (const LocalPlatform& local : options_.platforms) {
        hello.platforms.push_back(local.platform);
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
    for (const std::vector<std::string>& identities : lanes_of(options_.platforms)) {
        lanes.push_back(std::async(std::launch::async, [&, identities] {
            try {
                serve_lane({identities, sweep}, all_lanes.get_token());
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

void Agent::serve_lane(const LeaseRequest& request, const std::stop_token& stop) {
    bool away = false;
    while (!stop.stop_requested()) {
        try {
            const std::string body =
                server_.call({"POST", path_ + "/lease", encode(request)}, stop);
            if (std::exchange(away, false)) {
                spdlog::info("the server is back");
            }
            if (!body.empty()) {
                execute(decode<Job>(body), stop);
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

void Agent::execute(const Job& job, const std::stop_token& stop) {
    const auto local =
        std::ranges::find(options_.platforms, job.platform, [](const LocalPlatform& candidate) {
            return identity_of(candidate.platform);
        });
    if (local == options_.platforms.end()) {
        throw Error("the server sent a job for a platform that this agent did not offer");
    }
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
        const Package package =
            open_package(decode<Bundle>(server_.call({"GET", "/v1/bundles/" + job.bundle}, stop)));
        check_memory(package.kernel, job.problem, local->platform.memory_bytes, options_.host.node);
        const auto executor =
            make_host_executor(package, job.problem, *local, options_.host, job_stop.get_token());
        run_job(job, package.kernel, local->platform, *executor, sink, job_stop.get_token());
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
