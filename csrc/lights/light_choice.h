/* For bakes: picks one of the scene's lights at each of many points. */
#pragma once

#include "platform/compiler.h"
#include "scene/scene.h"

typedef struct {
    float position[3]; /* from the origin that is passed with it */
    float normal[3];   /* zero at a light probe, which faces every way */
    uint32_t layers;
    float random;
    bool takes_mixed; /* a mixed light's direct part is drawn at run time, and only bounces bake */

    /* The answer. `light` is left NULL if none reaches the point. */
    const Light *light;
    float color[3]; /* its unshadowed diffuse light, over the chance of picking it */
    float direction[3], distance;
} LightQuery;

/* Picks in proportion to the unshadowed light, so that only shadows and hue make noise. */
typedef void ChooseLights(const Scene *scene, const double origin[3], LightQuery *queries,
                          size_t count);
ChooseLights choose_lights PER_ISA(choose_lights);
