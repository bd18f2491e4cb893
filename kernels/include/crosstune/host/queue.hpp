// The OpenMP host back end.
#pragma once

#include <crosstune/host/partition.hpp>
#include <crosstune/host/tile_work.hpp>
#include <crosstune/profile_hook.hpp>

namespace crosstune {

/// Runs launches one after another on the host's cores.
/// The iterations of one launch must not depend on each other.
template <bool Streaming = false, int Interleave = 1>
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
        launch<int>(site, loops, row{out, body, settings_.prefetch},
                    row::streams ? detail::finish_streaming : nullptr, out);
    }

    /// Sets `result`, an element of an array, to the sum of `body(indices...)` over every point.
    template <class T, class Nest, class Body>
    void sum(T& result, const Nest& loops, Body body,
             detail::call_site site = detail::call_site()) const {
        result = launch<T>(site, loops, detail::sum_row<Body, T>{body}, nullptr);
    }

private:
    template <class Sum, class Nest, class Row, class... Out>
    Sum launch(detail::call_site site, const Nest& loops, const Row& row, void (*finish)(),
               const Out&... out) const {
        using work_type = detail::tile_work<Sum, Nest, Row, Interleave>;
        const work_type work{loops, row};
        Sum total{};
        const auto run = [&] {
            total = detail::share_out<Sum>(loops.loop, Nest::rank, settings_, work_type::run, &work,
                                           finish, work_type::together);
        };
        detail::profiled(site, detail::on_host(settings_.threads), run, row.body, out...);
        return total;
    }

    launch_settings settings_;
};

} // namespace crosstune
