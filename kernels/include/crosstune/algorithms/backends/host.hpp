// The OpenMP host back end. Every kind of memory is the host's, and nothing is ever copied.
#pragma once

#include <crosstune/algorithms/backends/team.hpp>
#include <crosstune/host/partition.hpp>
#include <crosstune/host/rows.hpp>

#include <exception>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

template <class Body>
struct host_work {
    const Body& body;
    /// The first exception. None may leave a parallel region.
    mutable std::exception_ptr failure{};
    mutable bool failed = false;

    __attribute__((flatten)) static void run(const void* work, const span* strip, void* /*total*/) {
        const auto& self = *static_cast<const host_work*>(work);
        // With a local copy the compiler knows that no store changes what the body holds.
        const Body local = self.body;
        const index end = strip->end;
        try {
            // Clang's forms of this promise warn of each loop that they cannot vectorise.
#ifndef __clang__
            CROSSTUNE_INDEPENDENT
#endif
            for (index i = strip->begin; i < end; ++i) {
                local(i);
            }
        } catch (...) {
            if (!__atomic_exchange_n(&self.failed, true, __ATOMIC_RELAXED)) {
                self.failure = std::current_exception();
            }
        }
    }
};

class backend {
public:
    static constexpr const char* name = "openmp";
    static constexpr bool is_host = true;

    static launch_place place(const launch_settings& settings) { return on_host(settings.threads); }

    static constexpr memory backing(memory /*kind*/) { return memory::host; }
    static constexpr bool reaches(memory /*kind*/) { return true; }

    template <class Body>
    static void for_each(index count, const Body& body, launch_settings settings) {
        settings.tile[0] = strip_length(count, settings);
        share(count, body, settings);
    }

    static index parts_for(index count, const launch_settings& settings) {
        const index strips = groups_of(strip_length(count, settings), count);
        return settings.teams > 0 ? lesser(settings.teams, count) : strips;
    }

    template <class Body>
    static void for_parts(index parts, const Body& body, launch_settings settings) {
        if (parts == 1) {
            body(0, team_of_one{});
            return;
        }
        settings.tile[0] = 1;
        share(parts, on_team_of_one<Body>{body}, settings);
    }

private:
    /// Every thread gets as many strips as the others, which matters when each element is dear.
    static index strip_length(index count, const launch_settings& settings) {
        if (settings.tile[0] > 0) {
            return settings.tile[0];
        }
        const index threads = thread_count(settings.threads);
        if (settings.schedule == schedule_kind::fixed && settings.teams == 0) {
            return groups_of(threads, count);
        }
        constexpr index longest = 16384;
        return groups_of(threads * groups_of(threads * longest, count), count);
    }

    template <class Body>
    static void share(index count, const Body& body, const launch_settings& settings) {
        const span all{0, count};
        const host_work<Body> work{body};
        share_out(&all, 1, settings, {&work, host_work<Body>::run});
        if (work.failure) {
            std::rethrow_exception(work.failure);
        }
    }
};

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
