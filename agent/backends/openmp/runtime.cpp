// OpenMP on the host's cores.
#include "agent/backends/description.hpp"
#include "agent/backends/openmp/thread_binding.hpp"

#include <fmt/core.h>

namespace crosstune::backends {

namespace {

class OpenMp : public Runtime {
public:
    [[nodiscard]] std::vector<platform::LocalPlatform>
    platforms(const PlatformSearch& search) const override {
        return {described(search.local, search.node, search.config)};
    }

    [[nodiscard]] std::string remedy(const std::string& /*reasons*/) const override {
        return "install g++, or clang with libomp-dev, or load a compiler's module";
    }

    [[nodiscard]] std::optional<Recipe> tools() const override { return std::nullopt; }

    [[nodiscard]] Environment
    worker_environment(const platform::LocalPlatform& local) const override {
        return thread_binding(local.cores, std::max<std::size_t>(local.cores.size(), 4096));
    }

    [[nodiscard]] std::unique_ptr<Runner> make_runner(const Kernel& kernel,
                                                      const Order& opening) const override {
        return make_host_runner(kernel, opening);
    }
};

} // namespace

template <>
std::unique_ptr<Runtime> make_runtime<Backend::openmp>() {
    return std::make_unique<OpenMp>();
}

Environment thread_binding(const std::vector<int>& cores, std::size_t most_threads) {
    std::vector<std::string> places;
    for (const int core : cores) {
        places.push_back(fmt::format("{{{}}}", core));
    }
    return {{"OMP_NUM_THREADS", std::to_string(places.size())},
            {"OMP_THREAD_LIMIT", std::to_string(most_threads)},
            {"OMP_DYNAMIC", "false"},
            {"OMP_PLACES", join(places, ",")},
            {"OMP_PROC_BIND", "spread"}};
}

} // namespace crosstune::backends
