#include "schema/json/wire.hpp"
#include "schema/protocol/job.hpp"
#include "schema/protocol/transport.hpp"
#include "schema/reports/scores.hpp"
#include "system/errors.hpp"
#include "tests/schema/refusal.hpp"

using namespace crosstune;
using namespace std::string_literals;

namespace {

const Settings awkward{{"flag", true},   {"least", INT64_MIN},      {"whole", 2.0},
                       {"tenth", 0.1},   {"type", "unsigned int"s}, {"list", "a,b"s},
                       {"digits", "12"s}};

template <class T>
T round_trip(const T& value) {
    T copy = decode<T>(encode(value, 2));
    CHECK(encode(copy) == encode(value));
    return copy;
}

std::string every_byte() {
    std::string bytes;
    for (int byte = 0; byte < 256; ++byte) {
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

class CannedTransport : public Transport {
public:
    explicit CannedTransport(Response response) : response_(std::move(response)) {}
    Response send(const Request& /*request*/, const std::stop_token& /*stop*/) override {
        return response_;
    }

private:
    Response response_;
};

void call_and_get_problem(int status) {
    const ErrorReport report{.status = status, .detail = "why"};
    CannedTransport({status, encode(report), "application/problem+json"}).call({});
}

} // namespace

TEST_CASE("settings keep their types on the wire") {
    CHECK(round_trip(awkward) == awkward);
    CHECK(encode(Settings{{"b", 1L}, {"a", 1.0}}) == R"({"a":1.0,"b":1})");
}

TEST_CASE("a job and its results survive the wire") {
    const Job job = round_trip(
        Job{.kind = JobKind::cross_apply,
            .problem = {{"n", 1L << 40}},
            .search = {.budget = {.seconds = 1.5}, .seed = -7, .only = awkward},
            .known = {{.status = Status::timeout, .limit = Limit{2, true}}, {.settled = true}},
            .candidates = {awkward, {}}});
    CHECK(job.kind == JobKind::cross_apply);
    CHECK(job.problem.at("n") == 1L << 40);
    CHECK(job.search.budget.seconds == 1.5);
    CHECK_FALSE(job.search.budget.evaluations);
    CHECK(job.search.only == awkward);
    CHECK(job.known.at(0).limit->compiling);
    CHECK(job.known.at(1).settled);
    CHECK_FALSE(job.best);
    CHECK(job.candidates == std::vector<Settings>{awkward, {}});

    const std::vector<double> samples{1.0 / 3, 1e-300, 123456789.125};
    const Batch batch = round_trip(Batch{.context = {{"node", "nœud"}},
                                         .round = {{.samples_ns = samples}},
                                         .progress = {.counts = {{"ok", 3}}},
                                         .end = JobState::queued});
    CHECK(batch.context.at("node") == "nœud");
    CHECK(batch.round.at(0).samples_ns == samples);
    CHECK(batch.progress.counts.at("ok") == 3);
    CHECK(batch.end == JobState::queued);
}

TEST_CASE("a platform keeps its identity on the wire") {
    const Platform platform{"name", Backend::hip, "MI250X", "clang", 15, "gfx90a", {"-O3"}, 8, "x"};
    CHECK(identity_of(round_trip(platform)) == identity_of(platform));
}

TEST_CASE("reports use the documented names") {
    CHECK(decode<BestReport>(R"({"match": "default"})").match == Match::by_default);
    const auto matrix = round_trip(decode<MatrixReport>(R"({
        "platforms": ["a", "b"], "by_destination": {"a": null, "b": 0.5}, "score": 0.5,
        "cells": [{"source": "a", "destination": "b", "status": "measured", "efficiency": 0.5}]})"));
    CHECK(matrix.cells.at(0).efficiency == 0.5);
    CHECK_FALSE(matrix.by_destination.at("a"));
    const auto sweep = round_trip(decode<SweepReport>(R"({"results": [
        {"platform": "a", "time_ns": 1, "default_time_ns": 2, "counts": {"ok": 4}, "reused": 3}]})"));
    CHECK(sweep.results.at(0).default_time_ns == 2);
    CHECK(sweep.results.at(0).reused == 3);
}

TEST_CASE("a portability score has its matrix's keys at the top level") {
    PortabilityScore score{.name = "a", .problem = "small"};
    score.matrix.score = 0.5;
    const std::string text = encode(PortabilityReport{.implementations = {score}});
    CHECK(text.find(R"("problem":"small","harmonic":0.0,"platforms":[])") != std::string::npos);
    CHECK(decode<PortabilityReport>(text).implementations.at(0).matrix.score == 0.5);
}

TEST_CASE("a bundle carries any bytes") {
    Bundle bundle;
    for (const std::size_t size : {0, 1, 2, 3, 4, 255, 256}) {
        bundle.files[std::to_string(size)] = every_byte().substr(0, size);
    }
    CHECK(round_trip(bundle).files == bundle.files);
    CHECK(decode<Bundle>(R"({"files": {"a": "YWJj\r\nZA==\n"}})").files.at("a") == "abcd");
    for (const std::string content : {"abc", "a!cd", "====", "YQ==YQ=="}) {
        CHECK_REFUSED(decode<Bundle>(R"({"files": {"a": ")" + content + R"("}})"),
                      "a: the content is not base64");
    }
}

TEST_CASE("a message that is not UTF-8 is still sent") {
    CHECK(decode<Batch>(encode(Batch{.error = "caf\xE9!"})).error == "caf\uFFFD!");
}

TEST_CASE("an unknown key is a typo from a person and a newer release from an agent") {
    CHECK_REFUSED(decode<SweepRequest>(R"({"kernal": "triad"})"), R"(did you mean "kernel"?)");
    CHECK(decode<Hello>(R"({"node": "a", "later": [{}]})").node == "a");
    CHECK(decode<SweepRequest>("{}").strategy == "auto");
}

TEST_CASE("a wrong type is refused with its place") {
    CHECK_REFUSED(decode<Batch>(R"({"round": [{}, {"samples_ns": [1, null]}]})"),
                  "round: [1]: samples_ns: [1]: expected a number, not null");
    CHECK_REFUSED(decode<Batch>(R"({"end": "over"})"), R"(end: unknown value "over")");
    CHECK_REFUSED(decode<Batch>(R"({"number": 1.5})"), "number: expected an integer");
    CHECK_REFUSED(decode<Hello>(R"({"protocol": 4294967297})"), "protocol: expected an integer");
    CHECK_REFUSED(decode<Settings>(R"({"a": 9223372036854775808})"), "does not fit in 64 bits");
    CHECK_REFUSED(decode<Settings>(R"({"a": []})"), "a: expected a number, a string or a boolean");
    CHECK_REFUSED(decode<Batch>("[]"), "expected an object, not array");
}

TEST_CASE("broken JSON is refused") {
    const std::string whole = encode(Job{.known = {{.settings = awkward}}});
    for (std::size_t size = 0; size < whole.size(); ++size) {
        CHECK_REFUSED(decode<Job>(whole.substr(0, size)), "line 1, column");
    }
    CHECK_REFUSED(decode<Settings>("{} {}"), "expected end of input");
    CHECK_REFUSED(decode<Settings>(R"({"a": 1e999})"), "overflow");
    CHECK_REFUSED(decode<Settings>(R"({"a": 1, "a": 1})"), R"(the key "a" is given twice)");
    CHECK_REFUSED(decode<Settings>(std::string(100'000, '[')), "nested more than 64");
    CHECK_REFUSED(decode<Settings>("\xFF\xFE{"), "UTF-16");
}

TEST_CASE("a query carries any bytes") {
    CHECK(make_target("/v1/best", {{"platform", "g++ 12"}, {"problem", "n=1,m=2"}, {"none", ""}}) ==
          "/v1/best?platform=g%2B%2B%2012&problem=n%3D1%2Cm%3D2");
    CHECK(make_target("/v1/best", {{"none", ""}}) == "/v1/best");
    const Query query{{"a", every_byte()}, {"b", "%41&c=d"}};
    CHECK(parse_query(make_target("", query).substr(1)) == query);
    CHECK(parse_query("a=x+y&&problem=n=1,m=2&bare") ==
          Query{{"a", "x y"}, {"problem", "n=1,m=2"}, {"bare", ""}});
    for (const char* text : {"a=%", "a=%4", "a=%4g", "a=%-1", "%zz=1"}) {
        CHECK_REFUSED(parse_query(text), "hexadecimal");
    }
}

TEST_CASE("a failed call is thrown as the fault that caused it") {
    CHECK(CannedTransport({201, "body"}).call({}) == "body");
    CHECK_THROWS_WITH_AS(call_and_get_problem(400), "why", InputError);
    CHECK_THROWS_WITH_AS(call_and_get_problem(401), "why", Unauthorized);
    CHECK_THROWS_WITH_AS(call_and_get_problem(403), "why", Forbidden);
    CHECK_THROWS_WITH_AS(call_and_get_problem(408), "why", Unavailable);
    CHECK_THROWS_WITH_AS(call_and_get_problem(429), "why", Unavailable);
    CHECK_THROWS_WITH_AS(call_and_get_problem(507), "why", StorageFull);
    CHECK_THROWS_WITH_AS(call_and_get_problem(404), "why", NotFound);
    CHECK_THROWS_WITH_AS(call_and_get_problem(409), "why", Conflict);
    CHECK_THROWS_WITH_AS(call_and_get_problem(503), "why", Unavailable);
    CHECK_THROWS_AS(CannedTransport({404, "<html>", "text/html"}).call({}), Unavailable);
}
