// A tiled matrix transpose, to replace with your own kernel.
// Each parameter in kernel.json arrives as a macro.
#include <hip/hip_runtime.h>

__global__ void transpose(double* out, const double* in, int rows, int columns) {
    __shared__ double tile[TILE][TILE + PADDING];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
    for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
        if (top + y < rows && left + x < columns) {
            tile[y][x] = in[(top + y) * columns + left + x];
        }
    }
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
        if (left + y < columns && top + x < rows) {
            out[(left + y) * rows + top + x] = tile[x][y];
        }
    }
}

// Every variant must give what this gives, so keep it plain.
__global__ void transpose_reference(double* out, const double* in, int rows, int columns) {
    const int i = blockIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j < columns) {
        out[j * rows + i] = in[i * columns + j];
    }
}
