/* The last step of rasterising, shared by small and large triangles. */
#pragma once

#include "raster/project.h"
#include "raster/tile.h"

/* Kernels take this as a constant, so that each way of drawing gets its own loop. */
typedef enum { DRAW_OPAQUE, DRAW_DEPTH, DRAW_VISITED } DrawMode;

typedef struct {
    const Bins *bins;
    SamplePlane *planes;
    int low[2], high[2];                /* the tile's pixels, inclusive */
    float sample_shift[MAX_SAMPLES][2]; /* in pixels from the centre */
    bool depth_only;
    Visitor visitor;
    uint32_t object; /* whose faces are being visited */
} Canvas;

/* What one triangle leaves in one vector of pixels. */
typedef struct {
    vmask inside[MAX_SAMPLES];
    vfloat closeness[MAX_SAMPLES];
} Samples;

/* The lanes of `tied` in which `triangle` comes before the one that is there. */
uint32_t settle_ties(const Canvas *canvas, int32_t triangle, const vint *holders, uint32_t tied)
    PER_ISA(settle_ties);

INLINE vmask passing_samples(const Canvas *canvas, const SamplePlane *plane, int vector,
                             int32_t triangle, vmask inside, vfloat closeness) {
    vfloat held = plane->closeness[vector];
    vmask passing = inside & less(held, closeness), tied = inside & equal(held, closeness);
    if (UNLIKELY(any(tied)))
        passing |= mask_from_bits(
            settle_ties(canvas, triangle, &plane->triangle[vector], mask_bits(tied)));
    return passing;
}

INLINE void write_samples(SamplePlane *plane, int vector, int32_t triangle, vmask passing,
                          vfloat closeness) {
    plane->closeness[vector] = choose(passing, closeness, plane->closeness[vector]);
    plane->triangle[vector] = choose_int(passing, splat_int(triangle), plane->triangle[vector]);
}

void visit_samples(const Canvas *canvas, int vector, int32_t triangle, Samples *samples)
    PER_ISA(visit_samples);

/* Call for each sample in turn, and then finish_vector. `pending` is used only when visiting. */
INLINE void draw_sample(const Canvas *canvas, SamplePlane *plane, DrawMode mode, int vector,
                        int sample, int32_t triangle, vmask inside, vfloat closeness,
                        Samples *pending) {
    if (mode == DRAW_VISITED) {
        pending->inside[sample] = inside;
        pending->closeness[sample] = closeness;
    } else {
        vfloat held = plane->closeness[vector];
        if (mode == DRAW_OPAQUE) {
            vmask passing = passing_samples(canvas, plane, vector, triangle, inside, closeness);
            plane->triangle[vector] =
                choose_int(passing, splat_int(triangle), plane->triangle[vector]);
        }
        /* The next triangle in this block waits only for this, and not for the test. */
        plane->closeness[vector] = choose(inside, vmax(closeness, held), held);
    }
}

INLINE void finish_vector(const Canvas *canvas, DrawMode mode, int vector, int32_t triangle,
                          Samples *pending) {
    if (mode == DRAW_VISITED)
        visit_samples(canvas, vector, triangle, pending);
}
