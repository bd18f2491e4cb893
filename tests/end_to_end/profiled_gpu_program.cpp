// An application for test_profile_launches.py, whose launches go to a driver's double. Its argument
// is `cuda` or `hip`. The work is a copy within the device, which, like a kernel, does not wait.
#include <crosstune/profile_hook.hpp>
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <numeric>
#include <string_view>

namespace ct = crosstune;

namespace {

bool is_cuda = false;

template <class... Arguments>
void call(const char* cuda, const char* hip, Arguments... arguments) {
    static void* const driver = ::dlopen(is_cuda ? "libcuda.so.1" : "libamdhip64.so.7", RTLD_NOW);
    void* const function = ::dlsym(driver, is_cuda ? cuda : hip);
    if (reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) != 0) {
        std::printf("%s failed\n", cuda);
    }
}

std::array<int, 8> numbers;
int* on_device = nullptr;
int runs = 0;

/// Moves each number one place down, so that a run too many shows.
template <class... Out>
void shift(const char* name, void* stream, const Out&... out) {
    const auto run = [] {
        call("cuMemcpyDtoD_v2", "hipMemcpyDtoD", on_device, on_device + 1, 7 * sizeof(int));
        ++runs;
    };
    const auto place = is_cuda ? ct::detail::on_cuda(stream) : ct::detail::on_hip(stream);
    runs = 0;
    ct::detail::profiled(ct::detail::call_site(name), place, run, run, out...);
    std::fprintf(stderr, "%s ran %d times\n", name, runs);
}

} // namespace

int main(int /*count*/, char** arguments) {
    is_cuda = arguments[1] == std::string_view("cuda");
    call("cuInit", "hipInit", 0U);
    if (void* context = nullptr; is_cuda) {
        call("cuDevicePrimaryCtxRetain", "", &context, 0);
        call("cuCtxSetCurrent", "", context);
    } else {
        call("", "hipSetDevice", 0);
    }
    std::iota(numbers.begin(), numbers.end(), 0);
    call("cuMemAlloc_v2", "hipMalloc", &on_device, sizeof(numbers));
    call("cuMemcpyHtoD_v2", "hipMemcpyHtoD", on_device, numbers.data(), sizeof(numbers));
    const ct::region all{on_device, sizeof(numbers)};
    shift("declared", nullptr, all);
    shift("undeclared", nullptr);
    shift("misdeclared", nullptr, ct::region{numbers.data(), sizeof(numbers)});
    shift("captured", &numbers, all);
    call("cuMemcpyDtoH_v2", "hipMemcpyDtoH", numbers.data(), on_device, sizeof(numbers));
    for (const int number : numbers) {
        std::printf("%d", number);
    }
}
