// The OpenMP target back end. It has no managed memory, so the host's stands in and is copied.
#pragma once

#include <crosstune/algorithms/backends/team.hpp>
#include <crosstune/target/directives.hpp>

#include <omp.h>

#include <string>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

class backend {
public:
    static constexpr const char* name = "openmp_target";
    static constexpr bool is_host = false;

    static launch_place place(const launch_settings& /*settings*/) { return on_target(); }

    static constexpr memory backing(memory kind) { return reaches(kind) ? kind : memory::host; }
    static constexpr bool reaches(memory kind) { return kind == memory::device; }

    static void* allocate(std::size_t bytes, memory kind) {
        void* data = omp_target_alloc(bytes, number_of(kind));
        check(data != nullptr, "allocate", bytes);
        return data;
    }

    static void release(void* data) noexcept { omp_target_free(data, number_of(memory::device)); }

    static void copy(void* to, memory to_kind, const void* from, memory from_kind,
                     std::size_t bytes) {
        check(omp_target_memcpy(to, from, bytes, 0, 0, number_of(to_kind), number_of(from_kind)) ==
                  0,
              "copy", bytes);
    }

    template <class Body>
    static void for_each(index count, Body body, const launch_settings& settings) {
        const int threads = threads_of(settings);
        const index wanted = settings.teams > 0 ? settings.teams : groups_of(threads, count);
        [[maybe_unused]] const int teams = static_cast<int>(lesser(wanted, __INT_MAX__));
        CROSSTUNE_OMP(CROSSTUNE_ALL_LOOPS firstprivate(body))
        for (index i = 0; i < count; ++i) {
            body(i);
        }
    }

    /// One for each thread. One thread goes through all their totals, so there are few by default.
    static index parts_for(index count, const launch_settings& settings) {
        const index teams = settings.teams > 0 ? lesser(settings.teams, __INT_MAX__) : 64;
        return lesser(count, teams * threads_of(settings));
    }

    template <class Body>
    static void for_parts(index parts, const Body& body, const launch_settings& settings) {
        for_each(parts, on_team_of_one<Body>{body}, settings);
    }

private:
    static int threads_of(const launch_settings& settings) {
        return settings.threads > 0 ? settings.threads : 256;
    }

    /// With no device, OpenMP runs target regions on the host.
    static int number_of(memory kind) {
        return reaches(kind) && omp_get_num_devices() > 0 ? omp_get_default_device()
                                                          : omp_get_initial_device();
    }

    static void check(bool done, const char* action, std::size_t bytes) {
        if (!done) {
            throw device_error("crosstune: OpenMP device " +
                               std::to_string(number_of(memory::device)) + " could not " + action +
                               " " + std::to_string(bytes) + " bytes");
        }
    }
};

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
