#include "schema/reports/fleet.hpp"
#include "schema/reports/summary.hpp"
#include "tests/server/scripted_site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

struct Browsed : Site {
    /// `rows` are of x, y, the status and the time.
    void import(const std::string& platform, const std::string& rows) const {
        service->call({"POST",
                       make_target("/v1/imports", {{"kernel", "k"}, {"platform", platform}}),
                       "x,y,status,time_ns\n" + rows});
    }
    [[nodiscard]] MeasurementPage page(Query query) const {
        query["kernel"] = "k";
        return decode<MeasurementPage>(get(make_target("/v1/measurements", query)));
    }
    [[nodiscard]] PlatformSummary summary(const std::string& kernel) const {
        return decode<SummaryReport>(get("/v1/summary?kernel=" + kernel)).platforms.at(0);
    }
    [[nodiscard]] Revision revision() const {
        const std::string event = get("/v1/events");
        return decode<Revision>(event.substr(event.find('{')));
    }
};

/// Times from 1 to 7 with many ties, and every fifth a crash.
std::string rows_between(int first, int end) {
    std::string rows;
    for (int x = first; x < end; ++x) {
        rows += x % 5 == 4 ? fmt::format("{},0.5,crash,\n", x)
                           : fmt::format("{},{}.0,ok,{}\n", x, x % 2, 7 - x * 3 % 7);
    }
    return rows;
}

using Numbers = std::vector<std::int64_t>;

Numbers xs_of(const MeasurementPage& page) {
    Numbers xs;
    for (const MeasurementEntry& entry : page.measurements) {
        xs.push_back(x_of(entry.settings));
    }
    return xs;
}

} // namespace

TEST_CASE_FIXTURE(Browsed, "pages repeat and skip nothing, though measurements arrive between") {
    int stored = 30;
    import("a", rows_between(0, stored));
    for (const char* order : {"oldest", "newest", "time"}) {
        CAPTURE(order);
        const Numbers whole = xs_of(page({{"order", order}}));
        const int before = stored;
        Numbers paged;
        Query query{{"order", order}, {"limit", "7"}};
        for (bool more = true; more; ++stored) {
            const MeasurementPage one = page(query);
            CHECK(one.total == stored);
            std::ranges::copy_if(xs_of(one), std::back_inserter(paged),
                                 [before](auto x) { return x < before; });
            more = one.next.has_value();
            query["after"] = std::to_string(one.next.value_or(0));
            import("b", rows_between(stored, stored + 1));
        }
        CHECK(std::ssize(whole) == before);
        CHECK(paged == whole);
    }
}

TEST_CASE_FIXTURE(Browsed,
                  "measurements are ordered, and filtered by platform, status and values") {
    import("b", rows_between(0, 6));
    import("a", rows_between(6, 10));
    CHECK(xs_of(page({{"platforms", "a"}, {"order", "newest"}})) == Numbers{9, 8, 7, 6});
    CHECK(xs_of(page({{"platforms", "b"}, {"order", "time"}})) == Numbers{2, 1, 3, 5, 0, 4});
    CHECK(page({{"platforms", "a,b"}}).total == 10);
    CHECK(xs_of(page({{"status", "crash,timeout"}})) == Numbers{4, 9});
    CHECK(xs_of(page({{"settings", R"({"y": 1})"}})) == Numbers{1, 3, 5, 7});
    CHECK(xs_of(page({{"settings", R"({"y": 1.0, "x": 3})"}})) == Numbers{3});
    CHECK(page({{"settings", R"({"y": "1"})"}}).total == 0);
}

TEST_CASE_FIXTURE(Browsed, "a summary counts each point once, by its latest status") {
    import("a",
           "1,0,ok,100\n2,0,ok,40\n3,0,ok,10\n4,0,crash,\n5,0,crash,\n2,0,ok,20\n3,0,timeout,\n");
    const PlatformSummary a = summary("k");
    CHECK(a.counts == std::map<std::string, std::int64_t>{{"ok", 2}, {"crash", 2}, {"timeout", 1}});
    CHECK(a.histogram.at(10) == 1);
    CHECK(a.histogram.back() == 1);
    REQUIRE(a.improvements.size() == 2);
    CHECK(a.improvements[1].evaluation == 2);
    CHECK(a.improvements[1].time_ns == best("a", "k").time_ns);
    REQUIRE(a.failures.size() == 2);
    CHECK(a.failures[0].points == 2);
    CHECK(x_of(a.failures[0].settings) == 4);
}

TEST_CASE_FIXTURE(Browsed, "a large table is sampled from its fastest point to its failures") {
    import("a", rows_between(0, 3000));
    const PlatformSummary a = summary("k");
    CHECK(std::accumulate(a.histogram.begin(), a.histogram.end(), std::int64_t{0}) == 2400);
    REQUIRE(a.sample.size() == 500);
    CHECK(a.sample.front().time_ns == 1);
    const auto failed = std::ranges::count(a.sample, Status::crash, &SampledPoint::status);
    CHECK(failed == doctest::Approx(450.0 / 5).epsilon(0.05));
}

TEST_CASE_FIXTURE(Browsed, "the queue, the agents and the revision follow a job's life") {
    join("a");
    join("b");
    submit();
    leave("b");
    const Revision queued = revision();
    const Job job = take("a");
    const auto queue = [this] { return decode<QueueReport>(get("/v1/queue")).jobs; };
    const std::vector<OpenJob> jobs = queue();
    REQUIRE(jobs.size() == 2);
    CHECK((jobs[0].state == JobState::leased && jobs[0].node == "node" && jobs[0].served));
    CHECK((jobs[1].platform == "b" && !jobs[1].node && !jobs[1].served));
    CHECK(jobs[1].sweeps == Numbers{1});
    CHECK(decode<AgentsReport>(get("/v1/agents")).agents.at(0).jobs == Numbers{jobs[0].id});
    const Revision leased = revision();
    CHECK(leased.work != queued.work);
    CHECK(leased.results == queued.results);

    advance(lease_ms);
    CHECK(queue().at(0).state == JobState::queued);
    CHECK(decode<AgentsReport>(get("/v1/agents")).agents.empty());
    CHECK(revision().work != leased.work);
    deliver(ending(job, {{1, 100}, {2, 50}}));
    CHECK(revision().results != leased.results);
    CHECK(summary("tiny").points == 2);
}
