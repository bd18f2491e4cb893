// PAPI, which is loaded at run time. For one thread at a time.
#pragma once

#include "agent/profiler/counter_source.hpp"

namespace crosstune::profiler::papi {

/// None if PAPI is missing.
Events known_events();

std::optional<std::string> obstacle(const std::string& event);

/// Whether the CPU has counters for them all at once.
bool fit_together(const Events& events);

/// One pass, summed over the work's threads. `before` and `after` come between the counting and
/// the slow opening and closing of the counters. Throws CountingFailed.
Counts count(const Events& events, const Counted& work, const std::function<void()>& before,
             const std::function<void()>& after);

} // namespace crosstune::profiler::papi
