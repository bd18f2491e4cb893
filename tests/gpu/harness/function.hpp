#pragma once

namespace simt {

/// A global function, as a driver sees it.
struct Function {
    /// As the device compiler lowers it; null for a launch of the portable library.
    const char* name;
    void (*thread)(void** parameters);
    int parameters;
    const int* parameter_bytes;
};

} // namespace simt
