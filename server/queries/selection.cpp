#include "server/queries/selection.hpp"

#include "server/store/platforms.hpp"
#include "tuner/kernel/instance.hpp"

#include <algorithm>

namespace crosstune {

namespace {

/// No real size has an empty name.
const Problem without_sizes{{"", 0}};

} // namespace

Problem asked_problem(const std::string& text) {
    return text == "none" ? without_sizes : parse_problem(text);
}

std::string resolve_platform(Connection& db, const Subject& subject, const std::string& wanted) {
    if (const std::string name = platform_name(db, wanted); !name.empty()) {
        return name;
    }
    std::vector<Platform> own;
    std::ranges::transform(subject.series, std::back_inserter(own), &Series::platform);
    if (const Platform* found = match_platform(wanted, own)) {
        return found->name;
    }
    const std::vector<PlatformEntry> all = list_platforms(db, 0);
    return choose_platform(wanted, {all.begin(), all.end()}).name;
}

Subject find_subject(Connection& db, const std::string& kernel, const Problem& problem,
                     const std::vector<std::string>& platforms, const std::string& manifest) {
    Subject subject{.stored = find_kernel(db, kernel)};
    if (!manifest.empty()) {
        subject.stored = with_manifest(db, std::move(subject.stored), manifest);
    }
    // Imported problems need not share the names of their sizes.
    const bool is_whole = subject.stored.is_imported() && !problem.empty() &&
                          contains(problems_of(db, subject.stored.id), problem);
    if (problem != without_sizes) {
        subject.problem = is_whole ? problem : complete_problem(subject.stored.kernel, problem);
    } else if (!subject.stored.is_imported()) {
        subject.problem = subject.stored.kernel.problem;
    }
    subject.series = series_of(db, subject.stored.id, subject.problem);
    if (platforms.empty()) {
        return subject;
    }
    std::vector<Series> chosen;
    for (const std::string& wanted : platforms) {
        const std::string name = resolve_platform(db, subject, wanted);
        const auto found = std::ranges::find(
            subject.series, name, [](const Series& series) { return series.platform.name; });
        if (found == subject.series.end()) {
            subject.absent.push_back(name);
        } else if (std::ranges::count(chosen, found->id, &Series::id) == 0) {
            chosen.push_back(*found);
        }
    }
    subject.series = std::move(chosen);
    return subject;
}

} // namespace crosstune
