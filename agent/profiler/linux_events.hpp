// Software events from the kernel's own accounts, which need neither PAPI nor a permission. PAPI
// cannot stand in: it follows other threads only where there are hardware counters.
#pragma once

#include "agent/profiler/counter_source.hpp"

namespace crosstune::profiler {

/// In the order in which they are best read before the work: the clock last.
enum class Account : std::uint8_t {
    context_switches,
    major_faults,
    minor_faults,
    page_faults,
    task_clock
};

/// Under the usual ones of PAPI's names for them.
Events linux_events();

/// By any of those names.
std::optional<Account> account_of(const std::string& event);

/// The total so far over these threads. Throws CountingFailed.
double total_of_threads(Account account, const std::vector<int>& threads);

/// The same over the process, with threads that have ended. It is exact for those in `running`.
double total_of_process(Account account, const std::vector<int>& running);

/// `gettid`, which glibc 2.28 lacks.
int calling_thread();

/// Throws CountingFailed.
std::vector<int> threads_of_process();

/// What keeps this process from performance events in general, if anything, and the remedy.
std::optional<std::string> perf_obstacle(bool in_kernel_too);

} // namespace crosstune::profiler
