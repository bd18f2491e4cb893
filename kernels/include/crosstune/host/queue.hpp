// The OpenMP host back end.
#pragma once

#include <crosstune/host/partition.hpp>
#include <crosstune/host/rows.hpp>
#include <crosstune/profile_hook.hpp>

// GCC would turn a body that only copies into a memcpy of 16-byte moves, which the wider loads of
// a streaming store cannot be forwarded from.
#if defined(__GNUC__) && !defined(__clang__)
#define CROSSTUNE_TILE_FUNCTION                                                                    \
    __attribute__((flatten, optimize("no-tree-loop-distribute-patterns")))
#else
#define CROSSTUNE_TILE_FUNCTION __attribute__((flatten))
#endif

namespace crosstune {

namespace detail {

template <class Sum, class Nest, class Row>
struct tile_work {
    Nest loops;
    Row row;

    CROSSTUNE_TILE_FUNCTION static Sum run(const void* work, const span* tile) {
        // With a local copy the compiler knows that no store changes what the body captured.
        const tile_work local = *static_cast<const tile_work*>(work);
        return local.descend(tile);
    }

    template <class... Outer>
    CROSSTUNE_INLINE Sum descend(const span* tile, Outer... outer) const {
        const span here = tile[sizeof...(Outer)];
        if constexpr (sizeof...(Outer) + 1 == Nest::rank) {
            return static_cast<Sum>(row(loops.row_at(here, outer...), outer...));
        } else {
            Sum total{};
            for (index i = here.begin; i < here.end; ++i) {
                total += descend(tile, outer..., i);
            }
            return total;
        }
    }
};

} // namespace detail

/// Runs launches one after another on the host's cores.
/// The iterations of one launch must not depend on each other.
template <bool Streaming = false>
class host_queue {
public:
    explicit host_queue(const launch_settings& settings = {}) : settings_(settings) {}

    /// Calls `body(indices...)` at every point.
    template <class Nest, class Body>
    void for_each(const Nest& loops, Body body,
                  detail::call_site site = detail::call_site()) const {
        launch<int>(site, loops, detail::visit_row<Body>{body}, nullptr);
    }

    /// Sets `out(indices...) = body(indices...)`. The queue makes the store, so it can stream it.
    template <class View, class Nest, class Body>
    void assign(View out, const Nest& loops, Body body,
                detail::call_site site = detail::call_site()) const {
        using row = detail::assign_row<View, Body, Streaming>;
        launch<int>(site, loops, row{out, body}, row::streams ? detail::finish_streaming : nullptr,
                    out);
    }

    /// Sets `result`, an element of an array, to the sum of `body(indices...)` over every point.
    template <class T, class Nest, class Body>
    void sum(T& result, const Nest& loops, Body body,
             detail::call_site site = detail::call_site()) const {
        result = launch<T>(site, loops, detail::sum_row<Body>{body}, nullptr);
    }

private:
    template <class Sum, class Nest, class Row, class... Out>
    Sum launch(detail::call_site site, const Nest& loops, const Row& row, void (*finish)(),
               const Out&... out) const {
        using work_type = detail::tile_work<Sum, Nest, Row>;
        const work_type work{loops, row};
        Sum total{};
        const auto run = [&] {
            total = detail::share_out<Sum>(loops.loop, Nest::rank, settings_, work_type::run, &work,
                                           finish);
        };
        detail::profiled(site, detail::on_host(settings_.threads), run, row.body, out...);
        return total;
    }

    launch_settings settings_;
};

} // namespace crosstune
