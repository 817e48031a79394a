/* How one pass of an ordered object is drawn: how often, with what state, and in what colours. */
#pragma once

#include "frame/depth_stencil.h"
#include "materials/forward.h"
#include "materials/shader_passes.h"
#include "shade/surface.h"

typedef struct {
    RenderState state;
    PassKind kind;
    bool sums_lights;
    bool writes_own_alpha; /* or else 1, as an opaque built-in material does */
} PassState;

INLINE PassState pass_state(const Material *material) {
    const ShaderPass *pass = material->pass;
    if (pass)
        return (PassState){pass->state, pass->kind, pass->sums_lights, true};
    return (PassState){OPAQUE_STATE, PASS_BASE};
}

INLINE uint32_t draws_of_pass(const PassState *pass, const ObjectLighting *plan) {
    if (!USES(FEATURE_PROGRAMS) || pass->kind != PASS_ADD)
        return pass->kind == PASS_BASE;
    const uint32_t lights = shader_add_light_count(plan);
    return pass->sums_lights ? MIN(lights, 1) : lights;
}

INLINE bool passes_when_behind(const RenderState *state) {
    return state->depth_test < COMPARE_NEVER || state->depth_test > COMPARE_LESS_OR_EQUAL;
}

/* If so, fragments that the depths hide already need not be shaded. */
INLINE bool needs_only_nearer(const RenderState *state) {
    return !passes_when_behind(state) && !has_offset(state) && !state_uses_stencil(state);
}

/* What the output merger needs of each fragment, besides `color` and `opacity`. Unpacking reads one
 * vector too far. */
typedef struct {
    vfloat kept[BATCH_VECTORS + 1], side[BATCH_VECTORS + 1];
    vfloat depth_offset[BATCH_VECTORS + 1]; /* if the state has one */
} PassResults;

/* A pass that filters what lies behind it does so to each part of the image alike. */
INLINE bool is_filter(const Blend *blend) {
    return blend->source == FACTOR_DESTINATION ||
           (blend->source == FACTOR_ZERO && blend->destination != FACTOR_ZERO);
}

/* `draw` is below draws_of_pass. For a built-in material that blends, `pass` is NULL, and only the
 * colours and opacities are found. */
INLINE void shade_draw(Shading *s, const PassState *pass, uint32_t draw, PassResults *out) {
    Fragments *f = &s->fragments;
    if (USES(FEATURE_SHADERS) && pass && s->material->model == MODEL_SHADER) {
        const int light = pass->kind == PASS_ADD && pass->sums_lights ? EVERY : (int)draw;
        shader_shade_pass(s, light, is_filter(&pass->state.color), out->kept);
    } else {
        forward_shade_surface(s);
        if (!pass)
            return;
        EACH_VECTOR (v, f) {
            const bool is_cutout = s->material->blend_mode == BLEND_CUTOUT;
            out->kept[v] =
                is_cutout ? choose(passes_alpha_test(f, v), splat(1), splat(0)) : splat(1);
            s->opacity[v] = pass->writes_own_alpha ? saturate(alpha_at(f, v)) : splat(1);
        }
    }
    EACH_VECTOR (v, f)
        out->side[v] = s->material->double_sided ? f->side[v] : splat(1);
    if (has_offset(&pass->state))
        find_depth_offsets(f, &s->lighting->scene->camera, &pass->state, out->depth_offset);
}
