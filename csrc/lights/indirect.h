/* Where an object's indirect light comes from. */
#pragma once

#include "lights/reflections.h"
#include "lights/sh.h"
#include "scene/output.h"
#include "scene/scene.h"

typedef struct {
    Term term;    /* TERM_AMBIENT, TERM_LIGHT_PROBE or TERM_LIGHTMAP */
    bool is_flat; /* only sh[0] is set */
    float sh[SH_COUNT][3];
    ProbeBlend reflections;
} Indirect;

Indirect indirect_for_object(const Scene *scene, const Object *object) PER_ISA(indirect_for_object);
