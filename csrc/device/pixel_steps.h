/* What the kernels that give a thread to each pixel have in common. */
#pragma once

#include "device/coverage.h"
#include "shade/compositing.h"

_Static_assert(sizeof(LightSphere) == sizeof(LightSpheres), "the host writes these");

INLINE int32_t packed_pixel(Thread thread) { return (int32_t)(thread.y << 16 | thread.x); }

INLINE int sample_count(const FramePass *frame) {
    return USES(FEATURE_MULTISAMPLING) ? frame->samples : 1;
}

/* Turns a thread into its column, row and frame. Returns false if it has none. */
INLINE bool find_pixel(const PixelJob *job, Thread *thread) {
    if (!USES(FEATURE_LAYERS))
        return thread->x < job->width && thread->y < job->height;
    const Scissor *scissor = &job->lists.scissor;
    const bool is_inside = thread->x < scissor->size[0] && thread->y < scissor->size[1];
    *thread = (Thread){thread->x + scissor->first[0], thread->y + scissor->first[1],
                       thread->z + scissor->first[2]};
    return is_inside;
}

INLINE const DrawnObject *owner_of(const FramePass *frame, int32_t triangle) {
    return &frame->objects[find_owner(frame->first_triangles, frame->object_count, triangle)];
}

/* Makes a batch of one fragment, and returns its object. */
INLINE const DrawnObject *begin_fragment(Shading *s, ProgramScratch *programs,
                                         const FramePass *frame, int32_t pixel, int32_t triangle) {
    const uint32_t owner = find_owner(frame->first_triangles, frame->object_count, triangle);
    const DrawnObject *drawn = &frame->objects[owner];
    Fragments *f = &s->fragments;
    s->lighting = &frame->lighting;
    s->plan = &drawn->plan;
    s->material = drawn->material;
    fragments_set_viewpoint(f, &frame->lighting.viewpoint);
    fragments_set_mesh(f, drawn->object, drawn->mesh);
    UNROLLED for (int k = 0; k < 12; k++) f->eye_from_object[k / 4][k % 4] =
        drawn->eye_from_object[k / 4][k % 4];
    f->pixel[0] = pixel;
    f->face[0] = triangle - frame->first_triangles[owner];
    fragments_close(f, 1);
    programs_begin_fragment(f, programs, frame->lighting.scene, frame->depth);
    return drawn;
}

/* `covered` has a bit for each sample that shows the triangle. */
INLINE void anchor_fragment(Shading *s, const FramePass *frame, uint32_t covered) {
    Fragments *f = &s->fragments;
    f->slack = slack_for_samples(sample_count(frame));
    if (bit_count(covered) < sample_count(frame) && s->plan->needs & NEED_ANCHORS) {
        f->has_anchors = true;
        f->anchor[0] = sample_anchor(frame->sample_offsets[first_bit(covered)]);
    }
}

INLINE void store_pixel(const Output *output, const FramePass *frame, size_t at, vfloat4 value) {
    const int channels = output->channels;
    if (output->is_uint8) {
        const vint levels = channels == 4 ? encode_rgba(frame->encoding, value)
                                          : encode_rgb(frame->encoding, xyz(value));
        uint8_t *out = (uint8_t *)frame->pixels + at * channels;
        UNROLLED for (int k = 0; k < 4; k++) {
            if (k < channels)
                out[k] = (uint8_t)(levels >> 8 * k);
        }
        return;
    }
    const vfloat words[4] = {output->kind == OUTPUT_ALPHA ? value.w : value.x, value.y, value.z,
                             value.w};
    float *out = (float *)frame->pixels + at * channels;
    UNROLLED for (int k = 0; k < 4; k++) {
        if (k < channels)
            out[k] = output_holds_integers(output) ? words[k] : canonical(words[k]);
    }
}

/* Adds the mean of a pixel's samples to the other shadow groups' sum, and stores that.
 * `is_clear` says that only layers cover it. */
INLINE void finish_pixel(const PixelJob *job, const FramePass *frame, size_t at, vfloat4 color,
                         bool is_clear) {
    if (USES(FEATURE_SHADOWS) && frame->sum) {
        float *sum = frame->sum + 3 * at;
        if (!frame->is_first)
            color = (vfloat4){sum[0] + color.x, sum[1] + color.y, sum[2] + color.z, color.w};
        store_rows3(sum, xyz(color), 1);
    }
    if (is_clear && has_straight_alpha(&job->output))
        color.w = alpha_for_highlight(frame->encoding, xyz(color), color.w);
    if (frame->is_last)
        store_pixel(&job->output, frame, at, color);
}
