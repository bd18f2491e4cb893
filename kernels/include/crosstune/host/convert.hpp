// Copies an array from any layout into any other, on the host's cores.
#pragma once

#include <crosstune/host/streaming.hpp>
#include <crosstune/host/tiling.hpp>
#include <crosstune/layouts/structs.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace crosstune {
namespace detail {

// Under a name of our own, so that it clashes with no declaration in the C library's headers.
int c_report(int file, const char* format, ...) __asm__("dprintf");

inline constexpr index tile_bytes = index{16} << 10;
/// A destination that is larger will have left the cache before it is used.
inline constexpr index streaming_from_bytes = index{8} << 20;
inline constexpr index threaded_from_bytes = index{256} << 10;

/// Elements are moved as bits, whatever their type.
template <index Bytes>
struct bits_with {
    using type __attribute__((may_alias)) = typename word_with<Bytes>::type;
};

/// How a tile's runs are written.
struct writing {
    bool streams;
    /// The next tile's source, if it is one block. A tile's first run would otherwise wait for all
    /// of it while nothing is written, so a line of it is fetched for each line that is streamed.
    const char* ahead;
};

template <index Bytes>
struct copier {
    using word = typename bits_with<Bytes>::type;
    static constexpr index per_line = line_bytes / Bytes;

    /// Fills a contiguous run. A `Stride` that is known lets the compiler use shuffles.
    template <int Stride>
    static void gather(const word* __restrict from, index stride, word* __restrict to, index count,
                       writing& how) {
        const index step = Stride != 0 ? Stride : stride;
        index i = 0;
        if (how.streams && count >= 4 * per_line) {
            for (; reinterpret_cast<__UINTPTR_TYPE__>(to + i) % line_bytes != 0; ++i) {
                to[i] = from[i * step];
            }
            constexpr index batch = 16 * per_line;
            alignas(line_bytes) word lines[batch];
            while (count - i >= per_line) {
                const index size = count - i < batch ? (count - i) / per_line * per_line : batch;
                for (index k = 0; k < size; k += per_line) {
                    const word* const source = from + (i + k) * step;
                    for (index lane = 0; lane < per_line; ++lane) {
                        lines[k + lane] = source[lane * step];
                    }
                    if (how.ahead != nullptr) {
                        __builtin_prefetch(how.ahead, 0, 2);
                        how.ahead += line_bytes;
                    }
                }
                for (index k = 0; k < size; k += per_line) {
                    stream_line(to + i + k, lines + k);
                }
                i += size;
            }
        }
        for (; i < count; ++i) {
            to[i] = from[i * step];
        }
    }

    static void copy_run(const word* from, word* to, const copy_loop& run, writing& how) {
        if (run.to != 1) {
            for (index i = 0; i < run.count; ++i) {
                to[i * run.to] = from[i * run.from];
            }
            return;
        }
        switch (run.from) {
        case 1: return gather<1>(from, 1, to, run.count, how);
        case 2: return gather<2>(from, 2, to, run.count, how);
        case 3: return gather<3>(from, 3, to, run.count, how);
        case 4: return gather<4>(from, 4, to, run.count, how);
        case 5: return gather<5>(from, 5, to, run.count, how);
        case 6: return gather<6>(from, 6, to, run.count, how);
        case 7: return gather<7>(from, 7, to, run.count, how);
        case 8: return gather<8>(from, 8, to, run.count, how);
        default: return gather<0>(from, run.from, to, run.count, how);
        }
    }

    static void copy_loops(const word* from, word* to, const copy_loop* loop, int depth,
                           writing& how) {
        for (index i = 0; i < loop[depth].count; ++i) {
            const word* const source = from + i * loop[depth].from;
            if (depth > 1) {
                copy_loops(source, to + i * loop[depth].to, loop, depth - 1, how);
            } else {
                copy_run(source, to + i * loop[depth].to, loop[0], how);
            }
        }
    }

    static void copy_tile(const word* from, word* to, copy_nest tile, writing how) {
        // A short run, as over a struct's fields, is not worth a call; the tile is in the cache.
        constexpr index short_run = 16;
        if (tile.loop[0].count < short_run) {
            int longest = 0;
            for (int i = 1; i < tile.loops; ++i) {
                longest = tile.loop[i].count > tile.loop[longest].count ? i : longest;
            }
            const copy_loop inner = tile.loop[longest];
            tile.loop[longest] = tile.loop[0];
            tile.loop[0] = inner;
        }
        copy_loops(from + tile.from, to + tile.to, tile.loop, tile.loops > 2 ? tile.loops - 1 : 1,
                   how);
    }
};

inline bool reads_one_block(const copy_nest& tile) {
    index elements = 1;
    index spanned = 1;
    for (int i = 0; i < tile.loops; ++i) {
        elements *= tile.loop[i].count;
        spanned += (tile.loop[i].count - 1) * tile.loop[i].from;
    }
    return spanned == elements;
}

/// The library has no exceptions, and going on would leave a wrong array.
inline void require_for_convert(bool holds, const char* otherwise) {
    if (!holds) {
        c_report(2, "crosstune: convert: %s\n", otherwise);
        __builtin_abort();
    }
}

inline void check_mappings(const mapping& from, const mapping& to) {
    bool same = from.rank == to.rank;
    for (int d = 0; same && d < from.rank; ++d) {
        same = from.extent[d] == to.extent[d];
    }
    require_for_convert(same, "the two mappings have different extents");
    require_for_convert((from.lanes & (from.lanes - 1)) == 0 && (to.lanes & (to.lanes - 1)) == 0,
                        "a layout's lanes are not a power of two");
}

template <class T>
bool overlap(const T* a, index a_elements, const T* b, index b_elements) {
    const auto address = [](const T* at) { return reinterpret_cast<__UINTPTR_TYPE__>(at); };
    return address(a) < address(b + b_elements) && address(b) < address(a + a_elements);
}

} // namespace detail

/// One of `parts` equal shares of a conversion, for a caller that has its own threads. It stops the
/// program if the extents differ or the arrays overlap. Padding is left as it is.
template <index ElementBytes>
void convert_part(const void* from, const mapping& from_map, void* to, const mapping& to_map,
                  index part, index parts) {
    static_assert(ElementBytes <= 8 && (ElementBytes & (ElementBytes - 1)) == 0,
                  "map a larger element as words: see word_of and words_in");
    using copier = detail::copier<ElementBytes>;
    detail::check_mappings(from_map, to_map);
    detail::require_for_convert(
        !detail::overlap(static_cast<const char*>(from), from_map.elements * ElementBytes,
                         static_cast<const char*>(to), to_map.elements * ElementBytes),
        "convert_part needs arrays that do not overlap");
    const bool streams = to_map.elements * ElementBytes >= detail::streaming_from_bytes &&
                         reinterpret_cast<__UINTPTR_TYPE__>(to) % ElementBytes == 0;
    for (int level = 0; level < 3; ++level) {
        detail::copy_nest nest = detail::nest_between(from_map, to_map, level);
        nest.choose_tiles(detail::tile_bytes / ElementBytes);
        const index tiles = nest.tiles();
        for (index tile = tiles * part / parts; tile < tiles * (part + 1) / parts; ++tile) {
            const auto* source = static_cast<const typename copier::word*>(from);
            const detail::copy_nest next = nest.tile_at(tile + 1 < tiles ? tile + 1 : tile);
            const auto* ahead = reinterpret_cast<const char*>(source + next.from);
            copier::copy_tile(source, static_cast<typename copier::word*>(to), nest.tile_at(tile),
                              {streams, detail::reads_one_block(next) ? ahead : nullptr});
        }
    }
    if (streams) {
        detail::finish_streaming();
    }
}

/// The whole conversion, on OpenMP's threads. Arrays that overlap cost a copy of the source.
template <class T>
void convert(const T* from, const mapping& from_map, T* to, const mapping& to_map) {
    constexpr index bytes = sizeof(T);
    if (detail::overlap<T>(from, from_map.elements, to, to_map.elements)) {
        void* const kept = __builtin_malloc(from_map.elements * bytes);
        detail::require_for_convert(kept != nullptr, "no memory is left for a copy of the source");
        __builtin_memcpy(kept, from, from_map.elements * bytes);
        convert(static_cast<const T*>(kept), from_map, to, to_map);
        __builtin_free(kept);
        return;
    }
#ifdef _OPENMP
#pragma omp parallel if (to_map.elements * bytes >= detail::threaded_from_bytes)
    convert_part<bytes>(from, from_map, to, to_map, omp_get_thread_num(), omp_get_num_threads());
#else
    convert_part<bytes>(from, from_map, to, to_map, 0, 1);
#endif
}

} // namespace crosstune
