/* Well-spread random numbers, and the shapes that they are mapped to. */
#pragma once

#include "scene/float3.h"

/* Each is at least 0 and below 1. */
typedef struct {
    float u, v;
} Sample;

INLINE uint32_t hash_pair(uint32_t a, uint32_t b) {
    uint64_t x = ((uint64_t)a << 32 | b) + 0x9E3779B97F4A7C15u; /* SplitMix64's mixer */
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9u;
    x = (x ^ x >> 27) * 0x94D049BB133111EBu;
    return (uint32_t)(x >> 32);
}

INLINE uint32_t reverse_bits(uint32_t x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F));
}

/* Flips each bit by a hash of those below it, then reverses them: an Owen scramble. */
INLINE uint32_t scrambled(uint32_t x, uint32_t seed) {
    x += seed;
    x ^= x * 0x6C50B47Cu;
    x ^= x * 0xB82F1E52u;
    x ^= x * 0xC7AFE638u;
    x ^= x * 0x8D22F6E6u;
    return reverse_bits(x);
}

/* Point `index` of a two-dimensional Sobol sequence, shuffled and scrambled by the seed.
 * Burley 2020, "Practical Hash-based Owen Scrambling". */
INLINE Sample sobol_sample(uint32_t index, uint32_t seed) {
    uint32_t first = scrambled(reverse_bits(index), seed), second = first;
    /* The second dimension's matrix is Pascal's triangle modulo 2. */
    second ^= second >> 1 & 0x55555555;
    second ^= second >> 2 & 0x33333333;
    second ^= second >> 4 & 0x0F0F0F0F;
    second ^= second >> 8 & 0x00FF00FF;
    second ^= second >> 16;
    return (Sample){(float)(scrambled(first, hash_pair(seed, 0)) >> 8) * 0x1p-24f,
                    (float)(scrambled(second, hash_pair(seed, 1)) >> 8) * 0x1p-24f};
}

/* A point at height z on the unit sphere, `turn` of the way round. */
INLINE float3 sphere_point(float z, float turn) {
    /* Taylor series for half the angle, good to 1e-5, and then the double-angle formulas. */
    float x = PI_FLOAT * (turn - 0.5f), x2 = x * x;
    float sine = x * (1 + x2 * (-1.f / 6 + x2 * (1.f / 120 + x2 * (-1.f / 5040 + x2 / 362880))));
    float cosine = 1 + x2 * (-0.5f + x2 * (1.f / 24 + x2 * (-1.f / 720 + x2 / 40900)));
    float radius = sqrtf(MAX(1 - z * z, 0));
    return (float3){radius * (1 - 2 * sine * sine), radius * 2 * sine * cosine, z};
}

INLINE float3 uniform_direction(Sample sample) { return sphere_point(1 - 2 * sample.u, sample.v); }

/* Duff et al. 2017, "Building an Orthonormal Basis, Revisited". */
INLINE float3 cosine_direction(Sample sample, float3 n) {
    float3 local = sphere_point(sqrtf(1 - sample.u), sample.v);
    float sign = copysignf(1, n[2]), a = -1 / (sign + n[2]), b = n[0] * n[1] * a;
    float3 tangent = {1 + sign * n[0] * n[0] * a, sign * b, -sign * n[0]};
    float3 bitangent = {b, sign + n[1] * n[1] * a, -n[1]};
    return tangent * local[0] + bitangent * local[1] + n * local[2];
}

INLINE float3 uniform_barycentrics(Sample sample) {
    float root = sqrtf(sample.u);
    return (float3){1 - root, root * sample.v, root * (1 - sample.v)};
}

/* Picks an item in proportion to its weight, given the running totals of `count` positive weights
 * after a leading zero. What is left of `u` is stretched back to a fresh random number. */
static inline size_t pick_weighted(const double *totals, size_t count, float *u) {
    const double target = *u * totals[count];
    size_t low = 0;
    for (size_t span = count; span > 1; span -= span / 2)
        low += totals[low + span / 2] <= target ? span / 2 : 0;
    *u = (float)((target - totals[low]) / (totals[low + 1] - totals[low]));
    return low;
}
