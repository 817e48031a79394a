/* Single 3-vectors, for work that does not suit lanes. */
#pragma once

#include <math.h>

#include "platform/compiler.h"

/* A GCC vector, so it takes C's operators. The fourth element stays unused. */
typedef float float3 __attribute__((vector_size(16)));

INLINE float3 float3_load(const float v[3]) { return (float3){v[0], v[1], v[2]}; }
INLINE void float3_store(float to[3], float3 v) {
    to[0] = v[0];
    to[1] = v[1];
    to[2] = v[2];
}

INLINE float float3_sum(float3 v) { return v[0] + v[1] + v[2]; }
INLINE float float3_largest(float3 v) { return MAX(v[0], MAX(v[1], v[2])); }
INLINE float float3_dot(float3 a, float3 b) { return float3_sum(a * b); }
INLINE float float3_length(float3 v) { return sqrtf(float3_dot(v, v)); }
INLINE float3 float3_mix(float3 a, float3 b, float t) { return a + (b - a) * t; }

INLINE float3 float3_cross(float3 a, float3 b) {
    return (float3){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                    a[0] * b[1] - a[1] * b[0]};
}

/* A vector too short to measure is returned as it is. */
INLINE float3 float3_unit(float3 v) {
    float length = float3_length(v);
    return length > 0 ? v / length : v;
}
