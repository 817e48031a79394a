/* The lane types that every kernel is written on.
 *
 * vfloat and vint hold LANES values and take C's operators. A vmask holds one truth value per lane
 * and takes &, | and ^. Every operation gives each lane the same bits on every instruction set, so
 * a kernel is reproducible provided that no lane's value depends on its neighbours.
 *
 * Each back end supplies:
 *   vfma(a, b, c)           a * b + c, rounded once
 *   vmin, vmax(a, b)        a < b ? a : b, and a > b ? a : b: a NaN in `a` gives `b`
 *   vsqrt, vfloor, imin, imax
 *   scale_halves(a, b)      a * b >> 16, for each unsigned 16-bit half of a lane
 *   less, less_equal, equal, int_less, int_equal
 *   choose(mask, a, b)      a where the mask is set, else b
 *   mask_bits, mask_from_bits
 *   compress(v, bits)       the lanes named by `bits`, moved to the front
 *   expand(v, bits)         the reverse; both leave the other lanes unspecified
 *   slide(a, b, count)      the lanes of a and then b, from lane `count` on
 *   permute(v, lanes)       lane i takes the value of lane lanes[i]
 *   lookup16(table, i)      table[i & 15]
 *   gather4(p, at, width)   the four floats at p + at[lane] * width, for each lane;
 *                           quickest if `at` was stored some time ago
 *   store_rgb8(out, rgba)   48 bytes from the four pixels at each of rgba + 0, 16, 32 and 48
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "platform/compiler.h"

#if defined(ISA_AVX512)
#define LANES 16
#elif defined(ISA_AVX2)
#define LANES 8
#elif !defined(LANES)
#define LANES 4
#endif

#define ALL_LANES ((1u << LANES) - 1)

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));

typedef struct {
    vfloat x, y, z, w;
} vfloat4;

INLINE vfloat splat(float value) { return value - (vfloat){0}; }
INLINE vint splat_int(int32_t value) { return value + (vint){0}; }

INLINE vfloat load(const float *from) {
    vfloat v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE vint load_int(const int32_t *from) {
    vint v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store(float *to, vfloat v) { memcpy(to, &v, sizeof v); }
INLINE void store_int(int32_t *to, vint v) { memcpy(to, &v, sizeof v); }

/* Keeps lanes in memory, from where scalar loads are much quicker than extracts. */
INLINE const uint32_t *lanes_in_memory(const vint *v) {
    const uint32_t *lanes = (const uint32_t *)v;
    __asm__("" : "+r"(lanes) : "m"(*v));
    return lanes;
}

#if defined(ISA_AVX512)
#include "platform/simd_avx512.h"
#elif defined(ISA_AVX2)
#include "platform/simd_avx2.h"
#else
#include "platform/simd_portable.h"
#endif

INLINE vint lane_index(void) {
    static const int32_t indices[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_int(indices);
}

INLINE vfloat to_float(vint v) { return __builtin_convertvector(v, vfloat); }
/* Rounds toward zero. Instruction sets disagree out of range and on NaN, so clamp first. */
INLINE vint to_int(vfloat v) { return __builtin_convertvector(v, vint); }

INLINE vint choose_int(vmask mask, vint a, vint b) {
    return (vint)choose(mask, (vfloat)a, (vfloat)b);
}
INLINE vint permute_int(vint v, vint lanes) { return (vint)permute((vfloat)v, lanes); }
INLINE vint swap_lanes(vint v, int step) { return permute_int(v, lane_index() ^ step); }
INLINE vmask mask_not(vmask mask) { return ~mask; }
INLINE bool any(vmask mask) { return mask_bits(mask) != 0; }
INLINE bool all(vmask mask) { return mask_bits(mask) == ALL_LANES; }
/* The first `count` lanes; any count of LANES or more gives them all. */
INLINE vmask first_lanes(uint32_t count) {
    return int_less(lane_index(), splat_int((int32_t)(count < LANES ? count : LANES)));
}

INLINE vfloat gather(const float *base, vint offsets) {
    const uint32_t *at = lanes_in_memory(&offsets);
    vfloat v = {0};
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = base[at[lane]];
    return v;
}

/* Adds the upper half of the lanes to the lower, until one is left. The result is the same at any
 * width only if wider sets of partial sums are first folded in the same way. */
INLINE float sum_by_halves(vfloat v) {
#pragma GCC unroll 4
    for (int step = LANES / 2; step > 0; step /= 2)
        v += (vfloat)swap_lanes((vint)v, step);
    return v[0];
}

INLINE int32_t lowest_int(vint v) {
#pragma GCC unroll 4
    for (int step = LANES / 2; step > 0; step /= 2)
        v = imin(v, swap_lanes(v, step));
    return v[0];
}

INLINE float lowest(vfloat v) {
#pragma GCC unroll 4
    for (int step = LANES / 2; step > 0; step /= 2)
        v = vmin(v, (vfloat)swap_lanes((vint)v, step));
    return v[0];
}

INLINE float highest(vfloat v) { return -lowest(-v); }
