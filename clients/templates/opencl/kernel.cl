// A tiled matrix transpose, to replace with your own kernel.
// Each parameter in kernel.json arrives as a macro.

__kernel void transpose(__global float* out, __global const float* in, int rows, int columns) {
    __local float tile[TILE][TILE + PADDING];
    const int top = get_group_id(1) * TILE, left = get_group_id(0) * TILE, x = get_local_id(0);
    for (int y = get_local_id(1); y < TILE; y += get_local_size(1)) {
        if (top + y < rows && left + x < columns) {
            tile[y][x] = in[(top + y) * columns + left + x];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < TILE; y += get_local_size(1)) {
        if (left + y < columns && top + x < rows) {
            out[(left + y) * rows + top + x] = tile[x][y];
        }
    }
}

// Every variant must give what this gives, so keep it plain.
__kernel void transpose_reference(__global float* out, __global const float* in, int rows,
                                  int columns) {
    const int i = get_global_id(1), j = get_global_id(0);
    if (j < columns) {
        out[j * rows + i] = in[i * columns + j];
    }
}
