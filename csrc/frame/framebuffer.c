#include "frame/framebuffer.h"

bool framebuffer_allocate(Framebuffer *buffer, int samples, Task *task, Arena *arena) {
    const size_t size = sizeof(vfloat) * TILE_VECTORS * samples;
    *buffer = (Framebuffer){task_allocate(task, arena, sizeof(SamplePlane) * samples),
                            task_allocate(task, arena, 3 * size), task_allocate(task, arena, size),
                            task_allocate(task, arena, size), task_allocate(task, arena, size)};
    return !task_stopped(task);
}

void framebuffer_begin(const Framebuffer *buffer, const SamplePlane *planes, int samples) {
    memcpy(buffer->planes, planes, sizeof *planes * samples);
    for (int at = 0; at < TILE_VECTORS * samples; at++) {
        buffer->coverage[at] = buffer->alphas[at] = splat(1);
        buffer->stencil[at] = splat_int(0);
    }
}

void framebuffer_merge(const Framebuffer *buffer, const RenderState *state, int vector, int sample,
                       int samples, const Incoming *in) {
    const int at =
        (patch_of_vector(vector) * PATCH_VECTORS + tile_to_patch(vector)) * samples + sample;
    merge_samples(state, in,
                  (HeldSamples){&buffer->colors[at], &buffer->coverage[at], &buffer->alphas[at],
                                &buffer->planes[sample].inverse_depth[vector],
                                &buffer->stencil[at]});
}
