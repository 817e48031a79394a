/* Inverse depths, in an order that unsigned integers share. */
#pragma once

#include "platform/simd.h"

/* Add 0 first to a depth that may be -0, which would come before +0. */
INLINE uint32_t depth_key(float inverse_depth) {
    uint32_t bits;
    memcpy(&bits, &inverse_depth, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

INLINE float depth_of_key(uint32_t key) {
    const uint32_t bits = key >> 31 ? key ^ 1u << 31 : ~key;
    float inverse_depth;
    memcpy(&inverse_depth, &bits, sizeof bits);
    return inverse_depth;
}
