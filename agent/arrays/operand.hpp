#pragma once

#include "agent/arrays/array.hpp"
#include "agent/arrays/device_memory.hpp"

#include <set>

namespace crosstune::arrays {

/// An array that variants are called with. On a device it has a twin, guard zones included, which
/// is copied back only when its fingerprint is not one that has been judged right before.
/// That of an interleaved field is never passed: it takes its values from the array of structs.
class Operand {
public:
    /// `input` is the dense data that an input starts with, and `memory` is null for the host.
    /// Both must outlive it.
    Operand(const Argument& argument, std::unique_ptr<Array> array, const std::byte* input,
            DeviceMemory* memory);

    [[nodiscard]] Array& host() const { return *host_; }
    [[nodiscard]] std::span<std::byte> host_bytes() const;
    /// With the address, or the OpenCL object, that a variant works on.
    [[nodiscard]] array_handle handle() const;
    [[nodiscard]] bool is_on_device() const { return memory_ != nullptr; }

    /// Before a call that is checked: an in-out array gets its input, and other outputs poison.
    void reset();
    /// Before a call that is timed.
    void restore();

    enum class Content : std::uint8_t { judged, to_judge, changed_input };
    /// After a call. What is still to judge is then in `host()`.
    Content fetch();
    /// What was last fetched is right.
    void accept();

private:
    const Argument& argument_;
    std::unique_ptr<Array> host_;
    const std::byte* input_;
    DeviceMemory* memory_;
    Buffer guarded_;
    Buffer elements_;
    /// What `guarded_` starts each call with, unless the kernel only reads it.
    Buffer initial_;
    std::uint64_t fetched_ = 0;
    std::set<std::uint64_t> accepted_;
};

} // namespace crosstune::arrays
