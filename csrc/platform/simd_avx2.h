/* The AVX2 and FMA back end of simd.h. */
#pragma once

#include <immintrin.h>

typedef vint vmask;

INLINE vfloat vfma(vfloat a, vfloat b, vfloat c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vfloat vmin(vfloat a, vfloat b) { return _mm256_min_ps(a, b); }
INLINE vfloat vmax(vfloat a, vfloat b) { return _mm256_max_ps(a, b); }
INLINE vfloat vsqrt(vfloat v) { return _mm256_sqrt_ps(v); }
INLINE vfloat vfloor(vfloat v) { return _mm256_floor_ps(v); }
INLINE vint imin(vint a, vint b) { return (vint)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE vint imax(vint a, vint b) { return (vint)_mm256_max_epi32((__m256i)a, (__m256i)b); }

INLINE vuint scale_halves(vuint a, vuint b) {
    return (vuint)_mm256_mulhi_epu16((__m256i)a, (__m256i)b);
}

#include "platform/simd_compare.h"

INLINE vfloat choose(vmask mask, vfloat a, vfloat b) {
    return _mm256_blendv_ps(b, a, (__m256)mask);
}
INLINE uint32_t mask_bits(vmask mask) { return (uint32_t)_mm256_movemask_ps((__m256)mask); }
INLINE vmask mask_from_bits(uint32_t bits) {
    const vint lane_bits = {1, 2, 4, 8, 16, 32, 64, 128};
    return (splat_int((int32_t)bits) & lane_bits) == lane_bits;
}

/* For each 8-bit mask, the lane orders of compress and expand, four bits to a lane. */
#define BIT_OF(m, lane) (((m) >> (lane)) & 1u)
#define BITS_BELOW(m, lane) __builtin_popcount((m) & ((1u << (lane)) - 1))
#define COMPRESS_LANE(m, lane) (BIT_OF(m, lane) * (lane) << (4 * BITS_BELOW(m, lane)))
#define EXPAND_LANE(m, lane) ((uint32_t)BITS_BELOW(m, lane) << (4 * (lane)))
#define ORDER(f, m) (f(m, 0) | f(m, 1) | f(m, 2) | f(m, 3) | f(m, 4) | f(m, 5) | f(m, 6) | f(m, 7))
#define ORDERS_4(f, m) ORDER(f, m), ORDER(f, (m) + 1), ORDER(f, (m) + 2), ORDER(f, (m) + 3)
#define ORDERS_16(f, m)                                                                            \
    ORDERS_4(f, m), ORDERS_4(f, (m) + 4), ORDERS_4(f, (m) + 8), ORDERS_4(f, (m) + 12)
#define ORDERS_64(f, m)                                                                            \
    ORDERS_16(f, m), ORDERS_16(f, (m) + 16), ORDERS_16(f, (m) + 32), ORDERS_16(f, (m) + 48)
#define ORDERS_256(f) ORDERS_64(f, 0u), ORDERS_64(f, 64u), ORDERS_64(f, 128u), ORDERS_64(f, 192u)

/* On Zen, a permutation that reads memory takes twice as long as a load and a permutation. */
INLINE vfloat permute(vfloat v, vint lanes) {
    __asm__("" : "+x"(v));
    return _mm256_permutevar8x32_ps(v, (__m256i)lanes);
}

INLINE vfloat reorder(vfloat v, uint32_t order) {
    return permute(v, splat_int((int32_t)order) >> (vint){0, 4, 8, 12, 16, 20, 24, 28});
}

INLINE vint compress(vint v, uint32_t bits) {
    static const uint32_t orders[256] = {ORDERS_256(COMPRESS_LANE)};
    return (vint)reorder((vfloat)v, orders[bits]);
}

INLINE vfloat expand(vfloat v, uint32_t bits) {
    static const uint32_t orders[256] = {ORDERS_256(EXPAND_LANE)};
    return reorder(v, orders[bits]);
}

INLINE vfloat pick_from_two(vfloat a, vfloat b, vuint index) {
    return _mm256_blendv_ps(permute(a, (vint)index), permute(b, (vint)index),
                            (__m256)(index << 28));
}

INLINE vfloat slide(vfloat a, vfloat b, uint32_t count) {
    return pick_from_two(a, b, (vuint){0, 1, 2, 3, 4, 5, 6, 7} + count);
}

INLINE vfloat lookup8(const float table[8], vint index) { return permute(load(table), index); }

INLINE vfloat lookup16(const float table[16], vint index) {
    return pick_from_two(load(table), load(table + 8), (vuint)index);
}

/* Twice as many of these fit in a cycle as of insertions. */
INLINE __m256 load_halves(const float *low, const float *high) {
    return _mm256_blend_ps(_mm256_castps128_ps256(_mm_loadu_ps(low)),
                           _mm256_broadcast_ps((const __m128 *)high), 0xF0);
}

INLINE vfloat4 gather4(const float *base, const vint *indices, size_t width) {
    const uint32_t *at = lanes_in_memory(indices);
    __m256 rows[4];
    UNROLLED for (int r = 0; r < 4; r++) rows[r] =
        load_halves(base + at[r] * width, base + at[r + 4] * width);
    __m256 xy01 = _mm256_unpacklo_ps(rows[0], rows[1]), zw01 = _mm256_unpackhi_ps(rows[0], rows[1]);
    __m256 xy23 = _mm256_unpacklo_ps(rows[2], rows[3]), zw23 = _mm256_unpackhi_ps(rows[2], rows[3]);
    return (vfloat4){_mm256_shuffle_ps(xy01, xy23, 0x44), _mm256_shuffle_ps(xy01, xy23, 0xEE),
                     _mm256_shuffle_ps(zw01, zw23, 0x44), _mm256_shuffle_ps(zw01, zw23, 0xEE)};
}

INLINE void store_rgb8(uint8_t *out, const float *rgba) {
    const __m128i drop_alpha = _mm_set_epi32(-1, 0x0E0D0C0A, 0x09080605, 0x04020100);
    __m128i q[4];
    UNROLLED for (int k = 0; k < 4; k++) q[k] =
        _mm_shuffle_epi8((__m128i)_mm_loadu_ps(rgba + 16 * k), drop_alpha);
    _mm_storeu_si128((__m128i *)out, q[0] | _mm_slli_si128(q[1], 12));
    _mm_storeu_si128((__m128i *)(out + 16), _mm_srli_si128(q[1], 4) | _mm_slli_si128(q[2], 8));
    _mm_storeu_si128((__m128i *)(out + 32), _mm_srli_si128(q[2], 8) | _mm_slli_si128(q[3], 4));
}
