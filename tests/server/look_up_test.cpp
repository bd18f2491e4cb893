// The times here are made up.
#include "schema/reports/upkeep.hpp"
#include "system/random.hpp"
#include "tests/server/scripted_results.hpp"
#include "tuner/lookup/look_up.hpp"

#include <fmt/core.h>

#include <set>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    REQUIRE(text.find(from) != std::string::npos);
    return text.replace(text.find(from), from.size(), to);
}

} // namespace

TEST_CASE_FIXTURE(Results, "the nearest problem is so by shape on a log scale, not by volume") {
    import("a", "nx=1024,ny=16", {{1, 1}, {2, 4}, {3, 4}});
    import("a", "nx=256,ny=256", {{1, 2}, {2, 1}, {3, 4}});
    import("a", "nx=4096,ny=4096", {{1, 4}, {2, 2}, {3, 1}});
    const LookUpReport square = ask("k", "a", "nx=128,ny=128");
    CHECK(square.match == Match::nearest_problem);
    CHECK(square.settings == point(2));
    CHECK(lookup::origin_text(square) == "a at nx=256,ny=256");
    CHECK_FALSE(square.time_ns);
    CHECK(ask("k", "a", "nx=1500,ny=1500").settings == point(3));
    CHECK(ask("k", "a", "nx=4096,ny=0").settings == point(1));
    // Left out in turn, the three get 1/4, 1/2 and 1/2 of their best.
    CHECK(square.trials == 3);
    CHECK(square.expected_loss.value() == doctest::Approx(1 - 1.25 / 3).epsilon(1e-3));
    CHECK(square.worst_loss == 0.75);
}

TEST_CASE_FIXTURE(Results, "a relative's best is used only where relatives' bests did better") {
    import("Acme 100", "n=1", {{1, 1}, {2, 9}, {3, 1.25}});
    import("Acme 200", "n=1", {{1, 1}, {2, 9}, {3, 1.25}});
    import("Bolt 1", "n=1", {{1, 9}, {2, 1}, {3, 1.25}});
    import("Bolt 2", "n=1", {{1, 9}, {2, 1}, {3, 1.25}});
    const LookUpReport relative = ask("k", "Acme 210");
    CHECK(relative.match == Match::similar_platform);
    CHECK(relative.settings == point(1));
    CHECK(relative.from_platforms == std::vector<std::string>{"Acme 200"});
    CHECK(relative.expected_loss == 0);
    CHECK(relative.trials == 4);
    CHECK(ask("k", "new", "", {{"device", "Bolt 3"}}).settings == point(2));

    const LookUpReport stranger = ask("k", "Cog");
    CHECK(stranger.match == Match::portable);
    CHECK(stranger.settings == point(3));
    CHECK(stranger.expected_loss.value() == doctest::Approx(0.2));

    import("Acme 900", "n=1", {{1, 20}, {2, 9}, {3, 1.25}, {4, 1}});
    CHECK(ask("k", "Acme 210").match == Match::portable);
}

TEST_CASE_FIXTURE(Results, "an unknown platform gets an answer that says so") {
    import("Acme 100", "n=1", {{1, 1}});
    import("Bolt", "n=1", {{1, 1}});
    CHECK(ask("k", "Bolt").platform_known);
    CHECK_FALSE(ask("k", "Bolt").note);
    CHECK_FALSE(ask("k", "Bolf").platform_known);
    CHECK(ask("k", "Bolf").note == R"(unknown platform "Bolf" (did you mean "Bolt"?))");
    CHECK(ask("k", "Acme Titan 9").note ==
          R"(unknown platform "Acme Titan 9" (the most similar is "Acme 100"))");
}

TEST_CASE_FIXTURE(Results, "each step keeps to the constraints of the problem asked") {
    sweep_on("a", 12, {{1, 100}, {2, 90}, {3, 52}, {4, 50}}, dividing());
    sweep_on("a", 1000, {{1, 100}, {2, 50}, {4, 60}}, dividing());
    CHECK(ask("tiny", "a", "n=16").settings == point(4));
    CHECK(ask("tiny", "a", "n=15").settings == point(3));
    // The nearest problem's runner-up is poor, so the other problem's best goes before it.
    CHECK(ask("tiny", "a", "n=14").from_problem == Problem{{"n", 1000}});
    CHECK(ask("tiny", "b", "n=15").settings == point(3));
    CHECK(ask("tiny", "b", "n=13").settings == point(1));
    CHECK(ask("tiny", "b", "n=13").measured_at);
}

TEST_CASE_FIXTURE(Results, "no step gives what is known to fail on the platform") {
    sweep_on("a", 8, {{1, 100}, {2, 50}, {3, 60}});
    sweep_on("b", 8, {{1, 0}, {2, 0}});
    CHECK(ask("tiny", "b").settings == point(3));
    CHECK(ask("tiny", "b", "n=9").settings == point(3));
    sweep_on("b", 8, {{3, 0}});
    CHECK_THROWS_WITH_AS(std::ignore = ask("tiny", "b"),
                         doctest::Contains("default fails there: crash: signal 11"), NotFound);
}

TEST_CASE_FIXTURE(Results, "a launch must fit the device, whatever the problem") {
    Platform gpu = platform_named("gpu");
    gpu.backend = Backend::cuda;
    std::ignore = post("/v1/agents", encode(Hello{.agent = "gpu", .platforms = {gpu}}));
    submit(tiny(
        "[1, 2, 512]", "__global__ void tiny(double*) {}\n",
        {{"language", R"("cuda")"}, {"block", R"([1, "x"])"}, {"grid", R"x([1, "-(-n // x)"])x"}}));
    const auto job =
        decode<Job>(post("/v1/agents/gpu/lease", encode(LeaseRequest{{identity_of(gpu)}})));
    deliver(ending(job, {{1, 100}, {2, 50}, {512, 70}}));
    CHECK(ask("tiny", "gpu", "n=131070").settings == point(2));
    CHECK(ask("tiny", "gpu", "n=131071").settings == point(512));
    const LookUpReport narrow = ask("tiny", "gpu", "", {{"limits", "threads=1"}});
    CHECK(narrow.settings == point(1));
    CHECK(narrow.expected_loss == 0.5);
    CHECK(ask("tiny", "gpu", "", {{"limits", "threads=2"}}).time_ns == 50);
    CHECK_THROWS_WITH_AS(std::ignore =
                             ask("tiny", "other", "n=131071", {{"limits", "threads=256"}}),
                         doctest::Contains("beyond the device's limits"), NotFound);
    CHECK_REFUSED(ask("tiny", "gpu", "", {{"limits", "thread=1"}}), R"(did you mean "threads")");
}

TEST_CASE_FIXTURE(Results, "a file answers as the server does, and always with settings that run") {
    Random random(9);
    std::map<std::pair<std::string, std::int64_t>, Times> measured;
    for (const char* platform : {"cpu 1", "cpu 2", "other"}) {
        for (const std::int64_t n : {12, 60, 840}) {
            Times& times = measured[{platform, n}];
            for (std::int64_t x = 1; x <= 8; ++x) {
                if (n % x == 0) {
                    times[x] = x > 1 && random.below(5) == 0
                                   ? 0
                                   : 100.0 + static_cast<double>(random.below(400));
                }
            }
            sweep_on(platform, n, times, dividing("[1, 2, 3, 4, 5, 6, 7, 8]"));
        }
    }
    const auto index = lookup::read_settings_index(exported("tiny"), "file");
    std::set<Match> matches;
    for (const char* platform : {"cpu 1", "cpu 2", "cpu 3", "other", "new"}) {
        for (std::int64_t n = 1; n <= 70; ++n) {
            const LookUpReport served = ask("tiny", platform, fmt::format("n={}", n));
            const Choice choice =
                lookup::look_up(*index, {PlatformDescription{platform}, {{"n", n}}});
            CHECK(choice.settings == served.settings);
            CHECK(choice.match == served.match);
            CHECK(choice.expected_loss == served.expected_loss);
            CHECK(n % x_of(choice.settings) == 0);
            for (const std::string& source : choice.from_platforms) {
                CHECK(
                    measured.at({source, choice.from_problem->at("n")}).at(x_of(choice.settings)) >
                    0);
            }
            matches.insert(served.match);
        }
    }
    CHECK(matches.size() >= 3);
}

TEST_CASE_FIXTURE(Results, "compiled variants get the best launch that was measured with them") {
    join("a");
    submit(tiny("[1, 2, 3]", "void tiny();\n", {{"language", R"("portable")"}}));
    const Job job = take("a");
    const Settings usual = ask("tiny", "a").settings;
    const auto with = [&usual](std::int64_t x, std::int64_t teams, double time_ns) {
        Measurement entry = measured(x, time_ns);
        entry.settings.insert({"teams", teams});
        entry.settings.insert(usual.begin(), usual.end());
        return entry;
    };
    deliver({.lease = job.lease,
             .number = 1,
             .round = {with(1, 0, 100), with(2, 0, 90), with(2, 16, 80), with(3, 256, 40)},
             .end = JobState::done});
    const std::vector<Settings> variants{{{"interleave", 1L}, {"streaming", true}, {"x", 1L}},
                                         {{"interleave", 1L}, {"streaming", false}, {"x", 2L}}};
    for (const Query& scope : {Query{}, Query{{"variants", encode(variants)}}}) {
        const Choice choice =
            lookup::look_up(*lookup::read_settings_index(exported("tiny", scope), "file"),
                            {PlatformDescription{"a"}, {{"n", 8}}, {}, variants});
        CHECK(choice.settings == with(2, 16, 1).settings);
        CHECK(choice.variant == 1);
        CHECK(choice.expected_loss == 0.5);
    }
    // A GPU has other settings, so the host's would be no whole ones there.
    const LookUpReport on_gpu = ask("tiny", "new", "", {{"backend", "cuda"}});
    CHECK(on_gpu.match == Match::by_default);
    CHECK(on_gpu.settings.contains("wide_loads"));
}

TEST_CASE_FIXTURE(Results, "a header has a cover, the portable settings and nothing more") {
    import("a", "n=1", {{1, 1}, {2, 1.05}, {3, 9}, {4, 1.3}, {5, 9}});
    import("b", "n=1", {{1, 9}, {2, 1.05}, {3, 9}, {4, 1.3}, {5, 1}});
    import("c", "n=1", {{1, 9}, {2, 9}, {3, 1}, {4, 1.3}, {5, 9}});
    const auto rows = [this](const char* threshold) {
        std::set<std::string> found;
        const std::string text = get(make_target(
            "/v1/export", {{"kernel", "k"}, {"format", "header"}, {"threshold", threshold}}));
        for (const std::string& line : split(text, '\n')) {
            if (line.starts_with("    {")) {
                found.insert(trim(line));
            }
        }
        return crosstune::join({found.begin(), found.end()}, "");
    };
    CHECK(rows("") == "{2},{3},{4},");
    CHECK(rows("0.99") == "{1},{3},{4},{5},");
    CHECK(rows("0.7") == "{4},");
}

TEST_CASE_FIXTURE(Results, "a settings file that is newer, damaged or something else is refused") {
    sweep_on("a", 12, {{1, 100}, {2, 50}}, dividing());
    const std::string text = exported("tiny");
    const auto changed = [&text](const char* from, const char* to) {
        return lookup::read_settings_index(replaced(text, from, to), "f.json");
    };
    CHECK(changed(R"("kernel")", R"("added_later":[],"kernel")")->file().kernel == "tiny");
    CHECK_REFUSED(changed(R"("crosstune_settings":1)", R"("crosstune_settings":2,"forms2":0)"),
                  "f.json: the settings have format 2, from a newer crosstune");
    CHECK_REFUSED(changed("crosstune_settings", "other"), "not a settings file");
    CHECK_REFUSED(changed(R"("ranked":[)", R"("ranked":[7,)"), "points beyond");
    CHECK_REFUSED(changed(R"("efficiency":[)", R"("efficiency":[1,)"), R"(problems[0], on "a")");
    CHECK_REFUSED(changed(R"("platform":"a")", R"("platform":"b")"), "does not list it");
    CHECK_REFUSED(changed(R"("preferred":1)", R"("preferred":9)"), "forms[0]");
    CHECK_REFUSED(changed("n % x", "n % y"), R"(unknown name "y")");
    for (std::size_t size = 0; size + 1 < text.size(); size += 37) {
        CHECK_THROWS_AS(lookup::read_settings_index(text.substr(0, size), "f.json"), InputError);
    }
}

TEST_CASE("a settings file of format 1 keeps its meaning") {
    const auto index =
        lookup::read_settings_index(R"({"crosstune_settings": 1, "kernel": "k", "version": "ab",
        "problem": {"n": 8},
        "forms": [{"backends": ["openmp"], "constraints": ["n % x == 0"], "parameters":
            [{"name": "x", "values": [1, 2, 3], "preferred": 1, "is_macro": true, "at_launch": false}]}],
        "platforms": [{"name": "a-clang", "backend": "openmp", "device": "A", "cores": 2, "compiler": "clang", "compiler_major": 14},
                      {"name": "a-gcc", "backend": "openmp", "device": "A", "cores": 2, "compiler": "gcc", "compiler_major": 12}],
        "settings": [{"x": 2}, {"x": 1}],
        "problems": [{"problem": {"n": 8}, "outcomes": [
            {"platform": "a-clang", "ranked": [1, 0], "efficiency": [1, 0.9]},
            {"platform": "a-gcc", "measured_at": "2025-01-01T00:00:00Z", "ranked": [0, 1], "efficiency": [1, 0.5]}]}],
        "losses": {"portable": {"mean": 0.3, "worst": 0.5, "trials": 2}}, "trusted": []})",
                                    "file");
    const auto as = [&index](int cores, const char* compiler, int major) {
        return lookup::look_up(
            *index,
            {PlatformDescription{"", Backend::openmp, "A", compiler, major, cores}, {{"n", 8}}});
    };
    CHECK(as(2, "clang", 14).settings == point(1));
    CHECK(as(2, "", 0).platform == "a-gcc");
    CHECK(as(2, "gcc", 13).platform == "A (2 cores) with gcc 13");
    CHECK(as(4, "gcc", 12).match == Match::portable);
    CHECK(as(4, "gcc", 12).settings == point(2));
    CHECK(as(4, "gcc", 12).expected_loss == 0.3);
}

TEST_CASE_FIXTURE(Results, "a response may be kept until its kernel's results change") {
    sweep_on("a", 8, {{1, 100}, {2, 50}});
    import("i", "n=1", {{1, 1}});
    const auto outlasts = [this](const std::function<void()>& change) {
        const store::Freshness kept =
            service->answer({"GET", "/v1/best?kernel=tiny&platform=a"}).freshness;
        REQUIRE(kept.holds());
        change();
        return kept.holds();
    };
    CHECK(outlasts([this] { import("i", "n=1", {{2, 1}}); }));
    CHECK(outlasts([this] { join("a"); }));
    CHECK_FALSE(outlasts([this] { join("b"); }));
    CHECK_FALSE(outlasts([this] { std::ignore = post("/v1/aliases?alias=z&platform=a"); }));
    CHECK_FALSE(outlasts([this] { submit(on({"a"})); }));
    const Job job = take("a");
    CHECK(outlasts([&] { deliver({job.lease, 1, {}, {measured(3, 70)}}); }));
    CHECK_FALSE(outlasts([&] { deliver({job.lease, 2, {}, {measured(4, 0)}}); }));
    CHECK_FALSE(outlasts([&] { deliver({job.lease, 3, {}, {}, round_of({{2, 50}, {3, 9}})}); }));
    CHECK_FALSE(outlasts([this] { submit(tiny("[1]", "void tiny(double*) {}\n")); }));
    restart(service::ServiceOptions::Mode::embedded);
    CHECK_FALSE(service->answer({"GET", "/v1/best?kernel=tiny&platform=a"}).freshness.holds());
}

TEST_CASE_FIXTURE(Results,
                  "a batch answers each question by itself, on a server that only reads too") {
    import("a", "n=1", {{1, 2}, {2, 1}});
    restart(service::ServiceOptions::Mode::reading);
    const LookUpBatch batch{{{"k", "a"}, {"kk", "a"}, {"k", "a", {{"m", 1}}}, {"k", "b"}}};
    const auto answers = decode<LookUpResults>(post("/v1/look-ups", encode(batch))).answers;
    REQUIRE(answers.size() == 4);
    CHECK(encode(answers[0].best.value()) == encode(ask("k", "a")));
    CHECK(answers[1].error.value().status == 404);
    CHECK(answers[2].error.value().status == 400);
    CHECK(answers[3].best.value().match == Match::portable);
    CHECK_REFUSED(post("/v1/look-ups", R"({"questions": [{"kernal": "k"}]})"), "questions: [0]");
    CHECK_REFUSED(post("/v1/look-ups", encode(LookUpBatch{std::vector(1001, batch.questions[0])})),
                  "at most 1000");
}

TEST_CASE_FIXTURE(Results, "misses are merged, ranked, and closed by a sweep") {
    sweep_on("a", 8, {{1, 100}, {2, 50}});
    const std::string pinned = "tiny@" + best("a").version;
    const PlatformDescription described{.backend = Backend::openmp, .device = "a", .cores = 4};
    const MissBatch batch{{{"tiny", {{"n", 32}}, {"a"}},
                           {"tiny", {{"n", 16}}, {"a"}},
                           {pinned, {{"n", 16}}, described},
                           {"tiny", {}, described},
                           {"tiny", {{"m", 1}}, {"a"}},
                           {"later", {}, {"new"}}}};
    std::ignore = post("/v1/misses", encode(batch));
    REQUIRE(misses().size() == 3);
    CHECK(misses()[0].problem == Problem{{"n", 16}});
    CHECK(misses()[0].reports == 2);
    CHECK_FALSE(misses()[1].platform_known);
    sweep_on("a", 16, {{1, 100}});
    CHECK(misses().size() == 2);
    sweep_on("a", 8, {{1, 100}}, tiny("[1]", "void tiny(double*) {}\n"));
    std::ignore =
        post("/v1/misses", encode(MissBatch{std::vector(5, Miss{pinned, {{"n", 64}}, {"a"}})}));
    CHECK(misses()[0].superseded);
    CHECK_REFUSED(post("/v1/misses", encode(MissBatch{{{"tiny", {{"n,m", 1}}, {"a"}}}})),
                  "misses[0]");
}
