/* Chooses what each of a light's shadow maps looks at.
 *
 * The first choice is a window around everything that can cast a shadow. It does not depend on the
 * camera, so a turntable draws it once. Finer windows are added only where they at least double
 * the sharpness: around the smaller casters, and around the part of the view near the eye. */
#pragma once

#include "raster/view.h"
#include "scene/scene.h"

enum {
    MOST_SLICES = 4,
    MOST_SIZE_CLASSES = 2,
    MOST_WINDOWS = 6 * (1 + MOST_SIZE_CLASSES + MOST_SLICES)
};

/* What all lights' windows are fitted to. */
typedef struct {
    const Scene *scene;
    Box receivers;
    double nearest; /* from the eye to the bounds of a receiver in view */
    int slice_count;
    Box slices[MOST_SLICES]; /* of the view, each ending nearer than the last */
} ShadowStage;

typedef struct {
    Camera camera;
    double depth_error;
} ShadowWindow;

ShadowStage shadow_stage(const Scene *scene, const Draw *draws) PER_ISA(shadow_stage);

/* Whether the object must be drawn into the light's maps. */
bool may_cast_shadow(const ShadowStage *stage, const Light *light, const Object *object)
    PER_ISA(may_cast_shadow);

/* Returns the number of windows, which come finest first. */
int fit_shadow_windows(const ShadowStage *stage, const Light *light,
                       ShadowWindow windows[MOST_WINDOWS]) PER_ISA(fit_shadow_windows);
