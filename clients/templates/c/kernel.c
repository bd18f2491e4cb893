// A tiled matrix transpose, to replace with your own kernel.
// Each parameter in kernel.json arrives as a macro.

#ifndef TILE_ROWS
#define TILE_ROWS 8
#define TILE_COLUMNS 8
#define SCHEDULE static
#endif

void transpose(double* out, const double* in, long rows, long columns) {
#pragma omp parallel for collapse(2) schedule(SCHEDULE)
    for (long top = 0; top < rows; top += TILE_ROWS) {
        for (long left = 0; left < columns; left += TILE_COLUMNS) {
            for (long j = left; j < left + TILE_COLUMNS && j < columns; ++j) {
                for (long i = top; i < top + TILE_ROWS && i < rows; ++i) {
                    out[j * rows + i] = in[i * columns + j];
                }
            }
        }
    }
}

// Every variant must give what this gives, so keep it plain.
void transpose_reference(double* out, const double* in, long rows, long columns) {
    for (long i = 0; i < rows; ++i) {
        for (long j = 0; j < columns; ++j) {
            out[j * rows + i] = in[i * columns + j];
        }
    }
}
