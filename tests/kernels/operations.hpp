// What every back end's reductions, scans, atomics and teams must do. `run(entry)` calls
// `entry(queue)` and waits for its launches.
#pragma once

#include "system/random.hpp"

#include <crosstune/atomic.hpp>
#include <crosstune/reduction.hpp>
#include <crosstune/teams/shape.hpp>
#include <crosstune/view.hpp>
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace operations {

namespace ct = crosstune;

/// Few distinct values, so that extremes are tied.
inline std::vector<int> numbers(ct::index count, ct::Random& random) {
    std::vector<int> values(count + 3);
    std::ranges::generate(values, [&] { return static_cast<int>(random.below(41)) - 20; });
    return values;
}

template <class T>
ct::view<T, 1> view_of(std::vector<T>& values) {
    ct::array_handle handle{};
    handle.data = values.data();
    handle.extent[0] = std::ssize(values);
    handle.stride[0] = 1;
    return ct::view<T, 1>(handle);
}

template <class Run>
void check_reductions(const Run& run, ct::index n, ct::Random& random) {
    const std::vector<int> values = numbers(3 * n, random);
    const auto all = std::span(values).first(3 * n);
    struct Found {
        int lowest = 0;
        ct::located<int> highest{};
    } found;
    run([=, in = values.data(), out = &found](const auto& queue) {
        const auto points = ct::range(3, n);
        queue.reduce(
            points, ct::by_min<int>(), [=](ct::index i, ct::index j) { return in[i * n + j]; },
            [=](int total) { out->lowest = total; });
        queue.reduce(
            points, ct::by_argmax<int>(),
            [=](ct::index i, ct::index j) { return ct::located<int>{in[i * n + j], i * n + j}; },
            [=](ct::located<int> total) { out->highest = total; });
    });
    CHECK(found.lowest == (n == 0 ? INT32_MAX : std::ranges::min(all)));
    CHECK(found.highest.value == (n == 0 ? INT32_MIN : std::ranges::max(all)));
    if (n > 0) {
        CHECK(found.highest.at == std::ranges::max_element(all) - all.begin());
    }
}

template <class Run>
void check_scan_and_fused_sum(const Run& run, ct::index n, ct::Random& random) {
    const std::vector<int> values = numbers(n, random);
    std::vector<long> sums(values.size(), -7);
    std::vector<int> doubled(values.size(), -7);
    long total = -7;
    run([n, in = values.data(), to_sums = view_of(sums), to_doubled = view_of(doubled),
         &total](const auto& queue) {
        const auto points = ct::range(ct::span{1, n + 1});
        queue.scan(to_sums, points, ct::by_sum<long>(), [=](ct::index i) { return in[i]; });
        queue.assign_and_sum(to_doubled, total, points,
                             [=](ct::index i) { return ct::with_term(2 * in[i], in[i]); });
    });
    std::vector<long> wanted_sums(values.size(), -7);
    std::vector<int> wanted_doubled(values.size(), -7);
    long wanted_total = 0;
    for (ct::index i = 1; i <= n; ++i) {
        wanted_sums[i] = wanted_total += values[i];
        wanted_doubled[i] = 2 * values[i];
    }
    CHECK(sums == wanted_sums);
    CHECK(doubled == wanted_doubled);
    CHECK(total == wanted_total);
}

template <class Run>
void check_atomics(const Run& run, ct::index n) {
    struct Shared {
        long count = 0;
        double sum = 0;
        int lowest = 5;
        float highest = -5;
    } shared;
    std::vector<ct::index> by_ticket(n, -1);
    run([n, to = &shared, tickets = by_ticket.data()](const auto& queue) {
        queue.with({.threads = 3}).for_each(ct::range(n), [=](ct::index i) {
            tickets[ct::atomic_add(to->count, 1)] = i;
            ct::atomic_add(to->sum, 0.5);
            ct::atomic_min(to->lowest, static_cast<int>(-i));
            ct::atomic_max(to->highest, static_cast<float>(i));
        });
    });
    std::ranges::sort(by_ticket);
    std::vector<ct::index> each(n);
    std::iota(each.begin(), each.end(), 0);
    CHECK(by_ticket == each);
    CHECK(shared.sum == 0.5 * static_cast<double>(n));
    CHECK(shared.lowest == (n == 0 ? 5 : 1 - n));
    CHECK(shared.highest == static_cast<float>(n == 0 ? -5 : n - 1));
}

/// Each member reads what another wrote in the step before, and keeps it for the step after.
template <class Run>
void check_teams(const Run& run, ct::index teams) {
    constexpr ct::index members = 40;
    struct Scratch {
        ct::index at[members];
        int count;
    };
    std::vector<ct::index> results(2 * teams * members, -1);
    run([teams, out = results.data()](const auto& queue) {
        const auto body = [=](auto& team, ct::index half, ct::index number) {
            const ct::index first = (half * teams + number - 5) * members;
            team.for_each(ct::range(members), [&](ct::index i) {
                team.scratch.at[i] = first + i;
                if (i == 0) {
                    team.scratch.count = 0;
                }
            });
            team.each([&](ct::index member, ct::index& own) {
                own = team.scratch.at[members - 1 - member];
            });
            team.for_each(ct::range(7, 13),
                          [&](ct::index, ct::index) { team.add(team.scratch.count, 1); });
            team.each([&](ct::index member, ct::index& own) {
                out[first + members - 1 - member] = own + team.scratch.count;
            });
        };
        queue.for_each_team(ct::range(2, ct::span{5, 5 + teams}),
                            ct::team_of<members, Scratch, ct::index>{}, body);
    });
    std::vector<ct::index> wanted(results.size());
    std::iota(wanted.begin(), wanted.end(), 7 * 13);
    CHECK(results == wanted);
}

template <class Run>
void check_all(const Run& run, std::initializer_list<ct::index> sizes) {
    ct::Random random(1);
    for (const ct::index n : sizes) {
        INFO("size ", n);
        check_reductions(run, n, random);
        check_scan_and_fused_sum(run, n, random);
        check_atomics(run, n);
        check_teams(run, n % 10);
    }
}

} // namespace operations
