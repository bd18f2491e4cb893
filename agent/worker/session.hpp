#pragma once

#include "agent/worker/array.hpp"
#include "agent/worker/problem_data.hpp"
#include "agent/worker/protocol.hpp"

#include <crosstune/launch.hpp>

#include <chrono>

namespace crosstune {

/// Inside a worker: runs the user's code on one problem.
class Session {
public:
    Session(const Order& opening, CallWatch& watch);

    /// Makes the inputs and the answer.
    Reply prepare(const Order& order);
    Reply verify(const Order& order);
    Reply sample(const Order& order);

private:
    using Function = void (*)(void** arguments, const void* launch);
    using Nanoseconds = std::chrono::duration<double, std::nano>;

    /// A function with its arguments in place.
    struct Call {
        Function function = nullptr;
        launch_settings launch;
        /// Null for scalars.
        std::vector<std::shared_ptr<Array>> arrays;
        std::vector<void*> arguments;
    };

    Function load(const std::string& library, const char* symbol);
    std::shared_ptr<Array> array_for(std::size_t position, const std::string& layout);
    /// With no settings, the arrays are row-major.
    Call bind(Function function, const Settings* settings);
    Nanoseconds invoke(Call& call, int times = 1);
    /// Resets the outputs, calls, and checks the guard zones.
    Reply invoke_checked(Call& call);
    double time_one_sample(Call& call, Nanoseconds one_call);
    void run_init(const std::string& support);

    Order opening_;
    CallWatch& watch_;
    Kernel kernel_;
    Instance instance_;
    ProblemData data_;
    std::vector<std::uint64_t> scalars_;
    std::map<std::pair<std::size_t, Placement>, std::shared_ptr<Array>> arrays_;
    bool preparing_ = false;
    bool device_warm_ = false;
    std::map<Settings, Nanoseconds> last_call_;
    std::optional<Settings> last_sampled_;
    std::chrono::steady_clock::time_point last_sampled_at_;
};

} // namespace crosstune
