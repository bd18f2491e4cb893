// What look-ups are answered from. The times here are made up.
#include "schema/reports/upkeep.hpp"
#include "system/random.hpp"
#include "tests/server/scripted_results.hpp"

#include <fmt/core.h>

using namespace crosstune;
using namespace crosstune::testing;

TEST_CASE_FIXTURE(Results, "a file that is brought up to date equals one that is made anew") {
    Random random(4);
    for (int step = 0; step < 40; ++step) {
        const std::string platform = fmt::format("cpu {}", random.below(1 + step / 8));
        const std::int64_t n = std::int64_t{12} << random.below(6);
        Times times;
        for (std::int64_t x = 1; x <= 24; ++x) {
            times[x] = random.below(step % 7 == 6 ? 1 : 9) == 0
                           ? 0
                           : 100.0 + static_cast<double>(random.below(400));
        }
        import(platform, fmt::format("n={}", n), times);
        sweep_on(platform, n, times, tiny(step < 30 ? "\"range(1, 25)\"" : "\"range(1, 20)\""));
        service::Service fresh(options(service::ServiceOptions::Mode::reading));
        for (const char* kernel : {"k", "tiny"}) {
            const std::string target =
                make_target("/v1/export", {{"kernel", kernel}, {"format", "settings"}});
            REQUIRE(get(target) == fresh.call({"GET", target}));
        }
    }
}

TEST_CASE_FIXTURE(Results, "a large kernel's answers follow each batch, and outlast a restart") {
    const auto request = [] { return tiny("\"range(1, 25)\""); };
    Random random(6);
    const auto times_with_best = [&random](std::int64_t best) {
        Times times;
        for (std::int64_t x = 1; x <= 24; ++x) {
            times[x] = x == best ? 50 : 100.0 + static_cast<double>(random.below(400));
        }
        return times;
    };
    for (std::int64_t n = 100; n < 2400; n += 100) {
        for (const char* platform : {"cpu 1", "cpu 2", "other"}) {
            sweep_on(platform, n, times_with_best(2), request());
        }
    }
    for (std::int64_t best = 3; best < 12; ++best) {
        const std::int64_t n = 100 * (1 + static_cast<std::int64_t>(random.below(26)));
        sweep_on("cpu 1", n, times_with_best(best), request());
        CHECK(ask("tiny", "cpu 1", fmt::format("n={}", n)).settings == point(best));
        CHECK(ask("tiny", "cpu 1", fmt::format("n={}", n + 1)).settings == point(best));
    }
    REQUIRE(ask("tiny", "cpu 2", "n=2001").settings == point(2));
    sweep_on("cpu 2", 100, {{1, 100}, {2, 0}}, request());
    CHECK(ask("tiny", "cpu 2", "n=2001").settings != point(2));
    CHECK(ask("tiny", "other", "n=2001").settings == point(2));

    // An import is answered only once every summary is up to date.
    import("i", "n=1", {{1, 1}});
    const std::string file = exported("tiny");
    const std::string answer = encode(ask("tiny", "new", "n=333"));
    restart();
    CHECK(open_file().integer("SELECT count(*) FROM problem_summaries") >= 23);
    CHECK(encode(ask("tiny", "new", "n=333")) == answer);
    CHECK(exported("tiny") == file);
    restart(service::ServiceOptions::Mode::reading);
    open_file().script("DELETE FROM problem_summaries; DELETE FROM series_summaries");
    CHECK(exported("tiny") == file);
}

TEST_CASE_FIXTURE(Results, "a withdrawn wrong result does not come back with a stored summary") {
    import("a", "n=1", {{2, 5}});
    import("a", "n=500", {{1, 1}, {2, 5}});
    std::string text = "kernel,platform,problem,x,time_ms,status\nk,b,n=1,1,,wrong_result\n";
    for (int n = 1; n < 70; ++n) {
        text += fmt::format("k,b,n={},2,1,ok\n", n);
    }
    std::ignore = post("/v1/imports?file=b.csv", text);
    REQUIRE(ask("k", "a", "n=501").settings == point(2));
    std::ignore = post("/v1/import-withdrawals", encode(ImportWithdrawRequest{"b.csv", "faulty"}));
    restart();
    CHECK(ask("k", "a", "n=501").settings == point(1));
}

TEST_CASE_FIXTURE(Results, "an answer from memory is the one that the database gives") {
    sweep_on("a", 12, {{1, 100}, {2, 90}, {3, 52}, {4, 50}}, dividing());
    sweep_on("b", 1000, {{1, 100}, {2, 50}, {4, 0}}, dividing());
    std::ignore = post("/v1/aliases?alias=z&platform=a");
    std::ignore = ask("tiny", "new");
    service::Service fresh(options(service::ServiceOptions::Mode::reading));
    const service::Caller caller{.is_own_user = true};
    for (const char* platform : {"a", "b", "z", "new"}) {
        for (const char* problem : {"", "n=12", "n=15", "n=1000", "m=1"}) {
            const Request request{"GET", make_target("/v1/best", {{"kernel", "tiny"},
                                                                  {"platform", platform},
                                                                  {"problem", problem}})};
            const auto at_once = service->answer_at_once(request, caller);
            REQUIRE_MESSAGE(at_once, request.target);
            CHECK(at_once->response.body == fresh.answer(request).response.body);
        }
    }
    sweep_on("a", 12, {{1, 10}, {4, 50}}, dividing());
    CHECK_FALSE(
        service->answer_at_once({"GET", "/v1/best?kernel=tiny&platform=a&problem=n=12"}, caller));
}

TEST_CASE_FIXTURE(Results, "neither a heartbeat nor a look-up waits for a long write") {
    sweep_on("a", 12, {{1, 100}, {2, 50}});
    join("a");
    submit();
    const Job job = take("a");
    store::Connection other = open_file();
    other.run("BEGIN IMMEDIATE");
    const std::string reply = post("/v1/agents/a/heartbeat", encode(Heartbeat{{job.lease, "old"}}));
    CHECK(decode<HeartbeatReply>(reply).revoked == std::vector<std::string>{"old"});
    CHECK(ask("tiny", "a", "n=13").settings == point(2));
    other.run("ROLLBACK");
}
