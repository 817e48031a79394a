/* Bounds on a batch of fragments, which tell at once that some light adds nothing to any of them.
 * Each is widened by more than rounding, so that using it never changes a pixel. */
#pragma once

#include <math.h>

#include "platform/lane_math.h"

/* A box around positions or directions. */
typedef struct {
    float center[3], extent[3];
} BatchBounds;

BatchBounds batch_bounds(const vfloat3 *points, int vectors) PER_ISA(batch_bounds);

INLINE float squared_length(const float v[3]) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

/* At least the angle, seen from the origin, between a box's centre and any point of it. If the box
 * may hold the origin, it is infinite or NaN. */
INLINE float angular_radius(const BatchBounds *bounds) {
    const float radius_2 = squared_length(bounds->extent);
    return sqrtf(radius_2 / (squared_length(bounds->center) - radius_2));
}

typedef struct {
    float axis[3];      /* of unit length */
    float cosine, sine; /* of half its angle, or the same multiple of both */
} Cone;

/* The directions whose cosine with the axis is at least `cosine`, and those up to `angle` from
 * them. If that leaves none out, the sine is NaN. */
INLINE Cone widened_cone(vfloat3 axis, float cosine, float angle) {
    cosine -= angle + 0.002f;
    return (Cone){
        {LANE(axis.x, 0), LANE(axis.y, 0), LANE(axis.z, 0)}, cosine, sqrtf(1 - cosine * cosine)};
}

/* Whether spheres, so far from the cone's apex, lie wholly outside it. NaN never does. */
INLINE vmask cone_misses(const Cone *cone, vfloat3 offset, vfloat radius_2) {
    const float cosine = cone->cosine, sine = cone->sine;
    const vfloat along = dot(offset, splat3(cone->axis));
    const vfloat square = dot(offset, offset) * (cosine > 0 ? 0.9999f : 1.0001f);
    const vfloat outside = vsqrt(positive_part(square - along * along)) * cosine - along * sine;
    return less(splat(0), outside) &
           less(radius_2 * ((cosine * cosine + sine * sine) * 1.001f), outside * outside);
}
