#include "server/queries/results/selection.hpp"

#include "server/store/platforms.hpp"
#include "tuner/kernel/instance.hpp"

#include <algorithm>

namespace crosstune::queries {

namespace {

/// No real size has an empty name.
const Problem without_sizes{{"", 0}};

} // namespace

Problem asked_problem(const std::string& text) {
    return text == "none" ? without_sizes : parse_problem(text);
}

std::string resolve_platform(store::Connection& db, const Selection& selection,
                             const std::string& wanted) {
    if (const std::string name = store::platform_name(db, wanted); !name.empty()) {
        return name;
    }
    std::vector<Platform> own;
    std::ranges::transform(selection.series, std::back_inserter(own), &store::Series::platform);
    if (const Platform* found = match_platform(wanted, own)) {
        return found->name;
    }
    const std::vector<PlatformEntry> all = store::list_platforms(db, 0);
    return choose_platform(wanted, {all.begin(), all.end()}).name;
}

Selection find_selection(store::Connection& db, const std::string& kernel, const Problem& problem,
                         const std::vector<std::string>& platforms, const std::string& manifest) {
    Selection selection{.stored = store::find_kernel(db, kernel)};
    if (!manifest.empty()) {
        selection.stored = store::with_manifest(db, std::move(selection.stored), manifest);
    }
    const Problem sizes = problem == without_sizes ? Problem{} : problem;
    // Imported problems need not share the names of their sizes, or have any.
    const bool is_whole =
        selection.stored.is_imported() && !problem.empty() &&
        (sizes.empty() || contains(store::problems_of(db, selection.stored.id), sizes));
    selection.problem = is_whole ? sizes : complete_problem(selection.stored.kernel, sizes);
    selection.series = store::series_of(db, selection.stored.id, selection.problem);
    if (platforms.empty()) {
        return selection;
    }
    std::vector<store::Series> chosen;
    for (const std::string& wanted : platforms) {
        const std::string name = resolve_platform(db, selection, wanted);
        const auto found =
            std::ranges::find(selection.series, name,
                              [](const store::Series& series) { return series.platform.name; });
        if (found == selection.series.end()) {
            selection.absent.push_back(name);
        } else if (std::ranges::count(chosen, found->id, &store::Series::id) == 0) {
            chosen.push_back(*found);
        }
    }
    selection.series = std::move(chosen);
    return selection;
}

} // namespace crosstune::queries
