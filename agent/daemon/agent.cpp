#include "agent/daemon/agent.hpp"

#include "agent/build/disk_room.hpp"
#include "agent/daemon/failure_streak.hpp"
#include "agent/daemon/uploader.hpp"
#include "agent/jobs/application/application_job.hpp"
#include "agent/jobs/job_runner.hpp"
#include "agent/jobs/profile_job.hpp"
#include "agent/platform/software.hpp"
#include "schema/json/wire.hpp"
#include "schema/metric_names.hpp"
#include "schema/protocol/protocols.hpp"
#include "system/hash.hpp"
#include "tuner/kernel/backends.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>

namespace crosstune::daemon {
namespace {

constexpr Seconds sign_off_limit{3};

bool compete(const platform::LocalPlatform& a, const platform::LocalPlatform& b) {
    if (a.is_discrete() || b.is_discrete()) {
        return a.is_discrete() && b.is_discrete() && a.device->id == b.device->id;
    }
    return std::ranges::find_first_of(a.cores, b.cores) != a.cores.end();
}

/// Groups of platforms such that no two groups time on the same core or device.
std::vector<Agent::Lane> lanes_of(const std::vector<platform::LocalPlatform>& platforms) {
    std::vector<Agent::Lane> lanes;
    for (const platform::LocalPlatform& local : platforms) {
        Agent::Lane joined{&local};
        std::erase_if(lanes, [&](const Agent::Lane& lane) {
            const bool overlaps = std::ranges::any_of(
                lane, [&](const platform::LocalPlatform* other) { return compete(local, *other); });
            if (overlaps) {
                std::ranges::copy(lane, std::back_inserter(joined));
            }
            return overlaps;
        });
        lanes.push_back(std::move(joined));
    }
    return lanes;
}

Welcome greet(Transport& server, const Hello& hello, const std::stop_token& stop) {
    std::string answer;
    try {
        answer = server.call({"POST", "/v1/agents", encode(hello)}, stop);
    } catch (const NotFound& error) {
        throw InputError(fmt::format("the server takes no agents of protocol {} at this URL: {}",
                                     protocol_version, error.what()));
    }
    check_protocols(protocol_version, decode<Greeting>(answer).protocol);
    return decode<Welcome>(answer);
}

void run_on(Job& job, const jobs::Assignment& assignment,
            const std::optional<package::Package>& rival, const jobs::BatchSink& sink) {
    const Kernel& kernel = assignment.package.kernel;
    if (is_application(kernel)) {
        jobs::run_application_job(job, assignment, sink);
        return;
    }
    const auto executor = jobs::make_executor(assignment);
    job.search.only = known_to(kernel, job.search.only);
    std::erase_if(job.search.only,
                  [&](const auto& held) { return !find_parameter(kernel, held.first)->is_used; });
    if (job.kind == JobKind::profile) {
        jobs::run_profile_job(job, *executor, sink);
    } else {
        const auto other = rival ? jobs::make_executor({*rival, job.problem, assignment.local,
                                                        assignment.setup, assignment.stop})
                                 : nullptr;
        jobs::run_job(job, kernel, assignment.local.platform, *executor, sink, assignment.stop,
                      other.get());
    }
}

} // namespace

Agent::Agent(Transport& server, AgentOptions options, const std::stop_token& stop)
    : server_(server), options_(std::move(options)), id_(random_hex(24)),
      path_("/v1/agents/" + id_), cache_(options_.host.cache, options_.cache_bytes) {
    const Welcome welcome = say_hello({}, stop);
    // Only the server knows which libraries its bests rest on.
    if (!welcome.libraries.empty()) {
        say_hello(welcome.libraries, stop);
    }
    uploader_ = std::make_unique<Uploader>(server_, path_,
                                           options_.spool / sha256(welcome.database).substr(0, 16),
                                           options_.spool_bytes, Seconds(welcome.lease_s));
    uploader_->drain(sign_off_limit);
}

Welcome Agent::say_hello(const std::vector<std::string>& libraries, const std::stop_token& stop) {
    Hello hello{.agent = id_,
                .node = options_.host.node,
                .label = options_.label,
                .kernels = options_.kernels};
    for (const platform::LocalPlatform& local : options_.platforms) {
        software_[&local] = platform::software_of(local, libraries);
        if (std::ranges::count(hello.platforms, identity_of(local.platform), identity_of) == 0) {
            hello.platforms.push_back(local.platform);
            hello.software.push_back(software_[&local]);
        }
    }
    return greet(server_, hello, stop);
}

Agent::~Agent() {
    const bool delivered = uploader_->drain(sign_off_limit);
    uploader_.reset();
    if (!delivered) {
        spdlog::warn("results remain under {}; the next agent there delivers them",
                     options_.spool.string());
        return;
    }
    try {
        call_within(server_, {"DELETE", path_}, sign_off_limit);
    } catch (const std::exception& error) {
        spdlog::debug("could not sign off: {}", error.what());
    }
}

void Agent::run(Lifetime& lifetime) {
    cache_.note_growth(); // An agent before this one may have been killed.
    run_lanes({.lifetime = lifetime, .checks_software = true});
}

void Agent::run(const std::stop_token& stop, std::optional<std::int64_t> sweep) {
    Lifetime lifetime({}, stop);
    run_lanes({.lifetime = lifetime, .sweep = sweep});
}

void Agent::run_lanes(RunState state) {
    const std::stop_callback close(state.lifetime.closing(),
                                   [&state] { state.closing.request_stop(); });
    const std::stop_callback end(state.lifetime.over(), [&state] { state.over.request_stop(); });
    std::vector<std::future<void>> lanes;
    for (const Lane& lane : lanes_of(options_.platforms)) {
        lanes.push_back(std::async(std::launch::async, [&, lane] {
            try {
                serve_lane(lane, state);
            } catch (...) {
                state.closing.request_stop();
                state.over.request_stop();
                throw;
            }
        }));
    }
    for (std::future<void>& lane : lanes) {
        lane.get();
    }
}

void Agent::serve_lane(const Lane& lane, const RunState& state) {
    LeaseRequest request{.sweep = state.sweep};
    for (const platform::LocalPlatform* local : lane) {
        request.platforms.push_back(identity_of(local->platform));
    }
    const std::stop_token closing = state.closing.get_token();
    build::DiskRoom room;
    FailureStreak streak;
    for (BackOff back_off; !closing.stop_requested();) {
        try {
            cache_.trim_if_due();
            room.await(options_.host.cache, closing);
            uploader_->catch_up(closing);
            if (const Seconds pause = streak.take_pause(); pause > Seconds{} && !state.sweep) {
                spdlog::warn("jobs keep failing with nothing measured; taking none for {} s",
                             pause.count());
                sleep_for(pause, closing);
                continue;
            }
            const std::string body =
                server_.call({"POST", path_ + "/lease", encode(request)}, closing);
            if (back_off.is_failing()) {
                spdlog::info("the server is back");
            }
            back_off.reset();
            // Signing off hands back a job that has just come.
            if (state.checks_software) {
                check_software(lane);
            }
            if (!body.empty()) {
                const auto at_work = state.lifetime.at_work();
                // The user of a local sweep is there to read the error.
                execute(decode<Job>(body), lane, state.sweep ? nullptr : &room, streak,
                        state.over.get_token());
            }
        } catch (const Interrupted&) {
            return;
        } catch (const Unavailable& error) {
            if (!back_off.is_failing()) {
                spdlog::warn("{}; trying again", error.what());
            }
            sleep_for(back_off.next(), closing);
        }
    }
}

void Agent::check_software(const Lane& lane) const {
    for (const platform::LocalPlatform* local : lane) {
        const RunContext& known = software_.at(local);
        if (platform::software_of(*local, libraries_in(known)) != known) {
            throw SoftwareChanged("the software of " + local->platform.name + " has changed");
        }
    }
}

package::Package Agent::fetch_package(const std::string& bundle, const std::stop_token& stop) {
    package::Package package =
        package::open_package(decode<Bundle>(server_.call({"GET", "/v1/bundles/" + bundle}, stop)));
    if (!options_.kernels.empty() && !contains(options_.kernels, package.kernel.name)) {
        throw Error(fmt::format("the agent on {} runs only {}", options_.host.node,
                                join(options_.kernels)));
    }
    return package;
}

void Agent::execute(Job job, const Lane& lane, build::DiskRoom* room, FailureStreak& streak,
                    const std::stop_token& stop) {
    const auto found =
        std::ranges::find(lane, job.platform, [](const platform::LocalPlatform* candidate) {
            return identity_of(candidate->platform);
        });
    if (found == lane.end()) {
        throw Error("the server sent a job for a platform that this agent did not offer");
    }
    const platform::LocalPlatform* local = *found;
    const std::string title =
        fmt::format("{} {} on {}", to_text(job.kind), job.kernel, local->platform.name);
    spdlog::info("{}: started", title);
    std::stop_source job_stop;
    const std::stop_callback forward(stop, [&job_stop] { job_stop.request_stop(); });
    std::int64_t sent = 0;
    const jobs::BatchSink sink = [&](Batch batch) {
        if (room != nullptr) {
            room->excuse(batch);
        }
        streak.note(batch);
        sent = batch.number;
        uploader_->submit(batch, job_stop.get_token());
        if (!batch.round.empty()) {
            software_.at(local).merge(platform::software_of(*local, libraries_in(batch.context)));
        }
        if (batch.progress.compiled > 0) {
            cache_.note_growth();
        }
        if (batch.end) {
            spdlog::info(
                "{}: {}", title,
                batch.error.value_or(*batch.end == JobState::done ? "done" : "handed back"));
        }
    };
    const auto end_early = [&](JobState end, std::optional<std::string> error) {
        sink({.lease = job.lease, .number = sent + 1, .end = end, .error = std::move(error)});
    };

    uploader_->hold(job.lease, job_stop);
    try {
        const auto fetch = [&](const std::string& bundle) {
            return package::package_on(fetch_package(bundle, stop), local->platform.backend);
        };
        const package::Package package = fetch(job.bundle);
        run_on(job, {package, job.problem, *local, options_.host, job_stop.get_token()},
               job.rival ? std::optional(fetch(job.rival->bundle)) : std::nullopt, sink);
    } catch (const Interrupted&) {
        end_early(JobState::queued, std::nullopt);
    } catch (const Unavailable&) {
        end_early(JobState::queued, std::nullopt);
    } catch (const Unauthorized&) {
        end_early(JobState::queued, std::nullopt);
        throw;
    } catch (const std::exception& error) {
        end_early(JobState::failed, error.what());
    }
    uploader_->let_go(job.lease);
}

} // namespace crosstune::daemon
