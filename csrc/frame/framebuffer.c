#include "frame/framebuffer.h"

#include "frame/depth_stencil.h"

bool framebuffer_allocate(Framebuffer *buffer, int samples, Task *task, Arena *arena) {
    const size_t size = sizeof(vfloat) * TILE_VECTORS * samples;
    *buffer = (Framebuffer){task_allocate(task, arena, sizeof(SamplePlane) * samples),
                            task_allocate(task, arena, 3 * size), task_allocate(task, arena, size),
                            task_allocate(task, arena, size), task_allocate(task, arena, size)};
    return !task_stopped(task);
}

void framebuffer_begin(const Framebuffer *buffer, const SamplePlane *planes, int samples) {
    for (int s = 0; s < samples; s++)
        memcpy(buffer->planes[s].inverse_depth, planes[s].inverse_depth,
               sizeof planes->inverse_depth);
    for (int at = 0; at < TILE_VECTORS * samples; at++) {
        buffer->coverage[at] = buffer->alphas[at] = splat(1);
        buffer->stencil[at] = splat_int(0);
    }
}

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

static void blend_color(const Framebuffer *buffer, const RenderState *state, int at, vfloat4 color,
                        vmask lanes) {
    const vfloat held_alpha = buffer->alphas[at];
    vfloat clearness = splat(0); /* how much more would show of white than of black */
    for (int k = 0; k < 3; k++) {
        vfloat *held = &buffer->colors[at].x + k;
        const Channel channel = {(&color.x)[k], *held, color.w, held_alpha, false};
        Channel black = channel, white = channel;
        black.destination = splat(0), white.destination = splat(1);
        if (state->color_mask & MASK_RED >> k) {
            *held = choose(lanes, blend_channel(&state->color, &channel), *held);
            clearness += saturate(blend_channel(&state->color, &white) -
                                  blend_channel(&state->color, &black));
        } else {
            clearness += 1.0f;
        }
    }
    vfloat *coverage = &buffer->coverage[at];
    *coverage = choose(lanes, vfma(*coverage - 1.0f, clearness / 3.0f, splat(1)), *coverage);
    const Channel alpha = {color.w, held_alpha, color.w, held_alpha, true};
    if (state->color_mask & MASK_ALPHA)
        buffer->alphas[at] = choose(lanes, blend_channel(&state->alpha, &alpha), held_alpha);
}

void framebuffer_merge(const Framebuffer *buffer, const RenderState *state, int vector, int sample,
                       int samples, const Incoming *in) {
    const int at =
        (patch_of_vector(vector) * PATCH_VECTORS + tile_to_patch(vector)) * samples + sample;
    const vmask lanes =
        test_depth_and_stencil(state, in->covered, in->is_back, in->inverse_depth,
                               &buffer->planes[sample].inverse_depth[vector], &buffer->stencil[at]);
    if (any(lanes))
        blend_color(buffer, state, at, in->color, lanes);
}
