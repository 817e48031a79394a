/* The terms of the Phong material. */
#pragma once

#include "platform/lane_math.h"

INLINE vfloat lambert(vfloat n_dot_l) { return positive_part(n_dot_l); }

/* Mitchell, McTaggart and Green, "Shading in Valve's Source engine", 2006. */
INLINE vfloat half_lambert(vfloat n_dot_l) {
    vfloat wrapped = scale_add(n_dot_l, 0.5f, 0.5f);
    return wrapped * wrapped;
}

/* Blinn, "Models of light reflection for computer synthesized pictures", 1977. */
INLINE vfloat halfway_cosine(vfloat3 normal, vfloat3 to_light, vfloat3 to_eye) {
    vfloat3 halfway = add3(to_light, to_eye);
    return dot(normal, halfway) * inverse_sqrt(dot(halfway, halfway));
}

/* The logarithm of its strength. Only for cosines above the material's least_highlight. */
INLINE vfloat highlight_log2(vfloat cosine, float shininess) {
    return vlog2(vmin(cosine, splat(1))) * shininess;
}
