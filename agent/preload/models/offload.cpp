// Launches of OpenMP target regions in LLVM's and GCC's runtimes, and of OpenACC's in GCC's.
#include "agent/preload/models/host_call.hpp"

#include <algorithm>
#include <cstdarg>
#include <tuple>
#include <utility>

namespace crosstune::preload {
namespace {

constexpr const char* states_sizes = "its directive states its sizes, or starts no teams";
constexpr const char* does_not_wait = "it is launched asynchronously";

/// Clang 14 tells it just before the launch.
thread_local std::int64_t pushed_trips = 0;

/// Where the host stands in for a device, sizes beyond its cores mean nothing.
void conclude_target_region(unsigned seen, RegionRecord& record) {
    record.limit = (seen & starts_host_team) != 0 ? record.limit : 0;
    if ((seen & asks_thread_number) != 0 && (seen & (asks_team_size | shares_loop)) == 0) {
        record.open = 0;
        record.reason = "it divides its work by thread number, and never asks for the team's size";
    }
}

void describe_target_region(Region& region, const void* address, int depth, unsigned open) {
    identify(region, address, depth, open);
    region.facts.model = Model::openmp_target;
    region.facts.has_thread_local_data = false;
    region.facts.open = open;
    region.facts.reason = open == 3 ? "" : states_sizes;
    region.facts.limit = usual_team(address);
    region.conclude = conclude_target_region;
}

/// `launch(teams, threads)` calls the runtime. A size of 0 is open.
template <class Launch>
int launch_llvm_target(const SourceLocation* location, const void* name, const void* site,
                       std::int64_t trips, std::int32_t teams, std::int32_t threads,
                       Launch launch) {
    const unsigned open = teams < 0 ? 0 : (teams == 0 ? 1 : 0) | (threads == 0 ? 2 : 0);
    const Call call(key_of(name, open), {trips}, [&](Region& region) {
        // The device's code is out of reach. Its copy for the host is called from the same place.
        describe_target_region(region, static_cast<const char*>(site) - 1, 2, open);
        region.facts.is_call_site = true;
        region.facts.label = location != nullptr && location->text != nullptr ? location->text : "";
    });
    if (open == 0 || (call[0] == 0 && call[1] == 0)) {
        return launch(teams, threads);
    }
    teams = (open & 1) != 0 ? static_cast<std::int32_t>(call[0]) : teams;
    threads = (open & 2) != 0 ? static_cast<std::int32_t>(call[1]) : threads;
    // The host's own device ignores a launch's sizes, and takes them as a teams construct would.
    if ((call.region().seen & starts_host_team) != 0) {
        static constinit RuntimeFunction<std::int32_t(const SourceLocation*)> thread(
            "__kmpc_global_thread_num");
        static constinit RuntimeFunction<void(const SourceLocation*, std::int32_t, std::int32_t,
                                              std::int32_t)>
            push("__kmpc_push_num_teams");
        const auto cores = static_cast<std::int32_t>(call.region().facts.limit);
        const std::int32_t host_teams = std::clamp(teams, 1, cores);
        push.from(site)(location, thread.from(site)(location), host_teams,
                        std::min(threads, cores / host_teams));
    }
    return launch(teams, threads);
}

/// The start of what Clang 15 and later pass. The sizes came with version 2.
struct TargetArguments {
    std::uint32_t version;
    std::uint32_t count;
    std::array<void*, 6> arrays;
    std::int64_t trips;
    std::uint64_t flags;
    std::array<std::uint32_t, 3> teams;
    std::array<std::uint32_t, 3> threads;
};

/// An item of GCC's list has the devices that it is for in its low 7 bits, a bit for a value in the
/// next item, its kind in the second byte, and otherwise its value above that.
struct GnuItem {
    static constexpr std::intptr_t value_follows = 1 << 7;
    static constexpr std::intptr_t teams = 1 << 8;
    static constexpr std::intptr_t threads = 2 << 8;
    static constexpr int value_shift = 16;
};

/// The items that leave the teams and the threads open, for every kind of device.
std::array<std::intptr_t*, 2> open_items(std::vector<std::intptr_t>& items) {
    std::array<std::intptr_t*, 2> open{};
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (items[i] == GnuItem::teams || items[i] == GnuItem::threads) {
            open[items[i] == GnuItem::teams ? 0 : 1] = &items[i];
        }
        i += (items[i] & GnuItem::value_follows) != 0 ? 1 : 0;
    }
    // A region that starts no teams has one.
    const std::intptr_t one_team = GnuItem::teams | 1 << GnuItem::value_shift;
    return std::ranges::count(items, one_team) > 0 ? decltype(open){} : open;
}

/// OpenACC's launch ends with tags, each followed by its values, and a 0.
struct AccTags {
    static constexpr int kind_shift = 28;
    static constexpr unsigned sizes = 1;
    static constexpr unsigned queue = 2;
    static constexpr unsigned operand = 0xFFFF;

    explicit AccTags(std::va_list given) {
        const auto take = [&] { return words.at(count++) = va_arg(given, unsigned); };
        for (unsigned tag = take(); tag != 0; tag = take()) {
            const unsigned kind = tag >> kind_shift;
            unsigned values = tag & operand;
            if (kind == sizes) {
                stated |= values;
                values = __builtin_popcount(values);
            } else if (kind == queue) {
                is_asynchronous = true;
                values = values == operand ? 1 : 0;
            }
            for (; values > 0; --values) {
                take();
            }
        }
        --count;
    }

    std::array<unsigned, 128> words{};
    std::size_t count = 0;
    unsigned stated = 0;
    bool is_asynchronous = false;
};

} // namespace

CROSSTUNE_STAND_IN void __kmpc_push_target_tripcount_mapper(const SourceLocation* location,
                                                            std::int64_t device,
                                                            std::int64_t trips) {
    CROSSTUNE_REAL(__kmpc_push_target_tripcount_mapper);
    pushed_trips = trips;
    real.from(CROSSTUNE_CALLER)(location, device, trips);
}

CROSSTUNE_STAND_IN int __tgt_target_teams_mapper(const SourceLocation* location,
                                                 std::int64_t device, const void* name,
                                                 std::int32_t count, void* bases, void* pointers,
                                                 void* sizes, void* types, void* names,
                                                 void* mappers, std::int32_t stated_teams,
                                                 std::int32_t stated_threads) {
    CROSSTUNE_REAL(__tgt_target_teams_mapper);
    return launch_llvm_target(
        location, name, CROSSTUNE_CALLER, std::exchange(pushed_trips, 0), stated_teams,
        stated_threads, [&](std::int32_t teams, std::int32_t threads) {
            return real.from(name)(location, device, name, count, bases, pointers, sizes, types,
                                   names, mappers, teams, threads);
        });
}

CROSSTUNE_STAND_IN int __tgt_target_kernel(const SourceLocation* location, std::int64_t device,
                                           std::int32_t stated_teams, std::int32_t stated_threads,
                                           const void* name, TargetArguments* arguments) {
    CROSSTUNE_REAL(__tgt_target_kernel);
    const bool has_sizes = arguments->version >= 2;
    if (has_sizes && (arguments->flags & 1) != 0) { // nowait
        return real.from(name)(location, device, stated_teams, stated_threads, name, arguments);
    }
    return launch_llvm_target(
        location, name, CROSSTUNE_CALLER, arguments->trips, stated_teams, stated_threads,
        [&](std::int32_t teams, std::int32_t threads) {
            if (has_sizes && (teams != stated_teams || threads != stated_threads)) {
                arguments->teams[0] = teams;
                arguments->threads[0] = threads;
            }
            return real.from(name)(location, device, teams, threads, name, arguments);
        });
}

CROSSTUNE_STAND_IN void GOMP_target_ext(int device, const void* body, std::size_t count,
                                        void* addresses, void* sizes, void* kinds, unsigned flags,
                                        void* depends, const std::intptr_t* given) {
    CROSSTUNE_REAL(GOMP_target_ext);
    if ((flags & 1) != 0 || given == nullptr) { // With nowait, the runtime keeps the list.
        real.from(body)(device, body, count, addresses, sizes, kinds, flags, depends, given);
        return;
    }
    std::vector<std::intptr_t> items;
    for (const std::intptr_t* item = given; *item != 0; ++item) {
        items.push_back(*item);
        if ((*item & GnuItem::value_follows) != 0) {
            items.push_back(*++item);
        }
    }
    items.push_back(0);
    const std::array<std::intptr_t*, 2> open = open_items(items);
    const unsigned bits = (open[0] != nullptr ? 1 : 0) | (open[1] != nullptr ? 2 : 0);
    const Call call(key_of(body, bits), {},
                    [&](Region& region) { describe_target_region(region, body, 3, bits); });
    for (std::size_t i = 0; i < open.size(); ++i) {
        if (open[i] != nullptr) {
            *open[i] |= call[i] << GnuItem::value_shift;
        }
    }
    real.from(body)(device, body, count, addresses, sizes, kinds, flags, depends, items.data());
}

// A size that is a constant in the source is built into the device's code, where it outranks ours.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the runtime's own signature
CROSSTUNE_STAND_IN void GOACC_parallel_keyed(int flags, const void* body, std::size_t count,
                                             void* addresses, void* sizes, void* kinds, ...) {
    CROSSTUNE_REAL(GOACC_parallel_keyed);
    std::va_list given;
    va_start(given, kinds);
    AccTags tags(given);
    va_end(given);
    const unsigned open = tags.is_asynchronous ? 0 : 7 & ~tags.stated;
    const Call call(key_of(body, open), {}, [&](Region& region) {
        static constinit RuntimeFunction<int()> device_type("acc_get_device_type");
        constexpr int host = 2;
        const bool is_host = device_type.from(body)() == host;
        identify(region, body, 3, open);
        region.facts.model = Model::openacc;
        region.facts.has_thread_local_data = false;
        region.facts.open = is_host ? 0 : open;
        region.facts.reason = is_host                ? "it runs on the host, with one thread"
                              : tags.is_asynchronous ? does_not_wait
                              : open != 7            ? states_sizes
                                                     : "";
    });
    for (unsigned axis = 0; axis < 3 && tags.count + 2 < tags.words.size(); ++axis) {
        if ((open >> axis & 1) != 0 && call[axis] != 0) {
            tags.words[tags.count++] = AccTags::sizes << AccTags::kind_shift | 1U << axis;
            tags.words[tags.count++] = static_cast<unsigned>(call[axis]);
        }
    }
    std::apply(
        [&](auto... words) {
            real.from(body)(flags, body, count, addresses, sizes, kinds, words...);
        },
        tags.words);
}

} // namespace crosstune::preload
