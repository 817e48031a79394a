/* A 64-bit hash for telling values apart, a word at a time. */
#pragma once

#include <stdint.h>

/* The mixer is that of SplitMix64 (Steele, Lea and Flood 2014). */
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    uint64_t x = (hash ^ word) + 0x9E3779B97F4A7C15u;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9u;
    x = (x ^ x >> 27) * 0x94D049BB133111EBu;
    return x ^ x >> 31;
}
