/* Small triangles whose boxes hold only a few pixels, and would leave most of a block's lanes idle.
 *
 * Each lane walks its own triangle's box instead. The samples that they cover go into one flat
 * list, and take the depth test one by one. */
#pragma once

#include "raster/small_triangles.h"

enum {
    TINY_SIDE = 6,
    QUEUED_SAMPLES = 256,
    SAMPLE_ROOM = QUEUED_SAMPLES + TINY_SIDE * TINY_SIDE * LANES,
};

typedef struct {
    size_t count;
    int32_t place[SAMPLE_ROOM]; /* in floats, from the start of the tile's planes */
    int32_t triangle[SAMPLE_ROOM];
    float inverse_depth[SAMPLE_ROOM];
} TinySamples;

INLINE vmask are_tiny(const vint low[2], const vint high[2]) {
    return int_less(imax(high[0] - low[0], high[1] - low[1]), splat_int(TINY_SIDE));
}

/* Queues the samples from `low` to `high` that are covered by those `lanes` of the triangles that
 * are set up from `slot` on. */
void queue_samples(TinySamples *queue, const Canvas *canvas, const SmallTriangles *triangles,
                   int slot, uint32_t lanes, const vint low[2], const vint high[2])
    PER_ISA(queue_samples);

/* Draws and forgets them. */
void draw_queued_samples(TinySamples *queue, const Canvas *canvas) PER_ISA(draw_queued_samples);
