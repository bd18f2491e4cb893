#include "agent/daemon/uploader.hpp"
#include "schema/json/wire.hpp"
#include "system/errors.hpp"
#include "tests/schema/temporary_folder.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <future>

using namespace crosstune;
using testing::TemporaryFolder;
using Numbers = std::vector<std::int64_t>;
namespace fs = std::filesystem;

namespace {

struct ScriptedServer : Transport {
    std::atomic<int> status = 204;
    /// Whether it leaves batches unanswered.
    std::atomic<bool> stalls = false;
    std::atomic<int> heartbeats = 0;
    Numbers received;

    Response send(const Request& request, const std::stop_token& stop) override {
        if (request.target.ends_with("/heartbeat")) {
            ++heartbeats;
            return {.body = "{}"};
        }
        while (stalls && !stop.stop_requested()) {
            sleep_for(Seconds(0.005), stop);
        }
        const int answer = status;
        if (answer == 204) {
            received.push_back(decode<Batch>(request.body).number);
        }
        return {answer, R"({"detail": "scripted"})", "application/problem+json"};
    }
};

std::int64_t files_in(const TemporaryFolder& folder) {
    return std::distance(fs::directory_iterator(folder.path()), {});
}

Batch batch_numbered(std::int64_t number) {
    return {.lease = "lease", .number = number, .measurements = {{.samples_ns = {1}}}};
}

} // namespace

TEST_CASE("a batch stays in the spool until it is acknowledged, and keeps its order") {
    const TemporaryFolder folder;
    ScriptedServer server;
    {
        daemon::Spool spool(folder.path());
        for (const std::int64_t number : {9, 10, 11}) {
            spool.add(batch_numbered(number));
        }
        server.status = 503;
        CHECK_THROWS_AS(spool.deliver(server, {}), Unavailable);
        server.status = 507;
        CHECK_THROWS_AS(spool.deliver(server, {}), StorageFull);
        server.status = 401;
        CHECK_THROWS_AS(spool.deliver(server, {}), Unauthorized);
        server.status = 403;
        spool.deliver(server, {});
    }
    CHECK(files_in(folder) == 3);
    CHECK(read_file(folder.path() / "lease-000000009.json")
              .starts_with(R"({"crosstune_spool":1,"lease":"lease",)"));
    server.status = 204;
    daemon::Spool(folder.path()).deliver(server, {});
    CHECK(server.received == Numbers{9, 10, 11});
    CHECK(files_in(folder) == 0);
}

TEST_CASE("a refused batch is set aside, and takes up room until it is removed") {
    const TemporaryFolder folder;
    ScriptedServer server;
    server.status = 400;
    daemon::Spool spool(folder.path(), 10);
    spool.add(batch_numbered(1));
    spool.deliver(server, {});
    CHECK(daemon::Spool(folder.path()).empty());
    CHECK(daemon::Spool(folder.path(), 10).is_full());
    CHECK(spool.is_full());
    CHECK(fs::remove(folder.path() / "lease-000000001.json.refused"));
    CHECK_FALSE(spool.is_full());
}

TEST_CASE("a file torn anywhere, or of a later format, is kept and holds up no other") {
    const std::string whole = encode(batch_numbered(1));
    Files files{{"b.json", R"({"crosstune_spool": 2})"},
                {"c.json", whole},
                {".old.partial", "{"},
                {".new.partial", "{"}};
    for (std::size_t size = 0; size < whole.size(); size += 37) {
        files["a" + std::to_string(size) + ".json"] = whole.substr(0, size);
    }
    const TemporaryFolder folder(files);
    fs::last_write_time(folder.path() / ".old.partial",
                        fs::file_time_type::clock::now() - std::chrono::hours(2));
    ScriptedServer server;
    daemon::Spool(folder.path()).deliver(server, {});
    CHECK(server.received == Numbers{1});
    CHECK(files_in(folder) == std::ssize(files) - 2);
    for (const char* kept : {"a0.json.torn", "a37.json.torn", "b.json", ".new.partial"}) {
        CHECK(fs::exists(folder.path() / kept));
    }
}

TEST_CASE(
    "results that cannot be written are delivered from memory, and progress is not piled up") {
    const TemporaryFolder folder(Files{{"file", ""}});
    ScriptedServer server;
    daemon::Spool spool(folder.path() / "file" / "no folder");
    for (std::int64_t number = 1; number < 1000; ++number) {
        spool.add({.lease = "lease", .number = number});
    }
    spool.add(batch_numbered(1000));
    spool.deliver(server, {});
    CHECK(server.received.size() < 20);
    CHECK(server.received.back() == 1000);
}

TEST_CASE("a full spool holds up the job, while heartbeats go on past a stalled batch") {
    const TemporaryFolder folder;
    ScriptedServer server;
    server.stalls = true;
    daemon::Uploader uploader(server, "/v1/agents/a", folder.path(), 10, Seconds(0.05));
    const std::stop_source job;
    uploader.hold("lease", job);
    auto submitted =
        std::async(std::launch::async, [&] { uploader.submit(batch_numbered(1), {}); });
    while (server.heartbeats < 5) {
        sleep_for(Seconds(0.005), {});
    }
    CHECK(submitted.wait_for(Seconds(0)) == std::future_status::timeout);
    server.stalls = false;
    submitted.get();
    CHECK(server.received == Numbers{1});

    server.status = 401;
    uploader.submit(batch_numbered(2), {});
    CHECK_THROWS_AS(uploader.catch_up({}), Unauthorized);
    CHECK(job.stop_requested());
    CHECK(files_in(folder) == 1);
}

TEST_CASE("pauses double up to the longest, differ between agents, and start over") {
    BackOff one(Seconds(3));
    BackOff other(Seconds(3));
    int alike = 0;
    for (int round = 0; round < 2; ++round) {
        for (const double span : {0.1, 0.2, 0.4, 0.8, 1.6, 3.0, 3.0}) {
            const double pause = one.next().count();
            CHECK(pause == doctest::Approx(std::clamp(pause, span / 2, span)));
            alike += pause == other.next().count() ? 1 : 0;
        }
        one.reset();
        other.reset();
    }
    CHECK(alike == 0);
}
