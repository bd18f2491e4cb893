// Where a launch gets its settings, and its way past the profiler.
#pragma once

#include <crosstune/algorithms/backend.hpp>
#include <crosstune/tuned.hpp>

#include <concepts>
#include <exception>
#include <string>
#include <tuple>

namespace crosstune {

/// Every algorithm's last argument: nothing, `launch_settings`, or the name of a tuned kernel.
class launch_options {
public:
    explicit launch_options(detail::call_site site = detail::call_site()) : site_(site) {}

    launch_options(const launch_settings& settings, detail::call_site site = detail::call_site())
        : settings_(settings), given_(true), site_(site) {}

    launch_options(const char* kernel, detail::call_site site = detail::call_site())
        : kernel_(kernel), site_(site) {}

    /// Falls back on the kernel that an algorithm object names, if it does.
    template <class Algorithm>
    [[nodiscard]] launch_options or_kernel_of(const Algorithm& algorithm) const {
        launch_options named = *this;
        if constexpr (requires {
                          { algorithm.kernel } -> std::convertible_to<const char*>;
                      }) {
            named.kernel_ = kernel_ != nullptr ? kernel_ : algorithm.kernel;
        }
        return named;
    }

    [[nodiscard]] launch_settings settings_for(index count) const {
        const launch_settings chosen =
            given_ || kernel_ == nullptr ? settings_ : tuned_settings(kernel_, {{"n", count}});
        refuse_negative("teams", chosen.teams);
        refuse_negative("threads", chosen.threads);
        refuse_negative("tile[0]", chosen.tile[0]);
        return chosen;
    }

    [[nodiscard]] const detail::call_site& site() const { return site_; }

private:
    static void refuse_negative(const char* name, index value) {
        if (value < 0) {
            throw std::invalid_argument(std::string("crosstune: the launch setting ") + name +
                                        " is " + std::to_string(value) + "; 0 gives its default");
        }
    }

    launch_settings settings_;
    bool given_ = false;
    const char* kernel_ = nullptr;
    detail::call_site site_;
};

} // namespace crosstune

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

/// Calls `run(settings)`, which is one launch to the profiler. A replay calls it several times,
/// and restores `writes` in between. Scratch arrays are made within `run`, and need no restoring.
template <class... Region, class Run>
void submit(index count, const launch_options& options, const std::tuple<Region...>& writes,
            const Run& run) {
    const launch_settings settings = options.settings_for(count);
    if (count == 0) {
        return;
    }
    // No exception may pass through the profiler, which is a library with a C interface.
    std::exception_ptr failure;
    const auto guarded = [&] {
        try {
            run(settings);
        } catch (...) {
            failure = std::current_exception();
        }
    };
    std::apply(
        [&](const Region&... written) {
            profiled(options.site(), backend::place(settings), guarded, run, written...);
        },
        writes);
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
