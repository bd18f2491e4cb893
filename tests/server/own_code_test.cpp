// Agents that are started for a sweep, on a server that others submit to as well.
#include "schema/protocol/job_file.hpp"
#include "schema/reports/tokens.hpp"
#include "tests/server/scripted_site.hpp"

#include <set>

namespace crosstune::testing {
namespace {

/// Another submitter has tuned `tiny` on `b`, over one more value, which is the best there.
struct SharedSite : Site {
    SharedSite() {
        join("b");
        REQUIRE(submit_as(other, tiny("[1, 2, 3, 666]")) == 202);
        deliver(ending(take("b"), {{1, 300}, {3, 101}, {666, 100}}));
    }

    [[nodiscard]] std::string token_for(const std::string& name) const {
        return decode<NewToken>(post("/v1/tokens", encode(TokenRequest{name, TokenRole::submit})))
            .token;
    }
    [[nodiscard]] Response as(const std::string& token, const Request& request) const {
        return service->answer(request, {token}).response;
    }
    [[nodiscard]] int submit_as(const std::string& token, const SweepRequest& request) const {
        return as(token, {"POST", "/v1/sweeps", encode(request)}).status;
    }

    std::string own = token_for("own");
    std::string other = token_for("other");
};

SweepRequest for_nodes(const std::string& label, SweepRequest request = tiny("[1, 2, 3]")) {
    request.node_kinds = {label};
    return request;
}

std::set<std::int64_t> values_in(const Job& job) {
    std::set<std::int64_t> values;
    for (const Settings& settings : job.candidates) {
        values.insert(x_of(settings));
    }
    return values;
}

} // namespace

TEST_CASE("an allocation runs neither another submitter's bundle nor their values") {
    SharedSite site;
    REQUIRE(site.submit_as(site.own, for_nodes("crosstune-1")) == 202);
    site.join("a", "a", "crosstune-1");
    const Job tuning = site.take("a");
    REQUIRE(site.submit_as(site.other, on({"b"}, tiny("[1, 2, 3, 666, 667]"))) == 202);
    site.deliver(ending(tuning, {{1, 300}, {2, 100}}));

    const Job crossing = site.take("a", JobKind::cross_apply);
    CHECK(crossing.bundle == tuning.bundle);
    CHECK(values_in(crossing) == std::set<std::int64_t>{1, 2, 3});
    site.deliver(ending(crossing, {{1, 300}, {2, 100}, {3, 200}}));
    CHECK(!site.lease("a"));
    CHECK(site.sweep(2).warnings.at(0).find("you did not submit") != std::string::npos);
    CHECK(site.sweep(2).cross_applying == std::vector<std::string>{"b"});

    // An agent that serves everyone does the rest.
    site.join("standing", "a");
    CHECK(values_in(site.take("standing", JobKind::cross_apply)).contains(666));
}

TEST_CASE("an allocation runs no round with a best that another submitter left there") {
    SharedSite site;
    site.join("c");
    site.leave("b");
    site.join("mine", "b", "crosstune-1");
    SweepRequest request = for_nodes("crosstune-1");
    request.node_kinds.emplace_back("crosstune-2");
    REQUIRE(site.submit_as(site.own, request) == 202);
    site.deliver({.lease = site.take("mine").lease, .number = 1, .end = JobState::done});
    site.join("a", "a", "crosstune-2");
    site.deliver(ending(site.take("a"), {{1, 300}, {2, 100}}));
    CHECK(!site.lease("mine"));
}

TEST_CASE("a name sends only one's own code to one's nodes") {
    SharedSite site;
    CHECK(site.submit_as(site.own, for_nodes("crosstune-1", {.kernel = "tiny"})) == 403);
    // Naming it for others' agents does not make it one's own.
    CHECK(site.submit_as(site.own, {.kernel = "tiny"}) == 202);
    CHECK(site.submit_as(site.own, for_nodes("island", {.kernel = "tiny"})) == 403);
    CHECK(site.submit_as(site.other, for_nodes("island", {.kernel = "tiny"})) == 202);
}

TEST_CASE("a job file holds only its carrier's jobs and bundles") {
    SharedSite site;
    REQUIRE(site.submit_as(site.own, for_nodes("island")) == 202);
    REQUIRE(site.submit_as(site.other, for_nodes("island", tiny("[1, 667]"))) == 202);
    const std::string carried = site.as(site.own, {"GET", "/v1/job-file?label=island"}).body;
    const auto file = decode<JobFile>(carried);
    CHECK(file.jobs.size() == 1);
    REQUIRE(file.bundles.size() == 1);
    CHECK(file.bundles.begin()->second.files == tiny("[1, 2, 3]").bundle->files);

    Site node;
    node.join("a");
    const std::int64_t sweep = decode<TakenJobs>(node.post("/v1/job-file", carried)).sweeps.at(0);
    node.deliver(ending(node.lease("a", sweep).value(), {{1, 300}, {2, 100}}));
    CHECK(values_in(node.lease("a", sweep).value()) == std::set<std::int64_t>{1, 2, 3});
}

} // namespace crosstune::testing
