#include <stdio.h>
#include <stdlib.h>

/* Distinct whole numbers, so that sums are exact and a misplaced element shows. */
static void fill(void *data, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(double); ++i) ((double *)data)[i] = (double)(i * 7 % 1009);
}

static void show(const char *name, const void *data, size_t bytes) {
    unsigned long hash = 0;
    for (size_t i = 0; i < bytes; ++i) hash = hash * 1099511628211u + ((const unsigned char *)data)[i];
    printf("%s %lx\n", name, hash);
}

#define FILL(x) fill(x, sizeof x)
#define SHOW(x) show(#x, x, sizeof x)
