// in_process KERNEL: times repeated look-ups against a hash map from the same question, as text,
// to a pointer. Prints a line for each: the name, then nanoseconds and allocations of a call.
#include "clients/cpp/include/crosstune/client.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unordered_map>

namespace {

long allocations = 0;
const void* volatile sink = nullptr;

template <class Call>
void time_calls(const char* name, Call call, long calls = 1'000'000) {
    std::array<double, 21> times_ns{};
    for (long i = 0; i < calls; ++i) {
        sink = call(i);
    }
    const long before = allocations;
    for (double& time_ns : times_ns) {
        const auto start = std::chrono::steady_clock::now();
        for (long i = 0; i < calls; ++i) {
            sink = call(i);
        }
        const std::chrono::duration<double, std::nano> all =
            std::chrono::steady_clock::now() - start;
        time_ns = all.count() / static_cast<double>(calls);
    }
    std::ranges::sort(times_ns);
    std::printf("%s|%.1f|%g\n", name, times_ns[times_ns.size() / 2],
                static_cast<double>(allocations - before) /
                    static_cast<double>(calls * std::ssize(times_ns)));
}

} // namespace

// The library's allocations come here too.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    ++allocations;
    return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}

int main(int /*count*/, char** words) {
    const char* kernel = words[1];
    const auto look_up = [kernel](long nx, long ny = 1500, const char* platform = nullptr) {
        const std::array<crosstune_size, 2> sizes{{{"nx", nx}, {"ny", ny}}};
        return platform == nullptr ? crosstune_look_up(kernel, sizes.data(), 2)
                                   : crosstune_look_up_on(platform, kernel, sizes.data(), 2);
    };
    if (look_up(2000)->found == 0) {
        std::printf("%s\n", look_up(2000)->note);
        return 1;
    }
    const std::string key = std::string(kernel) + " nx=2000,ny=1500";
    std::unordered_map<std::string, const void*> map;
    for (long nx = 2000; nx < 2256; ++nx) {
        map[std::string(kernel) + " nx=" + std::to_string(nx) + ",ny=1500"] = kernel;
    }
    time_calls("`std::unordered_map`, its key made beforehand",
               [&](long) { return map.find(key)->second; });
    time_calls("The same problem again (target: 15)", [&](long) { return look_up(2000); });
    time_calls("256 problems in turn", [&](long i) { return look_up(2000 + i % 256); });
    // They are spread over the measured ones, and none comes twice.
    const auto new_problems = [&](const char* platform) {
        return [&look_up, platform, n = 0L](long) mutable {
            ++n;
            return look_up(1000 + n * 7919 % 200'003, 1000 + n * 104'729 % 80'021, platform);
        };
    };
    time_calls("A problem never asked before (target: 2,000)", new_problems(nullptr), 8000);
    time_calls("The same on an unknown platform", new_problems("unknown"), 8000);
}
