/* Fills the textures of frame/screens.h, with a thread for each texel, those of the border too. */
#pragma once

#include "device/canvas.h"

INLINE bool is_in_screen(Thread texel, uint32_t width, uint32_t height) {
    return texel.x < width + 2 && texel.y < height + 2;
}

/* The border repeats the pixels at the edge. */
INLINE size_t pixel_of_texel(Thread texel, uint32_t width, uint32_t height) {
    return (size_t)(MIN(MAX(texel.y, 1), height) - 1) * width + MIN(MAX(texel.x, 1), width) - 1;
}

INLINE float *texel_at(float *texels, Thread texel, uint32_t width) {
    return texels + 4 * ((size_t)texel.y * (width + 2) + texel.x);
}

INLINE void store_texel(float *out, vfloat3 color) {
    out[0] = color.x, out[1] = color.y, out[2] = color.z, out[3] = 1;
}

/* Each group of shadows adds its light to that of the groups before. */
INLINE void copy_grabs(const PixelJob *job, Thread thread) {
    const FramePass *frame = &job->frames[thread.z];
    if (!is_in_screen(thread, job->width, job->height) ||
        job->lists.stage >= frame->layers.grab_count)
        return;
    const int samples = frame->samples;
    const float *colors =
        frame->layers.canvas[pixel_of_texel(thread, job->width, job->height) * samples].color;
    const size_t stride = sizeof(CanvasSample) / sizeof(float);
    const Screen *grab = &frame->layers.screens[frame->layers.first_grab + job->lists.stage];
    float *texel = texel_at(grab->sampler.texture->texels, thread, job->width);
    vfloat3 color = {resolve(colors, stride, samples), resolve(colors + 1, stride, samples),
                     resolve(colors + 2, stride, samples)};
    if (!frame->is_first)
        color = add3(splat3(texel), color);
    store_texel(texel, (vfloat3){canonical(color.x), canonical(color.y), canonical(color.z)});
}

INLINE void copy_depths(const DepthJob *job, Thread thread) {
    const Camera *camera = &job->cameras[thread.z];
    const uint32_t width = camera->width, height = camera->height;
    if (!is_in_screen(thread, width, height))
        return;
    const float distance =
        job->distances[(size_t)thread.z * width * height + pixel_of_texel(thread, width, height)];
    store_texel(texel_at(job->texels + thread.z * screen_floats(width, height), thread, width),
                same3(buffer_depth(camera, distance)));
}
