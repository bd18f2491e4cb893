// OpenMP target, and GCC's OpenACC: regions that a host compiler offloads.
#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/backends/openmp/thread_binding.hpp"
#include "agent/backends/openmp_target/target.hpp"
#include "agent/backends/tools.hpp"

namespace crosstune::backends {

namespace {

/// The worker finds OpenMP's own functions through this library too.
constexpr const char* target_hashing = R"(
#pragma omp end declare target
extern "C" __attribute__((visibility("default")))
unsigned long crosstune_hash(const unsigned long* words, unsigned long count) {
    unsigned long sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(words) map(tofrom : sum) reduction(+ : sum)
    for (unsigned long i = 0; i < count; ++i) {
        sum += crosstune_mix(words[i], i);
    }
    return sum;
}
)";

/// It is built as the variant's own regions are, and so falls back to the host when they do.
constexpr const char* device_test = R"(#include <omp.h>
#ifdef __cplusplus
extern "C"
#endif
__attribute__((visibility("default"))) int crosstune_on_device(void) {
    int crosstune_on_host = 1;
#pragma omp target map(from : crosstune_on_host)
    crosstune_on_host = omp_is_initial_device();
    return !crosstune_on_host;
}
)";

class OpenMpTarget : public Runtime {
public:
    [[nodiscard]] std::vector<platform::LocalPlatform>
    platforms(const PlatformSearch& search) const override {
        return target_platforms(search);
    }

    [[nodiscard]] std::string remedy(const std::string& /*reasons*/) const override {
        return "install clang with libomp-dev, or gcc-offload-nvptx, or name a compiler and its "
               "offload flags in the agent's config";
    }

    [[nodiscard]] std::optional<Recipe> tools() const override {
        return Recipe{
            .units = {Unit{.body = "#define DEVICE static inline\n#pragma omp declare target" +
                                   mixing_function() + target_hashing}}};
    }

    [[nodiscard]] std::string variant_support() const override { return device_test; }

    [[nodiscard]] Environment
    worker_environment(const platform::LocalPlatform& local) const override {
        // A host that plays a device has only its cores to give to a team.
        return local.is_discrete() ? Environment{{"OMP_TARGET_OFFLOAD", "MANDATORY"}}
                                   : thread_binding(local.cores, local.cores.size());
    }

    [[nodiscard]] std::unique_ptr<Runner> make_runner(const Kernel& kernel,
                                                      const Order& opening) const override {
        return make_target_runner(kernel, opening);
    }

    /// OpenMP's runtimes reach an NVIDIA GPU through a CUDA context of their own.
    [[nodiscard]] bool has_cuda_context() const override {
        return loaded_driver(Backend::cuda).has_value();
    }
};

} // namespace

template <>
std::unique_ptr<Runtime> make_runtime<Backend::openmp_target>() {
    return std::make_unique<OpenMpTarget>();
}

} // namespace crosstune::backends
