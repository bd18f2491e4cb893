#include "tests/server/scripted_site.hpp"

using namespace crosstune;
using namespace crosstune::testing;

namespace {

/// Two agents of one platform, the first of which holds the only job.
struct Leased : Site {
    Leased() {
        join("first", "a");
        join("second", "a");
        submit();
        job = take("first");
    }
    Job job;
};

using Names = std::vector<std::string>;

} // namespace

TEST_CASE_FIXTURE(Leased, "a lease lasts as long as it is renewed") {
    for (int i = 0; i < 3; ++i) {
        advance(lease_ms - 1);
        CHECK_FALSE(lease("second"));
        CHECK(renew("first", job));
    }
    CHECK_FALSE(renew("second", job));
    CHECK(sweep().results.at(0).state == JobState::leased);
}

TEST_CASE_FIXTURE(Leased, "a job whose lease runs out is reissued with what it had measured") {
    deliver({.lease = job.lease, .number = 1, .measurements = round_of({{1, 100}, {2, 0}})});
    advance(lease_ms);
    CHECK(sweep().state == SweepState::waiting);
    const Job again = take("second");
    CHECK(again.lease != job.lease);
    REQUIRE(again.known.size() == 2);
    CHECK(again.known[0].time_ns == 100);
    CHECK(again.known[1].status == Status::crash);
    CHECK_FALSE(renew("first", job));
}

TEST_CASE_FIXTURE(Leased, "a job that loses every agent fails in the end") {
    int reissued = 0;
    for (advance(lease_ms); reissued < 100 && lease("second"); advance(lease_ms)) {
        ++reissued;
    }
    CHECK(reissued == 19);
    CHECK(sweep().state == SweepState::failed);
    CHECK(sweep().results.at(0).error.value().starts_with("20 agents in a row"));
}

TEST_CASE_FIXTURE(Leased, "a late batch keeps its measurements and has no say in the job") {
    advance(lease_ms);
    const Job again = take("second");
    deliver({.lease = job.lease,
             .number = 1,
             .measurements = {measured(1, 100)},
             .end = JobState::failed});
    CHECK(status().measurements == 1);
    CHECK(renew("second", again));
    CHECK(sweep().state == SweepState::running);
}

TEST_CASE_FIXTURE(Leased, "a late round cannot unseat a best that it never met") {
    advance(lease_ms);
    tune("second", {{1, 100}, {2, 50}});
    deliver(ending(job, {{1, 100}, {3, 80}}));
    CHECK(best("a").settings == point(2));
}

TEST_CASE_FIXTURE(Leased, "a best that a late batch shows to fail is withdrawn, then replaced") {
    advance(lease_ms);
    tune("second", {{1, 100}, {2, 50}, {3, 60}});
    deliver({.lease = job.lease, .number = 1, .measurements = {measured(2, 0)}});
    CHECK(best("a").match == Match::by_default);
    submit();
    const Job again = take("second");
    CHECK_FALSE(again.known.at(2).settled);
    deliver(ending(again, {{1, 100}, {3, 60}}));
    CHECK(best("a").settings == point(3));
}

TEST_CASE_FIXTURE(Leased, "a repeated batch changes nothing, even after a restart") {
    const Batch batch = ending(job, {{1, 100}, {2, 50}});
    deliver(batch);
    const std::string before = get("/v1/status");
    deliver(batch);
    restart();
    deliver(batch);
    CHECK(get("/v1/status") == before);
    CHECK(status().measurements == 2);
}

TEST_CASE_FIXTURE(Leased, "a batch that cannot be true is refused whole") {
    Batch batch = ending(job, {{1, 100}, {2, -5}});
    batch.measurements = {measured(3, 70)};
    CHECK_REFUSED(deliver(batch), "x=2");
    CHECK_REFUSED(deliver({.lease = job.lease, .end = JobState::cancelled}), "end:");
    CHECK_THROWS_AS(deliver({.lease = "never granted"}), NotFound);
    CHECK(status().measurements == 0);
    deliver(ending(job, {{1, 100}}));
    CHECK(sweep().state == SweepState::done);
}

TEST_CASE_FIXTURE(Leased, "a job is free at once when it is handed back or its agent leaves") {
    deliver({.lease = job.lease, .number = 1, .end = JobState::queued});
    CHECK(lease("second"));
    CHECK_FALSE(lease("first"));
    leave("second");
    CHECK(lease("first"));
}

TEST_CASE_FIXTURE(Leased, "cancelling revokes the lease and keeps what was measured") {
    CHECK(cancel() == SweepState::cancelled);
    CHECK_FALSE(renew("first", job));
    deliver({.lease = job.lease,
             .number = 1,
             .measurements = {measured(1, 100)},
             .end = JobState::queued});
    CHECK_FALSE(lease("second"));
    submit();
    CHECK(take("second").known.size() == 1);
}

TEST_CASE_FIXTURE(Leased, "cancelling leaves a sweep that has ended as it is") {
    deliver(ending(job, {{1, 100}}));
    CHECK(cancel() == SweepState::done);
    CHECK_THROWS_AS(static_cast<void>(cancel(2)), NotFound);
}

TEST_CASE_FIXTURE(Leased, "time that the server was away does not count against a lease") {
    advance(10 * lease_ms);
    restart();
    CHECK_FALSE(lease("second"));
    CHECK(renew("first", job));
    deliver(ending(job, {{1, 100}}));
    CHECK(sweep().state == SweepState::done);
}

TEST_CASE_FIXTURE(Leased, "two jobs of one series are never out at once") {
    submit();
    CHECK_FALSE(lease("second"));
    deliver(ending(job, {{1, 100}, {2, 50}}));
    CHECK_FALSE(lease("second", 1));
    CHECK(lease("second", 2).value().best == point(2));
}

TEST_CASE_FIXTURE(Site, "a job that cannot be read fails without blocking the queue") {
    join("a");
    submit();
    submit();
    open_file().run("UPDATE sweeps SET search = 'damaged' WHERE id = 1");
    tune("a", {{1, 100}});
    CHECK(sweep(1).state == SweepState::failed);
    CHECK(sweep(1).results.at(0).error);
    CHECK(sweep(2).state == SweepState::done);
}

TEST_CASE_FIXTURE(Leased, "a batch still lands after the same files have made a newer version") {
    open_file().run("UPDATE kernels SET version = 'earlier'");
    submit();
    deliver(ending(job, {{1, 100}, {2, 50}}));
    CHECK(sweep(1).version == "earlier");
    CHECK(best("a", "tiny@earlier").settings == point(2));
    CHECK(best("a").match == Match::by_default);
}

TEST_CASE_FIXTURE(Site, "a bad sweep is refused, and leaves nothing behind") {
    join("a");
    CHECK_REFUSED(submit({}), R"(give "kernel")");
    CHECK_REFUSED(submit({.kernel = "triadd"}), R"(did you mean "triad")");
    CHECK_REFUSED(submit(on({"zz"})), "unknown platform");
    CHECK_REFUSED(submit(tiny("[2, 3]")), "default");
    CHECK_REFUSED(post("/v1/sweeps", R"({"kernal": "triad"})"), "kernal");
    const auto with = [](auto member, const auto& value) {
        SweepRequest request = tiny();
        request.*member = value;
        return request;
    };
    CHECK_REFUSED(submit(with(&SweepRequest::strategy, "guess")), "guess");
    CHECK_REFUSED(submit(with(&SweepRequest::budget, Value("soon"))), "budget");
    CHECK_REFUSED(submit(with(&SweepRequest::only, Settings{{"y", true}})), "y");
    CHECK_REFUSED(submit(with(&SweepRequest::problems, std::vector{Problem{{"m", 1}}})), "no size");
    CHECK_REFUSED(submit(with(&SweepRequest::problems, std::vector{Problem{{"n", 1 << 30}}})),
                  "of memory");
    CHECK(status().sweeps.empty());
    CHECK(decode<KernelsReport>(get("/v1/kernels")).kernels.empty());
}

TEST_CASE_FIXTURE(Site, "a sweep that no agent can serve says so") {
    CHECK_THROWS_AS(submit(), Conflict);
    join("a");
    advance(lease_ms);
    CHECK_THROWS_WITH_AS(submit(), doctest::Contains("no agent"), Conflict);
    submit(on({"a"}));
    CHECK(sweep().state == SweepState::waiting);
    CHECK(sweep().unserved == Names{"a"});
    join("a");
    CHECK(sweep().state == SweepState::running);
    CHECK(sweep().unserved.empty());
}

TEST_CASE_FIXTURE(Site, "a sweep has one job for each distinct problem and platform") {
    join("a");
    join("b");
    SweepRequest request = on({"a", "b", "a"});
    request.problems = {{}, {{"n", 8}}, {{"n", 16}}};
    request.budget = std::int64_t{3};
    submit(request);
    CHECK(sweep().results.size() == 4);
    const Job job = take("b");
    CHECK(job.platform == identity_of(platform_named("b")));
    CHECK(job.search.budget.evaluations == 3);
    CHECK(decode<Bundle>(get("/v1/bundles/" + job.bundle)).files == request.bundle->files);
    CHECK(take("b").problem == Problem{{"n", 16}});
}

TEST_CASE_FIXTURE(Leased, "a sweep ends as its jobs do") {
    SUBCASE("with a best") {
        deliver(ending(job, {{1, 100}, {2, 50}}));
        CHECK(sweep().state == SweepState::done);
        CHECK(sweep().results.at(0).settings == point(2));
        CHECK(sweep().results.at(0).default_time_ns == 100);
        CHECK(sweep().results.at(0).gain == 2);
    }
    SUBCASE("with no correct variant") {
        deliver({.lease = job.lease,
                 .measurements = round_of({{1, 0}, {2, 0}}),
                 .end = JobState::done});
        CHECK(sweep().state == SweepState::failed);
        CHECK_THROWS_WITH_AS(static_cast<void>(best("a")), doctest::Contains("signal 11"),
                             NotFound);
    }
    SUBCASE("with a fault") {
        deliver({.lease = job.lease, .end = JobState::failed, .error = "no compiler"});
        CHECK(sweep().state == SweepState::failed);
        CHECK(sweep().results.at(0).error == "no compiler");
    }
}

TEST_CASE_FIXTURE(Leased, "a sweep stays done when a wider one finds a best outside its space") {
    deliver(ending(job, {{1, 100}, {2, 50}}));
    submit(tiny("[1, 2, 3, 4, 5]"));
    tune("first", {{1, 100}, {2, 50}, {5, 25}});
    CHECK(sweep(1).state == SweepState::done);
    CHECK(sweep(1).results.at(0).settings == point(2));
    CHECK(sweep(2).results.at(0).settings == point(5));
}
