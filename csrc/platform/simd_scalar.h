/* The back end of simd.h that is one lane wide: a CUDA thread, or the host standing in for one. */
#pragma once

#include <math.h>

typedef int vmask; /* 0 or 1 */

INLINE vfloat splat(float value) { return value; }
INLINE vint splat_int(int32_t value) { return value; }
INLINE vfloat load(const float *from) { return *from; }
INLINE vint load_int(const int32_t *from) { return *from; }
INLINE void store(float *to, vfloat v) { *to = v; }
INLINE void store_int(int32_t *to, vint v) { *to = v; }
INLINE void prefetch(const void *address) { (void)address; } /* a GPU runs other threads */
INLINE vint lane_index(void) { return 0; }

INLINE vint as_int(vfloat v) {
    vint bits;
    memcpy(&bits, &v, sizeof bits);
    return bits;
}

INLINE vfloat as_float(vint bits) {
    vfloat v;
    memcpy(&v, &bits, sizeof v);
    return v;
}

INLINE vfloat to_float(vint v) { return (float)v; }
INLINE vint to_int(vfloat v) { return (int32_t)v; }

#ifdef __CUDACC_RTC__
INLINE vfloat vfma(vfloat a, vfloat b, vfloat c) { return fmaf(a, b, c); }
#else
#include "platform/exact_fma.h"
INLINE vfloat vfma(vfloat a, vfloat b, vfloat c) { return exact_fma(a, b, c); }
#endif

INLINE vfloat vmin(vfloat a, vfloat b) { return a < b ? a : b; }
INLINE vfloat vmax(vfloat a, vfloat b) { return a > b ? a : b; }
INLINE vfloat vsqrt(vfloat v) { return sqrtf(v); }
INLINE vfloat vfloor(vfloat v) { return floorf(v); }
INLINE vint imin(vint a, vint b) { return MIN(a, b); }
INLINE vint imax(vint a, vint b) { return MAX(a, b); }

#include "platform/simd_compare.h"
#include "platform/simd_halves.h"

INLINE vfloat choose(vmask mask, vfloat a, vfloat b) { return mask ? a : b; }
INLINE vmask mask_not(vmask mask) { return !mask; }
INLINE uint32_t mask_bits(vmask mask) { return (uint32_t)mask; }
INLINE vmask mask_from_bits(uint32_t bits) { return (vmask)(bits & 1); }

/* One lane has nowhere to move. */
INLINE vint compress(vint v, uint32_t bits) { return (void)bits, v; }
INLINE vfloat expand(vfloat v, uint32_t bits) { return (void)bits, v; }
INLINE vfloat permute(vfloat v, vint lanes) { return (void)lanes, v; }

INLINE vfloat lookup8(const float table[8], vint index) { return table[index & 7]; }
INLINE vfloat lookup16(const float table[16], vint index) { return table[index & 15]; }
INLINE vfloat gather(const float *base, vint offsets) { return base[(uint32_t)offsets]; }

INLINE vfloat4 gather4(const float *base, const vint *indices, size_t width) {
    const float *row = base + (uint32_t)*indices * width;
    return (vfloat4){row[0], row[1], row[2], row[3]};
}
