#pragma once

namespace simt {

/// A global function, as a driver sees it.
struct Function {
    /// As the device compiler lowers it; null for a launch of the portable library.
    const char* name;
    void (*thread)(void** parameters);
    int parameters;
    const int* parameter_bytes;
    const int* parameter_alignments;
};

/// What a texture object's value points to. Each element is one number.
struct Texture {
    const void* data;
    int width;
    int height;
    int depth;
    bool is_array;
    bool wraps;
};

} // namespace simt
