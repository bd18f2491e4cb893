// The CUDA and HIP back ends, which differ only in the prefix of their runtime's names.
#pragma once

#include <crosstune/algorithms/backends/block_team.hpp>

#include <string>

#ifdef __HIP__
#define CROSSTUNE_GPU(name) hip##name
#define CROSSTUNE_GPU_NAME "hip"
#define CROSSTUNE_GPU_KIND hip
#else
#define CROSSTUNE_GPU(name) cuda##name
#define CROSSTUNE_GPU_NAME "cuda"
#define CROSSTUNE_GPU_KIND cuda
#endif

// Without it, each thread copies a body whose address is taken into its own memory.
#ifdef __grid_constant__
#define CROSSTUNE_GRID_CONSTANT __grid_constant__
#else
#define CROSSTUNE_GRID_CONSTANT
#endif

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

template <class Body>
__global__ void run_parts(const CROSSTUNE_GRID_CONSTANT Body body) {
    body(static_cast<index>(blockIdx.x), block_team{});
}

template <class Body>
struct over_grid {
    Body body;
    index count;

    CROSSTUNE_INLINE void operator()(index block, block_team team) const {
        const index stride = static_cast<index>(gridDim.x) * team.size();
        for (index i = block * team.size() + team.rank(); i < count; i += stride) {
            body(i);
        }
    }
};

class backend {
public:
    static constexpr const char* name = CROSSTUNE_GPU_NAME;
    static constexpr bool is_host = false;

    static launch_place place(const launch_settings& /*settings*/) {
        return {launch_place::kind::CROSSTUNE_GPU_KIND};
    }

    static constexpr memory backing(memory kind) { return kind; }
    static constexpr bool reaches(memory kind) { return kind != memory::host; }

    static void* allocate(std::size_t bytes, memory kind) {
        void* data = nullptr;
        check(kind == memory::managed ? CROSSTUNE_GPU(MallocManaged)(&data, bytes)
                                      : CROSSTUNE_GPU(Malloc)(&data, bytes),
              "allocate", bytes, "bytes");
        return data;
    }

    static void release(void* data) noexcept { static_cast<void>(CROSSTUNE_GPU(Free)(data)); }

    static void copy(void* to, memory /*to_kind*/, const void* from, memory /*from_kind*/,
                     std::size_t bytes) {
        check(finished(CROSSTUNE_GPU(Memcpy)(to, from, bytes, CROSSTUNE_GPU(MemcpyDefault))),
              "copy", bytes, "bytes");
    }

    template <class Body>
    static void for_each(index count, const Body& body, const launch_settings& settings) {
        for_parts(blocks_for(count, settings, __LONG_MAX__), over_grid<Body>{body, count},
                  settings);
    }

    /// By default enough blocks to fill a large GPU, and few enough for one block to total.
    static index parts_for(index count, const launch_settings& settings) {
        return blocks_for(count, settings, 1024);
    }

    template <class Body>
    static void for_parts(index parts, Body body, const launch_settings& settings) {
        const auto threads = static_cast<unsigned>(threads_of(settings));
        const dim3 grid{static_cast<unsigned>(parts)};
        void* parameters[]{&body};
#ifdef __HIP__
        const auto* function = reinterpret_cast<const void*>(&run_parts<Body>);
#else
        auto* function = &run_parts<Body>;
#endif
        check(finished(CROSSTUNE_GPU(LaunchKernel)(function, grid, dim3{threads}, parameters, 0,
                                                   nullptr)),
              "run blocks of", threads, "threads");
    }

private:
    using status = CROSSTUNE_GPU(Error_t);

    static int threads_of(const launch_settings& settings) {
        return settings.threads > 0 ? settings.threads : 256;
    }

    /// HIP counts all the threads of a grid in 32 bits.
    static index blocks_for(index count, const launch_settings& settings, index by_default) {
        const index threads = threads_of(settings);
        const index wanted = settings.teams > 0 ? settings.teams : by_default;
        return lesser(lesser(groups_of(threads, count), wanted), __INT_MAX__ / threads);
    }

    /// Waits, so that a fault is thrown by the call that caused it.
    static status finished(status started) {
        return started == CROSSTUNE_GPU(Success) ? CROSSTUNE_GPU(StreamSynchronize)(nullptr)
                                                 : started;
    }

    static void check(status result, const char* action, std::size_t amount, const char* unit) {
        if (result != CROSSTUNE_GPU(Success)) {
            // Or the application's own next check would find it.
            static_cast<void>(CROSSTUNE_GPU(GetLastError)());
            throw device_error(std::string("crosstune: " CROSSTUNE_GPU_NAME " could not ") +
                               action + " " + std::to_string(amount) + " " + unit + ": " +
                               CROSSTUNE_GPU(GetErrorString)(result));
        }
    }
};

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
