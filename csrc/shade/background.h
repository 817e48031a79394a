/* What shows where no surface does. */
#pragma once

#include "scene/scene.h"
#include "shade/viewpoint.h"

/* Whether every pixel gets the same colour. */
INLINE bool background_is_flat(const Scene *scene) {
    (void)scene;
    return true;
}

INLINE vfloat3 background_color(const Scene *scene, const Viewpoint *viewpoint, vint pixels) {
    (void)viewpoint, (void)pixels;
    return splat3(scene->background);
}
