#include "agent/profiler/linux_events.hpp"

#include "system/text.hpp"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace crosstune::profiler {
namespace {

using NamedAccount = std::pair<std::string_view, Account>;

constexpr auto accounts =
    std::to_array<NamedAccount>({{"task-clock", Account::task_clock},
                                 {"cpu-clock", Account::task_clock},
                                 {"page-faults", Account::page_faults},
                                 {"faults", Account::page_faults},
                                 {"minor-faults", Account::minor_faults},
                                 {"page-faults-min", Account::minor_faults},
                                 {"major-faults", Account::major_faults},
                                 {"page-faults-maj", Account::major_faults},
                                 {"context-switches", Account::context_switches},
                                 {"cs", Account::context_switches}});

std::string proc_text(const std::string& path) {
    std::string text;
    std::ifstream stream(path);
    std::getline(stream, text, '\0');
    return text;
}

std::optional<double> clock_ns(clockid_t clock) {
    timespec time{};
    if (::clock_gettime(clock, &time) != 0) {
        return std::nullopt;
    }
    return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

/// As pthread_getcpuclockid makes it, which would need the thread's handle.
clockid_t clock_of(int thread) {
    return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | 6U);
}

/// The word at this position after the last `mark` in one of the thread's files.
double number_after(int thread, const char* file, std::string_view mark, std::size_t position) {
    const std::string path = fmt::format("/proc/self/task/{}/{}", thread, file);
    const std::string text = proc_text(path);
    if (const std::size_t found = text.rfind(mark); found != std::string::npos) {
        const std::size_t start = found + mark.size();
        const auto words = split(text.substr(start, text.find('\n', start) - start), ' ');
        if (const auto number =
                position < words.size() ? parse_real(words[position]) : std::nullopt) {
            return *number;
        }
    }
    throw CountingFailed("cannot read " + path);
}

double faults_in(Account account, double minor, double major) {
    return (account == Account::major_faults ? 0 : minor) +
           (account == Account::minor_faults ? 0 : major);
}

double thread_total(Account account, int thread) {
    if (account == Account::task_clock) {
        if (const auto time_ns = clock_ns(clock_of(thread))) {
            return *time_ns;
        }
        throw CountingFailed("a thread ended while it was being counted");
    }
    if (account == Account::context_switches) {
        return number_after(thread, "status", "\nvoluntary_ctxt_switches:\t", 0) +
               number_after(thread, "status", "\nnonvoluntary_ctxt_switches:\t", 0);
    }
    return faults_in(account, number_after(thread, "stat", ") ", 7),
                     number_after(thread, "stat", ") ", 9));
}

/// 0 or the error.
int try_event(std::uint32_t type, bool in_kernel_too) {
    perf_event_attr attributes{.type = type, .size = sizeof(attributes)};
    attributes.disabled = 1;
    attributes.exclude_kernel = in_kernel_too ? 0 : 1;
    attributes.exclude_hv = 1;
    const long file = ::syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return file < 0 ? errno : ::close(static_cast<int>(file));
}

} // namespace

Events linux_events() {
    return {"perf::TASK-CLOCK",   "perf::CPU-CLOCK",    "perf::PAGE-FAULTS",
            "perf::MINOR-FAULTS", "perf::MAJOR-FAULTS", "perf::CONTEXT-SWITCHES"};
}

std::optional<Account> account_of(const std::string& event) {
    std::string name = lower_case(event);
    for (const std::string_view prefix : {"perf::", "perf_count_sw_"}) {
        name.erase(0, name.starts_with(prefix) ? prefix.size() : 0);
    }
    std::ranges::replace(name, '_', '-');
    const auto* found = std::ranges::find(accounts, name, &NamedAccount::first);
    return found == accounts.end() ? std::nullopt : std::optional(found->second);
}

double total_of_process(Account account, const std::vector<int>& running) {
    if (account == Account::task_clock) {
        // Reading a running thread's clock brings its share of the process's up to date.
        for (const int thread : running) {
            clock_ns(clock_of(thread));
        }
        return clock_ns(CLOCK_PROCESS_CPUTIME_ID).value();
    }
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return account == Account::context_switches
               ? static_cast<double>(usage.ru_nvcsw + usage.ru_nivcsw)
               : faults_in(account, static_cast<double>(usage.ru_minflt),
                           static_cast<double>(usage.ru_majflt));
}

double total_of_threads(Account account, const std::vector<int>& threads) {
    double total = 0;
    for (const int thread : threads) {
        total += thread_total(account, thread);
    }
    return total;
}

int calling_thread() { return static_cast<int>(::syscall(SYS_gettid)); }

std::vector<int> threads_of_process() {
    std::vector<int> threads;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", error)) {
        threads.push_back(std::stoi(entry.path().filename()));
    }
    if (error) {
        throw CountingFailed("cannot list /proc/self/task: " + error.message());
    }
    return threads;
}

std::optional<std::string> perf_obstacle(bool in_kernel_too) {
    if (try_event(PERF_TYPE_SOFTWARE, in_kernel_too) != 0) {
        return fmt::format("this process may not read it (perf_event_paranoid is {}); run `sysctl "
                           "kernel.perf_event_paranoid={}`, and in a container add CAP_PERFMON",
                           trim(proc_text("/proc/sys/kernel/perf_event_paranoid")),
                           in_kernel_too ? 1 : 2);
    }
    if (try_event(PERF_TYPE_HARDWARE, false) != 0) {
        return "PAPI needs hardware counters, and this machine has none; a virtual machine needs "
               "its "
               "host to pass on the PMU. task_clock, page_faults and context_switches work without";
    }
    return std::nullopt;
}

} // namespace crosstune::profiler
