#include "clients/cli/sweeps/sweep_session.hpp"

#include "agent/daemon/uploader.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/protocol/fetch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

namespace crosstune::cli {
namespace {

constexpr Seconds poll_interval{0.15};
/// Long enough for a server to be restarted.
constexpr Seconds server_patience{120};

/// Returns when the sweep has ended, when it has had no agent for too long, or on `stop`.
SweepReport follow(Transport& server, SweepReport sweep, Seconds wait,
                   const std::stop_token& stop) {
    ProgressLine line;
    auto answered = Clock::now();
    auto moved = answered;
    std::vector<std::string> told;
    while (!stop.stop_requested() &&
           (sweep.state == SweepState::running ||
            (sweep.state == SweepState::waiting && answered - moved < wait))) {
        if (sweep.state == SweepState::running) {
            moved = answered;
            show_progress(sweep, line);
        }
        if (sweep.unserved != std::exchange(told, sweep.unserved) && !told.empty()) {
            line.clear();
            note("no agent is connected for " + join(told));
        }
        sleep_for(poll_interval, stop);
        try {
            sweep = fetch_sweep(server, sweep.id, stop);
            moved +=
                Clock::now() - answered > Seconds(1) ? Clock::now() - answered : Clock::duration{};
            answered = Clock::now();
        } catch (const Interrupted&) {
            break;
        } catch (const Unavailable& error) {
            if (Clock::now() - answered > server_patience) {
                throw;
            }
            line.show(error.what(), "; trying again");
        }
    }
    return sweep;
}

/// Runs the agent in this process for as long as the sweep lasts.
SweepReport follow_with_agent(Transport& server, daemon::Agent& agent, const SweepReport& started,
                              const std::stop_token& stop) {
    std::stop_source finished;
    const std::stop_callback forward(stop, [&finished] { finished.request_stop(); });
    // Whichever of the two ends first, by a fault too, ends the other.
    const auto ending = [&finished](auto work) {
        return std::async(std::launch::async, [&finished, work] {
            const std::shared_ptr<void> at_exit(nullptr,
                                                [&finished](void*) { finished.request_stop(); });
            return work();
        });
    };
    auto working = ending([&] { agent.run(finished.get_token(), started.id); });
    auto following =
        ending([&] { return follow(server, started, server_patience, finished.get_token()); });
    working.get();
    return following.get();
}

} // namespace

SweepSession::SweepSession(const ConnectionOptions& connection, const NodeOptions& node,
                           std::stop_token stop, Seconds wait)
    : server_(connection.connect(true)), stop_(std::move(stop)), wait_(wait) {
    if (connection.url().empty()) {
        agent_ = std::make_unique<daemon::Agent>(*server_, node.agent_options(), stop_);
    }
}

SweepReport SweepSession::submit(const Request& request) {
    const auto start = Clock::now();
    for (bool told = false; !stop_.stop_requested(); sleep_for(Seconds(0.5), stop_)) {
        try {
            auto started = decode<SweepReport>(server_->call(request, stop_));
            std::ranges::for_each(started.warnings, note);
            return started;
        } catch (const Conflict&) {
            // No other agent can come to a local sweep.
            if (agent_ || Clock::now() - start >= wait_) {
                throw;
            }
            if (!std::exchange(told, true)) {
                note(fmt::format("no agent is connected that can run this; waiting {} s for one",
                                 wait_.count()));
            }
        }
    }
    throw Interrupted();
}

SweepReport SweepSession::finish(const SweepReport& started) {
    const Request cancel{"POST", fmt::format("/v1/sweeps/{}/cancel", started.id)};
    if (agent_ && !started.results.empty() && !started.unserved.empty()) {
        server_->call(cancel);
        throw InputError("this node does not have the platform " + join(started.unserved));
    }
    SweepReport sweep = agent_ ? follow_with_agent(*server_, *agent_, started, stop_)
                               : follow(*server_, started, wait_, stop_);
    if (stop_.stop_requested()) {
        try {
            daemon::call_within(*server_, cancel, Seconds(3));
            note("stopped; all that was measured is kept, and the same command goes on from there");
        } catch (const Error&) {
            note(fmt::format(
                "the server did not answer, so the sweep goes on; `crosstune cancel {}` stops it",
                started.id));
        }
        throw Interrupted();
    }
    for (std::size_t i = started.warnings.size(); i < sweep.warnings.size(); ++i) {
        note(sweep.warnings[i]);
    }
    if (!sweep.unserved.empty()) {
        note(fmt::format("work for {} stays queued until an agent comes; see `crosstune status {}`",
                         join(sweep.unserved), sweep.id));
    }
    if (sweep.state == SweepState::cancelled) {
        note(fmt::format("sweep {} was cancelled", sweep.id));
    }
    return sweep;
}

SweepReport fetch_sweep(Transport& server, std::int64_t id, const std::stop_token& stop) {
    return fetch<SweepReport>(server, fmt::format("/v1/sweeps/{}", id).c_str(), {}, stop);
}

std::string sweeps_json(const std::vector<SweepReport>& sweeps) {
    std::vector<std::string> texts;
    for (const SweepReport& sweep : sweeps) {
        texts.push_back(encode(sweep, 2));
    }
    return R"({"sweeps": [)" + join(texts, ",\n") + "]}";
}

} // namespace crosstune::cli
