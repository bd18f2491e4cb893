// The OpenMP target back end. Views hold the device's addresses, so a launch moves no array.
#pragma once

#include <crosstune/launch.hpp>
#include <crosstune/profile_hook.hpp>
#include <crosstune/range.hpp>
#include <crosstune/target/directives.hpp>
#include <crosstune/target/team.hpp>
#include <crosstune/teams/scan.hpp>

namespace crosstune {

namespace detail {

/// What runs within the shared loops. `Sum` is void where there is no sum.
template <class Sum, class Nest, class Body>
struct target_work {
    Nest loops;
    Body body;

    template <class... Outer>
    CROSSTUNE_INLINE void visit(Outer... outer) const {
        if constexpr (sizeof...(Outer) == Nest::rank) {
            if (holds(outer...)) {
                body(outer...);
            }
        } else if constexpr (sizeof...(Outer) + 1 == Nest::rank) {
            const span row = loops.row_at(loops.loop[Nest::rank - 1], outer...);
            const index end = row.end;
            const auto at = [&](index i) { body(outer..., i); };
            CROSSTUNE_ROW()
            for (index i = row.begin; i < end; ++i) {
                at(i);
            }
        } else {
            const span loop = loops.loop[sizeof...(Outer)];
            for (index i = loop.begin; i < loop.end; ++i) {
                visit(outer..., i);
            }
        }
    }

    template <class... Outer>
    CROSSTUNE_INLINE Sum add(Outer... outer) const {
        Sum total{};
        if constexpr (sizeof...(Outer) == Nest::rank) {
            if (holds(outer...)) {
                total += body(outer...);
            }
        } else if constexpr (sizeof...(Outer) + 1 == Nest::rank) {
            const span row = loops.row_at(loops.loop[Nest::rank - 1], outer...);
            const index end = row.end;
            const auto at = [&](index i) {
#if CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_SPLIT
                CROSSTUNE_IN_SHARED_SUM;
#endif
                return body(outer..., i);
            };
            CROSSTUNE_ROW(reduction(+ : total))
            for (index i = row.begin; i < end; ++i) {
                total += at(i);
            }
        } else {
            const span loop = loops.loop[sizeof...(Outer)];
            for (index i = loop.begin; i < loop.end; ++i) {
                total += add(outer..., i);
            }
        }
        return total;
    }

    /// One iteration of the shared loops.
    template <class... Outer>
    CROSSTUNE_INLINE Sum term(Outer... outer) const {
        CROSSTUNE_IN_SHARED_SUM;
        return add(outer...);
    }

    template <class... Position>
    CROSSTUNE_INLINE bool holds([[maybe_unused]] Position... position) const {
        if constexpr (Nest::has_row_bounds) {
            const index at[]{position...};
            const span row = call_at<Nest::rank - 1>(
                [this](auto... outer) {
                    return loops.row_at(loops.loop[Nest::rank - 1], outer...);
                },
                at);
            return at[Nest::rank - 1] >= row.begin && at[Nest::rank - 1] < row.end;
        } else {
            return true;
        }
    }
};

} // namespace detail

/// Has the operations of `host_queue`, and runs each as one target region.
template <int Collapse = max_rank>
class target_queue {
public:
    explicit target_queue(const launch_settings& settings = {}) : settings_(settings) {}

    [[nodiscard]] target_queue with(const launch_changes& changes) const {
        return target_queue(detail::changed(settings_, changes));
    }

    template <class Nest, class Body>
    void for_each(const Nest& loops, Body body,
                  detail::call_site site = detail::call_site()) const {
        const auto run = [&] { launch<void>(loops, body, nullptr); };
        detail::profiled(site, detail::on_target(), run, body);
    }

    template <class View, class Nest, class Body>
    void assign(View out, const Nest& loops, Body body,
                detail::call_site site = detail::call_site()) const {
        const auto store = [=](auto... position) { out(position...) = body(position...); };
        const auto run = [&] { launch<void>(loops, store, nullptr); };
        detail::profiled(site, detail::on_target(), run, body, out);
    }

    template <class T, class Nest, class Body>
    void sum(T& result, const Nest& loops, Body body,
             detail::call_site site = detail::call_site()) const {
        T total{};
        const auto run = [&] { launch<T>(loops, body, &total); };
        detail::profiled(site, detail::on_target(), run, body);
        T* on_device = &result;
#pragma omp target is_device_ptr(on_device) firstprivate(total)
        *on_device = total;
    }

    template <class View, class T, class Nest, class Body>
    void assign_and_sum(View out, T& result, const Nest& loops, Body body,
                        detail::call_site site = detail::call_site()) const {
        sum(result, loops, detail::storing(out, body), site);
    }

    /// Compilers differ in what reductions they can declare, so each thread keeps a total of its
    /// own.
    template <class Nest, class Reduction, class Body, class Store>
    void reduce(const Nest& loops, Reduction by, Body body, Store store,
                detail::call_site site = detail::call_site()) const {
        using T = typename Reduction::value;
        constexpr index most_totals = 1 << 16;
        const index points = detail::points_of(loops);
        const index count = points < most_totals ? points : most_totals;
        const auto run = [&] {
            const detail::device_values<T> memory(count + 1);
            T* totals = memory.data();
            const auto own_total = [=](index own) {
                T total = by.identity;
                for (index number = own; number < points; number += count) {
                    detail::at_numbered(loops, number, [&](auto... position) {
                        total = by.combine(total, body(position...));
                    });
                }
                totals[own] = total;
            };
            launch<void>(range(count), own_total, nullptr);
            using shape =
                team_of<detail::scan_members, detail::raw_values<T, detail::scan_members>>;
            launch_teams<shape>(range(1), [=](auto& team, index) {
                store(detail::team_total(team, span{0, count}, by,
                                         [&](index i) { return totals[i]; }));
            });
        };
        detail::profiled(site, detail::on_target(), run, body);
    }

    template <class View, class Reduction, class Body>
    void scan(View out, const nest<1>& loop, Reduction by, Body body,
              detail::call_site site = detail::call_site()) const {
        const auto run = [&] {
            const detail::device_values<typename Reduction::value> partials(detail::most_partials);
            detail::scan_by_teams(*this, out, loop.loop[0], by, body, partials.data());
        };
        detail::profiled(site, detail::on_target(), run, body, out);
    }

    template <class Nest, class Shape, class Body>
    void for_each_team(const Nest& loops, Shape /*shape*/, Body body,
                       detail::call_site site = detail::call_site()) const {
        const auto run = [&] { launch_teams<Shape>(loops, body); };
        detail::profiled(site, detail::on_target(), run, body);
    }

private:
    static constexpr bool splits = CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_SPLIT;

    /// With no `teams` given, each gets one pass of its threads over the shared loops.
    [[nodiscard]] int teams_for(index iterations, index per_team) const {
        const index teams =
            settings_.teams > 0 ? settings_.teams : (iterations + per_team - 1) / per_team;
        return static_cast<int>(teams < __INT_MAX__ ? teams : __INT_MAX__);
    }

    template <class Shape, class Nest, class Body>
    void launch_teams(const Nest& loops, const Body& body) const {
        const index count = detail::points_of(loops);
        if (count == 0) {
            return;
        }
        [[maybe_unused]] const int teams = teams_for(count, 1);
        [[maybe_unused]] const int threads =
            settings_.threads > 0 && settings_.threads < Shape::members ? settings_.threads
                                                                        : Shape::members;
        detail::target_team_work<Nest, Shape, Body> work{loops, body};
#pragma omp target teams distribute num_teams(teams) thread_limit(threads) firstprivate(work)
        for (index number = 0; number < count; ++number) {
            work.run(number);
        }
    }

    template <class Sum, class Nest, class Body>
    void launch(const Nest& loops, const Body& body, [[maybe_unused]] Sum* result) const {
        constexpr int sharable = splits && Nest::rank > 1 ? Nest::rank - 1 : Nest::rank;
        constexpr int shared = Collapse < sharable ? Collapse : sharable;
        span loop[max_rank]{};
        index iterations = 1;
        for (int d = 0; d < shared; ++d) {
            loop[d] = loops.loop[d];
            iterations *= loop[d].size();
        }
        if (iterations == 0) {
            return;
        }
        [[maybe_unused]] const index b0 = loop[0].begin, e0 = loop[0].end, b1 = loop[1].begin,
                                     e1 = loop[1].end, b2 = loop[2].begin, e2 = loop[2].end,
                                     b3 = loop[3].begin, e3 = loop[3].end;
        const int threads = settings_.threads > 0 ? settings_.threads : 256;
        const bool one_each =
            shared < Nest::rank && (splits || CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_TEAMS_SIMD);
        [[maybe_unused]] const int teams = teams_for(iterations, one_each ? 1 : threads);
        detail::target_work<Sum, Nest, Body> work{loops, body};
        // clang-format off
        if constexpr (__is_same(Sum, void)) {
            if constexpr (shared == Nest::rank) {
                CROSSTUNE_TARGET_NEST(work.visit, CROSSTUNE_ALL_LOOPS firstprivate(work))
            } else {
                CROSSTUNE_TARGET_NEST(work.visit, CROSSTUNE_OUTER_LOOPS firstprivate(work))
            }
        } else {
            Sum total{};
            if constexpr (shared == Nest::rank) {
                CROSSTUNE_TARGET_NEST(total += work.term, CROSSTUNE_ALL_LOOPS firstprivate(work)
                                      map(tofrom : total) reduction(+ : total))
            } else {
                CROSSTUNE_TARGET_NEST(total += work.term, CROSSTUNE_OUTER_LOOPS firstprivate(work)
                                      map(tofrom : total) reduction(+ : total))
            }
            *result = total;
        }
        // clang-format on
    }

    launch_settings settings_;
};

} // namespace crosstune
