// A kernel's Python functions, as a worker calls any other.
#pragma once

#include "agent/backends/python/interpreter.hpp"
#include "agent/backends/runner.hpp"

namespace crosstune::backends {

/// Makes this many calls, and returns how long they took.
using PythonTimer = std::function<Nanoseconds(const PythonFunction::Run& run, int times)>;

bool is_in_python(const Kernel& kernel, Callee callee);

/// The arrays are passed where the binding has them, on the host or on a device.
Call python_call(const Kernel& kernel, const Order& opening, const Settings& settings,
                 Callee callee, const Binding& binding, PythonTimer timer);

/// Whether the kernel's check passes the first `count` elements of an output of this shape.
bool passes_python_check(const Kernel& kernel, const Order& opening, const Argument& output,
                         Shape shape, std::pair<const void*, const void*> got_and_expected,
                         std::int64_t count);

} // namespace crosstune::backends
