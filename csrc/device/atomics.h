/* The only ways in which a kernel's threads meet. The emulator runs them one after another. */
#pragma once

#include "platform/simd.h"

#ifdef __CUDACC_RTC__

INLINE uint64_t shared_add(uint64_t *sum, uint64_t value) { return atomicAdd(sum, value); }
INLINE void shared_max(uint64_t *most, uint64_t value) { atomicMax(most, value); }
INLINE uint32_t shared_swap(uint32_t *word, uint32_t value) { return atomicExch(word, value); }

/* As shared_add of 1, in a block that is one row. A warp adds once, and gets neighbouring numbers.
 */
INLINE uint64_t shared_count(uint64_t *count) {
    const uint32_t peers = __activemask(), before = peers & ((1u << threadIdx.x % warpSize) - 1);
    const uint64_t first = before ? 0 : shared_add(count, bit_count(peers));
    return __shfl_sync(peers, first, first_bit(peers)) + bit_count(before);
}

/* Floats sort as their bits do, but backward if negative. */
INLINE void shared_max_float(float *most, float value) {
    if (as_int(value) >= 0)
        atomicMax((int32_t *)most, as_int(value));
    else
        atomicMin((uint32_t *)most, as_uint(value));
}

#else

INLINE uint64_t shared_add(uint64_t *sum, uint64_t value) { return (*sum += value) - value; }
INLINE uint64_t shared_count(uint64_t *count) { return shared_add(count, 1); }
INLINE void shared_max(uint64_t *most, uint64_t value) { *most = MAX(value, *most); }
INLINE void shared_max_float(float *most, float value) { *most = MAX(value, *most); }

INLINE uint32_t shared_swap(uint32_t *word, uint32_t value) {
    const uint32_t before = *word;
    *word = value;
    return before;
}

#endif
