/* The AVX-512 (F, BW, DQ, VL) back end of simd.h. */
#pragma once

#include <immintrin.h>

typedef __mmask16 vmask;

INLINE vfloat vfma(vfloat a, vfloat b, vfloat c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vfloat vmin(vfloat a, vfloat b) { return _mm512_min_ps(a, b); }
INLINE vfloat vmax(vfloat a, vfloat b) { return _mm512_max_ps(a, b); }
INLINE vfloat vsqrt(vfloat v) { return _mm512_sqrt_ps(v); }
INLINE vfloat vfloor(vfloat v) { return _mm512_floor_ps(v); }
INLINE vint imin(vint a, vint b) { return (vint)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE vint imax(vint a, vint b) { return (vint)_mm512_max_epi32((__m512i)a, (__m512i)b); }

INLINE vuint scale_halves(vuint a, vuint b) {
    return (vuint)_mm512_mulhi_epu16((__m512i)a, (__m512i)b);
}

INLINE vmask less(vfloat a, vfloat b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE vmask less_equal(vfloat a, vfloat b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
INLINE vmask equal(vfloat a, vfloat b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
INLINE vmask int_less(vint a, vint b) { return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b); }
INLINE vmask int_equal(vint a, vint b) { return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b); }

INLINE vfloat choose(vmask mask, vfloat a, vfloat b) { return _mm512_mask_blend_ps(mask, b, a); }
INLINE uint32_t mask_bits(vmask mask) { return mask; }
INLINE vmask mask_from_bits(uint32_t bits) { return (vmask)bits; }

/* The merging forms avoid a false dependency that the zeroing ones have on Zen 4 and 5. */
INLINE vint compress(vint v, uint32_t bits) {
    return (vint)_mm512_mask_compress_epi32((__m512i)v, (vmask)bits, (__m512i)v);
}
INLINE vfloat expand(vfloat v, uint32_t bits) { return _mm512_mask_expand_ps(v, (vmask)bits, v); }

INLINE vfloat slide(vfloat a, vfloat b, uint32_t count) {
    vuint order = (vuint){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + count;
    return _mm512_permutex2var_ps(a, (__m512i)order, b);
}

INLINE vfloat permute(vfloat v, vint lanes) { return _mm512_permutexvar_ps((__m512i)lanes, v); }

INLINE vfloat lookup8(const float table[8], vint index) {
    return _mm512_permutexvar_ps((__m512i)index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
}

INLINE vfloat lookup16(const float table[16], vint index) {
    return _mm512_permutexvar_ps((__m512i)index, load(table));
}

INLINE __m512 load_quads(const float *a, const float *b, const float *c, const float *d) {
    __m512 v = _mm512_castps128_ps512(_mm_loadu_ps(a));
    v = _mm512_insertf32x4(v, _mm_loadu_ps(b), 1);
    v = _mm512_insertf32x4(v, _mm_loadu_ps(c), 2);
    return _mm512_insertf32x4(v, _mm_loadu_ps(d), 3);
}

/* Loads and a transpose beat four hardware gathers several times over. */
INLINE vfloat4 gather4(const float *base, const vint *indices, size_t width) {
    const uint32_t *at = lanes_in_memory(indices);
    __m512 rows[4];
    UNROLLED for (int r = 0; r < 4; r++) rows[r] =
        load_quads(base + at[r] * width, base + at[r + 4] * width, base + at[r + 8] * width,
                   base + at[r + 12] * width);
    __m512 xy01 = _mm512_unpacklo_ps(rows[0], rows[1]), zw01 = _mm512_unpackhi_ps(rows[0], rows[1]);
    __m512 xy23 = _mm512_unpacklo_ps(rows[2], rows[3]), zw23 = _mm512_unpackhi_ps(rows[2], rows[3]);
    return (vfloat4){_mm512_shuffle_ps(xy01, xy23, 0x44), _mm512_shuffle_ps(xy01, xy23, 0xEE),
                     _mm512_shuffle_ps(zw01, zw23, 0x44), _mm512_shuffle_ps(zw01, zw23, 0xEE)};
}

INLINE void store_rgb8(uint8_t *out, const float *rgba) {
    const __m512i drop_alpha = _mm512_set4_epi32(-1, 0x0E0D0C0A, 0x09080605, 0x04020100);
    const vint close_gaps = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
    __m512i row = (__m512i)load_quads(rgba, rgba + 16, rgba + 32, rgba + 48);
    row = _mm512_permutexvar_epi32((__m512i)close_gaps, _mm512_shuffle_epi8(row, drop_alpha));
    _mm256_storeu_si256((__m256i *)out, _mm512_castsi512_si256(row));
    _mm_storeu_si128((__m128i *)(out + 32), _mm512_extracti32x4_epi32(row, 2));
}
