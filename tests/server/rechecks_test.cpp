#include "schema/metric_names.hpp"
#include "tests/schema/refusal.hpp"
#include "tests/server/scripted_site.hpp"

#include <algorithm>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

/// Nodes of the platform `p`, each with an agent of its name. The best is x=2, with x=3 as its tie.
struct Nodes : Site {
    std::map<std::string, RunContext> software;

    Nodes() {
        start("a", "1");
        submit();
        run("a", take("a"), {{1, 200}, {2, 100}, {3, 101}, {4, 150}});
    }
    Welcome start(const std::string& node, const std::string& driver) {
        join(node, "p");
        software[node] = {{"driver", driver}, {"library /lib/libm.so.6", "same"}};
        return decode<Welcome>(post("/v1/agents", encode(Hello{.agent = node,
                                                               .node = node,
                                                               .platforms = {platform_named("p")},
                                                               .software = {software[node]}})));
    }
    void run(const std::string& node, const Job& job, const Times& times) {
        Batch batch = ending(job, times);
        batch.context = software[node];
        deliver(batch);
    }
    void recheck(const std::string& node, const Times& times = {{1, 200}, {2, 100}, {3, 101}}) {
        run(node, take(node, JobKind::cross_apply), times);
    }
};

} // namespace

TEST_CASE("a new driver makes a best stale, and a short round reports the slowdown") {
    Nodes site;
    CHECK(site.start("a", "1").libraries == std::vector<std::string>{"/lib/libm.so.6"});
    CHECK_FALSE(site.best("p").recheck);
    CHECK_FALSE(site.lease("a"));

    site.start("a", "2");
    site.start("a", "3");
    CHECK(site.best("p").stale);
    CHECK(site.status().rechecks.at(0).changes == std::vector<std::string>{"driver: 1 to 3"});
    const Job job = site.take("a", JobKind::cross_apply);
    CHECK(job.candidates == std::vector{point(3), point(2), point(1)});
    site.run("a", job, {{1, 300}, {2, 180}, {3, 150}});
    const BestReport best = site.best("p");
    CHECK_FALSE(best.stale);
    CHECK(best.settings == point(3));
    CHECK(best.recheck.value().slowdown == 1.5);
    CHECK(site.status().rechecks.at(0).earlier_time_ns == 100);
    CHECK_FALSE(site.lease("a"));

    site.start("a", "1");
    site.recheck("a");
    CHECK_FALSE(site.best("p").recheck.value().slowdown);
    CHECK(site.status().rechecks.empty());
}

TEST_CASE("identical nodes with different drivers cause one re-check, whoever takes it") {
    for (const std::string taker : {"a", "b"}) {
        Nodes site;
        site.start("b", "2");
        site.recheck(taker);
        CHECK(site.best("p").recheck.has_value() == (taker == "b"));
        for (const auto& [node, driver] :
             {std::pair{"a", "1"}, {"b", "2"}, {"a", "1"}, {"c", "2"}, {"d", "1"}}) {
            site.start(node, driver);
            CHECK_FALSE(site.best("p").stale);
            CHECK_FALSE(site.lease(node));
        }
        site.start("a", "2");
        CHECK(site.best("p").stale == (taker == "a"));
    }
}

TEST_CASE("a best stays stale through a round from before the change, and a failed re-check") {
    Nodes site;
    site.submit();
    const Job earlier = site.take("a");
    site.start("b", "2");
    site.run("a", earlier, {{1, 200}, {2, 100}});
    CHECK(site.best("p").stale);
    const Job job = site.take("b", JobKind::cross_apply);
    site.deliver({.lease = job.lease, .number = 1, .end = JobState::failed, .error = "no disk"});
    CHECK_FALSE(site.lease("b"));
    site.start("b", "2");
    CHECK_FALSE(site.lease("b"));
    CHECK(site.best("p").stale);
    site.start("a", "2");
    site.recheck("a");
    CHECK_FALSE(site.best("p").stale);
}

TEST_CASE("a library that nodes know only from their rounds is news as each of them changes") {
    Nodes site;
    const std::string library = "library /lib/libnew.so";
    site.start("b", "1");
    for (const char* node : {"a", "b"}) {
        site.software[node].insert({{"node", node}, {library, "1"}});
        site.submit();
        site.run(node, site.take(node), {{1, 200}, {2, 100}});
    }
    const auto upgrade = [&](const std::string& node) {
        const Hello hello{.agent = node,
                          .node = node,
                          .platforms = {platform_named("p")},
                          .software = {RunContext{{library, "2"}}}};
        site.service->call({"POST", "/v1/agents", encode(hello)});
    };
    upgrade("a");
    site.recheck("b");
    CHECK_FALSE(site.best("p").stale);
    upgrade("b");
    CHECK(site.best("p").stale);
}

TEST_CASE("a disturbed round shows no slowdown") {
    for (const int marked : {1, 2}) {
        Nodes site;
        site.start("a", "2");
        Batch batch = ending(site.take("a", JobKind::cross_apply), {{2, 180}});
        batch.context = site.software["a"];
        batch.round.front().metrics[busy_metric] = marked;
        site.deliver(batch);
        CHECK(site.best("p").recheck.value().slowdown.has_value() == (marked == 1));
    }
}

TEST_CASE("a sweep of a stale best runs its final round again, in place of the re-check") {
    Nodes site;
    site.start("a", "2");
    site.submit();
    const Job job = site.take("a");
    CHECK(std::ranges::count(job.known, false, &Known::settled) == 4);
    site.run("a", job, {{1, 200}, {2, 100}});
    CHECK_FALSE(site.best("p").stale);
    CHECK(site.open_file().integer("SELECT count(*) FROM jobs WHERE state <> 'done'") == 0);
}

TEST_CASE("a superseded version is marked, but not run again") {
    Nodes site;
    const std::string old = "tiny@" + site.best("p").version;
    site.submit(tiny("[1, 2]", "void tiny(); // edited\n"));
    CHECK(site.cancel(2) == SweepState::cancelled);
    site.start("a", "2");
    CHECK(site.best("p", old).stale);
    CHECK_FALSE(site.lease("a"));
}

TEST_CASE("another protocol is refused whatever its hello holds, and so is a malformed hello") {
    Site site;
    CHECK_REFUSED(site.post("/v1/agents", R"({"protocol": 3, "platforms": 7, "new": []})"),
                  "the agent speaks protocol 3 and the server 2; install the agent's release");
    CHECK_REFUSED(site.post("/v1/agents", R"({"protocol": 1})"), "install the server's release");
    Hello hello{.agent = "a", .platforms = {platform_named("a")}, .label = "two\nlines"};
    CHECK_REFUSED(site.post("/v1/agents", encode(hello)), "label");
    hello.label = "";
    hello.software.resize(2);
    CHECK_REFUSED(site.post("/v1/agents", encode(hello)), "software");

    site.join("a");
    site.open_file().run("UPDATE agents SET protocol = 0");
    CHECK_THROWS_AS(site.service->call({"POST", "/v1/agents/a/heartbeat", "{}"}), NotFound);
}
