/* The last step of rasterising, shared by small and large triangles. */
#pragma once

#include "raster/project.h"
#include "raster/tile.h"

/* Kernels take this as a constant, so that each way of drawing gets its own loop. */
typedef enum { DRAW_OPAQUE, DRAW_DEPTH, DRAW_VISITED } DrawMode;

typedef struct {
    const Bins *bins;
    SamplePlane *planes;
    int low[2];                         /* the tile's first pixel */
    int window_low[2], window_high[2];  /* the pixels to draw, inclusive */
    float sample_shift[MAX_SAMPLES][2]; /* in pixels from the centre */
    bool depth_only;
    bool only_visits; /* and leaves the planes alone */
    Visitor visitor;
    Visits *visits;
    uint32_t object;        /* whose faces are being drawn */
    int32_t first_triangle; /* of that object */
} Canvas;

/* Whether `triangle` comes before the one that holds a sample at the same depth. */
bool wins_tie(const Canvas *canvas, int32_t triangle, int32_t holder) PER_ISA(wins_tie);
/* The lanes of `tied` in which it does. */
uint32_t settle_ties(const Canvas *canvas, int32_t triangle, const vint *holders, uint32_t tied)
    PER_ISA(settle_ties);

INLINE vmask passing_samples(const Canvas *canvas, const SamplePlane *plane, int vector,
                             int32_t triangle, vmask inside, vfloat inverse_depth) {
    vfloat held = plane->inverse_depth[vector];
    vmask passing = inside & less(held, inverse_depth), tied = inside & equal(held, inverse_depth);
    if (UNLIKELY(any(tied)))
        passing |= mask_from_bits(
            settle_ties(canvas, triangle, &plane->triangle[vector], mask_bits(tied)));
    return passing;
}

INLINE void draw_opaque_sample(const Canvas *canvas, SamplePlane *plane, bool depth_only,
                               int vector, int32_t triangle, vmask inside, vfloat inverse_depth) {
    vfloat held = plane->inverse_depth[vector];
    if (!depth_only) {
        vmask passing = passing_samples(canvas, plane, vector, triangle, inside, inverse_depth);
        plane->triangle[vector] = choose_int(passing, splat_int(triangle), plane->triangle[vector]);
    }
    /* The next triangle in this block waits only for this, and not for the test. */
    plane->inverse_depth[vector] = choose(inside, vmax(inverse_depth, held), held);
}

/* Shows the visitor what is waiting. */
void flush_visits(const Canvas *canvas) PER_ISA(flush_visits);

/* Call for each sample in turn, and then finish_vector with the OR of the results. */
INLINE uint32_t draw_sample(const Canvas *canvas, SamplePlane *plane, DrawMode mode, int vector,
                            int sample, int32_t triangle, vmask inside, vfloat inverse_depth) {
    if (mode != DRAW_VISITED) {
        draw_opaque_sample(canvas, plane, mode == DRAW_DEPTH, vector, triangle, inside,
                           inverse_depth);
        return 0;
    }
    /* A blended surface is drawn over whatever shares its depth, as a decal needs. */
    uint32_t lanes = mask_bits(inside & less_equal(plane->inverse_depth[vector], inverse_depth));
    Visits *visits = canvas->visits;
    const int place = visits->count;
    visits->vectors[place].covered[sample] = (uint16_t)lanes;
    visits->inverse_depth[sample][place] = inverse_depth;
    return lanes;
}

INLINE void finish_vector(const Canvas *canvas, int vector, int32_t triangle, uint32_t lanes) {
    if (!lanes)
        return;
    Covered *covered = &canvas->visits->vectors[canvas->visits->count++];
    covered->face = triangle - canvas->first_triangle;
    covered->vector = (uint16_t)vector;
    covered->lanes = (uint16_t)lanes;
    if (canvas->visits->count == MOST_VISITS)
        flush_visits(canvas);
}
