#pragma once

#include "agent/worker/answers/output.hpp"
#include "agent/worker/operand_pool.hpp"
#include "agent/worker/protocol.hpp"

namespace crosstune::worker {

/// The variant wrote where it must not, so nothing more should run in this worker.
struct MemoryDamaged : backends::VariantFault {
    explicit MemoryDamaged(const std::string& message)
        : backends::VariantFault(Status::wrong_result, message) {}
};

/// Inside a worker: checks and times the user's code on one problem. Each call may throw
/// VariantFault.
class Session {
public:
    Session(backends::Order opening, int data_fd, CallWatch& watch);

    /// Makes the inputs and the answer.
    Reply prepare(const backends::Order& order);
    /// Makes the answer again with other inputs and other rounding, to fit the tolerances. It
    /// spoils this process's own view of the inputs.
    void perturb(const backends::Order& order);
    Reply verify(const backends::Order& order);
    Reply compare(const backends::Order& order);
    Reply sample(const backends::Order& order);
    /// Makes `count` calls, with no work of the worker's own between them but restoring arrays.
    Reply repeat(const backends::Order& order);
    Reply profile(const backends::Order& order);

private:
    /// A function with its arguments in place.
    struct Bound {
        backends::Runner& runner;
        std::unique_ptr<backends::Binding> binding;
        backends::Call call;
    };

    Bound bind(const backends::Order& order, backends::Callee callee);
    backends::Nanoseconds invoke(const Bound& bound, int times = 1);
    /// Resets the outputs, calls, and checks the guard zones. Returns the positions of the arrays
    /// that are still to judge.
    std::vector<std::size_t> invoke_checked(const Bound& bound, const Settings& settings);
    /// Gives the fields of the array of structs at this position their values from it.
    void separate_fields(const backends::Binding& binding, std::size_t position) const;
    [[nodiscard]] bool was_written(std::size_t position, const arrays::Array& array) const;
    [[nodiscard]] std::optional<std::string> judge(std::size_t position,
                                                   const arrays::Operand& array);
    [[nodiscard]] bool is_left_as_it_was(std::size_t position, const arrays::Operand& array) const;
    [[nodiscard]] Output output_of(std::size_t position, const arrays::Operand& array) const;
    Bound bind_answer(const backends::Order& order);
    /// Calls, and returns the outputs at these positions.
    std::vector<Output> outputs_of(const Bound& bound, const Settings& settings,
                                   const std::vector<std::size_t>& positions);
    /// The same with every operation rounding up. Empty where that cannot be set.
    std::vector<Output> upward_outputs_of(const Bound& bound, const Settings& settings,
                                          const std::vector<std::size_t>& positions);
    /// Whether these outputs, which failed, are as near as the variant's own rounding allows.
    bool differ_by_rounding(const Bound& variant, const Settings& settings,
                            const std::vector<std::size_t>& positions);
    /// Puts the in-out arrays back, and flushes the caches if the kernel asks for that.
    void restore(const Bound& bound) const;
    double time_one_sample(const Bound& bound, backends::Nanoseconds one_call);
    backends::Nanoseconds time_calls(const Bound& bound, int calls);
    /// A Python function's first call compiles it, and so is neither timed nor judged.
    void make_first_call(const Bound& bound, const Settings& settings);
    [[nodiscard]] bool passes_check(std::size_t position, const void* got, const void* expected,
                                    std::int64_t count);
    void write_answer(const std::filesystem::path& folder) const;
    void run_init(const backends::Order& order);

    backends::Order opening_;
    CallWatch& watch_;
    Kernel kernel_;
    Instance instance_;
    int data_fd_;
    ProblemData data_;
    std::unique_ptr<backends::Runner> host_;
    /// Null on the host's own platform. It is opened on first use, which a reference may not be.
    std::unique_ptr<backends::Runner> device_;
    OperandPool operands_;
    bool device_warm_ = false;
    std::map<Settings, backends::Nanoseconds> last_call_;
    std::optional<Settings> last_sampled_;
    std::chrono::steady_clock::time_point last_sampled_at_;
};

} // namespace crosstune::worker
