// Kokkos loads this library as its tool. If it was built with Kokkos_ENABLE_TUNING, it asks for the
// sizes that a policy leaves open, each as a position from 0 to 1 in a list that it does not show.
// It takes no "as you would have" for an answer, so a region with no plan gets its usual sizes as
// nearly as they can be given.
#include "agent/preload/call.hpp"
#include "agent/preload/code_hash.hpp"

#include <execinfo.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace crosstune::preload {
namespace {

struct KokkosValue {
    std::size_t variable;
    union {
        double position;
        std::array<char, 64> text;
    };
    void* description;
};

/// Kokkos lists the powers of two whose product stays below this. On a card it may be less.
constexpr std::uint64_t tile_product = 1024;
constexpr std::size_t team_slot = kokkos_tiles;
constexpr std::size_t vector_slot = kokkos_tiles + 1;

struct KokkosThread {
    /// Of the outermost region. It is ended by `end_region`.
    Call* call;
    int depth;
    bool is_on_host;
    alignas(Call) std::array<std::byte, sizeof(Call)> room;
};
thread_local KokkosThread kokkos_thread;

std::mutex slots_mutex;
/// The position in a launch's values of each variable that Kokkos declares for a policy.
std::map<std::size_t, std::size_t>& slots_by_variable() {
    static auto& slots = *new std::map<std::size_t, std::size_t>;
    return slots;
}

void describe_kokkos_region(Region& region, const char* label, const void* kokkos_frame) {
    region.facts = {.code = hash_text(label),
                    .model = Model::kokkos,
                    .label = label,
                    .reason = "its policy leaves no size open, or Kokkos was built without "
                              "Kokkos_ENABLE_TUNING"};
    // The two functions above Kokkos's own hold or call the region's body.
    std::array<void*, 16> frames{};
    const auto end = frames.begin() + ::backtrace(frames.data(), frames.size());
    const auto own = std::find(frames.begin(), end, kokkos_frame);
    for (int above = 1; above <= 2 && end - own > above; ++above) {
        const char* address = static_cast<const char*>(own[above]) - 1;
        if (above == 1 || module_of(address).name == module_of(own[1]).name) {
            region.facts.code = hash_both(region.facts.code, summarise_code(address, 3).hash);
        }
    }
}

void begin_region(const char* label, std::uint32_t device, const void* caller) {
    KokkosThread& own = kokkos_thread;
    if (own.depth++ == 0) {
        // Serial, OpenMP, HPX and Threads.
        own.is_on_host = std::ranges::count(std::array{0U, 1U, 5U, 6U}, device >> 24) > 0;
        own.call = new (own.room.data()) Call(hash_text(label), {}, [&](Region& region) {
            describe_kokkos_region(region, label, caller);
        });
    }
}

void end_region() {
    if (std::exchange(kokkos_thread.depth, std::max(kokkos_thread.depth - 1, 0)) == 1) {
        std::exchange(kokkos_thread.call, nullptr)->~Call();
    }
}

/// `left` is the product that the tiles before it have left.
double tile_position(std::uint64_t size, std::uint64_t& left) {
    const int choices = std::max(std::countr_zero(left), 1);
    const int chosen = std::min(static_cast<int>(std::bit_width(size)), choices) - 1;
    left >>= chosen;
    return (chosen + 0.5) / choices;
}

std::int64_t usual_value(std::size_t slot, std::size_t rank, bool is_on_host) {
    if (slot >= kokkos_tiles) {
        return slot == team_slot && !is_on_host ? kokkos_steps - 1 : 1;
    }
    return is_on_host ? (slot + 1 == rank ? std::int64_t{tile_product} : 2) : (slot == 0 ? 16 : 2);
}

} // namespace

CROSSTUNE_STAND_IN void kokkosp_request_tool_settings(std::uint32_t /*count*/, bool* fences) {
    *fences = is_recording();
}

#define CROSSTUNE_KOKKOS_PATTERN(pattern)                                                          \
    CROSSTUNE_STAND_IN void kokkosp_begin_parallel_##pattern(                                      \
        const char* label, std::uint32_t device, std::uint64_t* /*id*/) {                          \
        begin_region(label, device, CROSSTUNE_CALLER);                                             \
    }                                                                                              \
    CROSSTUNE_STAND_IN void kokkosp_end_parallel_##pattern(std::uint64_t /*id*/) { end_region(); }
CROSSTUNE_KOKKOS_PATTERN(for)
CROSSTUNE_KOKKOS_PATTERN(reduce)
CROSSTUNE_KOKKOS_PATTERN(scan)

CROSSTUNE_STAND_IN void kokkosp_declare_output_type(const char* name, std::size_t variable,
                                                    void* /*description*/) {
    const std::string_view text = name;
    const std::size_t slot =
        text.ends_with("_team_size")       ? team_slot
        : text.ends_with("_vector_length") ? vector_slot
        : text.substr(0, text.size() - 1).ends_with("_tile_size_") && text.back() - '0' < 6
            ? text.back() - '0'
            : SIZE_MAX;
    // Outside a region it is one of the application's own, which is left as it is.
    if (slot != SIZE_MAX && kokkos_thread.depth > 0) {
        const std::scoped_lock lock(slots_mutex);
        slots_by_variable()[variable] = slot;
    }
}

CROSSTUNE_STAND_IN void kokkosp_request_values(std::size_t /*context*/, std::size_t /*inputs*/,
                                               const KokkosValue* /*given*/, std::size_t count,
                                               KokkosValue* values) {
    const KokkosThread& own = kokkos_thread;
    const Call* call = own.depth == 1 && *own.call ? own.call : nullptr;
    std::uint64_t left = tile_product;
    const std::scoped_lock lock(slots_mutex);
    for (std::size_t i = 0; i < count; ++i) {
        const auto found = slots_by_variable().find(values[i].variable);
        if (found == slots_by_variable().end()) {
            continue;
        }
        const std::size_t slot = found->second;
        if (call != nullptr && (slot != vector_slot || !own.is_on_host)) {
            call->record().open |= 1U << slot;
            call->record().reason.clear();
        }
        const std::int64_t value = call != nullptr && (*call)[slot] != 0
                                       ? (*call)[slot]
                                       : usual_value(slot, count, own.is_on_host);
        // Vector lengths are listed upwards, and team sizes downwards.
        const double step =
            (static_cast<double>(std::min(value, kokkos_steps)) - 1) / (kokkos_steps - 1);
        values[i].position = slot < kokkos_tiles ? tile_position(value, left)
                                                 : 0.999 * (slot == team_slot ? 1 - step : step);
    }
}

} // namespace crosstune::preload
