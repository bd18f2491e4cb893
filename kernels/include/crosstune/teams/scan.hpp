// The scan of the back ends that run on devices, made of two launches of teams.
#pragma once

#include <crosstune/reduction.hpp>
#include <crosstune/teams/shape.hpp>

namespace crosstune::detail {

/// A device keeps so many partial results of a scan or a reduction.
inline constexpr int most_partials = 1024;
inline constexpr int scan_members = 256;

/// Room for values of a type that may have initial values.
template <class T, int Count>
struct raw_values {
    alignas(T) unsigned char bytes[Count * sizeof(T)];

    CROSSTUNE_INLINE T& operator[](index at) { return reinterpret_cast<T*>(bytes)[at]; }
};

/// Combines `term(i)` over the span. It leaves each of the members' values in the scratch changed.
template <class Team, class Reduction, class Term>
CROSSTUNE_INLINE auto team_total(Team& team, span all, const Reduction& by, const Term& term) {
    team.each([&](index member) {
        auto total = by.identity;
        for (index i = all.begin + member; i < all.end; i += scan_members) {
            total = by.combine(total, term(i));
        }
        team.scratch[member] = total;
    });
    for (index half = scan_members / 2; half > 0; half /= 2) {
        team.each([&](index member) {
            if (member < half) {
                team.scratch[member] =
                    by.combine(team.scratch[member], team.scratch[member + half]);
            }
        });
    }
    const auto total = team.scratch[0];
    team.barrier();
    return total;
}

/// Each team takes a part of the span: first for its total, and then to scan it from the total of
/// the parts before.
template <class Queue, class View, class Reduction, class Body>
CROSSTUNE_INLINE void scan_by_teams(const Queue& queue, View out, span all, Reduction by, Body body,
                                    typename Reduction::value* partials) {
    using T = typename Reduction::value;
    using shape = team_of<scan_members, raw_values<T, 2 * scan_members>>;
    const index length = (all.size() / (most_partials * scan_members) + 1) * scan_members;
    const auto parts = range((all.size() + length - 1) / length);
    const auto part_of = [=](index part) {
        const index begin = all.begin + part * length;
        return span{begin, all.end - begin < length ? all.end : begin + length};
    };
    queue.for_each_team(parts, shape{}, [=](auto& team, index part) {
        const T total = team_total(team, part_of(part), by, body);
        team.for_each(range(1), [&](index) { partials[part] = total; });
    });
    queue.for_each_team(parts, shape{}, [=](auto& team, index part) {
        T before = team_total(team, span{0, part}, by, [&](index i) { return partials[i]; });
        const span own = part_of(part);
        for (index first = own.begin; first < own.end; first += scan_members) {
            team.each([&](index member) {
                team.scratch[member] = first + member < own.end
                                           ? by.combine(by.identity, body(first + member))
                                           : by.identity;
            });
            // The values move between the two halves of the scratch.
            index from = 0;
            for (index distance = 1; distance < scan_members;
                 distance *= 2, from = scan_members - from) {
                team.each([&](index member) {
                    const T value = team.scratch[from + member];
                    team.scratch[scan_members - from + member] =
                        member < distance
                            ? value
                            : by.combine(team.scratch[from + member - distance], value);
                });
            }
            const T of_all = team.scratch[from + scan_members - 1];
            team.each([&](index member) {
                if (first + member < own.end) {
                    out(first + member) = by.combine(before, team.scratch[from + member]);
                }
            });
            before = by.combine(before, of_all);
        }
    });
}

} // namespace crosstune::detail
