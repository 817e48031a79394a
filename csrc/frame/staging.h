/* Restates a scene whose materials move vertices or have passes with state of their own, so that
 * the rest of the core meets only plain objects.
 *
 * Such an object keeps its index, where it stands for its shadow caster. Each pass that is seen
 * becomes a further object, with its own moved mesh and a material for that pass alone. */
#pragma once

#include "platform/compiler.h"
#include "platform/pool.h"
#include "scene/scene.h"

typedef enum {
    STAGED_FOR_COLOR,
    STAGED_FOR_LABELS, /* every pass that shows is opaque, or a cut-out */
    STAGED_FOR_COSTS,  /* every pass of every object takes the ordered path */
    STAGED_FOR_DEPTH,  /* the camera sees the casters of the opaque queues, as in Unity */
} StagingPurpose;

typedef struct {
    Scene scene;
    uint32_t *sources; /* each object's index in the original scene */
} StagedScene;

/* Returns false if the task stops. */
bool stage_scene(StagedScene *staged, const Scene *scene, StagingPurpose purpose, Team team,
                 Arena *arena) PER_ISA(stage_scene);
