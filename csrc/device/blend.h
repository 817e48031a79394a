/* One thread draws each pixel's layers over its samples, turn by turn. */
#pragma once

#include "device/canvas.h"
#include "frame/output_merger.h"

typedef struct {
    const PixelJob *job;
    const FramePass *frame;
    const VisibleSample *visible;
    int32_t pixel;
    uint32_t steps;
} Blending;

typedef struct {
    vfloat4 color;
    vfloat depth_offset;
    bool is_kept, is_back;
} ShadedLayer;

/* As shade_draw. */
INLINE ShadedLayer shade_layer(const PixelJob *job, const FramePass *frame, int32_t pixel,
                               uint32_t layer, const PassState *pass, uint32_t draw) {
    Shading s;
    ProgramScratch programs;
    PassResults results = {{0}};
    begin_fragment(&s, &programs, frame, pixel, job->lists.triangles[layer]);
    anchor_fragment(&s, frame, pass ? (1u << MAX_SAMPLES) - 1 : job->lists.covered[layer]);
    if (USES(FEATURE_ORDERED) && frame->layers.grab_count) {
        programs.vm.screens = frame->layers.screens;
        programs.vm.screen_count = frame->layers.first_grab + job->lists.stage;
    }
    shade_draw(&s, pass, draw, &results);
    const vfloat3 color = s.fragments.color[0];
    return (ShadedLayer){{color.x, color.y, color.z, s.opacity[0]},
                         results.depth_offset[0],
                         results.kept[0] > 0,
                         results.side[0] < 0};
}

/* Ordered layers bring a second caller, and each inlined copy would take seconds to compile. */
static OUT_OF_LINE ShadedLayer call_shade_layer(const PixelJob *job, const FramePass *frame,
                                                int32_t pixel, uint32_t layer,
                                                const PassState *pass, uint32_t draw) {
    return shade_layer(job, frame, pixel, layer, pass, draw);
}

INLINE vfloat4 blended_color(const Blending *work, uint32_t layer) {
    if (USES(FEATURE_ORDERED))
        return call_shade_layer(work->job, work->frame, work->pixel, layer, NULL, 0).color;
    return shade_layer(work->job, work->frame, work->pixel, layer, NULL, 0).color;
}

/* Leaves each layer the samples at which it shows. */
INLINE void hide_layers(const Blending *work, uint32_t list, const PixelSamples *held) {
    const LayerLists *lists = &work->job->lists;
    for (uint32_t layer = list; layer; layer = lists->next[layer]) {
        const uint32_t covered = lists->covered[layer];
        uint32_t shown = covered;
        for (int s = 0; s < sample_count(work->frame); s++)
            if (covered >> s & 1 && !layer_shows(work->frame, lists, layer, s, work->visible[s],
                                                 held->inverse_depth[s]))
                shown ^= 1u << s;
        if (shown != covered)
            lists->covered[layer] = (uint8_t)shown;
    }
}

INLINE bool is_back_to_front(const LayerLists *lists, uint32_t list, int sample) {
    const LayerOrder order = order_by(lists, layer_depths(lists, sample));
    uint64_t latest = 0;
    for (uint32_t layer = list; layer; layer = lists->next[layer]) {
        if (!(lists->covered[layer] >> sample & 1))
            continue;
        if (place_in_order(order, layer) < latest)
            return false;
        latest = place_in_order(order, layer);
    }
    return true;
}

/* One order serves all of a pixel's samples, except where surfaces cross. */
INLINE void blend_by_depth(Blending *work, uint32_t list, PixelSamples *held) {
    const LayerLists *lists = &work->job->lists;
    const int samples = sample_count(work->frame);
    hide_layers(work, list, held);
    for (uint32_t left = (1u << samples) - 1, sorted; left; left ^= sorted) {
        const int first = samples == 1 ? 0 : first_bit(left);
        list = sort_layers(work->job, layer_depths(lists, first), list);
        sorted = 1u << first;
        for (int s = first + 1; s < samples; s++)
            sorted |= (uint32_t)(left >> s & 1 && is_back_to_front(lists, list, s)) << s;
        for (uint32_t layer = list; layer; layer = lists->next[layer]) {
            const uint32_t covered = lists->covered[layer];
            if (is_abandoned(work->job, &work->steps))
                return;
            if (!(covered & sorted))
                continue;
            const vfloat4 color = blended_color(work, layer);
            for (int s = 0; s < samples; s++) {
                if ((covered & sorted) >> s & 1) {
                    held->color[s] = color_over(xyz(color), color.w, held->color[s]);
                    held->coverage[s] = opacity_over(color.w, held->coverage[s]);
                }
            }
        }
    }
}

INLINE bool is_all_hidden(const Blending *work, uint32_t layer, const PixelSamples *held) {
    const LayerLists *lists = &work->job->lists;
    for (int s = 0; s < sample_count(work->frame); s++)
        if (lists->covered[layer] >> s & 1 &&
            held->inverse_depth[s] <= depth_of_key(layer_depths(lists, s)[layer]))
            return false;
    return true;
}

INLINE void draw_layer(const Blending *work, uint32_t layer, const PassState *pass, uint32_t draw,
                       PixelSamples *held) {
    const LayerLists *lists = &work->job->lists;
    const ShadedLayer shaded =
        call_shade_layer(work->job, work->frame, work->pixel, layer, pass, draw);
    for (int s = 0; s < sample_count(work->frame); s++) {
        const float inverse_depth = depth_of_key(layer_depths(lists, s)[layer]);
        const Incoming in = {
            shaded.color,
            offset_depth(inverse_depth, shaded.depth_offset, work->frame->layers.far_inverse_depth),
            lists->covered[layer] >> s & 1 && shaded.is_kept, shaded.is_back};
        merge_samples(&pass->state, &in,
                      (HeldSamples){&held->color[s], &held->coverage[s], &held->alpha[s],
                                    &held->inverse_depth[s], &held->stencil[s]});
    }
}

/* For each light, each face. The list is one object's, in the order of its mesh. */
INLINE void draw_in_turn(Blending *work, uint32_t list, const PassState *pass, PixelSamples *held) {
    const LayerLists *lists = &work->job->lists;
    const uint32_t draws =
        draws_of_pass(pass, &owner_of(work->frame, lists->triangles[list])->plan);
    for (uint32_t draw = 0; draw < draws; draw++) {
        for (uint32_t layer = list; layer; layer = lists->next[layer]) {
            if (is_abandoned(work->job, &work->steps))
                return;
            if (!needs_only_nearer(&pass->state) || !is_all_hidden(work, layer, held))
                draw_layer(work, layer, pass, draw, held);
        }
    }
}

/* Ends a list that is sorted by turn after its first turn, and returns the rest. */
INLINE uint32_t split_off_turn(const LayerLists *lists, uint32_t list) {
    uint32_t last = list;
    while (lists->next[last] && lists->turns[lists->next[last]] == lists->turns[list])
        last = lists->next[last];
    const uint32_t rest = lists->next[last];
    lists->next[last] = 0;
    return rest;
}

INLINE void draw_turns(Blending *work, uint32_t list, PixelSamples *held) {
    const LayerLists *lists = &work->job->lists;
    for (list = sort_layers(work->job, lists->turns, list); list;) {
        const uint32_t rest = split_off_turn(lists, list);
        const Turn *turn = &work->frame->layers.turns[lists->turns[list]];
        if (turn->is_ordered)
            draw_in_turn(work, list, &turn->pass, held);
        else if (USES(FEATURE_BLENDING))
            blend_by_depth(work, list, held);
        list = rest;
    }
}

INLINE void blend_pixels(const PixelJob *job, Thread thread) {
    if (!find_pixel(job, &thread) || !job->frames[thread.z].visible || !uses_canvas(job, thread))
        return;
    const FramePass *frame = &job->frames[thread.z];
    const int samples = sample_count(frame);
    const size_t at = (size_t)thread.y * job->width + thread.x;
    const uint32_t stage = job->lists.stage, list = *list_head(&job->lists, thread);
    const bool is_last = stage == frame->layers.grab_count;
    if (stage > frame->layers.grab_count || (stage > 0 && !is_last && !list))
        return;
    Blending work = {job, frame, frame->visible + at * samples, packed_pixel(thread), 0};
    PixelSamples held;
    load_samples(frame, at * samples, stage, &held);
    if (USES(FEATURE_ORDERED))
        draw_turns(&work, list, &held);
    else
        blend_by_depth(&work, list, &held);
    if (USES(FEATURE_ORDERED) && !is_last) {
        save_samples(frame, at * samples, &held);
        return;
    }
    const vfloat4 mean = {resolve(&held.color->x, 3, samples), resolve(&held.color->y, 3, samples),
                          resolve(&held.color->z, 3, samples), resolve(held.coverage, 1, samples)};
    finish_pixel(job, frame, at, mean, has_no_opaque_sample(held.coverage, samples));
}
