/* The direction in which a fragment mirrors its surroundings. */
#pragma once

#include "shade/fragments.h"

/* With multisampling, a pixel's centre can lie past an outline, where the normal has gone round to
 * the far side. Its ray would swing back through the object, and leave a speck. So it goes straight
 * on, as at the outline itself. */
INLINE vfloat3 mirror_ray(const Fragments *f, int v, vfloat3 to_eye) {
    const vfloat3 ray = mirror(to_eye, f->normal[v]);
    const float slack = slack_for_samples(1);
    if (!USES(FEATURE_MULTISAMPLING) || f->slack == slack || f->has_corners)
        return ray;
    const vfloat2 b = f->barycentrics[v];
    const vmask is_off_face = less(vmin(vmin(b.u, b.v), 1.0f - b.u - b.v), splat(-slack));
    return choose3(is_off_face & less(dot(to_eye, f->normal[v]), splat(0)), negate3(to_eye), ray);
}
