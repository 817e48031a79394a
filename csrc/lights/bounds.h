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

INLINE float dot_floats(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* At least the angle, seen from the origin, between a box's centre and any point of it. If the box
 * may hold the origin, it is infinite or NaN. */
INLINE float angular_radius(const BatchBounds *bounds) {
    const float radius_2 = dot_floats(bounds->extent, bounds->extent);
    return sqrtf(radius_2 / (dot_floats(bounds->center, bounds->center) - radius_2));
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

/* Whether a sphere, so far from the cone's apex, lies wholly outside it. NaN never does. */
INLINE bool cone_misses(const Cone *cone, const float offset[3], float radius_2) {
    const float along = dot_floats(offset, cone->axis);
    const float square = dot_floats(offset, offset) * (cone->cosine > 0 ? 0.9999f : 1.0001f);
    const float outside = sqrtf(MAX(square - along * along, 0)) * cone->cosine - along * cone->sine;
    const float scale_2 = cone->cosine * cone->cosine + cone->sine * cone->sine;
    return outside > 0 && outside * outside > radius_2 * scale_2 * 1.001f;
}
