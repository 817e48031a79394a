/* The light that reaches a bake from outside the scene.
 *
 * An environment is split in two. Radiance up to a few times the mean is found by rays that
 * happen to escape. The excess, such as a sun, is aimed at. No light is in both parts, and an
 * even sky gives no noise at all. */
#pragma once

#include "bake/sampling.h"
#include "scene/panorama.h"
#include "scene/scene.h"

typedef struct {
    float3 direction, power;
} SkyLight;

typedef struct {
    float sh[9][3]; /* all of the sky, if there is no environment */
    float sine, cosine;
    float3 *dim_cells;
    SkyLight *lights;
    double *light_totals;
    size_t light_count;
} Sky;

/* `panorama` is that of the scene's ambient environment, or NULL. */
void sky_build(Task *task, Arena *arena, const Scene *scene, const Panorama *panorama, Sky *sky);

float3 sky_dim_radiance(const Sky *sky, float3 direction);

/* Picks one of at least one light. Its power is divided by the chance of picking it. */
SkyLight sky_pick_light(const Sky *sky, float u);
