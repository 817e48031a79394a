/* The depth and stencil tests of a pass's state, and its polygon offset. */
#pragma once

#include "materials/uniforms.h"
#include "scene/shader.h"
#include "shade/facets.h"

INLINE vmask compare(int comparison, vfloat incoming, vfloat held) {
    const uint32_t passing = comparison == COMPARE_OFF ? 7 : comparison - COMPARE_NEVER;
    return mask_from_bits((passing & 1 ? mask_bits(less(incoming, held)) : 0) |
                          (passing & 2 ? mask_bits(equal(incoming, held)) : 0) |
                          (passing & 4 ? mask_bits(less(held, incoming)) : 0));
}

INLINE vint stencil_after(int operation, vint held, int reference) {
    /* clang-format off */
    switch (operation) {
    case STENCIL_ZERO:           return splat_int(0);
    case STENCIL_REPLACE:        return splat_int(reference);
    case STENCIL_INCREMENT:      return imin(held + 1, splat_int(255));
    case STENCIL_DECREMENT:      return imax(held - 1, splat_int(0));
    case STENCIL_INVERT:         return held ^ 255;
    case STENCIL_INCREMENT_WRAP: return (held + 1) & 255;
    case STENCIL_DECREMENT_WRAP: return (held - 1) & 255;
    default:                     return held;
    }
    /* clang-format on */
}

/* For the `lanes` that show one side. Returns those that pass. */
INLINE vmask test_stencil(const RenderState *state, const StencilFace *face, vmask lanes,
                          vmask is_in_front, vint *stencil) {
    const int reference = state->stencil_reference, read = state->stencil_read_mask,
              write = state->stencil_write_mask;
    const vint held = *stencil;
    const vmask passes =
        compare(face->comparison, splat((float)(reference & read)), to_float(held & read));
    const vint passed = choose_int(is_in_front, stencil_after(face->on_pass, held, reference),
                                   stencil_after(face->on_depth_fail, held, reference));
    const vint next = choose_int(passes, passed, stencil_after(face->on_fail, held, reference));
    *stencil = choose_int(lanes, (next & write) | (held & ~write), held);
    return lanes & passes;
}

/* Tests one sample of the `lanes`, and writes what the state says. Returns those that pass. */
INLINE vmask test_depth_and_stencil(const RenderState *state, vmask lanes, vmask is_back,
                                    vfloat inverse_depth, vfloat *held_depth, vint *stencil) {
    const vmask is_in_front =
        compare(state->depth_test, *held_depth, inverse_depth); /* depths are inverse */
    if (state_uses_stencil(state))
        lanes =
            test_stencil(state, &state->front, lanes & mask_not(is_back), is_in_front, stencil) |
            test_stencil(state, &state->back, lanes & is_back, is_in_front, stencil);
    lanes &= is_in_front;
    if (state->writes_depth)
        *held_depth = choose(lanes, inverse_depth, *held_depth);
    return lanes;
}

/* Of an opaque or cut-out built-in material. */
static const RenderState OPAQUE_STATE = {.depth_test = COMPARE_LESS_OR_EQUAL,
                                         .writes_depth = true,
                                         .color_mask = 15,
                                         .color = {.source = FACTOR_ONE},
                                         .alpha = {.source = FACTOR_ONE}};

INLINE bool has_offset(const RenderState *state) {
    return state->offset_factor != 0 || state->offset_units != 0;
}

/* As in OpenGL, an offset takes nothing beyond the far plane. */
INLINE vfloat offset_depth(vfloat inverse_depth, vfloat offset, float far_inverse_depth) {
    return vmax(inverse_depth - offset, splat(far_inverse_depth));
}

/* glPolygonOffset, for a 24-bit depth buffer, as a change of inverse depth. */
INLINE void find_depth_offsets(Fragments *f, const Camera *camera, const RenderState *state,
                               vfloat *offsets) {
    const double near = clip_near_depth(camera), far = camera->clip_far_depth;
    const float unit = (float)(0x1p-24 * (camera->orthographic ? far - near : 1 / near - 1 / far));
    vfloat offset = splat(0);
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v)) {
            const vfloat3 inward = pick3(f, f->facets.shapes.inward, v);
            const vfloat slope = vmax(vabs(dot(inward, splat3(f->viewpoint->ray_per_x))),
                                      vabs(dot(inward, splat3(f->viewpoint->ray_per_y)))) /
                                 vabs(pick(f, f->facets.shapes.height, v));
            offset =
                scale_add(clamp(slope, 0, 1e18f), state->offset_factor, state->offset_units * unit);
        }
        offsets[v] = offset;
    }
}
