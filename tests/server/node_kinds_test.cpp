#include "schema/protocol/job_file.hpp"
#include "schema/protocol/node_kinds.hpp"
#include "schema/reports/imports.hpp"
#include "schema/reports/tokens.hpp"
#include "system/file.hpp"
#include "tests/server/scripted_site.hpp"

namespace crosstune::testing {
namespace {

SweepRequest for_kinds(std::vector<std::string> labels, SweepRequest request = tiny()) {
    request.node_kinds = std::move(labels);
    return request;
}

NodeKindReport work_of(const Site& site, const std::string& label) {
    return decode<NodeKindReport>(site.get("/v1/node-kinds/" + label));
}

void give_up(const Site& site, const std::string& label) {
    const NodeKindNote word{.error = "no nodes"};
    CHECK(!decode<NodeKindReport>(site.post("/v1/node-kinds/" + label, encode(word))).pending);
}

/// Closes the other site, so that all that it has is in its one file.
ImportedFile merge(const Site& site, Site& other) {
    other.service.reset();
    return decode<ImportedFile>(site.post("/v1/imports", read_file(other.file())));
}

std::string carry(const Site& site) { return site.get("/v1/job-file?label=island"); }

void start_work(const Site& node, const std::string& file) {
    REQUIRE(decode<TakenJobs>(node.post("/v1/job-file", file)).sweeps.size() == 1);
}

/// Leaves sweep 1 waiting for nothing but a cross-application on the platform `a` of `island`.
void owe_a_round(Site& site) {
    site.submit(for_kinds({"island", "home"}));
    site.join("a", "a", "island");
    site.join("b", "b", "home");
    site.tune("a", {{1, 300}, {2, 100}});
    site.leave("a");
    site.tune("b", {{1, 300}, {2, 200}, {3, 100}});
    REQUIRE(site.sweep().state == SweepState::waiting);
    REQUIRE(decode<JobFile>(carry(site)).jobs.size() == 1);
}

} // namespace

TEST_CASE("kinds of node that come hours apart make one sweep") {
    Site site;
    site.submit(for_kinds({"crosstune-1", "crosstune-2"}));
    CHECK(site.sweep().state == SweepState::waiting);
    site.join("a", "a", "crosstune-1");
    CHECK(site.sweep().state == SweepState::running);
    site.tune("a", {{1, 300}, {2, 100}});
    site.leave("a");
    site.advance(5 * 3'600'000);
    CHECK(site.sweep().state == SweepState::waiting);
    CHECK(!work_of(site, "crosstune-1").pending);
    CHECK(work_of(site, "crosstune-2").pending);

    site.join("b", "b", "crosstune-2");
    site.tune("b", {{1, 300}, {3, 100}});
    site.deliver(ending(site.take("b", JobKind::cross_apply), {{1, 300}, {2, 200}, {3, 100}}));
    site.leave("b");
    CHECK(site.sweep().state == SweepState::waiting);
    CHECK(!work_of(site, "crosstune-2").pending);
    const NodeKindReport before = work_of(site, "crosstune-1");
    CHECK(before.pending);

    site.join("a", "a", "crosstune-1");
    CHECK(work_of(site, "crosstune-1").progress == before.progress);
    site.deliver(ending(site.take("a", JobKind::cross_apply), {{1, 300}, {2, 100}, {3, 400}}));
    CHECK(work_of(site, "crosstune-1").progress != before.progress);
    CHECK(site.sweep().state == SweepState::done);
    CHECK(site.matrix().scored_cells == 2);
    CHECK(!work_of(site, "crosstune-1").open);
}

TEST_CASE("an agent that was started for a sweep does nobody else's work") {
    Site site;
    site.join("standing", "p");
    site.submit(tiny("[1, 2]", "another version"));
    site.leave("standing");
    site.submit(for_kinds({"crosstune-1"}));
    site.join("own", "p", "crosstune-1");
    site.tune("own", {{1, 100}});
    CHECK(site.sweep(2).state == SweepState::done);
    CHECK(!site.lease("own"));
    CHECK(site.sweep(1).state == SweepState::waiting);
    CHECK_THROWS_AS(site.submit(), Conflict);
}

TEST_CASE("a sweep that waits for nodes ends when they cannot come, or cannot run it") {
    Site site;
    site.submit(for_kinds({"a"}));
    SUBCASE("cancelled") {
        CHECK(site.cancel() == SweepState::cancelled);
        site.join("a", "a", "a");
        CHECK(!site.lease("a"));
    }
    SUBCASE("given up before any came") {
        give_up(site, "a");
        CHECK(site.sweep().state == SweepState::failed);
    }
    SUBCASE("given up after an agent fell silent") {
        site.join("a", "a", "a");
        static_cast<void>(site.take("a"));
        CHECK(!work_of(site, "a").pending);
        site.advance(lease_ms);
        CHECK(work_of(site, "a").pending);
        give_up(site, "a");
        CHECK(site.sweep().results.at(0).state == JobState::failed);
    }
    SUBCASE("none of their platforms is wanted") {
        site.submit(on({"gpu"}, for_kinds({"a"})));
        site.join("a", "a", "a");
        site.tune("a", {{1, 100}});
        CHECK(site.sweep(2).state == SweepState::failed);
        CHECK(site.sweep(2).warnings.back().starts_with("nothing runs on a"));
    }
    CHECK(!work_of(site, "a").open);
}

TEST_CASE("a time budget goes on being spent when a job is handed back") {
    Site site;
    site.join("a");
    site.submit();
    site.deliver(
        {.lease = site.take("a").lease, .number = 1, .end = JobState::queued, .spent_s = 7});
    CHECK(site.take("a").spent_s == 7);
}

TEST_CASE("a name that is used again, by anyone, has the platforms of all its sweeps") {
    Site site;
    std::string token;
    for (const std::string name : {"a", "b"}) {
        token = decode<NewToken>(
                    site.post("/v1/tokens", encode(TokenRequest{name, TokenRole::submit, {}})))
                    .token;
        const Request request{"POST", "/v1/sweeps", encode(for_kinds({"island"}))};
        CHECK(site.service->answer(request, {token}).response.status == 202);
        site.join(name, name, "island");
        site.leave(name);
    }
    const Request request{"GET", "/v1/job-file?label=island"};
    CHECK(decode<JobFile>(site.service->answer(request, {token}).response.body).jobs.size() == 1);
    CHECK(decode<NodeKindReport>(site.get("/v1/node-kinds/island")).platforms.size() == 2);
}

TEST_CASE("an agent that does not run a sweep's kernel is not the one that it waits for") {
    Site site;
    site.submit(for_kinds({"island"}));
    const Hello hello{.agent = "limited",
                      .platforms = {platform_named("a")},
                      .label = "island",
                      .kernels = {"another"}};
    site.service->call({"POST", "/v1/agents", encode(hello)});
    CHECK(!site.sweep().node_kinds.at(0).arrived);
    site.join("b", "b", "island");
    CHECK(work_of(site, "island").platforms == std::vector<std::string>{"b"});
}

TEST_CASE("a cross-application that no node will finish does not keep its sweep waiting") {
    Site site;
    owe_a_round(site);
    SUBCASE("its round has become empty") {
        site.submit(on({"b"}));
        site.tune("b", {{1, 300}, {2, 50}, {3, 100}});
    }
    SUBCASE("it failed there") {
        Site node;
        node.join("a");
        start_work(node, carry(site));
        node.deliver({.lease = node.take("a", JobKind::cross_apply).lease,
                      .number = 1,
                      .end = JobState::failed,
                      .error = "no compiler"});
        merge(site, node);
        CHECK(contains(site.sweep().warnings,
                       std::string("cross-application on a failed: no compiler")));
    }
    CHECK(decode<JobFile>(carry(site)).jobs.empty());
    CHECK(site.sweep().state == SweepState::done);
}

TEST_CASE("carried work is audited, and keeps the time that it spent before an interruption") {
    Site site;
    Site node;
    site.submit(for_kinds({"island"}));
    node.join("a");
    start_work(node, carry(site));
    CHECK(node.get("/v1/audit").find("a carried job of tiny") != std::string::npos);
    node.deliver(
        {.lease = node.take("a").lease, .number = 1, .end = JobState::queued, .spent_s = 7});
    CHECK(node.cancel() == SweepState::cancelled);
    start_work(node, carry(site));
    CHECK(node.take("a").spent_s == 7);
}

TEST_CASE("a merged best must meet the one that stands before it replaces it") {
    Site site;
    Site other;
    for (Site* one : {&site, &other}) {
        one->join("a");
        one->submit();
    }
    site.tune("a", {{1, 300}, {2, 200}});
    other.tune("a", {{1, 301}, {3, 100}});
    other.submit(tiny("[1, 2]", "a later version"));
    other.tune("a", {{1, 50}});
    const std::string version = site.best("a").version;
    CHECK(merge(site, other).imported == 3);
    CHECK(site.best("a").version == version);
    CHECK(x_of(site.best("a").settings) == 2);
    const Job round = site.take("a", JobKind::cross_apply);
    CHECK(contains(round.candidates, point(3)));
    site.deliver(ending(round, {{1, 302}, {2, 201}, {3, 101}}));
    CHECK(x_of(site.best("a").settings) == 3);
}

} // namespace crosstune::testing
