// Searches that agents share, and what a job is given to learn from.
#include "tests/server/scripted_site.hpp"

using namespace crosstune;
using namespace crosstune::testing;

namespace {

/// Two agents of one platform, each holding a share of the only job.
struct Shared : Site {
    Shared() {
        join("first", "a");
        join("second", "a");
        submit();
        const Job whole = take("first");
        REQUIRE(whole.agents == 2);
        deliver({.lease = whole.lease,
                 .number = 1,
                 .measurements = {measured(1, 50)},
                 .progress = {.counts = {{"ok", 1}}},
                 .end = JobState::queued,
                 .shares = {{0, 0, 2, {.seconds = 3}}, {0, 1, 2, {.seconds = 3}}}});
        first = take("first");
        second = take("second");
    }

    void finish(const Job& share, std::int64_t x, JobState end = JobState::done) const {
        deliver({.lease = share.lease,
                 .number = 1,
                 .measurements = {measured(x, 10)},
                 .progress = {.counts = {{"ok", 1}}},
                 .end = end});
    }

    Job first;
    Job second;
};

} // namespace

TEST_CASE_FIXTURE(Shared, "shares run at once, and their job comes back with all they measured") {
    CHECK(first.share.value().index == 0);
    CHECK(second.share.value().index == 1);
    submit();
    finish(first, 2);
    CHECK_FALSE(lease("first"));
    REQUIRE(sweep().results.size() == 1);
    CHECK(sweep().results[0].state == JobState::leased);
    CHECK(sweep().results[0].counts.at("ok") == 2);

    finish(second, 3);
    const Job whole = take("second");
    CHECK((!whole.share && whole.known.size() == 3 && whole.waves == 1 && whole.spent_s == 3));
    Batch last = ending(whole, {{1, 50}, {2, 10}});
    last.progress = {.counts = {{"ok", 3}}, .reused = 3};
    deliver(last);
    CHECK(sweep().state == SweepState::done);
    CHECK(sweep().results[0].reused == 0);
}

TEST_CASE_FIXTURE(Shared, "a share whose agent is lost is reissued before its job comes back") {
    finish(first, 2);
    leave("second");
    CHECK(take("first").share.value().index == 1);
}

TEST_CASE_FIXTURE(Shared, "after a share has failed, its job goes on alone") {
    finish(first, 2, JobState::failed);
    finish(second, 3);
    CHECK(take("first").agents == 1);
}

TEST_CASE_FIXTURE(Shared, "cancelling a sweep revokes its shares") {
    CHECK(cancel() == SweepState::cancelled);
    CHECK_FALSE(renew("second", second));
    CHECK_FALSE(lease("first"));
}

TEST_CASE_FIXTURE(Site, "a job learns from other platforms, problems and versions, unless cold") {
    join("a");
    join("b");
    submit(on({"a"}));
    const Job job = take("a");
    CHECK(job.histories.empty());
    Batch batch = ending(job, {{1, 70}});
    batch.measurements = {measured(1, 50), measured(2, 60), measured(3, 0)};
    batch.measurements[1].metrics["slowdown"] = 2;
    deliver(batch);

    const auto histories = [&](const std::string& agent, const SweepRequest& request) {
        submit(on({agent}, request));
        const Job next = take(agent);
        deliver({.lease = next.lease, .number = 1, .end = JobState::failed});
        return next.histories;
    };
    const History history = histories("b", tiny()).at(0);
    CHECK(history.name == "a");
    REQUIRE(history.rows.size() == 3);
    CHECK((history.rows[0].values.at(0) == Value{2L} && history.rows[0].time_ns == 30));
    CHECK((history.rows[1].time_ns == 50 && history.rows[2].time_ns == 0));

    SweepRequest request = tiny();
    request.problems = {{{"n", 9}}};
    CHECK(histories("a", request).at(0).name == "a at n=8");
    CHECK(histories("a", tiny("[1, 2]", "void tiny(int);\n")).size() == 1);
    CHECK(histories("a", tiny("[1, 2]", "void tiny();\n", {{"name", R"("other")"}})).empty());
    request.cold = true;
    CHECK(histories("b", request).empty());
}

TEST_CASE_FIXTURE(Site, "the best, its gain and the sweep's report follow the objective") {
    const auto scored_by = [](const std::string& value) {
        return tiny("[1, 2, 3, 4]", "void tiny();\n",
                    {{"objective",
                      R"({"name": "rate", "higher_is_better": true, "value": ")" + value + "\"}"}});
    };
    join("a");
    submit(scored_by("x * n / time_ns"));
    tune("a", {{1, 10}, {2, 8}, {4, 10}});
    CHECK(best("a").settings == point(4));
    CHECK(best("a").gain == 4);
    CHECK(sweep().results[0].objective == "rate");
    CHECK(sweep().results[0].objective_value.value() == doctest::Approx(3.2));
    CHECK_REFUSED(submit(scored_by("-time_ns")), "objective.value: is -1000000 at x=1");
}
