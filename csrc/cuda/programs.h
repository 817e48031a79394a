/* The programs of a piece. Their code goes into its kernels, and their values into its uploads. */
#pragma once

#include "device/program_list.h"
#include "platform/gpu.h"

/* Sets the Gpu's `programs` to all that the scenes have, in view or not, so that a moving camera
 * needs no new kernel. Makes their textures resident. Returns false if the task stops. */
bool list_programs(Gpu *gpu, const Scene *scenes, size_t count) PER_ISA(list_programs);

/* Another thread may have compiled a variant since the list was made. */
bool is_listed(const Gpu *gpu, const Program *program, Site site, uint32_t surfaces)
    PER_ISA(is_listed);

/* Which kernels shade an object, as a set of SURFACES_VISIBLE and SURFACES_LAYERED. */
INLINE uint32_t object_surfaces(const Object *object) {
    if (object->only_casts)
        return 0;
    if (object->blend_mode < BLEND_FADE)
        return SURFACES_VISIBLE;
    return SURFACES_LAYERED | (object->may_be_solid ? SURFACES_VISIBLE : 0);
}

/* What shading an object needs for its programs. */
INLINE uint32_t program_features(const Material *material, const ObjectLighting *plan) {
    if (material->model == MODEL_SHADER)
        return FEATURE_SHADERS;
    return (material->model == MODEL_CUSTOM ? FEATURE_CUSTOM : 0) |
           (material->alpha_program ? FEATURE_ALPHA_PROGRAMS : 0) |
           (plan->whole ? FEATURE_PARTS_OF_BASE : 0) |
           (plan->whole && plan->whole->demoted ? FEATURE_DEMOTED_LIGHTS : 0);
}
