/* The back end of simd.h in plain C, at any width. NEON replaces the operations that matter. */
#pragma once

typedef vint vmask;

#define EACH_LANE UNROLLED for (int lane = 0; lane < LANES; lane++)

#include "platform/simd_compare.h"

INLINE vfloat choose(vmask mask, vfloat a, vfloat b) {
    return (vfloat)((mask & (vint)a) | (~mask & (vint)b));
}
/* NEON's own minimum and maximum treat NaN and -0 differently from x86's. */
INLINE vfloat vmin(vfloat a, vfloat b) { return choose(a < b, a, b); }
INLINE vfloat vmax(vfloat a, vfloat b) { return choose(a > b, a, b); }

#if defined(ISA_NEON)
#include "platform/simd_neon.h"
#else
#include "platform/exact_fma.h"

typedef double vwide __attribute__((vector_size(8 * LANES)));
typedef uint64_t vwide_bits __attribute__((vector_size(8 * LANES)));

CALLED vfloat vfma_rounding_to_odd(vfloat a, vfloat b, vfloat c) {
    EACH_LANE c[lane] = fma_rounding_to_odd(a[lane], b[lane], c[lane]);
    return c;
}

/* exact_fma, on every lane at once. */
CALLED vfloat vfma(vfloat a, vfloat b, vfloat c) {
    vwide sum = __builtin_convertvector(a, vwide) * __builtin_convertvector(b, vwide) +
                __builtin_convertvector(c, vwide);
    vfloat result = __builtin_convertvector(sum, vfloat);
    vuint low_bits = __builtin_convertvector((vwide_bits)sum, vuint);
    vmask is_halfway = (low_bits & DROPPED_BITS) == HALFWAY_BITS;
    /* 0 < |result| <= 2^-126, as one signed comparison. A sum that narrows to zero was exact. */
    vmask is_subnormal = (vint)(((vuint)result << 1) + INT32_MAX) < INT32_MIN + (1 << 24);
    vmask is_doubtful = is_halfway | is_subnormal;

    uint64_t pairs[LANES / 2], doubts = 0;
    memcpy(pairs, &is_doubtful, sizeof pairs);
    for (int k = 0; k < LANES / 2; k++)
        doubts |= pairs[k];
    return UNLIKELY(doubts) ? vfma_rounding_to_odd(a, b, c) : result;
}

INLINE vfloat vsqrt(vfloat v) {
    EACH_LANE v[lane] = __builtin_sqrtf(v[lane]);
    return v;
}

/* Adding 2^23 rounds to the nearest whole number. From there up, every float is whole already. */
INLINE vfloat vfloor(vfloat v) {
    vint sign = as_int(v) & INT32_MIN;
    vfloat size = as_float(as_int(v) ^ sign);
    vfloat nearest = as_float(as_int(size + 0x1p23f - 0x1p23f) | sign);
    return choose(size < 0x1p23f, nearest - as_float((nearest > v) & as_int(splat(1))), v);
}

INLINE vint imin(vint a, vint b) { return (vint)choose(a < b, (vfloat)a, (vfloat)b); }
INLINE vint imax(vint a, vint b) { return (vint)choose(a > b, (vfloat)a, (vfloat)b); }

INLINE uint32_t mask_bits(vmask mask) {
    uint32_t bits = 0;
    EACH_LANE bits |= (uint32_t)mask[lane] & (1u << lane);
    return bits;
}

INLINE vfloat permute(vfloat v, vint lanes) {
    vfloat permuted = v;
    EACH_LANE permuted[lane] = v[lanes[lane] & (LANES - 1)];
    return permuted;
}

INLINE vfloat4 gather4(const float *base, const vint *indices, size_t width) {
    float columns[4][LANES];
    EACH_LANE {
        for (int k = 0; k < 4; k++)
            memcpy(&columns[k][lane], base + (uint32_t)(*indices)[lane] * width + k, sizeof(float));
    }
    return (vfloat4){load(columns[0]), load(columns[1]), load(columns[2]), load(columns[3])};
}

INLINE vfloat lookup8(const float table[8], vint index) {
    vfloat v = {0};
    EACH_LANE v[lane] = table[index[lane] & 7];
    return v;
}

INLINE void store_rgb8(uint8_t *out, const float *rgba) {
    for (int pixel = 0; pixel < 16; pixel++)
        memcpy(out + 3 * pixel, rgba + 16 * (pixel / 4) + pixel % 4, 3);
}
#endif

INLINE vmask mask_from_bits(uint32_t bits) {
    vint lane_bits = {0};
    EACH_LANE lane_bits[lane] = 1 << lane;
    return (splat_int((int32_t)bits) & lane_bits) == lane_bits;
}

#include "platform/simd_halves.h"

INLINE vint compress(vint v, uint32_t bits) {
    vint packed = v;
    uint32_t count = 0;
    EACH_LANE {
        packed[count] = v[lane];
        count += (bits >> lane) & 1;
    }
    return packed;
}

INLINE vfloat expand(vfloat v, uint32_t bits) {
    vfloat spread = v;
    uint32_t count = 0;
    EACH_LANE {
        spread[lane] = v[count];
        count += (bits >> lane) & 1;
    }
    return spread;
}

INLINE vfloat slide(vfloat a, vfloat b, uint32_t count) {
    const vfloat both[2] = {a, b};
    return load((const float *)both + count);
}

INLINE vfloat lookup16(const float table[16], vint index) {
    vfloat v = {0};
    EACH_LANE v[lane] = table[index[lane] & 15];
    return v;
}
