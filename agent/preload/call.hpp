// One launch of a region: the values that the plan has for it and, during a sweep, its time.
#pragma once

#include "agent/preload/loaded_code.hpp"
#include "schema/launches/launch_files.hpp"

namespace crosstune::preload {

/// What a region's threads were seen to do, as bits.
enum Seen : unsigned {
    asks_thread_number = 1,
    asks_team_size = 2,
    shares_loop = 4,
    has_runtime_schedule = 8,
    starts_host_team = 16,
};

/// A region's calls with one range.
struct Series {
    RegionRecord record;
    const RegionPlan* plan = nullptr;
    /// Whether its calls are as short as those for which fewer threads were chosen.
    bool is_short = true;
    std::int64_t window_calls = 0;
    std::int64_t window_ns = 0;
};

struct Region {
    /// All that its series have in common.
    RegionRecord facts;
    std::atomic<unsigned> seen{0};
    /// Of the longest loop of the present call.
    std::atomic<std::int64_t> trips{0};
    /// Completes a record from what was seen.
    void (*conclude)(unsigned seen, RegionRecord& record) = nullptr;
    std::vector<Series> series;
};

/// Whether a sweep is running the application.
bool is_recording();

/// Notes where a region is. Regions with equal code are told apart by the order of their first
/// calls, and `stated` tells apart calls in which the program gives different values itself.
void identify(Region& region, const void* address, int depth, unsigned stated);

/// These two are for any thread of the region that is running.
void note_seen(unsigned bits);
void note_loop(std::int64_t trips, bool has_schedule_of_runtime);

/// One call at a time is followed. Those within it, or beside it on other threads, run as they are.
class Call {
public:
    /// `describe(Region&)` is called for a new key. If it throws, the call is not followed.
    template <class Describe>
    Call(std::uint64_t key, const LaunchRange& range, Describe describe) {
        if (!enter()) {
            return;
        }
        try {
            if (Region* known = find(key)) {
                begin(*known, range);
            } else {
                Region& added = *new Region;
                describe(added);
                begin(add(key, added), range);
            }
        } catch (const std::exception&) {
            leave();
        }
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
        if (series_ != nullptr) {
            end();
        }
    }

    explicit operator bool() const { return series_ != nullptr; }
    [[nodiscard]] std::int64_t operator[](std::size_t position) const { return values_[position]; }
    /// Only of a call that is followed.
    [[nodiscard]] Region& region() const { return *region_; }
    [[nodiscard]] RegionRecord& record() const { return series_->record; }

    /// For a launch that first waits for earlier work.
    void restart_clock();

    /// The key will stand for another region. For any thread.
    static void forget(std::uint64_t key);

private:
    static bool enter();
    static void leave();
    static Region* find(std::uint64_t key);
    static Region& add(std::uint64_t key, Region& region);
    void begin(Region& region, const LaunchRange& range);
    void end();

    Region* region_ = nullptr;
    Series* series_ = nullptr;
    LaunchValues values_{};
    std::int64_t started_ns_ = 0;
};

/// Of an address and up to four bits.
inline std::uint64_t key_of(const void* address, unsigned stated = 0) {
    return reinterpret_cast<std::uintptr_t>(address) << 4 | stated;
}

/// Within a call that is followed, this marks that its code started a team on the host.
void note_inner_team();

} // namespace crosstune::preload
