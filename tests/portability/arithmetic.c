/* The generic kernels' own arithmetic, for test_arithmetic.py. Counts are multiples of LANES. */
#include "platform/simd.h"

/* NOLINTBEGIN(misc-use-internal-linkage) */
void fma_by_vector(const float *a, const float *b, const float *c, float *out, int count) {
    for (int k = 0; k < count; k += LANES)
        store(out + k, vfma(load(a + k), load(b + k), load(c + k)));
}

void fma_by_lane(const float *a, const float *b, const float *c, float *out, int count) {
    for (int k = 0; k < count; k++)
        out[k] = exact_fma(a[k], b[k], c[k]);
}

void floor_by_vector(const float *values, float *out, int count) {
    for (int k = 0; k < count; k += LANES)
        store(out + k, vfloor(load(values + k)));
}
/* NOLINTEND(misc-use-internal-linkage) */
