#pragma once

#include "schema/measurement.hpp"
#include "system/interface.hpp"
#include "system/processes/process.hpp"
#include "tuner/statistics/default_answer.hpp"

namespace crosstune::jobs {

/// One back end, running one kernel and problem on one platform. A variant that fails is a
/// result, with its status and message. Any call may throw Interrupted, or Error if the job
/// cannot go on, as when the reference crashes.
class Executor : public Interface {
public:
    /// How many variants are worth compiling at once.
    [[nodiscard]] virtual std::size_t batch_size() const = 0;
    /// Comes before `verify` and `sample`, which report its failures.
    virtual void compile(const std::vector<Settings>& batch) = 0;

    /// These three take the device for themselves, and keep it until `rest` or `compile`.
    virtual Measurement verify(const Settings& settings) = 0;
    virtual Measurement sample(const Settings& settings, int count) = 0;
    /// Makes so many calls, untimed, with as little else on the device as can be.
    virtual Measurement repeat(const Settings& settings, int calls) {
        return sample(settings, calls);
    }
    /// The counts of one call, in `metrics`; `message` explains each that is missing.
    virtual Measurement profile(const Settings& /*settings*/,
                                const std::vector<std::string>& /*metrics*/) {
        return {.status = Status::unsupported, .message = "this kind of kernel is only timed"};
    }
    /// How the output of one call differs from the answer. Nothing if it agrees, or fails
    /// otherwise.
    virtual std::optional<statistics::Difference> compare(const Settings& /*settings*/) {
        return std::nullopt;
    }
    virtual void rest() = 0;
    /// The next call is the first of a new process.
    virtual void restart() {}

    /// Time spent waiting for the device, which counts against no limit.
    [[nodiscard]] virtual Seconds waited() const = 0;
    [[nodiscard]] virtual std::int64_t compiled() const = 0;
    [[nodiscard]] virtual RunContext context() const = 0;
    /// For the context: the node's files that were built from so far (see schema/dependencies.hpp),
    /// and which compiler was chosen.
    /// It builds the default settings if nothing has yet.
    virtual RunContext node_files() { return {}; }
    [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
    /// For the context: the node's shared libraries that these compiled variants load.
    virtual RunContext libraries_of(const std::vector<Settings>& /*variants*/) { return {}; }
};

} // namespace crosstune::jobs
