// What a back end can count, by its own names for the events.
#pragma once

#include "system/errors.hpp"
#include "system/interface.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace crosstune::profiler {

using Events = std::vector<std::string>;
using Counts = std::map<std::string, double>;

/// A fault of the counters, and not of the work that they count.
struct CountingFailed : Error {
    using Error::Error;
};

/// The work to count.
struct Counted {
    std::function<void()> run;
    /// Puts back what `run` changed. Without it, `run` is called once at most.
    std::function<void()> restore;
    /// The ids of the threads that do it. None stands for all, those that it starts included.
    std::vector<int> threads;
};

enum class Hardware : std::uint8_t { cpu, nvidia, other };

class CounterSource : public Interface {
public:
    [[nodiscard]] virtual Hardware hardware() const = 0;
    /// Those that it has a name for, whether or not they can be counted here.
    virtual Events known_events() = 0;
    /// Why the event cannot be counted, and the remedy.
    virtual std::optional<std::string> obstacle(const std::string& event) = 0;
    /// Whether `count` would run the work more than once. Throws CountingFailed.
    virtual bool needs_replay(const Events& events) = 0;
    /// Leaves out the events that would take a pass that `work` does not allow.
    /// Throws CountingFailed.
    virtual Counts count(const Events& events, const Counted& work) = 0;
};

/// PAPI's events and Linux's own. `per_pass`, unless it is 0, limits the events of one pass.
std::unique_ptr<CounterSource> make_cpu_source(std::size_t per_pass = 0);

/// CUPTI's metrics on the calling thread's CUDA context.
std::unique_ptr<CounterSource> make_nvidia_source();

/// One that counts nothing, for this reason.
std::unique_ptr<CounterSource> make_absent_source(Hardware hardware, std::string reason);

} // namespace crosstune::profiler
