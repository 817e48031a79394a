/* Tests the samples in part of a point's or a line's box, as coverage.h does a triangle's. */
#pragma once

#include "device/coverage.h"
#include "raster/stroke_rules.h"

INLINE StrokeSample sample_in_pixel(const Scan *scan, const Stroke *stroke, int column, int row,
                                    int sample) {
    const int32_t x = pixel_start(&scan->view, 0, column) + sample_offset(scan, sample, 0),
                  y = pixel_start(&scan->view, 1, row) + sample_offset(scan, sample, 1);
    return sample_stroke(stroke, scan->draw->draw.shape, to_float(x) / SUBPIXELS,
                         to_float(y) / SUBPIXELS);
}

INLINE void draw_stroke_pixel(const Scan *scan, const Stroke *stroke, int column, int row) {
    for (int s = 0; s < samples_of(&scan->view); s++) {
        const StrokeSample sample = sample_in_pixel(scan, stroke, column, row, s);
        if (sample.is_covered)
            keep_if_nearest(scan, column, row, s, sample.inverse_depth);
    }
}

INLINE void list_stroke_pixel(const Scan *scan, const Stroke *stroke, int column, int row) {
    float inverse_depth[MAX_SAMPLES] = {0};
    uint32_t covered = 0;
    UNROLLED for (int s = 0; s < MAX_SAMPLES; s++) {
        if (s >= samples_of(&scan->view))
            continue;
        const StrokeSample sample = sample_in_pixel(scan, stroke, column, row, s);
        covered |= (uint32_t)sample.is_covered << s;
        inverse_depth[s] = sample.inverse_depth;
    }
    if (covered)
        list_fragment(scan, column, row, covered, inverse_depth);
}

/* For a grid of no more than a region. */
INLINE bool stroke_may_cover(const RasterDraw *draw, const Stroke *stroke, const PixelGrid *grid) {
    const int *middle = draw->target->view.middle;
    const float half = 0.5f * REGION_SIZE;
    return draw->draw.shape == SHAPE_POINT ||
           line_may_touch(stroke, to_float(grid->low[0] - middle[0]) + half,
                          to_float(grid->low[1] - middle[1]) + half, half);
}

/* The grid must not be empty. */
INLINE void scan_stroke(const RasterJob *job, const RasterDraw *draw, int32_t face,
                        const Stroke *stroke, PixelGrid grid) {
    const Scan scan = {job,
                       draw,
                       NULL,
                       draw->target->view,
                       draw->target->samples,
                       face,
                       draw->first_triangle + face};
    for (int x = grid.low[0], y = grid.low[1]; y <= grid.high[1];) {
        if (USES(FEATURE_LAYERS))
            list_stroke_pixel(&scan, stroke, x, y);
        else
            draw_stroke_pixel(&scan, stroke, x, y);
        x += grid.step[0];
        if (x > grid.high[0])
            x = grid.low[0], y += grid.step[1];
    }
}
