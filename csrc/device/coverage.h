/* Tests the samples in part of a triangle's box, and keeps the nearest or lists them all. */
#pragma once

#include "device/layer_lists.h"
#include "frame/alpha_test.h"
#include "raster/rules.h"

enum { REGION_SIZE = 32 };

/* Every `step`th pixel from `low` to `high`, inclusive, of a small triangle or of a region. */
typedef struct {
    int low[2], high[2], step[2];
} PixelGrid;

/* Edge k runs from corner k to the next. */
typedef struct {
    int32_t step_x[3], step_y[3], bias[3];
} Edges;

INLINE Edges set_up_edges(const Triangles *t) {
    const int32_t sign = t->area < 0 ? -1 : 1;
    Edges edges;
    UNROLLED for (int k = 0; k < 3; k++) {
        edges.step_x[k] = sign * (t->corner[k].y - t->corner[(k + 1) % 3].y);
        edges.step_y[k] = sign * (t->corner[(k + 1) % 3].x - t->corner[k].x);
        edges.bias[k] = (int32_t)edge_bias(edges.step_x[k], edges.step_y[k]);
    }
    return edges;
}

/* Negative outside edge k, at a position in subpixels. */
INLINE int64_t edge_function(const Triangles *t, const Edges *edges, int k, int32_t x, int32_t y) {
    return (int64_t)edges->step_x[k] * (x - t->corner[k].x) +
           (int64_t)edges->step_y[k] * (y - t->corner[k].y) - edges->bias[k];
}

INLINE int samples_of(const View *view) { return USES(FEATURE_MULTISAMPLING) ? view->samples : 1; }

/* Where a pixel starts, in subpixels. */
INLINE int32_t pixel_start(const View *view, int axis, int pixel) {
    return (pixel - view->middle[axis]) * SUBPIXELS;
}

INLINE bool may_cover(const View *view, const Triangles *t, const PixelGrid *grid) {
    const Edges edges = set_up_edges(t);
    int64_t signs = 0;
    UNROLLED for (int k = 0; k < 3; k++) signs |= edge_function(
        t, &edges, k, pixel_start(view, 0, edges.step_x[k] > 0 ? grid->high[0] + 1 : grid->low[0]),
        pixel_start(view, 1, edges.step_y[k] > 0 ? grid->high[1] + 1 : grid->low[1]));
    return signs >= 0;
}

static OUT_OF_LINE bool is_cut_out(const RasterDraw *draw, int32_t face, int x, int y,
                                   bool is_shadow) {
    Fragments f;
    fragments_set_viewpoint(&f, &draw->target->viewpoint);
    fragments_set_object(&f, draw->cutout, draw->draw.mesh);
    f.slack = slack_for_samples(draw->target->view.samples);
    f.pixel[0] = y << 16 | x;
    f.face[0] = face;
    fragments_close(&f, 1);
    ProgramScratch programs;
    programs_begin_fragment(&f, &programs, draw->target->scene, draw->target->depth);
    find_tested_alpha(&f, is_shadow, false);
    return !is_opaque_enough(&f, 0, false);
}

INLINE VisibleSample visible_sample(float inverse_depth, int32_t triangle) {
    return (uint64_t)depth_key(inverse_depth) << 32 | (uint32_t)(NO_TRIANGLE - triangle);
}

INLINE int32_t visible_triangle(VisibleSample sample) { return NO_TRIANGLE - (int32_t)sample; }

/* One face on its way into a target. Only the plane that `is_small` chooses is set. */
typedef struct {
    const RasterJob *job;
    const RasterDraw *draw;
    const Triangles *t;
    View view; /* a copy, which need not be read again after each write */
    void *target;
    int32_t face, triangle;
    bool is_small;
    Edges edges;
    SmallPlane small;
    LargePlane large;
} Scan;

/* An edge function divided by SUBPIXELS, which keeps its sign at whole pixels from there. */
INLINE int32_t edge_in_pixels(const Scan *scan, int k, int32_t x, int32_t y) {
    enum { FAR = 1 << 30 };
    _Static_assert(2LL * (2 * GUARD_BAND) * REGION_SIZE < FAR, "a far edge could reach the region");
    const int64_t value = edge_function(scan->t, &scan->edges, k, x, y);
    return scan->is_small ? (int32_t)value >> SUBPIXEL_BITS
                          : (int32_t)MAX(MIN(value >> SUBPIXEL_BITS, FAR), -FAR);
}

INLINE float large_depth_at(const Scan *scan, int x, int y, const int offset[2]) {
    const int column = x & (BLOCK_SIZE - 1), row = y & (BLOCK_SIZE - 1);
    const float at_center = large_plane_at(&scan->large, x - column - scan->view.middle[0],
                                           y - row - scan->view.middle[1], column, row);
    if (!USES(FEATURE_MULTISAMPLING))
        return at_center;
    return at_center +
           large_plane_shift(&scan->large, subpixel_shift(offset[0]), subpixel_shift(offset[1]));
}

INLINE uint32_t first_sample_at(const Scan *scan, int x, int y) {
    _Static_assert(1LL * MAX_IMAGE_SIZE * MAX_IMAGE_SIZE * MAX_SAMPLES <= 1LL << 32,
                   "indices overflow");
    return (uint32_t)(y * scan->view.size[0] + x) * samples_of(&scan->view);
}

INLINE void keep_if_nearest(const Scan *scan, int x, int y, int sample, float inverse_depth) {
    inverse_depth += 0.0f; /* so that -0 ties with +0 */
    if (!(scan->view.far_inverse_depth <= inverse_depth) ||
        (USES(FEATURE_CUTOUTS) && scan->draw->cutout &&
         is_cut_out(scan->draw, scan->face, x, y, scan->job->is_shadow)))
        return;
    const uint32_t at = first_sample_at(scan, x, y) + sample;
    if (scan->job->is_shadow)
        shared_max_float((float *)scan->target + at, inverse_depth);
    else
        shared_max((VisibleSample *)scan->target + at,
                   visible_sample(inverse_depth, scan->triangle));
}

INLINE int sample_offset(const Scan *scan, int sample, int axis) {
    return USES(FEATURE_MULTISAMPLING) ? scan->draw->target->view.sample_offsets[sample][axis]
                                       : SUBPIXELS / 2;
}

INLINE void scan_sample(const Scan *scan, const PixelGrid *grid, int sample) {
    const int offset[2] = {sample_offset(scan, sample, 0), sample_offset(scan, sample, 1)};
    const int32_t first_x = pixel_start(&scan->view, 0, grid->low[0]) + offset[0],
                  first_y = pixel_start(&scan->view, 1, grid->low[1]) + offset[1];
    const float across = to_float(first_x - scan->t->corner[0].x) / SUBPIXELS,
                down = to_float(first_y - scan->t->corner[0].y) / SUBPIXELS;
    const int last[2] = {grid->high[0] - grid->low[0], grid->high[1] - grid->low[1]};
    int32_t at_first[3];
    UNROLLED for (int k = 0; k < 3; k++) at_first[k] = edge_in_pixels(scan, k, first_x, first_y);

    /* One flat loop keeps a warp together, whatever the shapes of its threads' boxes. */
    for (int x = 0, y = 0; y <= last[1];) {
        int32_t signs = 0;
        UNROLLED for (int k = 0; k < 3; k++) signs |=
            at_first[k] + scan->edges.step_x[k] * x + scan->edges.step_y[k] * y;
        const int column = grid->low[0] + x, row = grid->low[1] + y;
        if (signs >= 0)
            keep_if_nearest(scan, column, row, sample,
                            scan->is_small ? small_plane_at(&scan->small, across + to_float(x),
                                                            down + to_float(y))
                                           : large_depth_at(scan, column, row, offset));
        x += grid->step[0];
        if (x > last[0])
            x = 0, y += grid->step[1];
    }
}

/* `covered` has a bit for each sample. The others' depths may be anything. */
INLINE void list_fragment(const Scan *scan, int x, int y, uint32_t covered,
                          const float inverse_depth[MAX_SAMPLES]) {
    const LayerLists *lists = &scan->job->lists;
    const RasterTarget *target = scan->draw->target;
    const VisibleSample *visible = (VisibleSample *)scan->target + first_sample_at(scan, x, y);
    const bool skips_hidden =
        !USES(FEATURE_ORDERED) || target->turns[scan->draw->turn].skips_hidden;
    uint32_t keys[MAX_SAMPLES] = {0};
    UNROLLED for (int s = 0; s < MAX_SAMPLES; s++) {
        keys[s] = s < samples_of(&scan->view) ? depth_key(inverse_depth[s] + 0.0f) : 0;
        if (covered >> s & 1 && (!(scan->view.far_inverse_depth <= inverse_depth[s]) ||
                                 (skips_hidden && keys[s] < visible[s] >> 32)))
            covered ^= 1u << s;
    }
    const uint32_t layer =
        covered ? add_layer(lists, (Thread){(uint32_t)x, (uint32_t)y, target->frame}) : 0;
    if (!layer)
        return;
    lists->triangles[layer] = scan->triangle;
    lists->covered[layer] = (uint8_t)covered;
    if (USES(FEATURE_ORDERED))
        lists->turns[layer] = scan->draw->turn;
    UNROLLED for (int s = 0; s < MAX_SAMPLES; s++) {
        if (s < samples_of(&scan->view))
            layer_depths(lists, s)[layer] = keys[s];
    }
}

/* A fragment has all of its pixel's samples, so here they are the inner loop. */
INLINE void list_pixel(const Scan *scan, int column, int row) {
    const ScreenPoints *first = &scan->t->corner[0];
    float inverse_depth[MAX_SAMPLES] = {0};
    uint32_t covered = 0;
    UNROLLED for (int s = 0; s < MAX_SAMPLES; s++) {
        if (s >= samples_of(&scan->view))
            continue;
        const int offset[2] = {sample_offset(scan, s, 0), sample_offset(scan, s, 1)};
        const int32_t x = pixel_start(&scan->view, 0, column) + offset[0],
                      y = pixel_start(&scan->view, 1, row) + offset[1];
        int64_t signs = 0;
        UNROLLED for (int k = 0; k < 3; k++) signs |= edge_function(scan->t, &scan->edges, k, x, y);
        covered |= (uint32_t)(signs >= 0) << s;
        inverse_depth[s] = scan->is_small
                               ? small_plane_at(&scan->small, to_float(x - first->x) / SUBPIXELS,
                                                to_float(y - first->y) / SUBPIXELS)
                               : large_depth_at(scan, column, row, offset);
    }
    if (covered)
        list_fragment(scan, column, row, covered, inverse_depth);
}

INLINE void list_pixels(const Scan *scan, const PixelGrid *grid) {
    for (int x = grid->low[0], y = grid->low[1]; y <= grid->high[1];) {
        list_pixel(scan, x, y);
        x += grid->step[0];
        if (x > grid->high[0])
            x = grid->low[0], y += grid->step[1];
    }
}

/* The grid must not be empty. */
INLINE void scan_triangle(const RasterJob *job, const RasterDraw *draw, int32_t face,
                          const Triangles *t, bool is_small, PixelGrid grid) {
    Scan scan = {job,
                 draw,
                 t,
                 draw->target->view,
                 draw->target->samples,
                 face,
                 draw->first_triangle + face,
                 is_small,
                 set_up_edges(t)};
    if (is_small) {
        vfloat step_x[3], step_y[3];
        UNROLLED for (int k = 0; k < 3; k++) {
            step_x[k] = to_float(scan.edges.step_x[k]);
            step_y[k] = to_float(scan.edges.step_y[k]);
        }
        scan.small = small_plane(t, step_x, step_y);
    } else {
        scan.large = large_plane(t, 0);
    }
    if (USES(FEATURE_LAYERS))
        list_pixels(&scan, &grid);
    else
        for (int sample = 0; sample < samples_of(&scan.view); sample++)
            scan_sample(&scan, &grid, sample);
}
