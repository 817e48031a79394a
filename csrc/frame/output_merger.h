/* The fixed-function steps from a shaded fragment to a sample: stencil, depth and blending. */
#pragma once

#include "frame/depth_stencil.h"

/* A vector of shaded fragments, on its way to one sample of each of their pixels. */
typedef struct {
    vfloat4 color;
    vfloat inverse_depth;
    vmask covered, is_back;
} Incoming;

/* Where a framebuffer holds those samples. */
typedef struct {
    vfloat3 *color;
    vfloat *coverage; /* what an image's alpha shows: how much of the background is hidden */
    vfloat *alpha;    /* what shaders have written, which often means something else */
    vfloat *inverse_depth;
    vint *stencil;
} HeldSamples;

/* One channel of the fragment and of the framebuffer, with their alphas. */
typedef struct {
    vfloat source, destination, source_alpha, destination_alpha;
    bool is_alpha;
} Channel;

INLINE vfloat factor_value(int factor, const Channel *c) {
    /* clang-format off */
    switch (factor) {
    case FACTOR_ZERO:                        return splat(0);
    case FACTOR_ONE:                         return splat(1);
    case FACTOR_DESTINATION:                 return c->destination;
    case FACTOR_SOURCE:                      return c->source;
    case FACTOR_SOURCE_ALPHA:                return c->source_alpha;
    case FACTOR_DESTINATION_ALPHA:           return c->destination_alpha;
    case FACTOR_ONE_MINUS_DESTINATION:       return 1.0f - c->destination;
    case FACTOR_ONE_MINUS_SOURCE:            return 1.0f - c->source;
    case FACTOR_ONE_MINUS_SOURCE_ALPHA:      return 1.0f - c->source_alpha;
    case FACTOR_ONE_MINUS_DESTINATION_ALPHA: return 1.0f - c->destination_alpha;
    default: return c->is_alpha ? splat(1) : vmin(c->source_alpha, 1.0f - c->destination_alpha);
    }
    /* clang-format on */
}

/* As on a floating-point target, nothing is clamped, except to stay finite. */
INLINE vfloat blend_channel(const Blend *blend, const Channel *c) {
    if (blend->operation == MERGE_MIN)
        return vmin(c->source, c->destination);
    if (blend->operation == MERGE_MAX)
        return vmax(c->source, c->destination);
    const vfloat source = c->source * factor_value(blend->source, c),
                 destination = c->destination * factor_value(blend->destination, c);
    const vfloat result = blend->operation == MERGE_ADD        ? source + destination
                          : blend->operation == MERGE_SUBTRACT ? source - destination
                                                               : destination - source;
    return clamp(result, -1e18f, 1e18f);
}

INLINE void blend_color(const RenderState *state, vfloat4 color, vmask lanes, HeldSamples held) {
    const vfloat sources[3] = {color.x, color.y, color.z}, held_alpha = *held.alpha;
    vfloat results[3] = {held.color->x, held.color->y, held.color->z};
    vfloat clearness = splat(0); /* how much more would show of white than of black */
    UNROLLED for (int k = 0; k < 3; k++) {
        const Channel channel = {sources[k], results[k], color.w, held_alpha, false};
        Channel black = channel, white = channel;
        black.destination = splat(0), white.destination = splat(1);
        if (state->color_mask & MASK_RED >> k) {
            results[k] = choose(lanes, blend_channel(&state->color, &channel), results[k]);
            clearness += saturate(blend_channel(&state->color, &white) -
                                  blend_channel(&state->color, &black));
        } else {
            clearness += 1.0f;
        }
    }
    *held.color = (vfloat3){results[0], results[1], results[2]};
    *held.coverage =
        choose(lanes, vfma(*held.coverage - 1.0f, clearness / 3.0f, splat(1)), *held.coverage);
    const Channel alpha = {color.w, held_alpha, color.w, held_alpha, true};
    if (state->color_mask & MASK_ALPHA)
        *held.alpha = choose(lanes, blend_channel(&state->alpha, &alpha), held_alpha);
}

INLINE void merge_samples(const RenderState *state, const Incoming *in, HeldSamples held) {
    const vmask lanes = test_depth_and_stencil(state, in->covered, in->is_back, in->inverse_depth,
                                               held.inverse_depth, held.stencil);
    if (any(lanes))
        blend_color(state, in->color, lanes, held);
}
