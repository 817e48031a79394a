/* The operations of simd_portable.h that AArch64 has instructions for. */
#pragma once

#include <arm_neon.h>

INLINE vfloat vfma(vfloat a, vfloat b, vfloat c) { return vfmaq_f32(c, a, b); }
INLINE vfloat vsqrt(vfloat v) { return vsqrtq_f32(v); }
INLINE vfloat vfloor(vfloat v) { return vrndmq_f32(v); }
INLINE vint imin(vint a, vint b) { return vminq_s32(a, b); }
INLINE vint imax(vint a, vint b) { return vmaxq_s32(a, b); }
INLINE uint32_t mask_bits(vmask mask) { return (uint32_t)vaddvq_s32(mask & (vint){1, 2, 4, 8}); }

INLINE uint8x16_t bytes_of_lanes(vint lanes) {
    return (uint8x16_t)((vuint)lanes * 0x04040404u + 0x03020100u);
}

INLINE vfloat permute(vfloat v, vint lanes) {
    return (vfloat)vqtbl1q_u8((uint8x16_t)v, bytes_of_lanes(lanes));
}

INLINE vfloat lookup8(const float table[8], vint index) {
    const uint8x16x2_t bytes = {{(uint8x16_t)load(table), (uint8x16_t)load(table + 4)}};
    return (vfloat)vqtbl2q_u8(bytes, bytes_of_lanes(index & 7));
}

INLINE vfloat4 gather4(const float *base, const vint *indices, size_t width) {
    const uint32_t *at = lanes_in_memory(indices);
    float32x4x2_t even = vzipq_f32(load(base + at[0] * width), load(base + at[2] * width));
    float32x4x2_t odd = vzipq_f32(load(base + at[1] * width), load(base + at[3] * width));
    float32x4x2_t xy = vzipq_f32(even.val[0], odd.val[0]), zw = vzipq_f32(even.val[1], odd.val[1]);
    return (vfloat4){xy.val[0], xy.val[1], zw.val[0], zw.val[1]};
}

INLINE void store_rgb8(uint8_t *out, const float *rgba) {
    float row[16];
    UNROLLED for (int k = 0; k < 4; k++) store(row + 4 * k, load(rgba + 16 * k));
    uint8x16x4_t channels = vld4q_u8((const uint8_t *)row);
    uint8x16x3_t rgb = {{channels.val[0], channels.val[1], channels.val[2]}};
    vst3q_u8(out, rgb); /* a macro in Clang, so it cannot take a braced list */
}
