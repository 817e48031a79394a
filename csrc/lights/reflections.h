/* The environment that the Standard BRDF mirrors. */
#pragma once

#include "scene/scene.h"
#include "shade/fragments.h"

/* An object's reflection probes. Either may be NULL; with none it mirrors the ambient. */
typedef struct {
    const ReflectionProbe *first, *second;
    float first_weight;
} ProbeBlend;

/* Replaces unit rays by what they see. Without `origins`, a probe's box does not bend them. */
void reflections_along(const Scene *scene, const ProbeBlend *probes, const Fragments *origins,
                       const vfloat *roughness, int count, vfloat3 *rays)
    PER_ISA(reflections_along);

/* Whether they all see the scene's one ambient colour. */
INLINE bool reflections_are_flat(const Scene *scene, const ProbeBlend *probes) {
    return !probes->first && !scene->indirect.ambient.cube && !scene->indirect.has_ambient_sh;
}
