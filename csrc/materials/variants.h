/* Which variants of a shader's passes an object is drawn with, as the classification says. */
#pragma once

#include "lights/lighting.h"
#include "platform/pool.h"
#include "scene/shader.h"

/* What a base pass may make use of. It counts as emission when it is given none of the others. */
enum { BASE_SOURCE_COUNT = 8, ALL_BASE_SOURCES = TERMS_ALL & ~(TERM_BACKGROUND | TERM_ADD) };

/* The light that a pass is given: all of the terms `below`, and what is selected of `chosen`. */
typedef struct {
    uint32_t below, chosen;
} AmbientTerms;

typedef struct {
    AmbientTerms terms;
    float share;
} BaseRun;

/* The lights for which an add pass needs one variant. They share its setup. */
typedef struct {
    const Program *program;
    uint32_t key, light_count;
} AddGroup;

/* A variant that is not compiled yet is left out, and the frame is drawn again once it is. */
typedef struct ShaderPlan {
    const Program *base; /* or NULL */
    uint32_t run_count, group_count;
    BaseRun runs[BASE_SOURCE_COUNT];
    AddGroup *groups;
} ShaderPlan;

/* Completes the plans of the objects that have shaders. An ordered one has only its own pass.
 * Returns false if the task stops. */
bool choose_variants(const Lighting *lighting, const Draw *draws, Team team, Arena *arena)
    PER_ISA(choose_variants);

INLINE bool has_main_light(const ObjectLighting *plan) {
    return plan->pixel_light_count > 0 && pixel_light_at(plan, 0) == plan->main_light;
}

/* How many lights an add pass is drawn for. */
INLINE uint32_t shader_add_light_count(const ObjectLighting *plan) {
    return plan->pixel_light_count - has_main_light(plan);
}

INLINE uint32_t shadow_key(const Object *object, const PlacedLight *placed) {
    return USES(FEATURE_SHADOWS) && placed->shadow && object->receives_shadows ? VARIANT_SHADOWS
                                                                               : 0;
}

/* The low bits of the key of the variant that a light needs. */
INLINE uint32_t add_key(const Object *object, const PlacedLight *placed) {
    const LightType type = placed->source->type;
    const LitBy plain = type == LIGHT_POINT ? LIT_POINT : LIT_DIRECTIONAL;
    const bool has_cookie = USES(FEATURE_TEXTURES) && placed->cookie;
    return (type == LIGHT_SPOT ? LIT_SPOT : plain + has_cookie) | shadow_key(object, placed);
}
