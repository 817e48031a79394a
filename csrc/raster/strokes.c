/* As for small triangles, strokes are set up one per lane, and the blocks that they may touch go
 * into one flat list, which is drawn with no branch to mispredict. */
#include "raster/strokes.h"

enum {
    STAGED_STROKES = 256,
    STAGED_VECTORS = STAGED_STROKES / LANES,
    LISTED_BLOCKS = 512,
    MOST_BLOCKS_IN_LANES = 12, /* in the box of a stroke that is listed beside others */
};

typedef struct {
    const Canvas *canvas;
    Shape shape;
    bool is_visited;
    float corner[2]; /* the tile's, in pixels from the middle of the screen */
    const int32_t *faces;
    Strokes strokes[STAGED_VECTORS];
    int block_count;
    int32_t blocks[LISTED_BLOCKS + TILE_BLOCKS]; /* slot << 8 | block row << 4 | block column */
} StrokeQueue;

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
        const size_t slot = item >> 8;
        const Stroke stroke = splat_stroke(&queue->strokes[slot / LANES].stroke, slot % LANES);
        const int32_t triangle = first_triangle + faces[slot];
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

/* The lanes whose strokes may touch a square of the tile, which is given in blocks. */
INLINE uint32_t touching(const StrokeQueue *queue, const Stroke *s, vint left, vint top, int size) {
    if (queue->shape == SHAPE_POINT)
        return ALL_LANES;
    const float half = 0.5f * BLOCK_SIZE * (float)size;
    return mask_bits(
        line_may_touch(s, scale_add(to_float(left), BLOCK_SIZE, queue->corner[0] + half),
                       scale_add(to_float(top), BLOCK_SIZE, queue->corner[1] + half), half));
}

/* Takes and returns the length of the list, which then stays in a register. */
INLINE int draw_if_full(StrokeQueue *queue, int count) {
    if (!UNLIKELY(count >= LISTED_BLOCKS))
        return count;
    queue->block_count = count;
    draw_listed_blocks(queue);
    return 0;
}

/* Lists every block in the boxes of some lanes of a vector, side by side. */
INLINE void list_in_lanes(StrokeQueue *queue, int vector, uint32_t lanes) {
    const Strokes *s = &queue->strokes[vector];
    const vint slots = (lane_index() + vector * LANES) << 8,
               last = slots | (s->high[1] & 15) << 4 | (s->high[0] & 15);
    vint item = slots | (s->low[1] & 15) << 4 | (s->low[0] & 15);
    const vint to_next_row = TILE_BLOCKS - ((last & 15) - (item & 15));
    int count = queue->block_count;
    while (lanes) {
        store_int(queue->blocks + count, compress(item, lanes));
        count = draw_if_full(queue, count + bit_count(lanes));
        lanes &= mask_bits(int_less(item, last));
        item += choose_int(int_equal((item ^ last) & 15, splat_int(0)), to_next_row, splat_int(1));
    }
    queue->block_count = count;
}

/* Lists the blocks that one stroke may touch: a run in each row. The rows are all tested first,
 * or each test would wait for the last one's store. */
static void list_singly(StrokeQueue *queue, int vector, int lane) {
    const Strokes *s = &queue->strokes[vector];
    const Stroke stroke = splat_stroke(&s->stroke, (size_t)lane);
    const int slot = vector * LANES + lane, top = s->low[1][lane], bottom = s->high[1][lane];
    const uint32_t in_box = (2u << s->high[0][lane]) - (1u << s->low[0][lane]);
    uint32_t touched[TILE_BLOCKS];
    for (int y = top; y <= bottom; y++) {
        uint32_t row = 0;
        UNROLLED for (int first = 0; first < TILE_BLOCKS; first += LANES) row |=
            touching(queue, &stroke, lane_index() + first, splat_int(y), 1) << first;
        touched[y] = row & in_box;
    }
    int count = queue->block_count;
    for (int y = top; y <= bottom; y++) {
        if (!touched[y])
            continue;
        const int left = first_bit(touched[y]), end = 32 - __builtin_clz(touched[y]);
        UNROLLED for (int first = 0; first < TILE_BLOCKS; first += LANES) store_int(
            queue->blocks + count + first, lane_index() + ((slot << 8 | y << 4) + left + first));
        count = draw_if_full(queue, count + end - left);
    }
    queue->block_count = count;
}

/* Turns the boxes into blocks of the tile, and returns the lanes that may show in the window. */
INLINE uint32_t cut_to_window(const StrokeQueue *queue, Strokes *s) {
    const Canvas *canvas = queue->canvas;
    int first[2];
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        const int corner = canvas->low[axis];
        first[axis] = (canvas->window_low[axis] - corner) / BLOCK_SIZE;
        s->low[axis] = (imax(s->low[axis], splat_int(canvas->window_low[axis])) - corner) >> 2;
        s->high[axis] = (imin(s->high[axis], splat_int(canvas->window_high[axis])) - corner) >> 2;
    }
    return mask_bits(s->drawable & mask_not(spans_are_empty(s->low, s->high))) &
           touching(queue, &s->stroke, splat_int(first[0]), splat_int(first[1]),
                    (canvas->window_high[0] - canvas->window_low[0] + 1) / BLOCK_SIZE);
}

/* A cloud's vertices may be in any order, and waiting for them would take most of the time. */
INLINE void prefetch_positions(const Mesh *mesh, const vint *corners) {
    const uint32_t *each = lanes_in_memory(corners);
    UNROLLED for (int lane = 0; lane < LANES; lane++)
        prefetch(mesh->attributes[ATTRIBUTE_POSITION] + (size_t)3 * each[lane]);
}

static void draw_staged(StrokeQueue *queue, const View *view, const Draw *draw, uint32_t count) {
    const int vectors = (int)ceil_divide(count, LANES);
    vint corners[STAGED_VECTORS][3];
    for (int v = 0; v < vectors; v++)
        gather_stroke_corners(draw, (const vint *)queue->faces + v, corners[v]);
    for (int v = 0; v < vectors; v++)
        prefetch_positions(draw->mesh, corners[v]);
    for (int v = 0; v < vectors; v++)
        queue->strokes[v] = project_corners(view, draw, corners[v], first_lanes(count - v * LANES));
    for (int v = 0; v < vectors; v++) {
        Strokes *s = &queue->strokes[v];
        const uint32_t lanes = cut_to_window(queue, s);
        const vint blocks =
            (((s->high[0] - s->low[0]) & 15) + 1) * (((s->high[1] - s->low[1]) & 15) + 1);
        /* A visitor must get faces in order. */
        uint32_t single =
            queue->is_visited
                ? lanes
                : lanes & mask_bits(int_less(splat_int(MOST_BLOCKS_IN_LANES), blocks));
        list_in_lanes(queue, v, lanes ^ single);
        for (; single; single &= single - 1)
            list_singly(queue, v, first_bit(single));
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
