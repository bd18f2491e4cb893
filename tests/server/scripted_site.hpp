// A service on a real file, with a clock and agents that the test plays.
#pragma once

#include "schema/json/wire.hpp"
#include "schema/protocol/job.hpp"
#include "schema/reports/look_up.hpp"
#include "schema/reports/reports.hpp"
#include "server/service/service.hpp"
#include "server/store/database/sqlite.hpp"
#include "tests/schema/temporary_folder.hpp"
#include "tests/tuner/examples.hpp"

namespace crosstune::testing {

inline constexpr std::int64_t lease_ms = 20'000;

inline Settings point(std::int64_t x) { return {{"x", x}}; }
inline std::int64_t x_of(const Settings& settings) {
    return std::get<std::int64_t>(settings.at("x"));
}

/// The kernel `tiny`, with one parameter `x` whose default is 1.
inline SweepRequest tiny(const std::string& values = "[1, 2, 3, 4]",
                         const std::string& source = "void tiny();\n", Members members = {}) {
    members.insert({{"parameters", R"({"x": )" + values + "}"}, {"default", R"({"x": 1})"}});
    return {.bundle = Bundle{.files = {{"kernel.json", manifest_text(members)},
                                       {"tiny.cpp", source + "int used = x;\n"}}}};
}

inline SweepRequest on(std::vector<std::string> platforms, SweepRequest request = tiny()) {
    request.platforms = std::move(platforms);
    return request;
}

inline Platform platform_named(const std::string& name) {
    return {.name = name, .device = name, .cores = 4, .memory_bytes = 1 << 20};
}

/// The time of each `x`. One that is 0 crashes.
using Times = std::map<std::int64_t, double>;

inline Measurement measured(std::int64_t x, double time_ns) {
    if (time_ns == 0) {
        return {.settings = point(x), .status = Status::crash, .message = "signal 11"};
    }
    return {.settings = point(x), .samples_ns = std::vector(7, time_ns)};
}

inline std::vector<Measurement> round_of(const Times& times) {
    std::vector<Measurement> round;
    for (const auto& [x, time_ns] : times) {
        round.push_back(measured(x, time_ns));
    }
    return round;
}

/// The only batch of a job: one round.
inline Batch ending(const Job& job, const Times& times) {
    return {.lease = job.lease, .number = 1, .round = round_of(times), .end = JobState::done};
}

class Site {
public:
    Site() { restart(); }

    [[nodiscard]] std::filesystem::path file() const { return folder_.path() / "results.db"; }
    [[nodiscard]] store::Connection open_file() const {
        return {file(), store::Connection::Mode::write};
    }
    void advance(std::int64_t time_ms) { now_ms_ += time_ms; }

    [[nodiscard]] service::ServiceOptions options(service::ServiceOptions::Mode mode) const {
        return {.database = file(),
                .mode = mode,
                .lease = std::chrono::milliseconds(lease_ms),
                .clock_ms = [this] { return now_ms_; }};
    }
    void restart(service::ServiceOptions::Mode mode = service::ServiceOptions::Mode::serving) {
        service.reset();
        service = std::make_unique<service::Service>(options(mode));
    }

    [[nodiscard]] std::string get(const std::string& target) const {
        return service->call({"GET", target});
    }
    [[nodiscard]] std::string post(const std::string& target, const std::string& body = "") const {
        return service->call({"POST", target, body});
    }

    /// An agent's platform has the agent's name, unless another is given.
    void join(const std::string& agent, const std::string& platform = "",
              const std::string& label = "") {
        const Platform offered = platform_named(platform.empty() ? agent : platform);
        identities_[agent] = identity_of(offered);
        const Hello hello{.agent = agent, .node = "node", .platforms = {offered}, .label = label};
        REQUIRE(decode<Welcome>(post("/v1/agents", encode(hello))).lease_s == lease_ms / 1000);
    }
    void leave(const std::string& agent) const { service->call({"DELETE", "/v1/agents/" + agent}); }

    [[nodiscard]] std::optional<Job> lease(const std::string& agent,
                                           std::optional<std::int64_t> sweep = {}) const {
        const LeaseRequest request{{identities_.at(agent)}, sweep};
        // Unlike `send`, this does not wait when there is no job.
        const service::Service::Answer answer =
            service->answer({"POST", "/v1/agents/" + agent + "/lease", encode(request)});
        REQUIRE_MESSAGE(answer.response.status == (answer.wants_to_wait ? 204 : 200),
                        answer.response.body);
        return answer.wants_to_wait ? std::nullopt
                                    : std::optional(decode<Job>(answer.response.body));
    }
    [[nodiscard]] Job take(const std::string& agent, JobKind kind = JobKind::tune) const {
        const std::optional<Job> job = lease(agent);
        REQUIRE(job);
        REQUIRE(job->kind == kind);
        return *job;
    }
    [[nodiscard]] bool renew(const std::string& agent, const Job& job) const {
        const std::string reply =
            post("/v1/agents/" + agent + "/heartbeat", encode(Heartbeat{{job.lease}}));
        // The renewal is stored before any later write.
        std::ignore = post("/v1/misses", encode(MissBatch{}));
        return decode<HeartbeatReply>(reply).revoked.empty();
    }
    void deliver(const Batch& batch) const {
        service->call({"POST", "/v1/batches", encode(batch)});
    }
    void tune(const std::string& agent, const Times& times) const {
        deliver(ending(take(agent), times));
    }

    /// Sweeps are numbered from 1.
    void submit(const SweepRequest& request = tiny()) const {
        service->call({"POST", "/v1/sweeps", encode(request)});
    }
    [[nodiscard]] SweepReport sweep(int id = 1) const {
        return decode<SweepReport>(get("/v1/sweeps/" + std::to_string(id)));
    }
    [[nodiscard]] SweepState cancel(int id = 1) const {
        return decode<SweepReport>(post("/v1/sweeps/" + std::to_string(id) + "/cancel")).state;
    }
    [[nodiscard]] BestReport best(const std::string& platform, const std::string& kernel = "tiny",
                                  const std::string& problem = "") const {
        return decode<BestReport>(get(make_target(
            "/v1/best", {{"kernel", kernel}, {"platform", platform}, {"problem", problem}})));
    }
    [[nodiscard]] MatrixReport matrix() const {
        return decode<MatrixReport>(get("/v1/matrix?kernel=tiny"));
    }
    [[nodiscard]] StatusReport status() const { return decode<StatusReport>(get("/v1/status")); }

private:
    TemporaryFolder folder_;
    std::int64_t now_ms_ = 1'000'000;
    std::map<std::string, std::string> identities_;

public:
    std::unique_ptr<service::Service> service;
};

} // namespace crosstune::testing
