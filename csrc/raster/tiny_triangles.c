#include "raster/tiny_triangles.h"

enum { PLANE_FLOATS = sizeof(SamplePlane) / sizeof(float) };

/* A pixel's place in a plane is the sum of these. */
INLINE vint column_place(vint x) { return (x & -BLOCK_SIZE) * BLOCK_SIZE + (x & (BLOCK_SIZE - 1)); }
INLINE vint row_place(vint y) {
    return (y & -BLOCK_SIZE) * TILE_SIZE + (y & (BLOCK_SIZE - 1)) * BLOCK_SIZE;
}

/* What the pixels in one column of each lane's box have in common. */
typedef struct {
    vfloat across, edge_terms[3];
    vint place;
    uint32_t lanes; /* whose boxes reach it */
} Column;

INLINE uint32_t lanes_up_to(vint at, vint last) { return ~mask_bits(int_less(last, at)); }

INLINE void walk_boxes(TinySamples *restrict queue, const SmallTriangles *t, int slot, int sample,
                       const float shift[2], uint32_t lanes, const vint low[2],
                       const vint high[2]) {
    Column columns[TINY_SIDE], *end = columns;
    for (vint x = low[0]; lanes & lanes_up_to(x, high[0]); x += 1, end++) {
        end->across = to_float(x) - load(t->anchor_x + slot) + shift[0];
        UNROLLED for (int k = 0; k < 3; k++) end->edge_terms[k] =
            vfma(to_float(x), load(t->step_x[k] + slot), load(t->edge[sample][k] + slot));
        end->place = column_place(x);
        end->lanes = lanes_up_to(x, high[0]);
    }
    const SmallPlane plane = {load(t->inverse_depth + slot), load(t->slope_x + slot),
                              load(t->slope_y + slot)};
    const vint triangles = load_int(t->triangle + slot);
    size_t count = queue->count;
    for (vint y = low[1]; (lanes &= lanes_up_to(y, high[1])); y += 1) {
        const vfloat down = to_float(y) - load(t->anchor_y + slot) + shift[1];
        const vint row = row_place(y) + sample * PLANE_FLOATS;
        vfloat row_terms[3];
        UNROLLED for (int k = 0; k < 3; k++) row_terms[k] = to_float(y) * load(t->step_y[k] + slot);
        for (const Column *column = columns; column < end; column++) {
            vint signs = splat_int(0);
            UNROLLED for (int k = 0; k < 3; k++) signs |=
                as_int(column->edge_terms[k] + row_terms[k]);
            const uint32_t covered =
                lanes & column->lanes & ~mask_bits(int_less(signs, splat_int(0)));
            const vint inverse_depth = as_int(small_plane_at(&plane, column->across, down));
            store_int(queue->place + count, compress(row + column->place, covered));
            store_int(queue->triangle + count, compress(triangles, covered));
            store(queue->inverse_depth + count, as_float(compress(inverse_depth, covered)));
            count += bit_count(covered);
        }
    }
    queue->count = count;
}

void queue_samples(TinySamples *queue, const Canvas *canvas, const SmallTriangles *triangles,
                   int slot, uint32_t lanes, const vint low[2], const vint high[2]) {
    for (int s = 0, samples = canvas->bins->view->samples; s < samples; s++) {
        walk_boxes(queue, triangles, slot, s, canvas->sample_shift[s], lanes, low, high);
        if (queue->count > QUEUED_SAMPLES)
            draw_queued_samples(queue, canvas);
    }
}

INLINE void draw_samples_as(const TinySamples *queue, const Canvas *canvas, bool depth_only) {
    float *held = (float *)canvas->planes;
    int32_t *holders = (int32_t *)canvas->planes + offsetof(SamplePlane, triangle) / sizeof(float);
    for (size_t k = 0, count = queue->count; k < count; k++) {
        const int32_t place = queue->place[k], triangle = queue->triangle[k];
        const float inverse_depth = queue->inverse_depth[k];
        if (depth_only) {
            held[place] = MAX(inverse_depth, held[place]);
        } else if (held[place] < inverse_depth || (UNLIKELY(held[place] == inverse_depth) &&
                                                   wins_tie(canvas, triangle, holders[place]))) {
            held[place] = inverse_depth;
            holders[place] = triangle;
        }
    }
}

void draw_queued_samples(TinySamples *queue, const Canvas *canvas) {
    if (canvas->depth_only)
        draw_samples_as(queue, canvas, true);
    else
        draw_samples_as(queue, canvas, false);
    queue->count = 0;
}
