// The portable library's device code, on the harness.
#pragma once

#include "tests/gpu/harness/simt.hpp"

namespace simt {

template <class Work>
Function describe_launch();

template <class Work>
inline const bool announced = announce(describe_launch<Work>());

template <class Work>
constexpr bool add_to_module() {
    static_cast<void>(&announced<Work>);
    return true;
}

} // namespace simt

// As with a device compiler, naming a global function is what puts it in the module.
#undef __global__
#define __global__ requires(simt::add_to_module<Work>())
#include <crosstune/device/queue.hpp>
#undef __global__
#define __global__

template <class Work>
simt::Function simt::describe_launch() {
    constexpr auto global = &crosstune::detail::run_launch<Work>;
    return describe<global>(nullptr, global);
}
