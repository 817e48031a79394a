/* How a light weakens with distance and toward the edge of its cone. */
#pragma once

#include "platform/lane_math.h"
#include "scene/light.h"

typedef struct {
    vfloat square, inverse;
} Distance;

INLINE Distance distance_along(vfloat3 offset) {
    vfloat square = dot(offset, offset);
    return (Distance){square, inverse_sqrt(square)};
}

/* `u` is the squared distance over the squared range. */
INLINE vfloat unity_curve(vfloat u) { return 1.0f / scale_add(u, 25, 1); }

/* Exactly zero from the range on, so that culling a light never changes a pixel. */
INLINE vfloat pixel_falloff(Falloff falloff, Distance d, vfloat inverse_range) {
    if (falloff == FALLOFF_LINEAR)
        return positive_part(vfma(d.square * d.inverse, -inverse_range, splat(1)));
    vfloat u = d.square * (inverse_range * inverse_range);
    if (falloff == FALLOFF_UNITY) /* fading out from 0.8 of the range */
        return saturate((1.0f - u) * (1 / 0.36f)) * unity_curve(u);
    /* KHR_lights_punctual. The cap keeps a light that touches a surface finite. */
    return saturate(vfma(-u, u, splat(1))) * vmin(d.inverse * d.inverse, splat(1e12f));
}

/* In the vertex and SH tiers, Unity's curve has no cut-off. */
INLINE vfloat demoted_falloff(Falloff falloff, Distance d, vfloat inverse_range) {
    if (falloff == FALLOFF_UNITY)
        return unity_curve(d.square * (inverse_range * inverse_range));
    return pixel_falloff(falloff, d, inverse_range);
}

/* Unity's default spot cookie, as measured by the HS2Next project at each 32nd of the radius. */
INLINE vfloat unity_cone(vfloat radius) {
    static const float FROM_19[17] = {1,        0.99781f, 0.98738f, 0.96067f, 0.90720f,
                                      0.82229f, 0.70185f, 0.55670f, 0.40511f, 0.26407f,
                                      0.15256f, 0.07626f, 0.02858f};
    vfloat place = clamp(scale_add(radius, 32, -19), 0, 13);
    vint step = to_int(place);
    return mix(lookup16(FROM_19, step), lookup16(FROM_19 + 1, step), place - to_float(step));
}

/* KHR_lights_punctual, at a point in the light's frame. It works with the versine, 1 - cosine,
 * because all the cosines within a narrow cone round to the same few floats. */
INLINE vfloat gltf_cone(vfloat3 p, const Light *light) {
    vfloat across_2 = vfma(p.x, p.x, p.y * p.y), inverse = inverse_sqrt(vfma(p.z, p.z, across_2));
    vfloat rough = vfma(-p.z, inverse, splat(1));
    /* The squared chord to the axis is twice the versine, and hides the rough one's rounding. */
    vfloat chord_2 = vfma(across_2 * inverse, inverse, rough * rough);
    vfloat t = saturate(scale_add(chord_2, -0.5f, light->cone_versine) * light->cone_sharpness);
    return t * t;
}
