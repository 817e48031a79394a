/* Unity's three kinds of fog. */
#pragma once

#include "platform/lane_math.h"
#include "scene/scene.h"

/* The share of a surface's own colour that is left at this depth. */
INLINE vfloat fog_clearness(const Fog *fog, vfloat depth) {
    if (fog->mode == FOG_LINEAR)
        return saturate((fog->end - depth) / (fog->end - fog->start));
    const float log2_e = 1.44269504f;
    vfloat thickness = depth * fog->density;
    if (fog->mode == FOG_EXP2)
        thickness *= thickness;
    return vexp2(clamp(thickness * -log2_e, -100, 0));
}
