#include "agent/preload/call.hpp"

#include "agent/preload/code_hash.hpp"
#include "agent/preload/this_process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace crosstune::preload {
namespace {

/// A guarded region is judged after this many calls, or as soon as they have taken too long.
constexpr std::int64_t window = 32;
/// Fewer threads are given up for calls that take this many times what they were tuned on.
constexpr std::int64_t too_long = 3;
constexpr std::int64_t short_again = 2;
/// Reading the clock takes a large share of a call that is shorter than this.
constexpr std::int64_t brief_ns = 20'000;

/// Only the thread that has set `is_entered` uses it. It is never destroyed, since a program may
/// launch regions as it exits.
struct Session {
    std::vector<PlanForProcess> plans;
    std::string records;
    int recorded_by = 0;
    std::unordered_map<std::uint64_t, Region*> by_key;
    std::vector<Region*> regions;
    std::map<std::uint64_t, std::uint64_t> twins;

    std::mutex forgetting;
    std::vector<std::uint64_t> forgotten;
    std::atomic<bool> has_forgotten{false};
};

/// Null where there is nothing to do.
Session* session = nullptr;
std::atomic<bool> is_entered{false};
/// During a sweep, the region that is running.
std::atomic<Region*> observed{nullptr};
thread_local Region* own_region = nullptr;

std::int64_t clock_ns() {
    timespec now{};
    ::clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// In the nearest run that had the region and the same team, the plan with the nearest range.
Series series_for(const Region& region, const LaunchRange& range) {
    Series series{region.facts};
    series.record.range = range;
    for (const auto& [plan, is_exact] : session->plans) {
        const bool is_trial = plan.process.hardware.empty();
        int nearest = is_trial ? 1 : INT32_MAX;
        for (const RegionPlan& one : plan.regions) {
            const int distance = doublings_between(one.range, range);
            if (one.code == region.facts.code && one.device == region.facts.device &&
                distance < nearest) {
                nearest = distance;
                series.plan = &one;
            }
        }
        if (series.plan != nullptr) {
            series.is_short = is_exact || series.plan->planned_ns == 0;
            series.record.shift = is_trial ? series.plan->shift : 0;
            break;
        }
    }
    return series;
}

void add_to_record(Series& series, std::int64_t time_ns) {
    RegionRecord& record = series.record;
    std::vector<std::int64_t>& buckets = record.bucket_ns;
    const auto bucket = [&record] {
        return static_cast<std::size_t>(record.calls >> record.shift);
    };
    if (series.plan == nullptr && bucket() == most_buckets) {
        for (std::size_t i = 0; i < most_buckets / 2; ++i) {
            buckets[i] = buckets[2 * i] + buckets[2 * i + 1];
        }
        buckets.resize(most_buckets / 2);
        ++record.shift;
    }
    if (bucket() < most_buckets) {
        buckets.resize(bucket() + 1);
        buckets.back() += time_ns;
    }
    record.total_ns += time_ns;
}

void judge_window(Series& series, std::int64_t time_ns) {
    series.window_ns += time_ns;
    const std::int64_t allowed = window * (series.is_short ? too_long * series.plan->planned_ns
                                                           : short_again * series.plan->default_ns);
    if (++series.window_calls == window || series.window_ns > allowed) {
        series.is_short = series.window_ns <= allowed;
        series.window_calls = series.window_ns = 0;
    }
}

/// Of brief calls, one in four is: with no period that the application's own could share.
bool is_timed(const Series& series) {
    return series.plan != nullptr && series.plan->planned_ns > 0 &&
           (series.plan->planned_ns > brief_ns || !series.is_short ||
            static_cast<std::uint64_t>(series.record.calls) * 0x9E3779B97F4A7C15 >> 62 == 0);
}

/// Kokkos loads its tool by name, and asks it only if told to.
void offer_to_kokkos() {
    const bool has_plan = std::ranges::any_of(session->plans, [](const PlanForProcess& one) {
        return std::ranges::any_of(one.plan.regions, [](const RegionPlan& region) {
            return region.model == Model::kokkos && !region.launches.empty();
        });
    });
    const bool tunes = has_plan || !variable(kokkos_variable).empty();
    const char* own_file = module_of(reinterpret_cast<const void*>(&offer_to_kokkos)).name;
    const std::string tool = variable("KOKKOS_TOOLS_LIBS") + variable("KOKKOS_PROFILE_LIBRARY");
    if ((tunes || is_recording()) && (tool.empty() || tool == own_file)) {
        ::setenv("KOKKOS_TOOLS_LIBS", own_file, 1);
        if (tunes) {
            ::setenv("KOKKOS_TUNE_INTERNALS", "1", 0);
        }
    }
}

[[gnu::constructor]] void start_session() {
    const int error_before = errno;
    try {
        std::vector<PlanForProcess> plans = plans_for_process();
        const std::string records = variable(records_variable);
        if (!plans.empty() || !records.empty()) {
            session = new Session{std::move(plans), records};
            offer_to_kokkos();
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "crosstune: %s; running without it\n", error.what());
    }
    errno = error_before;
}

[[gnu::destructor]] void write_record() {
    // A child of a fork has a copy of its parent's counts.
    if (!is_recording() || session->recorded_by != ::getpid()) {
        return;
    }
    ProcessRecord record{describe_process()};
    for (const Region* region : session->regions) {
        for (const Series& series : region->series) {
            record.regions.push_back(series.record);
            if (region->conclude != nullptr) {
                region->conclude(region->seen, record.regions.back());
            }
        }
    }
    std::string path = session->records + "/XXXXXX";
    if (FILE* file = ::fdopen(::mkstemp(path.data()), "w")) {
        std::fputs(record_text(record).c_str(), file);
        std::fclose(file);
    }
}

} // namespace

bool is_recording() { return session != nullptr && !session->records.empty(); }

void identify(Region& region, const void* address, int depth, unsigned stated) {
    const CodeSummary code = summarise_code(address, depth);
    const std::uint64_t hash = hash_both(code.hash, stated);
    const Module module = module_of(address);
    region.facts.code = hash_both(hash, session->twins[hash]++);
    region.facts.has_thread_local_data = code.has_thread_local_data;
    region.facts.module = is_recording() ? module.path() : "";
    region.facts.address = reinterpret_cast<std::uintptr_t>(address) - module.bias;
}

void note_seen(unsigned bits) {
    Region* region = observed.load(std::memory_order_relaxed);
    if (region != nullptr && (region->seen.load(std::memory_order_relaxed) & bits) != bits) {
        region->seen |= bits;
    }
}

void note_loop(std::int64_t trips, bool has_schedule_of_runtime) {
    if (Region* region = observed.load(std::memory_order_relaxed)) {
        note_seen(has_schedule_of_runtime ? shares_loop | has_runtime_schedule : shares_loop);
        if (trips > region->trips.load(std::memory_order_relaxed)) {
            region->trips.store(trips, std::memory_order_relaxed);
        }
    }
}

void note_inner_team() {
    if (own_region != nullptr && (own_region->seen & starts_host_team) == 0) {
        own_region->seen |= starts_host_team;
    }
}

bool Call::enter() {
    return session != nullptr && !is_entered.load(std::memory_order_relaxed) &&
           !is_entered.exchange(true, std::memory_order_acquire);
}

void Call::leave() { is_entered.store(false, std::memory_order_release); }

void Call::forget(std::uint64_t key) {
    if (session != nullptr) {
        const std::scoped_lock lock(session->forgetting);
        if (std::ranges::count(session->forgotten, key) == 0) {
            session->forgotten.push_back(key);
        }
        session->has_forgotten = true;
    }
}

Region* Call::find(std::uint64_t key) {
    if (session->has_forgotten.load(std::memory_order_acquire)) {
        const std::scoped_lock lock(session->forgetting);
        for (const std::uint64_t old : std::exchange(session->forgotten, {})) {
            session->by_key.erase(old);
        }
        session->has_forgotten = false;
    }
    const auto found = session->by_key.find(key);
    return found == session->by_key.end() ? nullptr : found->second;
}

Region& Call::add(std::uint64_t key, Region& region) {
    session->recorded_by = session->regions.empty() ? ::getpid() : session->recorded_by;
    // An OpenCL kernel may be made again and again.
    const auto same = std::ranges::find(session->regions, region.facts.code,
                                        [](const Region* one) { return one->facts.code; });
    if (same != session->regions.end()) {
        delete &region;
        return *(session->by_key[key] = *same);
    }
    return *(session->by_key[key] = session->regions.emplace_back(&region));
}

void Call::begin(Region& region, const LaunchRange& range) {
    const auto found = std::ranges::find_if(region.series, [&](const Series& one) {
        return one.record.range == range || doublings_between(one.record.range, range) == 0;
    });
    series_ = found != region.series.end() ? &*found
                                           : &region.series.emplace_back(series_for(region, range));
    own_region = region_ = &region;
    const RegionPlan* plan = series_->plan;
    if (plan != nullptr && series_->record.calls >> plan->shift < std::ssize(plan->launches)) {
        values_ = plan->launches[series_->record.calls >> plan->shift];
        values_[0] = series_->is_short ? values_[0] : 0;
    }
    if (is_recording()) {
        region.trips = 0;
        observed = &region;
    }
    if (is_recording() || is_timed(*series_)) {
        restart_clock();
    }
}

void Call::restart_clock() { started_ns_ = clock_ns(); }

void Call::end() {
    if (is_recording()) {
        add_to_record(*series_, clock_ns() - started_ns_);
        series_->record.trips += region_->trips;
        observed = nullptr;
    } else if (started_ns_ != 0) {
        judge_window(*series_, clock_ns() - started_ns_);
    }
    ++series_->record.calls;
    own_region = nullptr;
    leave();
}

} // namespace crosstune::preload
