#include "agent/jobs/application/tuned_regions.hpp"

#include "agent/jobs/racer.hpp"
#include "system/hash.hpp"
#include "tuner/regions/region_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::jobs {
namespace {

constexpr double least_share = 0.01;

regions::Earlier earlier_for(const TunedRegion& region, const std::vector<KnownRegion>& known) {
    regions::Earlier earlier;
    for (const KnownRegion& one : known) {
        const bool is_same_code = one.code == code_text(region.calls.code);
        if (is_same_code && one.conditions == region.conditions && earlier.own == nullptr) {
            earlier.own = &one;
        } else if (is_same_code || one.kernel == region.report.kernel) {
            earlier.others.push_back(&one);
        }
    }
    return earlier;
}

} // namespace

TunedRegions::TunedRegions(const Job& job, const regions::RunRecord& first,
                           const regions::RunRecord& second, Seconds run_time,
                           const std::vector<std::string>& names)
    : job_(job) {
    std::multimap<double, std::size_t, std::greater<>> by_share;
    for (std::size_t i = 0; i < first.size(); ++i) {
        const regions::RegionCalls* again = regions::find_region(second, first[i]);
        const double share = std::min(first[i].run_ns(), again == nullptr ? 0 : again->run_ns()) /
                             (run_time.count() * 1e9);
        // One that was measured before is wanted for the other platforms' sake.
        const bool is_wanted =
            again != nullptr && std::ranges::any_of(job.regions, [&](const KnownRegion& one) {
                return one.code == code_text(first[i].code) && !one.candidates.empty();
            });
        if (share >= least_share || is_wanted) {
            by_share.emplace(share, i);
        } else {
            ++minor_regions_;
            minor_share_ += share;
        }
    }
    for (const auto& [share, i] : by_share) {
        const regions::RegionCalls& calls = *regions::find_region(second, first[i]);
        const std::optional<Problem> problem = regions::own_problem(calls);
        first_calls_.push_back(first[i]);
        regions_.push_back({calls,
                            RegionReport{.kernel = region_prefix(job.kernel) + names[i],
                                         .problem = problem.value_or(job.problem),
                                         .model = regions::model_name(calls.model),
                                         .calls = (calls.calls + calls.ranks - 1) / calls.ranks,
                                         .share = share},
                            problem.has_value()});
    }
    const bool has_thread_local_data =
        std::ranges::any_of(first, &RegionRecord::has_thread_local_data);
    for (TunedRegion& region : regions_) {
        region.calls.has_thread_local_data = has_thread_local_data;
    }
}

bool TunedRegions::has_kokkos() const {
    return std::ranges::any_of(
        regions_, [](const TunedRegion& region) { return region.calls.model == Model::kokkos; });
}

void TunedRegions::take_open_sizes(const regions::RunRecord& run) {
    for (TunedRegion& region : regions_) {
        if (const regions::RegionCalls* asked = regions::find_region(run, region.calls)) {
            region.calls.open = asked->open;
            region.calls.reason = asked->reason;
        }
    }
}

void TunedRegions::leave_kokkos_alone(const std::string& reason) {
    for (TunedRegion& region : regions_) {
        region.calls.reason = region.calls.model == Model::kokkos ? reason : region.calls.reason;
    }
}

void TunedRegions::start_searches(const Platform& platform, const std::string& conditions) {
    for (std::size_t i = 0; i < regions_.size(); ++i) {
        TunedRegion& region = regions_[i];
        const regions::RegionCalls& calls = region.calls;
        region.conditions = FieldHash()
                                .add(conditions)
                                .add(fmt::format("{} {} {} {} {}", calls.device, calls.ranks,
                                                 calls.open, calls.usual[1], calls.usual[2]))
                                .add(to_text(region.report.problem))
                                .hex(16);
        if (calls.open != 0) {
            region.search = std::make_unique<regions::RegionSearch>(
                regions::Workload(first_calls_[i], calls), platform, job_.search,
                earlier_for(region, job_.regions), job_.kind == JobKind::tune);
        }
    }
}

std::vector<regions::RegionSearch*> TunedRegions::in_trial() const {
    std::vector<regions::RegionSearch*> searches;
    for (const TunedRegion& region : regions_) {
        if (region.search && region.search->trial() != nullptr) {
            searches.push_back(region.search.get());
        }
    }
    return searches;
}

std::vector<regions::RegionSearch*> TunedRegions::changed() const {
    std::vector<regions::RegionSearch*> searches;
    for (const TunedRegion& region : regions_) {
        if (region.search && region.search->best() != region.search->usual()) {
            searches.push_back(region.search.get());
        }
    }
    return searches;
}

double TunedRegions::expected_saving() const {
    double saving = 0;
    for (const TunedRegion& region : regions_) {
        saving +=
            region.search ? region.report.share * (1 - 1 / region.search->expected_gain()) : 0;
    }
    return saving;
}

std::vector<ProcessPlan>
TunedRegions::plans(const std::vector<regions::RegionSearch*>& applied) const {
    std::vector<ProcessPlan> plans;
    for (const TunedRegion& region : regions_) {
        const regions::RegionCalls& calls = region.calls;
        for (const ProcessDescription& process : calls.processes) {
            const auto found = std::ranges::find(plans, process, &ProcessPlan::process);
            (found != plans.end() ? *found : plans.emplace_back(process))
                .regions.push_back(
                    contains(applied, region.search.get())
                        ? region.search->best_plan()
                        : RegionPlan{calls.code, calls.model, calls.range, calls.device});
        }
    }
    return plans;
}

void TunedRegions::report(Progress& progress) const {
    ApplicationReport& report = progress.application.value();
    report.regions.clear();
    report.minor_regions = minor_regions_;
    report.minor_share = minor_share_;
    progress.counts.clear();
    progress.reused = 0;
    progress.space = {};
    for (const TunedRegion& region : regions_) {
        RegionReport& line = report.regions.emplace_back(region.report);
        line.reason = region.calls.reason;
        const regions::RegionSearch* search = region.search.get();
        if (search == nullptr) {
            continue;
        }
        line.settings = regions::spelled_out(region.calls, search->best());
        line.changed = search->best() != search->usual();
        line.reason = search->fault().empty() ? line.reason : search->fault();
        if (line.changed) {
            line.gain = search->expected_gain();
            line.gain_interval =
                search->gain() ? std::optional(search->gain()->interval) : std::nullopt;
        }
        for (const auto& [settings, point] : search->known) {
            ++progress.counts[to_text(point.status)];
        }
        progress.reused += search->reused;
        progress.space.value += static_cast<double>(search->space());
    }
    progress.planned = progress.space;
}

std::vector<RegionResults> TunedRegions::results() const {
    std::vector<RegionResults> all;
    for (std::size_t i = 0; i < regions_.size(); ++i) {
        const TunedRegion& region = regions_[i];
        if (!region.search) {
            continue;
        }
        RegionResults& results = all.emplace_back(
            i, code_text(region.calls.code), region.has_own_problem,
            regions::parameters_of(region.calls), region.conditions, region.search->space(),
            region.search->measurements, region.search->round);
        for (std::vector<Measurement>* list : {&results.measurements, &results.round}) {
            for (Measurement& entry : *list) {
                entry = stamped(entry, entry.settings);
            }
        }
    }
    return all;
}

} // namespace crosstune::jobs
