// Inside a worker: how one back end calls a compiled variant.
#pragma once

#include "agent/arrays/operand.hpp"
#include "agent/backends/device.hpp"
#include "agent/backends/order.hpp"
#include "system/interface.hpp"
#include "tuner/kernel/instance.hpp"

namespace crosstune::backends {

/// The arguments of one call.
struct Binding {
    Instance instance;
    /// Null for scalars and for OpenCL's local arrays.
    std::vector<std::shared_ptr<arrays::Operand>> arrays;
};

/// Calls a function this many times, and returns how long that took. Throws VariantFault.
using Call = std::function<Nanoseconds(int times)>;

enum class Callee : std::uint8_t { variant, reference, init };

class Runner : public Interface {
public:
    /// Where the array must be for `bind`; null for the host.
    virtual arrays::DeviceMemory* memory_for(const Argument& array, const Shape& shape) = 0;

    /// The binding must outlive the call. Throws VariantFault.
    virtual Call bind(const Order& order, Callee callee, const Binding& binding) = 0;

    virtual void flush_caches(const Binding& binding) = 0;

    /// While counters or an energy meter run, a call gives the device no work but the variant's
    /// own.
    virtual void set_alone(bool /*alone*/) {}

    /// Has the host's operations round up, or to the nearest, in the call that was bound last.
    /// Returns false if that cannot be set.
    virtual bool set_rounding_up(bool /*up*/) { return false; }
};

/// The kernel and the opening order must outlive it.
std::unique_ptr<Runner> make_host_runner(const Kernel& kernel, const Order& opening);

/// A scalar's bytes, as the function's parameter has them.
std::string scalar_bytes(ElementType type, const Value& value);

/// What an array is passed as, given its position.
using ArrayBytes = std::function<std::string(std::size_t)>;

/// Those of any argument. A struct has its fields' in their places.
std::string argument_bytes(const Kernel& kernel, const Instance& instance, std::size_t position,
                           const ArrayBytes& of_array);

/// Copies of a call's arguments, each aligned for any type, as a generated entry takes them.
class ArgumentList {
public:
    void add(const std::string& bytes);
    [[nodiscard]] void** addresses() { return addresses_.data(); }

private:
    struct alignas(128) Block {
        std::array<char, 128> bytes;
    };
    std::vector<std::vector<Block>> copies_;
    std::vector<void*> addresses_;
};

} // namespace crosstune::backends
