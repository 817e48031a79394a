/* As for small triangles, strokes are set up one per lane, and the blocks that they may touch go
 * into one flat list, which is drawn with no branch to mispredict. */
#include "raster/strokes.h"

#include "raster/stroke_rules.h"

enum { STAGED_STROKES = 64, STAGED_VECTORS = STAGED_STROKES / LANES, LISTED_BLOCKS = 512 };

typedef struct {
    const Canvas *canvas;
    Shape shape;
    bool is_visited;
    float corner[2]; /* the tile's, in pixels from the middle of the screen */
    const int32_t *faces;
    Strokes strokes[STAGED_VECTORS];
    int block_count;
    int32_t blocks[LISTED_BLOCKS + LANES]; /* slot << 8 | block row << 4 | block column */
} StrokeQueue;

INLINE Stroke stroke_in_slot(const StrokeQueue *queue, size_t slot) {
    const Stroke *s = &queue->strokes[slot / LANES].stroke;
    const size_t lane = slot % LANES;
    return (Stroke){splat(s->x[lane]),
                    splat(s->y[lane]),
                    splat(s->run_x[lane]),
                    splat(s->run_y[lane]),
                    splat(s->reach[lane]),
                    splat(s->length_squared[lane]),
                    splat(s->inverse_depth[lane]),
                    splat(s->slope[lane])};
}

INLINE void draw_blocks_as(const StrokeQueue *queue, Shape shape, DrawMode mode, int samples) {
    const Canvas *canvas = queue->canvas;
    SamplePlane *planes = canvas->planes;
    const int32_t *faces = queue->faces, first_triangle = canvas->first_triangle;
    float columns[TILE_BLOCKS], rows[TILE_BLOCKS];
    for (int k = 0; k < TILE_BLOCKS; k++) {
        columns[k] = queue->corner[0] + (float)(k * BLOCK_SIZE) + 0.5f;
        rows[k] = queue->corner[1] + (float)(k * BLOCK_SIZE) + 0.5f;
    }
    for (int k = 0, count = queue->block_count; k < count; k++) {
        const uint32_t item = (uint32_t)queue->blocks[k];
        const Stroke stroke = stroke_in_slot(queue, item >> 8);
        const int32_t triangle = first_triangle + faces[item >> 8];
        UNROLLED for (int part = 0; part < BLOCK_VECTORS; part++) {
            const int vector = (int)(item & 255) * BLOCK_VECTORS + part;
            const vfloat x = to_float(lane_columns(part)) + columns[item & 15],
                         y = to_float(lane_rows(part)) + rows[item >> 4 & 15];
            uint32_t visible = 0;
            for (int s = 0; s < samples; s++) {
                const float *shift = canvas->sample_shift[s];
                const StrokeSample sample =
                    sample_stroke(&stroke, shape, samples == 1 ? x : x + shift[0],
                                  samples == 1 ? y : y + shift[1]);
                visible |= draw_sample(canvas, planes + s, mode, vector, s, triangle,
                                       sample.is_covered, sample.inverse_depth);
            }
            finish_vector(canvas, vector, triangle, visible);
        }
    }
}

static NOINLINE void draw_listed_blocks(StrokeQueue *queue) {
    const int samples = queue->canvas->bins->view->samples;
    if (queue->is_visited)
        draw_blocks_as(queue, queue->shape, DRAW_VISITED, samples);
    else if (samples > 1)
        draw_blocks_as(queue, queue->shape, DRAW_OPAQUE, samples);
    else if (queue->shape == SHAPE_POINT)
        draw_blocks_as(queue, SHAPE_POINT, DRAW_OPAQUE, 1);
    else
        draw_blocks_as(queue, SHAPE_ROUND_LINE, DRAW_OPAQUE, 1);
    queue->block_count = 0;
}

/* The lanes whose strokes may touch a square that is `left` and `top` from the tile's corner. */
INLINE uint32_t touching(const StrokeQueue *queue, const Stroke *s, vint left, vint top, int size) {
    if (queue->shape == SHAPE_POINT)
        return ALL_LANES;
    const float half = 0.5f * (float)size;
    return mask_bits(line_may_touch(s, to_float(left) + (queue->corner[0] + half),
                                    to_float(top) + (queue->corner[1] + half), half));
}

/* Lists blocks for some lanes of a vector, whose boxes must be cut to the tile. */
INLINE void list_blocks(StrokeQueue *queue, int vector, uint32_t lanes) {
    const Strokes *s = &queue->strokes[vector];
    const vint slots = (lane_index() + vector * LANES) << 8,
               last = slots | (s->high[1] & 60) << 2 | (s->high[0] & 60) >> 2;
    vint item = slots | (s->low[1] & 60) << 2 | (s->low[0] & 60) >> 2;
    const vint to_next_row = TILE_BLOCKS - ((last & 15) - (item & 15));
    int count = queue->block_count;
    while (lanes) {
        const uint32_t listed =
            lanes & touching(queue, &s->stroke, (item & 15) << 2, item >> 2 & 60, BLOCK_SIZE);
        store_int(queue->blocks + count, compress(item, listed));
        count += bit_count(listed);
        if (UNLIKELY(count >= LISTED_BLOCKS)) {
            queue->block_count = count;
            draw_listed_blocks(queue);
            count = 0;
        }
        lanes &= mask_bits(int_less(item, last));
        item += choose_int(int_equal((item ^ last) & 15, splat_int(0)), to_next_row, splat_int(1));
    }
    queue->block_count = count;
}

/* Counts the boxes from the tile's corner, and returns the lanes that may show in the window. */
INLINE uint32_t cut_to_window(const StrokeQueue *queue, Strokes *s) {
    const Canvas *canvas = queue->canvas;
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        s->low[axis] = imax(s->low[axis], splat_int(canvas->window_low[axis])) - canvas->low[axis];
        s->high[axis] =
            imin(s->high[axis], splat_int(canvas->window_high[axis])) - canvas->low[axis];
    }
    return mask_bits(s->drawable & mask_not(spans_are_empty(s->low, s->high))) &
           touching(queue, &s->stroke, splat_int(canvas->window_low[0] - canvas->low[0]),
                    splat_int(canvas->window_low[1] - canvas->low[1]),
                    canvas->window_high[0] - canvas->window_low[0] + 1);
}

static void draw_staged(StrokeQueue *queue, const View *view, const Draw *draw, uint32_t count) {
    const int vectors = (int)ceil_divide(count, LANES);
    for (int v = 0; v < vectors; v++)
        queue->strokes[v] = project_strokes(view, draw, ((const vint *)queue->faces)[v],
                                            first_lanes(count - v * LANES));
    for (int v = 0; v < vectors; v++) {
        uint32_t lanes = cut_to_window(queue, &queue->strokes[v]);
        if (!queue->is_visited)
            list_blocks(queue, v, lanes);
        for (; queue->is_visited && lanes; lanes &= lanes - 1) /* a visitor gets them in order */
            list_blocks(queue, v, lanes & -lanes);
    }
    draw_listed_blocks(queue);
}

void draw_strokes(const Canvas *canvas, const int32_t *faces, uint32_t count) {
    assert(!canvas->depth_only);
    const View view = *canvas->bins->view;
    const Draw *draw = &canvas->bins->draws[canvas->object];
    StrokeQueue queue;
    queue.canvas = canvas;
    queue.shape = draw->shape;
    queue.is_visited = draw->blend_mode != BLEND_OPAQUE;
    queue.block_count = 0;
    for (int axis = 0; axis < 2; axis++)
        queue.corner[axis] = (float)(canvas->low[axis] - view.middle[axis]);
    for (uint32_t first = 0; first < count; first += STAGED_STROKES) {
        queue.faces = faces + first;
        draw_staged(&queue, &view, draw, MIN(count - first, STAGED_STROKES));
    }
}
