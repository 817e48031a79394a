/* One thread takes each pixel from the visibility buffer to the output, or to the canvas. */
#pragma once

#include "device/canvas.h"
#include "materials/geometry_buffers.h"
#include "shade/environment.h"

INLINE vfloat3 shade_triangle(const FramePass *frame, int32_t pixel, int32_t triangle,
                              uint32_t covered) {
    Shading s;
    ProgramScratch programs;
    begin_fragment(&s, &programs, frame, pixel, triangle);
    anchor_fragment(&s, frame, covered);
    forward_shade(&s);
    return s.fragments.color[0];
}

INLINE vfloat3 shade_background(const PixelJob *job, const Lighting *lighting, int32_t pixel) {
    const Environment *skybox = &lighting->scene->indirect.skybox;
    if (!shows_background(lighting) || job->output.kind != OUTPUT_COLOR)
        return same3(splat(0));
    if (!USES(FEATURE_ENVIRONMENTS) || !skybox->cube)
        return splat3(lighting->scene->background);
    vfloat3 ray = view_rays(&lighting->viewpoint, pixel);
    environment_look_up(skybox, NULL, 1, &ray);
    return ray;
}

/* Shades each triangle in a pixel once. Returns a bit for each sample that shows one. */
INLINE uint32_t shade_samples(const PixelJob *job, const FramePass *frame, int32_t pixel,
                              const VisibleSample *visible, vfloat colors[3][MAX_SAMPLES]) {
    const int samples = sample_count(frame);
    uint32_t left = (1u << samples) - 1, opaque = 0;
    do {
        const int first = samples == 1 ? 0 : first_bit(left);
        const int32_t triangle = visible_triangle(visible[first]);
        uint32_t covered = 1u << first;
        for (int s = first + 1; s < samples; s++)
            covered |= (uint32_t)(visible_triangle(visible[s]) == triangle) << s;
        const vfloat3 color = triangle == NO_TRIANGLE
                                  ? shade_background(job, &frame->lighting, pixel)
                                  : shade_triangle(frame, pixel, triangle, covered);
        opaque |= triangle == NO_TRIANGLE ? 0 : covered;
        UNROLLED for (int s = 0; s < MAX_SAMPLES; s++) {
            if (covered >> s & 1)
                colors[0][s] = color.x, colors[1][s] = color.y, colors[2][s] = color.z;
        }
        left ^= covered;
    } while (left);
    return opaque;
}

INLINE void paint_canvas(CanvasSample *canvas, int samples, vfloat colors[3][MAX_SAMPLES],
                         uint32_t opaque) {
    UNROLLED for (int s = 0; s < MAX_SAMPLES; s++) {
        if (s < samples)
            canvas[s] = (CanvasSample){{colors[0][s], colors[1][s], colors[2][s]},
                                       (float)(opaque >> s & 1)};
    }
}

INLINE void shade_pixels(const PixelJob *job, Thread thread) {
    if (!find_pixel(job, &thread) || !job->frames[thread.z].visible)
        return;
    const FramePass *frame = &job->frames[thread.z];
    const int samples = sample_count(frame);
    const size_t at = (size_t)thread.y * job->width + thread.x;
    vfloat colors[3][MAX_SAMPLES] = {{0}};
    const uint32_t opaque =
        shade_samples(job, frame, packed_pixel(thread), frame->visible + at * samples, colors);
    if (USES(FEATURE_LAYERS) && uses_canvas(job, thread)) {
        paint_canvas(frame->layers.canvas + at * samples, samples, colors, opaque);
        return;
    }
    const vfloat4 mean = {resolve(colors[0], 1, samples), resolve(colors[1], 1, samples),
                          resolve(colors[2], 1, samples),
                          (float)bit_count(opaque) / (float)samples};
    finish_pixel(job, frame, at, mean, false);
}

/* The nearest layer that is opaque enough to be labelled, or else the visible triangle. */
INLINE int32_t labelled_triangle(const PixelJob *job, Thread thread, VisibleSample visible) {
    const FramePass *frame = &job->frames[thread.z];
    const LayerLists *lists = &job->lists;
    const float held = visible_depth(frame, visible);
    int32_t triangle = visible_triangle(visible);
    uint64_t nearest = 0;
    uint32_t steps = 0;
    for (uint32_t layer = *list_head(lists, thread); layer && !is_abandoned(job, &steps);
         layer = lists->next[layer]) {
        const uint64_t place = place_in_order(order_by(lists, lists->depths), layer);
        if (place < nearest || !layer_shows(frame, lists, layer, 0, visible, held))
            continue;
        Shading s;
        ProgramScratch programs;
        begin_fragment(&s, &programs, frame, packed_pixel(thread), lists->triangles[layer]);
        s.fragments.slack = slack_for_samples(1);
        find_tested_alpha(&s.fragments, false, frame->encoding.gamma);
        if (is_opaque_enough(&s.fragments, 0, true))
            nearest = place, triangle = lists->triangles[layer];
    }
    return triangle;
}

INLINE void describe_pixels(const PixelJob *job, Thread thread) {
    if (!find_pixel(job, &thread))
        return;
    const FramePass *frame = &job->frames[thread.z];
    const size_t at = (size_t)thread.y * job->width + thread.x;
    const int32_t triangle = USES(FEATURE_LAYERS)
                                 ? labelled_triangle(job, thread, frame->visible[at])
                                 : visible_triangle(frame->visible[at]);
    vfloat3 value = uncovered_value(job->output.kind);
    if (triangle != NO_TRIANGLE) {
        Shading s;
        ProgramScratch programs;
        const DrawnObject *drawn =
            begin_fragment(&s, &programs, frame, packed_pixel(thread), triangle);
        describe_surface(&s, drawn->index, job->output.kind);
        value = s.fragments.color[0];
    }
    store_pixel(&job->output, frame, at, (vfloat4){value.x, value.y, value.z, 0});
}
