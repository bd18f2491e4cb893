#pragma once

#include "agent/backends/runner.hpp"

namespace crosstune::backends {

/// Calls functions of shared libraries, timed by the host's clock.
class HostRunner : public Runner {
public:
    HostRunner(const Kernel& kernel, const Order& opening) : kernel_(kernel), opening_(opening) {}

    arrays::DeviceMemory* memory_for(const Argument& /*array*/, const Shape& /*shape*/) override {
        return nullptr;
    }
    Call bind(const Order& order, Callee callee, const Binding& binding) override;
    void flush_caches(const Binding& binding) override;
    bool set_rounding_up(bool up) override;

protected:
    const Kernel& kernel_;
    const Order& opening_;

private:
    /// `GOMP_parallel`, which LLVM's OpenMP has too. Null if the code has no OpenMP.
    void (*on_each_thread_)(void (*work)(void*), void* data, unsigned threads,
                            unsigned flags) = nullptr;
};

} // namespace crosstune::backends
