#include "agent/jobs/check.hpp"

#include "agent/jobs/executors/compile_queue.hpp"
#include "tuner/search/search.hpp"

namespace crosstune::jobs {

CheckedPlatform check_variants(const Assignment& assignment, std::int64_t count,
                               std::int64_t seed) {
    const Kernel& kernel = assignment.package.kernel;
    const Platform& platform = assignment.local.platform;
    CheckedPlatform checked{platform.name, platform.backend};
    search::Search search(
        kernel, assignment.problem, platform,
        {.strategy = "random", .budget = Budget{.evaluations = count}, .seed = seed});
    std::vector<backends::Recipe> recipes;
    while (const auto settings = search.ask()) {
        const auto refusal = refusal_of(kernel, assignment.problem, assignment.local, *settings);
        const Measurement result = refusal.value_or(Measurement{});
        checked.variants.push_back({*settings, result.status, result.message});
        if (!refusal) {
            recipes.push_back(languages::variant_recipe(
                {assignment.package, platform.backend, assignment.problem, *settings}));
        }
    }
    const build::Workspace workspace(assignment.package, assignment.setup.cache);
    CompileQueue queue(assignment, workspace);
    queue.start(recipes);
    auto recipe = recipes.begin();
    for (CheckedVariant& variant : checked.variants) {
        if (variant.status == Status::ok) {
            const Measurement result = queue.wait_for(*recipe++).result;
            variant = {variant.settings, result.status, result.message, result.metrics};
        }
    }
    if (std::string compiler = queue.builder().device_compiler(); !compiler.empty()) {
        checked.built_by = std::move(compiler);
    }
    return checked;
}

} // namespace crosstune::jobs
