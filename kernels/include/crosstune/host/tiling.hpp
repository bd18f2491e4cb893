// Cuts a copy between two mappings into tiles that fit in the first-level cache on both sides.
#pragma once

#include <crosstune/layouts/layout.hpp>

namespace crosstune::detail {

/// One loop of a copy, with its stride on each side.
struct copy_loop {
    index count = 1;
    index from = 0;
    index to = 0;
    index tile = 1;
};

/// A nest of loops over elements whose offsets are linear on both sides.
struct copy_nest {
    /// Each side's lanes may cut the last dimension once more.
    static constexpr int most_loops = max_rank + 2;

    /// Innermost in the destination first.
    copy_loop loop[most_loops];
    int loops = 0;
    index from = 0;
    index to = 0;

    void add(const copy_loop& added) {
        int at = loops++;
        for (; at > 0 && loop[at - 1].to > added.to; --at) {
            loop[at] = loop[at - 1];
        }
        loop[at] = added;
    }

    /// Drops the loops of one iteration, and joins those that are contiguous on both sides.
    void simplify() {
        const copy_nest given = *this;
        loops = 0;
        for (int i = 0; i < given.loops; ++i) {
            const copy_loop& next = given.loop[i];
            copy_loop& last = loop[loops > 0 ? loops - 1 : 0];
            if (loops > 0 && next.from == last.from * last.count &&
                next.to == last.to * last.count) {
                last.count *= next.count;
            } else if (next.count != 1) {
                loop[loops++] = next;
            }
        }
        for (int i = loops; i < most_loops; ++i) {
            loop[i] = {};
        }
    }

    /// Halves whichever loop reaches furthest even on its more compact side.
    void choose_tiles(index most_elements) {
        for (copy_loop& each : loop) {
            each.tile = each.count;
        }
        const auto reach = [](const copy_loop& l) {
            return l.tile <= 1 ? 0 : l.tile * (l.from < l.to ? l.from : l.to);
        };
        while (tile_elements() > most_elements) {
            copy_loop* widest = loop;
            for (copy_loop& each : loop) {
                widest = reach(each) > reach(*widest) ? &each : widest;
            }
            // Powers of two keep the tiles' edges at the edges of cache lines.
            widest->tile = index{1} << (63 - __builtin_clzl(widest->tile - 1));
        }
    }

    [[nodiscard]] index tile_elements() const {
        index product = 1;
        for (const copy_loop& each : loop) {
            product *= each.tile;
        }
        return product;
    }

    [[nodiscard]] index tiles() const {
        index product = 1;
        for (const copy_loop& each : loop) {
            product *= each.count <= 0 ? 0 : (each.count + each.tile - 1) / each.tile;
        }
        return product;
    }

    /// The nest of one tile.
    [[nodiscard]] copy_nest tile_at(index number) const {
        copy_nest part = *this;
        for (int i = 0; i < loops; ++i) {
            const copy_loop& whole = loop[i];
            const index across = (whole.count + whole.tile - 1) / whole.tile;
            const index first = number % across * whole.tile;
            number /= across;
            part.loop[i].count =
                whole.count - first < whole.tile ? whole.count - first : whole.tile;
            part.from += first * whole.from;
            part.to += first * whole.to;
        }
        return part;
    }
};

/// The offset of an index of the last dimension.
inline index last_offset(const mapping& map, index at) {
    return at / map.lanes * map.stride[map.rank - 1] + at % map.lanes;
}

/// The last dimension is covered in three nests: whole blocks of the wider lanes, then whole
/// blocks of the narrower ones, then single elements. `level` picks one, from 0.
inline copy_nest nest_between(const mapping& from, const mapping& to, int level) {
    const int last = from.rank - 1;
    const index extent = from.extent[last];
    const index wide = from.lanes > to.lanes ? from.lanes : to.lanes;
    const index narrow = from.lanes < to.lanes ? from.lanes : to.lanes;
    const index step[]{wide, narrow, 1};
    const index first = level == 0 ? 0 : extent - extent % step[level - 1];
    copy_nest nest;
    nest.from = last_offset(from, first);
    nest.to = last_offset(to, first);
    for (int i = level; i < 3; ++i) {
        nest.add({i == level ? (extent - first) / step[i] : step[i - 1] / step[i],
                  last_offset(from, step[i]), last_offset(to, step[i])});
    }
    for (int d = 0; d < last; ++d) {
        nest.add({from.extent[d], from.stride[d], to.stride[d]});
    }
    nest.simplify();
    return nest;
}

} // namespace crosstune::detail
