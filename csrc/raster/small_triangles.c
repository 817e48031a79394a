#include "raster/small_triangles.h"

INLINE void draw_blocks_as(const SmallTriangles *queue, const Canvas *canvas, DrawMode mode,
                           int samples) {
    SamplePlane *planes = canvas->planes;
    for (int k = 0, count = queue->block_count; k < count; k++)
        draw_small_block(queue, canvas, planes, mode, samples, (uint32_t)queue->blocks[k]);
}

void draw_queued_blocks(SmallTriangles *queue, const Canvas *canvas) {
    int samples = canvas->bins->view->samples;
    if (canvas->depth_only)
        draw_blocks_as(queue, canvas, DRAW_DEPTH, 1);
    else if (samples == 1)
        draw_blocks_as(queue, canvas, DRAW_OPAQUE, 1);
    else
        draw_blocks_as(queue, canvas, DRAW_OPAQUE, samples);
    queue->block_count = 0;
}
