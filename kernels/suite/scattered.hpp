// For the kernels whose `init` makes up a mesh or a sparse matrix.
#pragma once

/// A number in [0, limit) that depends only on `key`.
inline long scattered(unsigned long key, long limit) {
    key *= 0x9E3779B97F4A7C15;
    return static_cast<long>((key ^ key >> 29) * 0xBF58476D1CE4E5B9 >> 33) % limit;
}
