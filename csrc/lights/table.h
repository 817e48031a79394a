/* A scene's lights laid out one per lane, to be tested against many objects. */
#pragma once

#include "platform/lane_math.h"
#include "platform/task.h"
#include "scene/scene.h"

/* Unused lanes have an intensity of 0. */
typedef struct {
    vfloat3 position, forward, right, up, color;
    vfloat intensity, brightness, range, cone_tangent;
    vint type, falloff, bake, culling_mask;
} LightLanes;

typedef struct {
    const Scene *scene;
    uint32_t vectors;
    LightLanes *lanes;
    uint32_t important_count, directional_count;
    uint32_t *directional; /* their indices */
} LightTable;

/* Returns false if the task stops. */
bool light_table_build(LightTable *table, const Scene *scene, Task *task, Arena *arena)
    PER_ISA(light_table_build);
