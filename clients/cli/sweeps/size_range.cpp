// A sweep over a range of sizes, which adds sizes where the best settings change.
#include "clients/cli/sweeps/workload.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/settings_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace crosstune::cli {
namespace {

constexpr double first_factor = 4;
constexpr double most_first_sizes = 12;
/// A boundary is known well enough between sizes that are this close.
constexpr double closest_factor = 1.25;
constexpr int most_refinements = 4;

std::int64_t size_in(const std::string& text) {
    const std::size_t power =
        text.empty() ? std::string::npos : std::string_view("kmg").find(lower_case(text).back());
    const int shift = power == std::string::npos ? 0 : 10 * static_cast<int>(power + 1);
    const auto number = parse_integer(text.substr(0, text.size() - (shift > 0 ? 1 : 0)));
    if (!number || *number < 1 || *number > (std::int64_t{1} << (52 - shift))) {
        throw InputError(fmt::format(
            R"(--problem: "{}" is not a size from 1 up, such as 1000, 4k or 64M)", text));
    }
    return *number << shift;
}

/// Rounded as the range's ends are, since a kernel may need a multiple of some power of two.
std::int64_t rounded_size(double size, const SizeRange& range) {
    const auto unit = std::min(
        std::int64_t{1} << std::countr_zero(static_cast<std::uint64_t>(range.low | range.high)),
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size / 16) | 1)));
    return std::clamp<std::int64_t>(std::llround(size / static_cast<double>(unit)) * unit,
                                    range.low, range.high);
}

std::set<std::int64_t> first_sizes(const SizeRange& range) {
    const auto low = static_cast<double>(range.low);
    const double span = static_cast<double>(range.high) / low;
    const auto steps = static_cast<int>(std::clamp(
        std::ceil(std::log(span) / std::log(first_factor) - 1e-9), 2.0, most_first_sizes));
    std::set<std::int64_t> sizes{range.low, range.high};
    for (int step = 1; step < steps; ++step) {
        sizes.insert(rounded_size(low * std::pow(span, static_cast<double>(step) / steps), range));
    }
    return sizes;
}

/// One between each two sizes that a boundary lies between.
std::set<std::int64_t> sizes_at_boundaries(const std::vector<RangeReport>& reports) {
    std::set<std::int64_t> sizes;
    for (const RangeReport& report : reports) {
        for (std::size_t step = 1; step < report.steps.size(); ++step) {
            const auto above = std::ranges::lower_bound(report.sizes, report.steps[step].from);
            const auto low = static_cast<double>(above[-1]);
            const auto high = static_cast<double>(*above);
            if (high > closest_factor * low) {
                sizes.insert(rounded_size(std::sqrt(low * high), report.range));
            }
        }
    }
    return sizes;
}

class RangeSweep : public Workload {
public:
    explicit RangeSweep(std::unique_ptr<Workload> one) : one_(std::move(one)) {}

    SweepOutcome run(SweepSession& session, const SweepOptions& given) const override {
        SweepOptions options = given;
        SizeRange& range = *options.request.range;
        std::set<std::int64_t> swept;
        SweepOutcome outcome;
        std::set<std::int64_t> sizes = first_sizes(range);
        for (int round = 0; round <= most_refinements && !sizes.empty(); ++round) {
            options.request.problems.clear();
            for (const std::int64_t size : sizes) {
                options.request.problems.emplace_back(range.others)[range.size] = size;
            }
            SweepOutcome part = one_->run(session, options);
            outcome.complete = outcome.complete && part.complete;
            const bool was_cancelled = part.sweeps[0].state == SweepState::cancelled;
            if (outcome.sweeps.empty()) {
                outcome.sweeps = std::move(part.sweeps);
            } else {
                std::ranges::move(part.sweeps[0].results,
                                  std::back_inserter(outcome.sweeps[0].results));
            }
            if (was_cancelled) {
                break;
            }
            SweepReport& sweep = outcome.sweeps[0];
            run_each_best_at_each_size(session, sweep);
            sweep.ranges = file_of(session, sweep).ranges;
            std::erase_if(sweep.ranges, [&](const RangeReport& report) {
                return !report.range.holds(sweep.results.front().problem) ||
                       report.range.size != range.size ||
                       std::tie(report.range.low, report.range.high, report.range.loss) !=
                           std::tie(range.low, range.high, range.loss) ||
                       std::ranges::count(sweep.results, report.platform, &SweepResult::platform) ==
                           0;
            });
            swept.merge(sizes);
            sizes = sizes_at_boundaries(sweep.ranges);
            std::erase_if(sizes, [&](std::int64_t size) { return swept.contains(size); });
        }
        return outcome;
    }

    void show(const SweepOutcome& outcome, Transport& server,
              const SweepOptions& options) const override {
        const SweepReport& sweep = outcome.sweeps.at(0);
        if (options.connection.json || !outcome.complete) {
            one_->show(outcome, server, options);
        }
        if (options.connection.json) {
            return;
        }
        print(title_of(sweep.kernel, sweep.version, {}));
        for (const RangeReport& report : sweep.ranges) {
            print_range(report);
        }
    }

private:
    static SettingsFile file_of(SweepSession& session, const SweepReport& sweep) {
        return fetch<SettingsFile>(
            session.server(), "/v1/export",
            {{"kernel", sweep.kernel + "@" + sweep.version}, {"format", "settings"}},
            session.stop());
    }

    /// A search need not have come by another size's best, and its times are not a round's.
    static void run_each_best_at_each_size(SweepSession& session, const SweepReport& sweep) {
        for (const SweepResult& here : sweep.results) {
            MeasureRequest request{sweep.kernel + "@" + sweep.version, here.problem};
            std::set<Settings> others;
            for (const SweepResult& there : sweep.results) {
                if (here.settings && there.settings && there.platform == here.platform) {
                    others.insert(*there.settings);
                }
            }
            for (const Settings& settings : others) {
                request.wanted.push_back({here.platform, settings});
            }
            request.only_if_valid = true;
            if (others.size() > 1) {
                session.finish(session.submit({"POST", "/v1/rounds", encode(request)}));
            }
        }
    }

    std::unique_ptr<Workload> one_;
};

} // namespace

std::optional<SizeRange> parse_range(const std::string& problem) {
    std::optional<SizeRange> range;
    std::vector<std::string> others;
    for (const std::string& part : split(problem, ',')) {
        const std::size_t equals = part.find('=');
        const std::size_t dots = part.find("..");
        if (dots == std::string::npos || equals > dots) {
            others.push_back(part);
        } else if (range) {
            throw InputError("--problem: only one size can have a range");
        } else {
            range = {trim(part.substr(0, equals)),
                     size_in(trim(part.substr(equals + 1, dots - equals - 1))),
                     size_in(trim(part.substr(dots + 2)))};
        }
    }
    if (range && range->low >= range->high) {
        throw InputError("--problem: a range goes from a smaller size to a larger one");
    }
    if (range) {
        range->others = parse_problem(join(others, ","));
    }
    return range;
}

std::unique_ptr<Workload> range_sweep(SweepOptions& options) {
    return std::make_unique<RangeSweep>(one_kernel(options));
}

} // namespace crosstune::cli
