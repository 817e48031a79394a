/* The part of simd.h that GCC's vector types give at any width, and the choice of back end. */
#pragma once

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

INLINE void prefetch(const void *address) { __builtin_prefetch(address); }

/* Keeps lanes in memory, from where scalar loads are much quicker than extracts. */
INLINE const uint32_t *lanes_in_memory(const vint *v) {
    const uint32_t *lanes = (const uint32_t *)v;
    __asm__("" : "+r"(lanes) : "m"(*v));
    return lanes;
}

INLINE vint as_int(vfloat v) { return (vint)v; }
INLINE vfloat as_float(vint v) { return (vfloat)v; }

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

INLINE vmask mask_not(vmask mask) { return ~mask; }

INLINE vfloat gather(const float *base, vint offsets) {
    const uint32_t *at = lanes_in_memory(&offsets);
    vfloat v = {0};
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = base[at[lane]];
    return v;
}
