#pragma once

#include "agent/backends/runner.hpp"
#include "agent/worker/answers/problem_data.hpp"

namespace crosstune {

/// Keeps arrays from call to call, in each layout and shape, while there is room.
class OperandPool {
public:
    /// All three must outlive it.
    OperandPool(const Kernel& kernel, const Order& opening, const ProblemData& data)
        : kernel_(kernel), opening_(opening), data_(data) {}

    /// Only a variant sees a portable kernel's layouts, and only `init` may write to inputs.
    Binding bind(Runner& runner, Callee callee, const Settings& settings);
    void clear() { operands_.clear(); }

private:
    using Key = std::tuple<std::size_t, Shape, Placement, DeviceMemory*>;

    std::shared_ptr<Operand> make(const Key& key, Callee callee, double needed_bytes);

    const Kernel& kernel_;
    const Order& opening_;
    const ProblemData& data_;
    std::map<Key, std::shared_ptr<Operand>> operands_;
};

} // namespace crosstune
