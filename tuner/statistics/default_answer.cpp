#include "tuner/statistics/default_answer.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::statistics {
namespace {

using Group = std::vector<const Dissent*>;

/// Beyond this, no tolerance is worth suggesting.
constexpr double most_suggested_rtol = 0.25;

/// Whether two outputs are much nearer to each other than either is to the default's.
bool are_alike(const Difference& a, const Difference& b) {
    double apart = 0;
    double from_a = 0;
    double from_b = 0;
    for (std::size_t i = 0; i < std::min(a.sums.size(), b.sums.size()); ++i) {
        apart = std::hypot(apart, a.sums[i] - b.sums[i]);
        from_a = std::hypot(from_a, a.sums[i]);
        from_b = std::hypot(from_b, b.sums[i]);
    }
    // Where the default is far off, rounding cannot explain much of a distance between the two.
    const bool is_gross = std::min(a.rtol_needed, b.rtol_needed) > most_suggested_rtol;
    return apart <= std::min(from_a, from_b) / (is_gross ? 100 : 4);
}

template <class Test>
Group those_that(const std::vector<Dissent>& dissents, Test test) {
    Group group;
    for (const Dissent& dissent : dissents) {
        if (test(dissent.first)) {
            group.push_back(&dissent);
        }
    }
    return group;
}

std::string names_of_group(const Group& group) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(group.size(), most_named); ++i) {
        names.push_back(to_text(group[i]->settings));
    }
    std::ranges::sort(names);
    return join(names, " and ") + (group.size() > most_named ? " and others" : "");
}

std::string remedy(const Group& differing) {
    double needed = 0;
    for (const Dissent* dissent : differing) {
        needed = std::max({needed, dissent->first.rtol_needed, dissent->second.rtol_needed});
    }
    const std::string reference = R"(give "verify" a reference, to say which is right)";
    return needed > 0 && needed < most_suggested_rtol
               ? fmt::format(R"({}; or if this is rounding, "rtol": {:.0e} passes them)", reference,
                             2 * needed)
               : reference;
}

} // namespace

std::optional<std::string> doubt_about_default(const Settings& usual, std::int64_t agreeing,
                                               std::vector<Dissent> dissents, double weight) {
    // One that computes less than the default, or something else each time, is the faulty one.
    std::erase_if(dissents, [](const Dissent& one) {
        return one.first.is_incomplete || !are_alike(one.first, one.second);
    });
    const std::string selection = fmt::format("the default ({})", to_text(usual));
    if (const Group fuller = those_that(
            dissents, [](const Difference& one) { return one.added > 0 && one.other_values == 0; });
        !fuller.empty()) {
        const Difference& first = fuller.front()->first;
        return fmt::format(R"({} leaves {} element{} unwritten that {} write{}, in "{}"; {})",
                           selection, first.added, first.added == 1 ? "" : "s",
                           names_of_group(fuller), fuller.size() == 1 ? "s" : "", first.array,
                           remedy({}));
    }
    const Group all = those_that(dissents, [](const Difference&) { return true; });
    Group largest;
    for (const Dissent& dissent : dissents) {
        Group alike = those_that(
            dissents, [&](const Difference& one) { return are_alike(one, dissent.first); });
        largest = alike.size() > largest.size() ? std::move(alike) : largest;
    }
    // One fault can be in many variants, so the default needs no majority against it to be in
    // doubt.
    if (largest.size() >= 2 &&
        2 * weight * static_cast<double>(largest.size()) >= static_cast<double>(agreeing)) {
        return fmt::format("{} agree with each other and not with {}; {}", names_of_group(largest),
                           selection, remedy(all));
    }
    const Group close = those_that(dissents, [](const Difference& one) { return one.is_close; });
    if (agreeing == 1 && !close.empty()) {
        return fmt::format("no variant agrees with {}, though {} come{} close; {}", selection,
                           names_of_group(close), close.size() == 1 ? "s" : "", remedy(close));
    }
    return std::nullopt;
}

} // namespace crosstune::statistics
