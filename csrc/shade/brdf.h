/* The terms of Unity's Standard BRDF. As in Unity, diffuse is not divided by pi and specular is
 * multiplied by it. `alpha` is the square of the roughness. */
#pragma once

#include "platform/lane_math.h"

/* The reflectance of a dielectric, seen head-on. */
INLINE float dielectric_reflectance(bool gamma) { return gamma ? 0.220916301f : 0.04f; }

/* Glass hides what lies behind it by as much as it reflects. */
INLINE vfloat glass_opacity(vfloat alpha, vfloat scattered) {
    return vfma(alpha, scattered, 1.0f - scattered);
}

/* The floor keeps the highlight of a mirror from vanishing. */
INLINE vfloat ggx_alpha(vfloat roughness) { return vmax(roughness * roughness, splat(0.002f)); }

/* Schlick, "An inexpensive BRDF model for physically-based rendering", 1994. */
INLINE vfloat schlick_weight(vfloat cosine) {
    vfloat m = 1.0f - cosine, square = m * m;
    return square * square * m;
}

/* Burley, "Physically-based shading at Disney", 2012: how much a surface scatters, over Lambert.
 * `grazing_gain` is 2 (l.h)^2 roughness - 1/2. */
INLINE vfloat disney_scattering(vfloat n_dot_l, vfloat view_weight, vfloat grazing_gain) {
    return vfma(grazing_gain, schlick_weight(n_dot_l), splat(1)) *
           vfma(grazing_gain, view_weight, splat(1));
}

/* The denominator of the joint Smith visibility (Heitz, 2014), in Unity's approximation, is linear
 * in n.l. This is all of it, and of GGX, that does not depend on the light. */
typedef struct {
    vfloat alpha_2, masking_slope, masking_floor;
} Microfacets;

INLINE Microfacets microfacets(vfloat n_dot_v, vfloat alpha) {
    vfloat smoothness = 1.0f - alpha;
    return (Microfacets){alpha * alpha, vfma(n_dot_v + n_dot_v, smoothness, alpha),
                         vfma(n_dot_v, alpha, splat(1e-5f))};
}

/* Pi times GGX (Walter et al., 2007) times that visibility, over one division. The halfway vector
 * may have any length, and `h_dot_h` is its square. The small constants are Unity's, and keep it
 * finite. */
INLINE vfloat ggx_specular(const Microfacets *m, vfloat n_dot_l, vfloat n_dot_h, vfloat h_dot_h) {
    const vfloat masking = vfma(n_dot_l, m->masking_slope, m->masking_floor);
    const vfloat spread = vfma(n_dot_h * n_dot_h, m->alpha_2 - 1.0f, h_dot_h);
    const vfloat scale = h_dot_h * h_dot_h;
    return m->alpha_2 * scale / ((masking + masking) * vfma(spread, spread, 1e-7f * scale));
}

/* The share of the environment that a rough surface still mirrors. */
INLINE vfloat surface_reduction(vfloat roughness, vfloat alpha, bool gamma) {
    return gamma ? scale_add(alpha * roughness, -0.28f, 1) : 1.0f / vfma(alpha, alpha, splat(1));
}
