#include "tuner/regions/run_record.hpp"

#include "system/text.hpp"

#include <algorithm>

namespace crosstune::regions {
namespace {

RegionCalls calls_in(const RegionRecord& record, const ProcessDescription& process) {
    RegionCalls calls{record, {}, {process}, process.ranks};
    for (std::int64_t i = 0; i < std::ssize(record.bucket_ns); ++i) {
        calls.bucket_calls.push_back(
            std::min(record.calls - (i << record.shift), std::int64_t{1} << record.shift));
    }
    return calls;
}

void add_calls(RegionCalls& sum, RegionCalls other) {
    sum.widen_buckets(other.shift);
    other.widen_buckets(sum.shift);
    sum.bucket_ns.resize(std::max(sum.bucket_ns.size(), other.bucket_ns.size()));
    sum.bucket_calls.resize(sum.bucket_ns.size());
    for (std::size_t i = 0; i < other.bucket_ns.size(); ++i) {
        sum.bucket_ns[i] += other.bucket_ns[i];
        sum.bucket_calls[i] += other.bucket_calls[i];
    }
    sum.calls += other.calls;
    sum.trips += other.trips;
    sum.total_ns += other.total_ns;
    sum.open &= other.open;
    sum.reason = sum.reason.empty() ? other.reason : sum.reason;
    // Ranks may differ, and their records come in any order.
    sum.range = std::min(sum.range, other.range);
    if (!contains(sum.processes, other.processes.front())) {
        sum.processes.push_back(other.processes.front());
    }
}

} // namespace

bool RegionCalls::is_same_as(const RegionRecord& other) const {
    return code == other.code && device == other.device &&
           doublings_between(range, other.range) == 0;
}

double RegionCalls::mean_ns() const {
    return static_cast<double>(total_ns) / static_cast<double>(calls);
}

double RegionCalls::run_ns() const {
    return static_cast<double>(total_ns) / static_cast<double>(ranks);
}

void RegionCalls::widen_buckets(std::int64_t to_shift) {
    for (; shift < to_shift; ++shift) {
        for (std::vector<std::int64_t>* buckets : {&bucket_ns, &bucket_calls}) {
            std::vector<std::int64_t> wider((buckets->size() + 1) / 2);
            for (std::size_t i = 0; i < buckets->size(); ++i) {
                wider[i / 2] += (*buckets)[i];
            }
            *buckets = std::move(wider);
        }
    }
}

RunRecord merge_records(const std::vector<ProcessRecord>& records) {
    RunRecord run;
    for (const ProcessRecord& record : records) {
        for (const RegionRecord& region : record.regions) {
            const auto same = std::ranges::find_if(
                run, [&](const RegionCalls& one) { return one.is_same_as(region); });
            if (region.calls > 0 && same != run.end()) {
                add_calls(*same, calls_in(region, record.process));
            } else if (region.calls > 0) {
                run.push_back(calls_in(region, record.process));
            }
        }
    }
    return run;
}

const RegionCalls* find_region(const RunRecord& run, const RegionRecord& region) {
    const auto found =
        std::ranges::find_if(run, [&](const RegionCalls& one) { return one.is_same_as(region); });
    return found == run.end() ? nullptr : &*found;
}

} // namespace crosstune::regions
