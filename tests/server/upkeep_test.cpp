#include "schema/reports/upkeep.hpp"
#include "server/upkeep/instant.hpp"
#include "system/random.hpp"
#include "tests/server/scripted_site.hpp"

#include <doctest/doctest.h>

namespace crosstune::testing {
namespace {

const std::string twelve = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]";

Batch from_node(Batch batch, const std::string& node, std::int64_t at_ms = 500'000) {
    batch.context = {{"node", node}};
    for (auto* list : {&batch.measurements, &batch.round}) {
        for (Measurement& entry : *list) {
            entry.measured_at_ms = at_ms;
        }
    }
    return batch;
}

/// Random times for whatever is asked, with failures that come and go.
bool work_at_random(const Site& site, const std::string& agent, const std::string& node,
                    Random& random) {
    const std::optional<Job> job = site.lease(agent);
    if (!job) {
        return false;
    }
    const auto draw = [&random](std::int64_t x) {
        return measured(x, random.below(7) == 0 ? 0 : 100.0 + static_cast<double>(random.below(9)));
    };
    Batch batch{.lease = job->lease, .number = 1, .end = JobState::done};
    for (const Settings& settings : job->candidates) {
        batch.round.push_back(draw(x_of(settings)));
    }
    for (std::int64_t x = 1; job->kind == JobKind::tune && x <= 12; ++x) {
        batch.measurements.push_back(draw(x));
        if (random.below(4) == 0 || job->best == point(x)) {
            batch.round.push_back(draw(x));
        }
    }
    site.deliver(from_node(batch, node));
    return true;
}

void sweep_at_random(const Site& site, const std::string& node, Random& random) {
    site.submit(tiny(twelve));
    while (work_at_random(site, "a", node, random) || work_at_random(site, "b", "good", random)) {
    }
}

std::string answers(const Site& site) {
    return encode(site.best("a")) + encode(site.best("b")) + encode(site.matrix());
}

bool is_sound(const Site& site) { return decode<IntegrityReport>(site.get("/v1/integrity")).sound; }

PruneReport prune(const Site& site, const PruneRequest& request) {
    return decode<PruneReport>(site.post("/v1/prunings", encode(request)));
}

Withdrawal withdraw(const Site& site, const WithdrawRequest& request) {
    return decode<Withdrawal>(site.post("/v1/withdrawals", encode(request)));
}

void undo(const Site& site, const Withdrawal& withdrawal) {
    site.service->call({"DELETE", "/v1/withdrawals/" + std::to_string(withdrawal.id)});
}

} // namespace

TEST_CASE("an instant is a date, a time in UTC or an age") {
    CHECK(upkeep::parse_instant("x", "1970-01-02", 0) == 86'400'000);
    CHECK(upkeep::parse_instant("x", "1970-01-01T00:01", 0) == 60'000);
    CHECK(upkeep::parse_instant("x", "1970-01-01T00:01:02Z", 0) == 62'000);
    CHECK(upkeep::parse_instant("x", "1.5h", 6'000'000) == 600'000);
    for (const char* text : {"", "90", "-1d", "nand", "1e99d", "2026-02-31", "2026-1-1", "Z",
                             "2026-01-01T25:00", "2026-01-01T10:00+01"}) {
        CHECK_THROWS_AS(upkeep::parse_instant("x", text, 0), InputError);
    }
}

TEST_CASE("pruning changes no best and no matrix, and an undone withdrawal changes nothing") {
    std::int64_t removed = 0;
    for (int seed = 1; seed <= 12; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        Site site;
        site.join("a");
        site.join("b");
        for (const char* node : {"good", "bad", "good"}) {
            sweep_at_random(site, node, random);
        }
        const std::string before = answers(site);
        const std::string rows = site.get("/v1/measurements?kernel=tiny&limit=1000");
        const Withdrawal withdrawal = withdraw(site, {.node = "bad"});
        CHECK(is_sound(site));
        CHECK(site.get("/v1/measurements?kernel=tiny&limit=1000").find("bad") == std::string::npos);
        undo(site, withdrawal);
        CHECK(site.get("/v1/measurements?kernel=tiny&limit=1000") == rows);
        CHECK(answers(site) == before);

        const std::int64_t stored = site.status().measurements;
        CHECK(prune(site, {.before = "1h"}).removed == 0);
        const std::int64_t foreseen = prune(site, {.before = "0s", .dry_run = true}).removed;
        CHECK(site.status().measurements == stored);
        CHECK(prune(site, {.before = "0s"}).removed == foreseen);
        CHECK(site.status().measurements == stored - foreseen);
        CHECK(answers(site) == before);
        CHECK(is_sound(site));
        removed += foreseen;
    }
    CHECK(removed > 50);
}

TEST_CASE("pruning leaves a series that is being tuned, and refuses a key that it does not know") {
    Site site;
    site.join("a");
    site.submit();
    const Job job = site.take("a");
    site.deliver({.lease = job.lease, .number = 1, .measurements = round_of({{1, 5}, {2, 6}})});
    const PruneReport report = prune(site, {.before = "0s"});
    CHECK(report.busy == 1);
    CHECK(report.removed == 0);
    CHECK_THROWS_AS(std::ignore = site.post("/v1/prunings", R"({"before":"0s","dryrun":true})"),
                    InputError);
    CHECK_THROWS_AS(prune(site, {.before = "0s", .kernel = "tinny"}), NotFound);
}

TEST_CASE("a withdrawn node's best gives way, also to results that were still in its spool") {
    Site site;
    site.join("a");
    site.submit();
    site.deliver(from_node(ending(site.take("a"), {{1, 100}, {2, 50}}), "good"));
    site.submit();
    const Job job = site.take("a");
    site.deliver(from_node(ending(job, {{2, 50}, {3, 1}}), "bad"));
    REQUIRE(site.best("a").settings == point(3));

    CHECK_THROWS_WITH_AS(withdraw(site, {.node = "bat"}), doctest::Contains("did you mean"),
                         NotFound);
    CHECK_THROWS_AS(withdraw(site, {.node = "bad", .since = "1s"}), NotFound);
    CHECK_THROWS_AS(withdraw(site, {.node = "bad", .until = "2999-01-01"}), InputError);
    const Withdrawal foreseen = withdraw(site, {.node = "bad", .dry_run = true});
    CHECK(site.best("a").settings == point(3));
    const Withdrawal withdrawal = withdraw(site, {.node = "bad"});
    for (const Withdrawal& report : {foreseen, withdrawal}) {
        CHECK(report.measurements == 2);
        CHECK(report.changed_bests.at(0).was == point(3));
        CHECK(report.changed_bests.at(0).now == point(2));
    }
    CHECK(site.best("a").settings == point(2));
    CHECK(site.open_file().integer("SELECT min(time_ns) FROM records") == 50);

    Batch late = from_node(ending(job, {{2, 50}, {4, 2}}), "bad");
    late.number = 2;
    site.deliver(late);
    CHECK(site.best("a").settings == point(2));
    site.advance(1000);
    site.submit();
    site.deliver(from_node(ending(site.take("a"), {{1, 20}, {2, 50}}), "bad", 1'000'500));
    CHECK(site.best("a").settings == point(1));

    undo(site, withdrawal);
    CHECK(site.status().measurements == 8);
    CHECK(site.best("a").settings == point(1));
}

TEST_CASE("a best that only a withdrawn node had checked is stale again") {
    Site site;
    site.join("a");
    site.submit();
    site.deliver(from_node(ending(site.take("a"), {{1, 100}, {2, 50}}), "good"));
    site.open_file().script(
        "INSERT INTO rechecks (series, earlier, later, wanted, noticed_ms, earlier_time_ns) "
        R"(VALUES (1, '{"driver":"1"}', '{"driver":"2"}', 1, 0, 50))");
    site.join("b", "a");
    site.deliver(from_node(ending(site.take("a", JobKind::cross_apply), {{2, 90}}), "bad"));
    REQUIRE_FALSE(site.best("a").stale);
    withdraw(site, {.node = "bad"});
    CHECK(site.best("a").stale);
    CHECK(site.lease("a"));
}

TEST_CASE("the integrity check finds each kind of damage") {
    for (const char* damage :
         {"UPDATE contents SET bytes = x'00'", "UPDATE rounds SET winner = '{\"x\":9}'",
          "PRAGMA foreign_keys = OFF; DELETE FROM contexts", "UPDATE removals SET measurements = 1",
          "DROP TRIGGER measurements_never_change; UPDATE measurements SET time_ns = 7",
          "DROP TRIGGER measurements_never_change; UPDATE measurements SET metrics = '{'"}) {
        CAPTURE(damage);
        Site site;
        site.join("a");
        site.submit();
        site.tune("a", {{1, 100}, {2, 50}});
        REQUIRE(is_sound(site));
        site.open_file().script(damage);
        CHECK_FALSE(is_sound(site));
        CHECK_THROWS_WITH(std::ignore = site.post("/v1/backups"), doctest::Contains("is damaged"));
        CHECK(std::filesystem::is_empty(site.file().string() + ".backups"));
    }
}

} // namespace crosstune::testing
