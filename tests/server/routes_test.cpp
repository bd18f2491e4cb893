#include "server/routes/route.hpp"
#include "tests/server/scripted_site.hpp"

#include <set>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

struct Tuned : Site {
    Tuned() {
        join("a");
        submit();
        tune("a", {{1, 100}, {2, 50}, {3, 50.5}});
    }
};

} // namespace

TEST_CASE_FIXTURE(Tuned, "a look-up is exact only for the platform and problem that were tuned") {
    const BestReport exact = best("a", "tiny", "n=8");
    CHECK(exact.match == Match::exact);
    CHECK(exact.settings == point(2));
    CHECK(exact.time_ns == 50);
    CHECK(exact.near_ties == std::vector{point(3)});
    for (const BestReport& other : {best("b"), best("a", "tiny", "n=16")}) {
        CHECK(other.match == (other.platform == "a" ? Match::nearest_problem : Match::portable));
        CHECK(other.settings == point(2));
        CHECK_FALSE(other.time_ns);
    }
    restart();
    CHECK(encode(best("a")) == encode(exact));
}

TEST_CASE_FIXTURE(Tuned, "an edited kernel inherits nothing, and NAME@HASH finds the old one") {
    const std::string old = best("a").version;
    submit(tiny("[1, 2, 3, 4]", "void tiny(double*) {}\n"));
    CHECK(take("a").known.empty());
    CHECK(best("a").version != old);
    CHECK(best("a").match == Match::by_default);
    CHECK(matrix().platforms.empty());
    CHECK(best("a", "tiny@" + old).settings == point(2));
    CHECK(best("a", "tiny@" + old.substr(0, 8)).match == Match::exact);
    CHECK_THROWS_AS(static_cast<void>(best("a", "tiny@zz")), NotFound);
    CHECK_THROWS_WITH(static_cast<void>(best("a", "tiny@")), doctest::Contains("2 versions"));
    CHECK_REFUSED(submit({.kernel = "tiny@zz"}), "tiny@zz has not been swept");
    CHECK(decode<KernelsReport>(get("/v1/kernels")).kernels.at(0).versions.at(1) == old);
    submit();
    CHECK(best("a").match == Match::exact);
}

TEST_CASE_FIXTURE(Tuned, "more values keep the results, and a new constraint can forbid the best") {
    submit(tiny("[1, 2, 3, 4, 5]"));
    CHECK(take("a").known.size() == 3);
    CHECK(best("a").match == Match::exact);
    submit(tiny("[1, 2, 3, 4]", "void tiny();\n", {{"constraints", R"(["x != 2"])"}}));
    CHECK(best("a").match == Match::by_default);
}

TEST_CASE_FIXTURE(Site, "identical nodes are one platform, and another of that name is renamed") {
    join("first", "a");
    join("second", "a");
    Hello hello{.agent = "third", .platforms = {platform_named("a")}};
    hello.platforms[0].cores = 8;
    CHECK(decode<Welcome>(post("/v1/agents", encode(hello))).database.size() == 24);
    const auto platforms = decode<PlatformsReport>(get("/v1/platforms")).platforms;
    REQUIRE(platforms.size() == 2);
    CHECK(platforms[0].agents == 2);
    CHECK(platforms[1].name == distinct_name(hello.platforms[0]));
    ++hello.protocol;
    CHECK_REFUSED(post("/v1/agents", encode(hello)), "protocol");
}

TEST_CASE_FIXTURE(Tuned, "errors are problem documents") {
    const auto check = [this](const Request& request, int status, const char* part) {
        CAPTURE(request.target);
        const Response response = service->answer(request).response;
        CHECK(response.status == status);
        CHECK(response.content_type == "application/problem+json");
        const auto report = decode<ErrorReport>(response.body);
        CHECK(report.status == status);
        CHECK_FALSE(report.title.empty());
        CHECK(doctest::String(report.detail.c_str()) == doctest::Contains(part));
    };
    check({"GET", "/v1/nothing"}, 404, "openapi.json");
    check({"GET", ""}, 404, "no such route");
    check({"GET", "/v1/rounds"}, 405, "POST");
    check({"GET", "/v1/best"}, 400, "kernel=");
    check({"GET", "/v1/best?kernel=tiny"}, 400, "platform=");
    check({"GET", "/v1/best?kernel=tinny"}, 404, R"(did you mean "tiny")");
    check({"GET", "/v1/matrix?kernel=%FF"}, 404, "unknown kernel");
    check({"GET", "/v1/matrix?kernel=%F"}, 400, "hexadecimal");
    check({"GET", "/v1/matrix?kernel=tiny&problem=m=1"}, 400, "no size");
    check({"GET", "/v1/measurements?kernel=tiny&limit=0"}, 400, "limit: \"0\" is not");
    check({"GET", "/v1/measurements?kernel=tiny&after=x"}, 400, "after: \"x\" is not");
    check({"GET", "/v1/measurements?kernel=tiny&after=99"}, 400, "no measurement 99");
    check({"GET", "/v1/measurements?kernel=tiny&status=okay"}, 400, "status: unknown value");
    check({"GET", "/v1/measurements?kernel=tiny&order=best"}, 400, "order: unknown value");
    check({"GET", "/v1/measurements?kernel=tiny&settings=x"}, 400, "settings: ");
    check({"GET", "/assets/main.js"}, 404, "no file main.js");
    check({"GET", "/v1/sweeps/two"}, 404, "a number");
    check({"GET", "/v1/sweeps/2"}, 404, "no sweep 2");
    check({"GET", "/v1/bundles/0"}, 404, "unknown bundle");
    check({"POST", "/v1/batches", R"({"number": "one"})"}, 400, "number");
    check({"POST", "/v1/agents/stranger/lease", "{}"}, 404, "stranger");
    leave("a");
    check({"POST", "/v1/sweeps", encode(tiny())}, 409, "no agent");
}

TEST_CASE_FIXTURE(Tuned, "waiting agents are woken when a job may be free, and not by reads") {
    int wakes = 0;
    service->on_jobs_changed([&wakes] { ++wakes; });
    CHECK(contains(split(get("/metrics"), '\n'), "crosstune_measurements 3"));
    CHECK_FALSE(lease("a"));
    CHECK(wakes == 0);
    submit();
    CHECK(wakes == 1);
    tune("a", {});
    CHECK(wakes == 2);
}

TEST_CASE_FIXTURE(Site, "the front page is the dashboard, or says how to get it") {
    CHECK(doctest::String(get("/").c_str()) == doctest::Contains("npm ci"));
    service::ServiceOptions with_page = options(service::ServiceOptions::Mode::reading);
    with_page.dashboard = {{"index.html", "the page"}, {"main.js", "the script"}};
    service::Service reader(with_page);
    CHECK(reader.call({"GET", "/"}) == "the page");
    const Response script = reader.answer({"GET", "/assets/main.js"}).response;
    CHECK(script.body == "the script");
    CHECK(script.content_type.starts_with("text/javascript"));
    CHECK_THROWS_AS(reader.call({"POST", "/v1/sweeps/1/cancel"}), Conflict);
}

TEST_CASE_FIXTURE(Site, "openapi.json lists exactly the routes that exist") {
    std::set<std::string> listed;
    store::Connection db(":memory:", store::Connection::Mode::write);
    store::Rows rows = db.query("SELECT upper(method.key) || ' ' || route.key "
                                "FROM json_each(?, '$.paths') route, json_each(route.value) method",
                                get("/v1/openapi.json"));
    while (rows.next()) {
        listed.insert(rows.text(0));
    }
    for (const routes::Route& route : routes::all_routes()) {
        const std::string name = std::string(route.method) + " " + route.path;
        CHECK_MESSAGE(listed.erase(name) == 1, name);
    }
    CHECK(crosstune::join({listed.begin(), listed.end()}).empty());
}
