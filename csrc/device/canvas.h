/* A pixel's samples while its layers are drawn over them. */
#pragma once

#include "device/pixel_steps.h"

typedef struct {
    vfloat3 color[MAX_SAMPLES];
    vfloat coverage[MAX_SAMPLES], alpha[MAX_SAMPLES], inverse_depth[MAX_SAMPLES];
    vint stencil[MAX_SAMPLES];
} PixelSamples;

/* A pixel that no layer covers and no grab reads goes straight to the output. */
INLINE bool uses_canvas(const PixelJob *job, Thread pixel) {
    return *list_head(&job->lists, pixel) || job->frames[pixel.z].layers.grab_count;
}

INLINE vfloat resolve(const vfloat *values, size_t stride, int samples) {
    return samples == 1 ? values[0] : mean_of_samples(values, stride, samples);
}

INLINE float visible_depth(const FramePass *frame, VisibleSample visible) {
    return visible ? depth_of_key((uint32_t)(visible >> 32)) : frame->layers.far_inverse_depth;
}

INLINE void load_samples(const FramePass *frame, size_t first, uint32_t stage, PixelSamples *held) {
    for (int s = 0; s < MAX(sample_count(frame), 1); s++) {
        const CanvasSample sample = frame->layers.canvas[first + s];
        CanvasState state = {1, visible_depth(frame, frame->visible[first + s]), 0};
        if (USES(FEATURE_ORDERED) && stage > 0)
            state = frame->layers.states[first + s];
        held->color[s] = splat3(sample.color);
        held->coverage[s] = sample.coverage;
        held->alpha[s] = state.alpha;
        held->inverse_depth[s] = state.inverse_depth;
        held->stencil[s] = state.stencil;
    }
}

INLINE void save_samples(const FramePass *frame, size_t first, const PixelSamples *held) {
    for (int s = 0; s < sample_count(frame); s++) {
        const vfloat3 color = held->color[s];
        frame->layers.canvas[first + s] =
            (CanvasSample){{color.x, color.y, color.z}, held->coverage[s]};
        frame->layers.states[first + s] =
            (CanvasState){held->alpha[s], held->inverse_depth[s], held->stencil[s]};
    }
}

/* Whether a built-in material's layer is seen at a sample that it covers. At the held depth it is,
 * as a decal needs, unless it is a solid part of a blended object or lies under one. */
INLINE bool layer_shows(const FramePass *frame, const LayerLists *lists, uint32_t layer, int sample,
                        VisibleSample visible, float held_depth) {
    const float inverse_depth = depth_of_key(layer_depths(lists, sample)[layer]);
    if (inverse_depth != held_depth)
        return held_depth < inverse_depth;
    const int32_t holder = visible_triangle(visible);
    return holder == NO_TRIANGLE || holder < lists->triangles[layer] ||
           owner_of(frame, holder)->object->blend_mode < BLEND_FADE;
}
