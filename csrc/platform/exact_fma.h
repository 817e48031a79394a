/* a * b + c, rounded once, for processors with no instruction for it. A C library's fmaf may round
 * twice, as MinGW's does, and those that do not are slow.
 *
 * A product of floats is exact as a double, so only the sum is rounded before it is narrowed to a
 * float. That does harm only if the sum lands exactly halfway between two floats. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "platform/compiler.h"

/* Copies of these functions in every caller were no quicker, and doubled the time to compile. */
#define CALLED static __attribute__((noinline, const, unused))

/* The bits of a double that narrowing drops, and what they hold halfway between normal floats. */
enum { DROPPED_BITS = (1 << 29) - 1, HALFWAY_BITS = 1 << 28 };

/* Boldo and Melquiond, "Emulation of FMA and correctly rounded sums", 2008. An inexact sum is
 * rounded to its odd neighbour, which is never halfway. */
INLINE float fma_rounding_to_odd(float a, float b, float c) {
    double product = (double)a * b, sum = product + c;
    double part = sum - product, error = (product - (sum - part)) + (c - part); /* Knuth's TwoSum */
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if (error < 0 || error > 0) /* not so for an infinite sum, whose error is NaN */
        bits = (bits - ((error < 0) != (sum < 0))) | 1;
    memcpy(&sum, &bits, sizeof sum);
    return (float)sum;
}

CALLED float exact_fma(float a, float b, float c) {
    double sum = (double)a * b + c;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    bool is_subnormal = __builtin_fabs(sum) < 0x1p-126 && sum != 0;
    if (UNLIKELY((bits & DROPPED_BITS) == HALFWAY_BITS || is_subnormal))
        return fma_rounding_to_odd(a, b, c);
    return (float)sum;
}
