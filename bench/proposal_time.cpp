// proposal_time SPACE OBSERVATIONS SOURCES: prints the processor seconds that the model takes to
// set up, and then for each of 41 proposals. The costs are made up; only proposing is measured.
#include "system/file.hpp"
#include "tuner/manifest/space_size.hpp"
#include "tuner/search/sources.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>

using namespace crosstune;

namespace {

/// Each value of each parameter has a factor of its own, and one point in twenty fails.
statistics::Cost made_up_cost(const space::Point& point) {
    double cost = 1;
    for (std::size_t i = 0; i < point.size(); ++i) {
        cost *= 1 + static_cast<double>(random_at(i, point[i]) % 100) / 200;
    }
    return space::PointHash{}(point) % 20 == 0 ? std::nullopt : statistics::Cost(cost);
}

std::vector<search::Observation> random_results(const space::Space& space, std::size_t count,
                                                std::uint64_t seed) {
    const auto strategy = search::strategy_named("random").make({space, seed, nullptr, nullptr});
    std::vector<search::Observation> results;
    while (results.size() < count) {
        const space::Point point = strategy->ask().value();
        strategy->withdraw(point);
        results.push_back({point, made_up_cost(point)});
    }
    return results;
}

template <class Work>
void print_seconds(Work work) {
    const std::clock_t start = std::clock();
    work();
    std::printf("%g\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

void run(const std::string& file, std::size_t observations, std::size_t sources) {
    std::vector<std::string> warnings;
    const Kernel kernel = manifest::parse_space(read_file(file), file, warnings);
    const space::Space space(kernel, kernel.problem);
    const search::StrategySetup setup{space, 1, std::make_shared<search::Sources>(space), nullptr};
    std::unique_ptr<search::Strategy> model;
    print_seconds([&] {
        for (std::size_t source = 0; source < sources; ++source) {
            std::vector<search::Observation> history = random_results(space, 100, source + 2);
            std::ranges::sort(history, search::is_better);
            setup.sources->add(history);
        }
        model = search::strategy_named("model").make(setup);
        for (const search::Observation& result : random_results(space, observations, 1)) {
            model->tell(result.point, result.cost);
        }
    });
    for (int proposal = 0; proposal < 41; ++proposal) {
        print_seconds([&] {
            const space::Point point = model->ask().value();
            model->tell(point, made_up_cost(point));
        });
    }
}

} // namespace

int main(int count, char** arguments) try {
    if (count != 4) {
        throw InputError("usage: proposal_time SPACE OBSERVATIONS SOURCES");
    }
    run(arguments[1], std::stoul(arguments[2]), std::stoul(arguments[3]));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
