// The OpenMP host back end.
#pragma once

#include <crosstune/host/scan.hpp>
#include <crosstune/host/team.hpp>
#include <crosstune/profile_hook.hpp>

namespace crosstune {

/// Runs launches one after another on the host's cores.
/// The iterations of one launch must not depend on each other.
template <bool Streaming = false, int Interleave = 1>
class host_queue {
public:
    explicit host_queue(const launch_settings& settings = {}) : settings_(settings) {}

    /// A queue for launches that need other settings than the rest.
    [[nodiscard]] host_queue with(const launch_changes& changes) const {
        return host_queue(detail::changed(settings_, changes));
    }

    /// Calls `body(indices...)` at every point.
    template <class Nest, class Body>
    void for_each(const Nest& loops, Body body,
                  detail::call_site site = detail::call_site()) const {
        launch(site, loops, detail::visit_row<Body>{body}, detail::no_total{});
    }

    /// Sets `out(indices...) = body(indices...)`. The queue makes the store, so it can stream it.
    template <class View, class Nest, class Body>
    void assign(View out, const Nest& loops, Body body,
                detail::call_site site = detail::call_site()) const {
        using row = detail::assign_row<View, Body, Streaming>;
        launch(site, loops, row{out, body, settings_.prefetch}, detail::no_total{}, out);
    }

    /// Sets `result`, an element of an array, to the sum of `body(indices...)` over every point.
    template <class T, class Nest, class Body>
    void sum(T& result, const Nest& loops, Body body,
             detail::call_site site = detail::call_site()) const {
        result = launch(site, loops, detail::sum_row<Body, T>{body}, by_sum<T>());
    }

    /// Both in one pass. The body returns `with_term(value, term)`.
    template <class View, class T, class Nest, class Body>
    void assign_and_sum(View out, T& result, const Nest& loops, Body body,
                        detail::call_site site = detail::call_site()) const {
        using row = detail::assign_row<View, Body, Streaming, T>;
        result = launch(site, loops, row{out, body, settings_.prefetch}, by_sum<T>(), out);
    }

    /// Combines `body(indices...)` over every point, and calls `store(total)` once, where bodies
    /// run.
    template <class Nest, class Reduction, class Body, class Store>
    void reduce(const Nest& loops, Reduction by, Body body, Store store,
                detail::call_site site = detail::call_site()) const {
        store(launch(site, loops, detail::reduce_row<Body, Reduction>{body, by}, by));
    }

    /// Sets `out(i)` to the combination of `body(j)` up to and including `i`. It calls the body
    /// twice.
    template <class View, class Reduction, class Body>
    void scan(View out, const nest<1>& loop, Reduction by, Body body,
              detail::call_site site = detail::call_site()) const {
        const auto run = [&] {
            detail::scan_on_host(out, loop.loop[0], by, body, settings_.threads);
        };
        detail::profiled(site, detail::on_host(settings_.threads), run, body, out);
    }

    /// Calls `body(team, indices...)` at every point, with a team of the `team_of` that is given.
    template <class Nest, class Shape, class Body>
    void for_each_team(const Nest& loops, Shape /*shape*/, Body body,
                       detail::call_site site = detail::call_site()) const {
        // A team is much work, so those that threads share are handed out singly.
        const bool is_single = settings_.collapse >= Nest::rank && settings_.tile[0] == 0;
        with({.tile_x = is_single ? 1 : -1})
            .launch(site, loops, detail::team_row<Shape, Body, Streaming>{body},
                    detail::no_total{});
    }

private:
    template <class Nest, class Row, class Reduction, class... Out>
    auto launch(detail::call_site site, const Nest& loops, const Row& row, const Reduction& by,
                const Out&... out) const {
        typename Reduction::value total = by.identity;
        const detail::tile_work<Nest, Row, Reduction, Interleave> work{loops, row, by, &total};
        const auto run = [&] {
            total = by.identity;
            detail::share_out(loops.loop, Nest::rank, settings_, work.shared());
        };
        detail::profiled(site, detail::on_host(settings_.threads), run, row.body, out...);
        return total;
    }

    launch_settings settings_;
};

} // namespace crosstune
