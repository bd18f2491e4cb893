#include "schema/reports/advice.hpp"
#include "schema/reports/profile.hpp"
#include "schema/reports/tokens.hpp"
#include "server/http/http_hosts.hpp"
#include "server/routes/route.hpp"
#include "tests/server/scripted_site.hpp"

using namespace crosstune;
using namespace crosstune::testing;
namespace fs = std::filesystem;

namespace {

struct Guarded : Site {
    [[nodiscard]] NewToken make(const std::string& name, TokenRole role,
                                const std::vector<std::string>& kernels = {}) const {
        return decode<NewToken>(post("/v1/tokens", encode(TokenRequest{name, role, kernels})));
    }
    void revoke(const NewToken& token) const {
        service->call({"DELETE", "/v1/tokens/" + std::to_string(token.id)});
    }
    [[nodiscard]] Response as(const NewToken& token, const Request& request) const {
        return service->answer(request, {token.token}).response;
    }
    [[nodiscard]] int hello(const NewToken& token, const std::string& agent,
                            const std::vector<std::string>& kernels = {}) const {
        const Hello sent{.agent = agent, .platforms = {platform_named("a")}, .kernels = kernels};
        return as(token, {"POST", "/v1/agents", encode(sent)}).status;
    }
    [[nodiscard]] Response poll(const NewToken& token, const std::string& agent) const {
        const LeaseRequest request{{identity_of(platform_named("a"))}};
        return as(token, {"POST", "/v1/agents/" + agent + "/lease", encode(request)});
    }
    [[nodiscard]] int report(const NewToken& token, const Job& job) const {
        return as(token, {"POST", "/v1/batches", encode(ending(job, {{1, 100}}))}).status;
    }
};

/// 0 if it is let in.
int refusal_of(service::Service& service, const Request& request, const service::Caller& caller) {
    return service.refusal(request, caller).value_or(Response{.status = 0}).status;
}

/// Who may use a route, by its method and path alone: `anyone`, `reader`, `token`, or a role.
/// A route that is not listed must be for admins only.
std::string audience_of(const std::string& route) {
    static const std::map<std::string, std::string> audiences{
        {"anyone", "GET /,GET /assets/{id},GET /healthz,GET /v1/openapi.json"},
        {"reader", "GET /metrics,GET /v1/advice,GET /v1/agents,GET /v1/best,GET /v1/efficiency,"
                   "GET /v1/events,GET /v1/explain,GET /v1/export,GET /v1/kernels,GET /v1/matrix,"
                   "GET /v1/heatmap,GET /v1/history,"
                   "GET /v1/measurements,GET /v1/misses,GET /v1/platforms,GET /v1/portable,"
                   "GET /v1/profiles/{id},GET /v1/queue,GET /v1/rates,GET /v1/roofline,"
                   "GET /v1/status,GET /v1/summary,GET /v1/sweeps,GET /v1/sweeps/{id},"
                   "GET /v1/node-kinds/{id},"
                   "GET /v1/sweeps/{id}/events,GET /v1/withdrawals,POST /v1/look-ups"},
        {"token", "POST /v1/misses"},
        {"submit", "POST /v1/aliases,POST /v1/imports,POST /v1/profiles,POST /v1/rounds,"
                   "POST /v1/sweeps,POST /v1/sweeps/{id}/cancel,POST /v1/node-kinds/{id},"
                   "GET /v1/job-file,DELETE /v1/aliases,POST /v1/import-withdrawals"},
        {"agent", "POST /v1/agents,DELETE /v1/agents/{id},POST /v1/agents/{id}/heartbeat,"
                  "POST /v1/agents/{id}/lease,POST /v1/batches,GET /v1/bundles/{id}"}};
    for (const auto& [audience, routes] : audiences) {
        if (contains(split(routes, ','), route)) {
            return audience;
        }
    }
    return "admin";
}

SweepRequest named(const std::string& kernel) {
    return on({"a"}, tiny("[1, 2]", "void tiny();\n", {{"name", '"' + kernel + '"'}}));
}

} // namespace

TEST_CASE_FIXTURE(Guarded, "every route is held against every role, and against no token") {
    std::map<std::string, std::string> tokens;
    for (const std::string& role : names_of_values(TokenRole{})) {
        tokens[role] = make(role, parse_enum<TokenRole>(role)).token;
    }
    const NewToken revoked = make("revoked", TokenRole::admin);
    revoke(revoked);
    service::ServiceOptions opened = options(service::ServiceOptions::Mode::reading);
    service::ServiceOptions closed = opened;
    opened.open_reads = closed.closed_reads = true;
    service::Service open_service(opened);
    service::Service closed_service(closed);
    for (const routes::Route& route : routes::all_routes()) {
        const Request request{route.method, route.path};
        const std::string name = request.method + " " + request.target;
        const std::string audience = audience_of(name);
        CAPTURE(name);
        const int stranger = audience == "anyone" ? 0 : 401;
        const int trusted = audience == "reader" ? 0 : stranger;
        for (const std::string& token : {std::string(), std::string("wrong"), revoked.token}) {
            CHECK(refusal_of(*service, request, {token}) == stranger);
            CHECK(refusal_of(*service, request, {token, true}) == trusted);
            CHECK(refusal_of(open_service, request, {token}) == trusted);
            CHECK(refusal_of(closed_service, request, {token, true}) == stranger);
        }
        for (const auto& [role, token] : tokens) {
            const bool allowed = role == "admin" || role == audience || !tokens.contains(audience);
            CHECK_MESSAGE(refusal_of(*service, request, {token}) == (allowed ? 0 : 403), role);
            if (!allowed) {
                CHECK_MESSAGE(service->answer(request, {token}).response.status == 403, role);
            }
        }
    }
}

TEST_CASE_FIXTURE(Guarded, "the file's token is private, lasts, and alone is replaced if lost") {
    const Request write{"POST", "/v1/tokens"};
    const fs::path path = service->token_file();
    const std::string token = trim(read_file(path));
    const NewToken other = make("admin", TokenRole::admin);
    CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    restart();
    CHECK(refusal_of(*service, write, {token}) == 0);
    write_file(path, "chosen by someone else");
    restart();
    CHECK(refusal_of(*service, write, {token}) == 401);
    CHECK(refusal_of(*service, write, {"chosen by someone else"}) == 401);
    CHECK(refusal_of(*service, write, {trim(read_file(path))}) == 0);
    CHECK(refusal_of(*service, write, {other.token}) == 0);
}

TEST_CASE_FIXTURE(Guarded, "a token needs a name and a role, and no key that may be a typo") {
    for (const auto& [body, word] : std::map<std::string, std::string>{
             {R"({"role": "read"})", "name: "},
             {R"({"name": "7", "role": "read"})", "name: "},
             {R"({"name": "a\nb", "role": "read"})", "name: "},
             {R"({"name": "a"})", "role: "},
             {R"({"name": "a", "role": "root"})", "role: "},
             {R"({"name": "a", "role": "admin", "kernels": ["k"]})", "kernels: "},
             {R"({"name": "a", "role": "agent", "kernels": ["k@1"]})", "kernels: "},
             {R"({"name": "a", "role": "agent", "kernel": ["k"]})", "unknown key"}}) {
        CHECK_REFUSED(post("/v1/tokens", body), word);
    }
}

TEST_CASE_FIXTURE(Guarded, "an agent and its job are closed to other tokens") {
    const NewToken own = make("own", TokenRole::agent);
    const NewToken other = make("other", TokenRole::agent);
    REQUIRE(hello(own, "x") == 200);
    submit();
    CHECK(hello(other, "x") == 403);
    CHECK(poll(other, "x").status == 403);
    CHECK(poll(make("own", TokenRole::agent), "x").status == 403);
    const auto job = decode<Job>(poll(own, "x").body);
    CHECK(as(other, {"POST", "/v1/agents/x/heartbeat", "{}"}).status == 403);
    CHECK(as(other, {"DELETE", "/v1/agents/x"}).status == 403);
    CHECK(report(other, job) == 403);
    CHECK(status().measurements == 0);
    CHECK(report(own, job) == 204);
    CHECK(status().measurements == 1);
}

TEST_CASE_FIXTURE(Guarded, "a revoked token's job is queued again, and its results can follow") {
    const NewToken old = make("nodes", TokenRole::agent);
    REQUIRE(hello(old, "x") == 200);
    submit();
    const auto job = decode<Job>(poll(old, "x").body);
    revoke(old);
    CHECK(sweep().results.at(0).state == JobState::queued);
    CHECK(poll(old, "x").status == 401);
    CHECK(report(old, job) == 401);
    CHECK(report(make("nodes", TokenRole::agent, {"another"}), job) == 403);
    CHECK(report(make("nodes", TokenRole::agent), job) == 204);
    CHECK(report(make("operator", TokenRole::admin), job) == 204);
    CHECK(status().measurements == 1);
}

TEST_CASE_FIXTURE(Guarded, "what a local sweep left in its spool is taken from any agent") {
    join("a");
    submit();
    CHECK(report(make("nodes", TokenRole::agent), take("a")) == 204);
}

TEST_CASE_FIXTURE(Guarded, "a limited agent gets only its kernels' jobs and bundles") {
    const NewToken limited = make("limited", TokenRole::agent, {"second", "third"});
    CHECK(hello(limited, "x", {"first"}) == 403);
    join("a");
    submit(named("first"));
    REQUIRE(hello(limited, "x") == 200);
    REQUIRE(hello(limited, "y", {"first", "second"}) == 200);
    CHECK(poll(limited, "x").status == 204);
    CHECK(poll(limited, "y").status == 204);
    submit(named("second"));
    const auto job = decode<Job>(poll(limited, "x").body);
    CHECK(job.kernel == "second");
    CHECK(as(limited, {"GET", "/v1/bundles/" + job.bundle}).status == 200);
    CHECK(as(limited, {"GET", "/v1/bundles/" + take("a").bundle}).status == 403);
}

TEST_CASE_FIXTURE(Guarded, "a limited submitter leaves nothing behind of other kernels") {
    const NewToken limited = make("limited", TokenRole::submit, {"mine"});
    join("a");
    const ProfileRequest profile{.bundle = named("theirs").bundle};
    const std::string rows = "kernel,platform,x,time_ms\nmine,p,1,1\ntheirs,p,1,1\n";
    for (const Request& request :
         std::vector<Request>{{"POST", "/v1/sweeps", encode(named("theirs"))},
                              {"POST", "/v1/profiles", encode(profile)},
                              {"POST", "/v1/imports", rows},
                              {"POST", "/v1/aliases?alias=b&platform=a"}}) {
        CHECK_MESSAGE(as(limited, request).status == 403, request.target);
    }
    CHECK(decode<KernelsReport>(get("/v1/kernels")).kernels.empty());
    CHECK(as(limited, {"POST", "/v1/sweeps", encode(named("mine"))}).status == 202);
    CHECK(as(limited, {"POST", "/v1/imports", rows.substr(0, rows.find("theirs"))}).status == 200);
}

TEST_CASE_FIXTURE(Guarded, "nobody else can give work to a submitter's nodes, or give them up") {
    const NewToken owner = make("owner", TokenRole::submit);
    const NewToken other = make("other", TokenRole::submit);
    SweepRequest request = tiny();
    request.node_kinds = {"crosstune-1"};
    for (const Request& call : {Request{"POST", "/v1/sweeps", encode(request)},
                                Request{"POST", "/v1/node-kinds/crosstune-1", "{}"}}) {
        CHECK(as(owner, call).status / 100 == 2);
        CHECK(as(other, call).status == 403);
    }
}

TEST_CASE_FIXTURE(Guarded, "who submitted what is recorded, and others cannot cancel it") {
    const NewToken first = make("first", TokenRole::submit);
    join("a");
    const ProfileRequest profile{.kernel = "tiny"};
    const MeasureRequest round{.kernel = "tiny", .wanted = {{"a", point(2)}}};
    CHECK(as(first, {"POST", "/v1/sweeps", encode(tiny())}).status == 202);
    tune("a", {{1, 100}});
    CHECK(as(first, {"POST", "/v1/profiles", encode(profile)}).status == 202);
    CHECK(as(first, {"POST", "/v1/rounds", encode(round)}).status == 202);
    CHECK(
        as(first, {"POST", "/v1/imports?file=f", "kernel,platform,x,time_ms\nk,p,1,1\n"}).status ==
        200);
    CHECK(as(make("second", TokenRole::submit), {"POST", "/v1/sweeps/3/cancel"}).status == 403);
    CHECK(as(first, {"POST", "/v1/sweeps/3/cancel"}).status == 200);
    CHECK(as(first, {"POST", "/v1/sweeps/1/cancel"}).status == 200);
    revoke(first);
    for (const int id : {1, 2, 3}) {
        CHECK(sweep(id).submitted_by == "first");
    }
    std::vector<std::string> actions;
    for (const AuditEntry& entry : decode<AuditReport>(get("/v1/audit?who=first")).entries) {
        CHECK(entry.token == first.id);
        actions.push_back(entry.action);
    }
    CHECK(crosstune::join(actions, "; ") ==
          "cancelled sweep 3; imported 1 measurements of k from f; submitted sweep 3, a round of "
          "tiny; submitted sweep 2, a profile of tiny; submitted sweep 1, to tune tiny");
}

TEST_CASE("a request must name this server, and come from none but its own pages") {
    const http::KnownHosts hosts{.own = {"login1", "localhost"}, .allowed = {"proxy.example"}};
    for (const char* host :
         {"", "login1", "LOGIN1:7878", "localhost:9", "127.0.0.1:1", "[::1]:80", "proxy.example"}) {
        CHECK_MESSAGE(!hosts.refusal(host, ""), host);
    }
    for (const char* host :
         {"other.example", "login1.other.example", "127.0.0.1.other.example",
          "localhost@other.example", "localhost:x", "[localhost]", "::1", ":1"}) {
        CHECK_MESSAGE(hosts.refusal(host, ""), host);
    }
    for (const char* origin : {"http://localhost:9", "https://proxy.example:8443"}) {
        CHECK_MESSAGE(!hosts.refusal("localhost:9", origin), origin);
    }
    for (const char* origin :
         {"null", "http://localhost:10", "http://localhost", "http://127.0.0.2:9",
          "http://other.example:9", "http://proxy.example.other.example"}) {
        CHECK_MESSAGE(hosts.refusal("localhost:9", origin), origin);
    }
}

TEST_CASE("loopback is told from every other host by its spelling alone") {
    for (const char* host : {"localhost", "127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"}) {
        CHECK_MESSAGE(is_loopback(host), host);
    }
    for (const char* host : {"", "0.0.0.0", "::", "128.0.0.1", "::127.0.0.1", "127.0.0.1.example",
                             "7f00", "localhost.example"}) {
        CHECK_MESSAGE(!is_loopback(host), host);
    }
}
