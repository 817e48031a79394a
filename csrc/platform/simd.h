/* The lane types that every kernel is written on.
 *
 * vfloat and vint hold LANES values and take C's operators. A vmask holds one truth value per lane
 * and takes &, | and ^. Every operation gives each lane the same bits on every instruction set, so
 * a kernel is reproducible provided that no lane's value depends on its neighbours.
 *
 * On the GPU there is one lane, and these types are plain numbers. So a float's bits are read with
 * as_int and as_float, never with a cast, and one lane with LANE, never with a subscript.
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
 *   lookup8(table, i)       table[i & 7]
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
#elif defined(ISA_SCALAR)
#define LANES 1
#elif !defined(LANES)
#define LANES 4
#endif

#define ALL_LANES ((1u << LANES) - 1)

#if LANES == 1
typedef float vfloat;
typedef int32_t vint;
typedef uint32_t vuint;
#define LANE(v, lane) (&(v))[0 * (lane)]
#else
typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));
#define LANE(v, lane) (v)[lane]
#endif

typedef struct {
    vfloat x, y, z, w;
} vfloat4;

#if LANES == 1
#include "platform/simd_scalar.h"
#else
#include "platform/simd_vector.h"
#endif

INLINE vuint as_uint(vfloat v) { return (vuint)as_int(v); }
INLINE vfloat uint_as_float(vuint v) { return as_float((vint)v); }

INLINE vint choose_int(vmask mask, vint a, vint b) {
    return as_int(choose(mask, as_float(a), as_float(b)));
}
INLINE vint permute_int(vint v, vint lanes) { return as_int(permute(as_float(v), lanes)); }
INLINE vint swap_lanes(vint v, int step) { return permute_int(v, lane_index() ^ step); }
INLINE int first_lane(uint32_t bits) { return LANES == 1 ? 0 : first_bit(bits); }
INLINE bool any(vmask mask) { return mask_bits(mask) != 0; }
INLINE bool all(vmask mask) { return mask_bits(mask) == ALL_LANES; }
/* The first `count` lanes; any count of LANES or more gives them all. */
INLINE vmask first_lanes(uint32_t count) {
    return int_less(lane_index(), splat_int((int32_t)(count < LANES ? count : LANES)));
}

/* Adds the upper half of the lanes to the lower, until one is left. The result is the same at any
 * width only if wider sets of partial sums are first folded in the same way. */
INLINE float sum_by_halves(vfloat v) {
    UNROLLED for (int step = LANES / 2; step > 0; step /= 2) v +=
        as_float(swap_lanes(as_int(v), step));
    return LANE(v, 0);
}

INLINE int32_t lowest_int(vint v) {
    UNROLLED for (int step = LANES / 2; step > 0; step /= 2) v = imin(v, swap_lanes(v, step));
    return LANE(v, 0);
}

INLINE float lowest(vfloat v) {
    UNROLLED for (int step = LANES / 2; step > 0; step /= 2) v =
        vmin(v, as_float(swap_lanes(as_int(v), step)));
    return LANE(v, 0);
}

INLINE float highest(vfloat v) { return -lowest(-v); }
