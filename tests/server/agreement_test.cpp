// One database gives one answer, whichever report is asked. The times here are made up.
#include "schema/reports/advice.hpp"
#include "system/random.hpp"
#include "tests/server/scripted_site.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace crosstune::testing {
namespace {

/// Platforms of several back ends, whose lists of values and constraints differ, tune a portable
/// kernel with random times and failures, and then run each other's bests.
class RandomSite : public Site {
public:
    explicit RandomSite(std::uint64_t seed) : seed_(seed), random_(seed) {
        for (const Backend backend :
             {Backend::openmp, Backend::openmp, Backend::openmp_target, Backend::cuda}) {
            Platform platform = platform_named("p" + std::to_string(platforms_.size()));
            platform.backend = backend;
            platforms_.push_back(platform);
            CHECK(
                !post("/v1/agents", encode(Hello{.agent = platform.name, .platforms = {platform}}))
                     .empty());
        }
        const SweepRequest request =
            tiny("[1, 2, 3]", "",
                 {{"language", R"("portable")"},
                  {"backends", R"({"cuda": {"constraints": ["x < 3"]}})"}});
        kernel_ = manifest::parse_kernel(request.bundle->files.at("kernel.json"), "kernel.json");
        submit(request);
        // Some sites are left with cross-application still to do.
        for (std::uint64_t turns = 1 + random_.below(6); turns > 0; --turns) {
            std::ranges::for_each(platforms_, [this](const Platform& one) { work(one); });
        }
    }

    template <class Report>
    [[nodiscard]] Report ask(const std::string& path, Query query = {}) const {
        query["kernel"] = "tiny";
        return decode<Report>(get(make_target(path, query)));
    }

private:
    [[nodiscard]] Measurement measure(const Platform& platform, const Settings& settings) const {
        const std::uint64_t bits =
            random_at(seed_, std::hash<std::string>{}(platform.name + to_text(settings)));
        if (bits % 9 == 0) {
            return {.settings = settings, .status = Status::crash};
        }
        return {.settings = settings,
                .samples_ns = std::vector(7, static_cast<double>(100 + bits / 9 % 100))};
    }

    void work(const Platform& platform) {
        const Response leased = service
                                    ->answer({"POST", "/v1/agents/" + platform.name + "/lease",
                                              encode(LeaseRequest{{identity_of(platform)}})})
                                    .response;
        if (leased.status != 200) {
            return;
        }
        const auto job = decode<Job>(leased.body);
        Batch batch{.lease = job.lease, .number = 1, .end = JobState::done};
        std::set<Settings> entrants(job.candidates.begin(), job.candidates.end());
        const space::Space space(kernel_on(kernel_, platform.backend), job.problem);
        for (int i = 0; job.kind == JobKind::tune && i < 10; ++i) {
            const Settings settings = space::representative(kernel_, job.problem, platform,
                                                            space.settings(space.sample(random_)));
            batch.measurements.push_back(measure(platform, settings));
            if (i < 5) {
                entrants.insert(settings);
            }
        }
        for (const Settings& settings : entrants) {
            batch.round.push_back(measure(platform, settings));
        }
        deliver(batch);
    }

    std::uint64_t seed_;
    Random random_;
    Kernel kernel_;
    std::vector<Platform> platforms_;
};

} // namespace

TEST_CASE("the matrix, the advice, the portable settings and the bests agree") {
    std::map<CellStatus, int> seen;
    for (std::uint64_t seed = 1; seed <= 25; ++seed) {
        CAPTURE(seed);
        const RandomSite site(seed);
        const MatrixReport matrix = site.matrix();
        const auto portable = site.ask<PortableReport>("/v1/portable");
        CHECK(portable.platforms == matrix.platforms);
        for (const std::string& source : matrix.platforms) {
            const BestReport best = site.best(source);
            CHECK((best.settings == matrix.bests.at(source)));
            CHECK(best.time_ns == matrix.best_time_ns.at(source));

            std::vector<double> row{1};
            for (const Move& move :
                 site.ask<AdviceReport>("/v1/advice", {{"from", source}}).moves) {
                const Cell& cell = *std::ranges::find_if(matrix.cells, [&](const Cell& one) {
                    return one.source == source && one.destination == move.destination;
                });
                CHECK(move.efficiency == cell.efficiency);
                ++seen[cell.status];
                row.push_back(cell.efficiency.value_or(0));
            }
            // No row that runs everywhere beats the settings that are recommended.
            if (const double worst = std::ranges::min(row); worst > 0) {
                REQUIRE(portable.by_mean);
                const double mean =
                    std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(row.size());
                CHECK(portable.by_mean->mean >= mean - 1e-12);
                CHECK(portable.by_worst_case->worst >= worst);
            }
        }
    }
    CHECK(seen.size() == 3);
}

TEST_CASE("a sweep's result stays as the sweep left it") {
    Site site;
    site.join("a");
    site.join("b");
    site.submit(tiny("[1, 2, 3]"));
    site.tune("a", {{1, 300}, {2, 200}});
    site.tune("b", {{1, 300}, {3, 100}});
    site.deliver(ending(site.take("a", JobKind::cross_apply), {{1, 300}, {2, 200}, {3, 150}}));
    CHECK_FALSE(site.lease("b"));
    const std::string first = site.get("/v1/sweeps/1");
    CHECK(site.sweep().results.at(0).gain == 2);

    site.submit(on({"a"}));
    site.tune("a", {{1, 900}, {2, 100}, {3, 0}, {4, 90}});
    site.deliver(ending(site.take("b", JobKind::cross_apply), {{1, 500}, {3, 100}, {4, 50}}));
    CHECK(site.sweep(2).results.at(0).gain == 10);
    CHECK(site.get("/v1/sweeps/1") == first);
}

TEST_CASE("a query key that is unknown or given twice is refused") {
    Site site;
    site.join("a");
    site.submit();
    site.tune("a", {{1, 300}});
    for (const std::string route :
         {"best?platform=a&", "matrix?", "export?format=csv&", "summary?"}) {
        const std::string target = "/v1/" + route + "kernel=tiny";
        CHECK(!site.get(target).empty());
        CHECK_THROWS_WITH_AS(std::ignore = site.get(target + "&problme=n%3D1"),
                             doctest::Contains(R"(did you mean "problem")"), InputError);
        CHECK_THROWS_AS(std::ignore = site.get(target + "&kernel=other"), InputError);
    }
    CHECK_THROWS_AS(std::ignore = site.post("/v1/sweeps/1/cancel?dry_run=1"), InputError);
}

TEST_CASE("results from before a change count for nothing, however late they come") {
    const auto built_from = [](const Job& job, const std::string& header, const Times& times) {
        Batch batch = ending(job, times);
        batch.context = {{"file /opt/a.h", header}};
        return batch;
    };
    Site site;
    site.join("a");
    site.submit();
    const Job lost = site.take("a");
    site.advance(2 * lease_ms);
    site.join("a");
    site.deliver(built_from(site.take("a"), "new", {{1, 300}, {2, 200}}));
    site.deliver(built_from(lost, "old", {{1, 300}, {2, 200}, {3, 1}}));
    CHECK(x_of(site.best("a").settings) == 2);
    site.submit();
    CHECK(site.take("a").known.size() == 2);
}

TEST_CASE("a best that an earlier release's agent checked is stale until it has run again") {
    Site site;
    site.join("a");
    site.submit();
    Batch batch = ending(site.take("a"), {{1, 300}, {2, 200}});
    batch.context = {{"crosstune", "0.1.0"}};
    site.deliver(batch);
    CHECK(site.best("a").stale);
    site.join("a");
    const Job job = site.take("a", JobKind::cross_apply);
    CHECK(job.is_stale);
    site.deliver(ending(job, {{1, 300}, {2, 0}}));
    CHECK((x_of(site.best("a").settings) == 1 && !site.best("a").stale));
}

} // namespace crosstune::testing
