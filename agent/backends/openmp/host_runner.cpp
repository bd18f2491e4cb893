#include "agent/backends/openmp/host_runner.hpp"

#include "agent/arrays/cache_flush.hpp"
#include "agent/backends/python/python_calls.hpp"
#include "system/shared_library.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"

#include <cfenv>

namespace crosstune::backends {
namespace {

using Steady = std::chrono::steady_clock;

/// Threads take these modes from the one that starts them.
void reset_floating_point([[maybe_unused]] bool flush_denormals) {
    std::fesetenv(FE_DFL_ENV);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | (flush_denormals ? 0x8040U : 0));
#elif defined(__aarch64__)
    asm volatile("msr fpcr, %0" ::"r"(flush_denormals ? 1UL << 24 : 0UL));
#endif
}

/// Puts back the number of threads, and what `schedule(runtime)` meant before any variant ran.
void reset_openmp(const SharedLibrary& library, int threads) {
    static std::optional<std::pair<int, int>> initial;
    void (*get_schedule)(int*, int*) = library.find("omp_get_schedule");
    if (get_schedule == nullptr) {
        return;
    }
    if (!initial) {
        auto& [kind, chunk] = initial.emplace();
        get_schedule(&kind, &chunk);
    }
    void (*set_schedule)(int, int) = library["omp_set_schedule"];
    void (*set_threads)(int) = library["omp_set_num_threads"];
    set_schedule(initial->first, initial->second);
    set_threads(threads);
}

SharedLibrary load(const std::string& file) {
    try {
        return SharedLibrary({file});
    } catch (const Error& error) {
        throw Error(std::string("cannot load the compiled kernel: ") + error.what());
    }
}

} // namespace

Call HostRunner::bind(const Order& order, Callee callee, const Binding& binding) {
    if (is_in_python(kernel_, callee)) {
        reset_floating_point(false);
        on_each_thread_ = nullptr;
        return python_call(kernel_, opening_, order.settings, callee, binding,
                           [](const PythonFunction::Run& run, int times) {
                               const auto start = Steady::now();
                               run(times);
                               return Nanoseconds(Steady::now() - start);
                           });
    }
    const bool is_variant = callee == Callee::variant;
    const SharedLibrary library = load(is_variant ? order.library : opening_.support);
    void (*function)(void** arguments, const void* launch) =
        library[is_variant               ? "crosstune_entry"
                : callee == Callee::init ? "crosstune_init"
                                         : "crosstune_reference"];
    // What an earlier variant changed must not carry over to this one.
    reset_floating_point(order.flush_denormals);
    reset_openmp(library, static_cast<int>(opening_.cores.size()));
    on_each_thread_ = library.find("GOMP_parallel");

    const bool portable = is_variant && is_portable(kernel_);
    const auto of_array = [&](std::size_t i) {
        const auto& array = binding.arrays[i];
        // Directives name the host's addresses, and OpenMP finds the device's from them.
        return (portable ? launch_value(array->handle())
                         : launch_value(array ? array->host().handle()->data : nullptr))
            .bytes;
    };
    const auto arguments = std::make_shared<ArgumentList>();
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (!kernel_.arguments[i].field) {
            arguments->add(argument_bytes(kernel_, binding.instance, i, of_array));
        }
    }
    const launch_settings launch = portable ? launch_of(order.settings) : launch_settings{};
    return [function, arguments, launch](int times) {
        const auto start = Steady::now();
        for (int i = 0; i < times; ++i) {
            function(arguments->addresses(), &launch);
        }
        return Nanoseconds(Steady::now() - start);
    };
}

bool HostRunner::set_rounding_up(bool up) {
    int mode = up ? FE_UPWARD : FE_TONEAREST;
    if (on_each_thread_ != nullptr) {
        on_each_thread_([](void* wanted) { std::fesetround(*static_cast<int*>(wanted)); }, &mode, 0,
                        0);
    }
    return std::fesetround(mode) == 0;
}

void HostRunner::flush_caches(const Binding& binding) {
    for (const auto& array : binding.arrays) {
        if (array) {
            arrays::flush_from_caches(array->handle().data, array->host().bytes());
        }
    }
}

std::unique_ptr<Runner> make_host_runner(const Kernel& kernel, const Order& opening) {
    return std::make_unique<HostRunner>(kernel, opening);
}

} // namespace crosstune::backends
