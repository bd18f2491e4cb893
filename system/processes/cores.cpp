#include "system/processes/cores.hpp"

#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <set>
#include <tuple>
#include <unistd.h>

namespace crosstune::inline system {

namespace {

constexpr int max_cores = 8192;
constexpr int word_bits = 8 * sizeof(unsigned long);

} // namespace

std::vector<int> affinity() {
    std::vector<unsigned long> words(max_cores / word_bits);
    if (::sched_getaffinity(0, max_cores / 8, reinterpret_cast<cpu_set_t*>(words.data())) != 0) {
        throw_system_error("cannot read the CPU affinity");
    }
    std::vector<int> cores;
    for (int core = 0; core < max_cores; ++core) {
        if ((words[core / word_bits] >> (core % word_bits) & 1) != 0) {
            cores.push_back(core);
        }
    }
    return cores;
}

double load_average() {
    double load = 0;
    ::getloadavg(&load, 1);
    return load;
}

std::vector<int> parse_cores(std::string_view text) {
    std::set<int> cores;
    for (const std::string& item : split(text, ',')) {
        const std::vector<std::string> ends = split(item, '-');
        const auto first = parse_integer(ends.front());
        const auto last = parse_integer(ends.back());
        if (ends.size() > 2 || !first || !last || *first > *last || *last >= max_cores) {
            throw InputError(
                fmt::format(R"("{}" is not a list of core numbers such as 0-3,8)", text));
        }
        for (auto core = static_cast<int>(*first); core <= *last; ++core) {
            cores.insert(core);
        }
    }
    return {cores.begin(), cores.end()};
}

CoreMask::CoreMask(const std::vector<int>& cores)
    : words_(cores.empty() ? 0 : max_cores / word_bits) {
    for (const int core : cores) {
        words_.at(core / word_bits) |= 1UL << (core % word_bits);
    }
}

void CoreMask::apply() const {
    if (!words_.empty()) {
        ::sched_setaffinity(0, max_cores / 8, reinterpret_cast<const cpu_set_t*>(words_.data()));
    }
}

void on_each_core(const std::vector<int>& cores, const std::function<void(std::size_t)>& task) {
    // After an exception, the futures' destructors wait for the other threads.
    std::vector<std::future<void>> running;
    running.reserve(cores.size());
    for (std::size_t i = 0; i < cores.size(); ++i) {
        running.push_back(std::async(std::launch::async, [&, i] {
            CoreMask({cores[i]}).apply();
            task(i);
        }));
    }
    for (std::future<void>& one : running) {
        one.get();
    }
}

void share_among(const std::vector<int>& cores, std::size_t count,
                 const std::function<void(std::size_t)>& task) {
    std::atomic<std::size_t> next = 0;
    on_each_core(cores, [&](std::size_t) {
        for (std::size_t i = next++; i < count; i = next++) {
            task(i);
        }
    });
}

// On Linux a priority belongs to a thread.
void lower_thread_priority(int steps) { std::ignore = ::nice(steps); }

} // namespace crosstune::inline system
