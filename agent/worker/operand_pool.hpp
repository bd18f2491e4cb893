#pragma once

#include "agent/backends/runner.hpp"
#include "agent/worker/answers/problem_data.hpp"

namespace crosstune::worker {

/// Keeps arrays from call to call, in each layout and shape, while there is room.
class OperandPool {
public:
    /// All three must outlive it.
    OperandPool(const Kernel& kernel, const backends::Order& opening, const ProblemData& data)
        : kernel_(kernel), opening_(opening), data_(data) {}

    /// Only a variant sees a portable kernel's layouts, and only `init` may write to inputs.
    backends::Binding bind(backends::Runner& runner, backends::Callee callee,
                           const Settings& settings);
    void clear() { operands_.clear(); }

private:
    using Key = std::tuple<std::size_t, Shape, Placement, arrays::DeviceMemory*>;

    std::shared_ptr<arrays::Operand> make(const Key& key, backends::Callee callee,
                                          double needed_bytes);

    const Kernel& kernel_;
    const backends::Order& opening_;
    const ProblemData& data_;
    std::map<Key, std::shared_ptr<arrays::Operand>> operands_;
};

} // namespace crosstune::worker
