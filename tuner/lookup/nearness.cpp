#include "tuner/lookup/nearness.hpp"

#include "tuner/kernel/backends.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <span>

namespace crosstune::lookup {
namespace {

/// Below 1 it goes on downwards, since a size may be an offset or a count that is 0.
double doublings(std::int64_t size) {
    const auto real = static_cast<double>(size);
    return size >= 1 ? std::log2(real) : -std::log2(2 - real);
}

/// The line is slanted so that the points of a grid do not coincide on it.
double along_line(std::span<const double> place) {
    double sum = 0;
    double squares = 0;
    double weight = 1;
    for (const double coordinate : place) {
        sum += weight * coordinate;
        squares += weight * weight;
        weight *= 0.7548776662;
    }
    return place.empty() ? 0 : sum / std::sqrt(squares);
}

bool have_same_names(const Problem& a, const Problem& b) {
    return std::ranges::equal(a, b, {}, &Problem::value_type::first, &Problem::value_type::first);
}

/// `RTX_A4000` has the words `rtx` and `a`, and the model number 4000.
struct DeviceName {
    explicit DeviceName(const PlatformDescription& platform) {
        const std::string text =
            lower_case(platform.device.empty() ? platform.name : platform.device);
        const auto kind = [](unsigned char c) {
            return std::isdigit(c) != 0 ? 1 : std::isalpha(c) != 0 ? 2 : 0;
        };
        for (auto at = text.begin(); at != text.end();) {
            const auto end =
                std::find_if(at, text.end(), [&](char c) { return kind(c) != kind(*at); });
            const std::string run(at, end);
            if (kind(*at) == 1 && number == 0) {
                number = parse_integer(run).value_or(0);
            } else if (kind(*at) == 2 && !contains(std::array{"r", "tm", "cpu", "gpu", "core",
                                                              "processor", "ghz", "gb"},
                                                   run)) {
                words.insert(run);
            }
            at = end;
        }
    }

    std::set<std::string> words;
    std::int64_t number = 0;
};

bool is_described_by(const PlatformDescription& known, const PlatformDescription& wanted) {
    // An imported platform has no cores or compiler, and often no back end.
    const auto agree = [](const auto& a, const auto& b, const auto& unknown) {
        return a == unknown || b == unknown || a == b;
    };
    return (known.device == wanted.device || contains(known.aliases, wanted.device)) &&
           agree(known.backend, wanted.backend, Backend::unknown) &&
           agree(known.cores, wanted.cores, 0) && agree(known.compiler, wanted.compiler, "") &&
           agree(known.compiler_major, wanted.compiler_major, 0);
}

} // namespace

void ProblemMap::add(const Problem& problem) {
    const auto found = std::ranges::find_if(
        groups_, [&](const Group& group) { return have_same_names(group.problems[0], problem); });
    Group& group = found != groups_.end() ? *found : groups_.emplace_back();
    group.positions.push_back(count_++);
    group.problems.push_back(problem);
    for (const auto& [name, size] : problem) {
        group.places.push_back(doublings(size));
    }
    group.along_line.emplace_back(along_line(std::span(group.places).last(problem.size())),
                                  group.problems.size() - 1);
}

void ProblemMap::order() {
    for (Group& group : groups_) {
        std::ranges::sort(group.along_line);
    }
}

NearestProblems::NearestProblems(const ProblemMap& map, const Problem& wanted) : wanted_(wanted) {
    for (const ProblemMap::Group& group : map.groups_) {
        group_ = have_same_names(group.problems[0], wanted) ? &group : group_;
    }
    if (group_ != nullptr) {
        place_.reserve(wanted.size());
        for (const auto& [name, size] : wanted) {
            place_.push_back(doublings(size));
        }
        first_ = find_first();
    }
}

NearestProblems::Near NearestProblems::distance_to(std::size_t position) const {
    double squares = 0;
    for (std::size_t axis = 0; axis < place_.size(); ++axis) {
        const double apart = group_->places[position * place_.size() + axis] - place_[axis];
        squares += apart * apart;
    }
    // Huge sizes that differ can have one logarithm.
    return {position, squares == 0 && group_->problems[position] == wanted_ ? -1 : squares};
}

bool NearestProblems::is_nearer(const Near& a, const Near& b) const {
    return a.squares != b.squares ? a.squares < b.squares
                                  : group_->problems[a.position] < group_->problems[b.position];
}

NearestProblems::Near NearestProblems::find_first() const {
    const auto& line = group_->along_line;
    const double own = along_line(place_);
    Near first{0, HUGE_VAL};
    const auto consider = [&](const std::pair<double, std::size_t>& one) {
        constexpr double rounding = 1e-9;
        if ((one.first - own) * (one.first - own) > std::max(first.squares, 0.0) + rounding) {
            return false;
        }
        const Near other = distance_to(one.second);
        first = is_nearer(other, first) ? other : first;
        return true;
    };
    auto above = std::ranges::lower_bound(line, std::pair(own, std::size_t{0}));
    auto below = std::make_reverse_iterator(above);
    while (above != line.end() || below != line.rend()) {
        above = above != line.end() && consider(*above) ? above + 1 : line.end();
        below = below != line.rend() && consider(*below) ? below + 1 : line.rend();
    }
    return first;
}

NearestProblems::Near NearestProblems::operator[](std::size_t rank) const {
    if (rank > 0 && rank >= ordered_) {
        near_.reserve(size());
        for (std::size_t i = near_.size(); i < size(); ++i) {
            near_.push_back(distance_to(i));
        }
        const std::size_t end = std::min(near_.size(), 4 * rank + 1);
        std::partial_sort(near_.data() + ordered_, near_.data() + end, near_.data() + near_.size(),
                          [this](const Near& a, const Near& b) { return is_nearer(a, b); });
        ordered_ = end;
    }
    const Near& found = rank == 0 ? first_ : near_[rank];
    return {group_->positions[found.position], found.squares};
}

std::optional<Likeness> likeness_of(const PlatformDescription& a, const PlatformDescription& b) {
    const bool same_backend = a.backend == b.backend;
    if (!same_backend && a.backend != Backend::unknown && b.backend != Backend::unknown) {
        return std::nullopt;
    }
    const DeviceName first(a);
    const DeviceName second(b);
    const auto shared = static_cast<double>(std::ranges::count_if(
        first.words, [&](const std::string& word) { return second.words.contains(word); }));
    const bool same_device = !a.device.empty() && a.device == b.device;
    if (!same_device && shared == 0 &&
        !(same_backend && traits_of(a.backend).device_class == "gpu")) {
        return std::nullopt;
    }
    const auto words = static_cast<double>(first.words.size() + second.words.size());
    return Likeness{same_device ? Similarity::same_device : Similarity::same_family,
                    {shared / std::max(words, 1.0),
                     -std::abs(doublings(a.cores) - doublings(b.cores)),
                     -std::abs(doublings(first.number) - doublings(second.number)),
                     a.compiler == b.compiler ? 1.0 : 0.0,
                     -std::abs(static_cast<double>(a.compiler_major) - b.compiler_major)}};
}

const PlatformDescription* recognise(const PlatformDescription& wanted,
                                     const std::vector<PlatformDescription>& platforms,
                                     const std::vector<std::string>& preferred) {
    // Where no compiler is stated, the program most likely has the system's.
    const auto rank = [&](const PlatformDescription& platform) {
        return std::tuple(contains(preferred, platform.name), !platform.labelled,
                          platform.compiler == "gcc", platform.compiler_major);
    };
    const PlatformDescription* found = nullptr;
    for (const PlatformDescription& platform : platforms) {
        const bool fits = wanted.name.empty() ? is_described_by(platform, wanted)
                                              : platform.name == wanted.name ||
                                                    contains(platform.aliases, wanted.name);
        if (fits && (found == nullptr || rank(platform) > rank(*found))) {
            found = &platform;
        }
    }
    return found;
}

std::string title_of(const PlatformDescription& platform) {
    if (!platform.name.empty()) {
        return platform.name;
    }
    std::string title = device_name(Platform{.device = platform.device, .cores = platform.cores});
    if (!platform.compiler.empty()) {
        title += fmt::format(" with {} {}", platform.compiler, platform.compiler_major);
    }
    return title;
}

} // namespace crosstune::lookup
