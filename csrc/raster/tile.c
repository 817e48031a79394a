#include "raster/tile.h"

#include "raster/large_triangles.h"
#include "raster/strokes.h"
#include "raster/tiny_triangles.h"

enum { QUEUED_FACES = 224, STAGED_FACES = 128, STAGED_VECTORS = STAGED_FACES / LANES };

/* Entries name their faces sparsely. Packing them, an object at a time, keeps the lanes full. */
typedef struct {
    Canvas canvas;
    Task *task;
    uint32_t face_count;
    _Alignas(CACHE_LINE) int32_t faces[QUEUED_FACES + CLUSTER_FACES + LANES];
    SmallTriangles small;
    TinySamples tiny;
    Visits visits;
} Rasterizer;

static void start_rasterizer(Rasterizer *r, const Bins *bins, Tile tile, Window window,
                             bool depth_only, Visitor visitor, Task *task) {
    const View *view = bins->view;
    r->canvas = (Canvas){.bins = bins,
                         .planes = tile.planes,
                         .depth_only = depth_only,
                         .visitor = visitor,
                         .visits = &r->visits};
    for (int axis = 0; axis < 2; axis++) {
        r->canvas.low[axis] = (axis ? tile.y : tile.x) << view->tile_shift;
        r->canvas.window_low[axis] = r->canvas.low[axis] + (axis ? window.y : window.x);
        r->canvas.window_high[axis] = r->canvas.window_low[axis] + window.size - 1;
        for (int s = 0; s < view->samples; s++)
            r->canvas.sample_shift[s][axis] = subpixel_shift(view->sample_offsets[s][axis]);
    }
    r->task = task;
    r->face_count = 0;
    r->small.slot_count = r->small.block_count = r->visits.count = 0;
    r->tiny.count = 0;
}

/* Triangles that lie in a tile, with their boxes cut to it and counted from its corner. */
typedef struct {
    Triangles t;
    vint triangle;
    vint low[2], high[2];
    vmask small, large;
    int slot;
} Placed;

INLINE void place_in_tile(Rasterizer *r, Placed *p) {
    const Canvas *canvas = &r->canvas;
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        p->low[axis] =
            imax(p->t.low[axis], splat_int(canvas->window_low[axis])) - canvas->low[axis];
        p->high[axis] =
            imin(p->t.high[axis], splat_int(canvas->window_high[axis])) - canvas->low[axis];
    }
    vmask present = p->t.drawable & mask_not(spans_are_empty(p->low, p->high));
    p->small = present & are_small(&p->t);
    p->large = present ^ p->small;
    if (!any(p->small))
        return;
    if (r->small.slot_count == QUEUED_TRIANGLES) {
        draw_queued_blocks(&r->small, canvas);
        r->small.slot_count = 0;
    }
    int samples = canvas->bins->view->samples;
    p->slot = samples == 1 ? set_up_small(&r->small, canvas, &p->t, p->triangle, 1)
                           : set_up_small(&r->small, canvas, &p->t, p->triangle, samples);
}

static void draw_lane(Rasterizer *r, const Placed *p, int lane, bool visited) {
    const int low[2] = {p->low[0][lane], p->low[1][lane]},
              high[2] = {p->high[0][lane], p->high[1][lane]};
    if ((mask_bits(p->large) >> lane) & 1) {
        draw_large_triangle(&r->canvas, visited, &p->t, lane, p->triangle[lane], low, high);
        return;
    }
    for (int y = low[1] / BLOCK_SIZE; y <= high[1] / BLOCK_SIZE; y++)
        for (int x = low[0] / BLOCK_SIZE; x <= high[0] / BLOCK_SIZE; x++)
            draw_small_block(&r->small, &r->canvas, r->canvas.planes,
                             visited                ? DRAW_VISITED
                             : r->canvas.depth_only ? DRAW_DEPTH
                                                    : DRAW_OPAQUE,
                             r->canvas.bins->view->samples,
                             (uint32_t)((p->slot + lane) << 8 | y << 4 | x));
}

static void draw_clipped_face(Rasterizer *r, const Draw *draw, int32_t face, int32_t triangle,
                              bool visited) {
    const View *view = r->canvas.bins->view;
    Polygon polygon = bins_clipped_face(r->canvas.bins, r->canvas.object, (uint32_t)face);
    for (int first = 0; first < polygon.count - 2; first += LANES) {
        Placed p = {.t = polygon_fan(view, draw, &polygon, first), .triangle = splat_int(triangle)};
        place_in_tile(r, &p);
        for (uint32_t lanes = mask_bits(p.small | p.large); lanes; lanes &= lanes - 1)
            draw_lane(r, &p, first_bit(lanes), visited);
    }
}

/* The slow path: large, clipped and visited faces, one at a time and in order. */
static NOINLINE void draw_singly(Rasterizer *r, const Draw *draw, const int32_t *faces,
                                 uint32_t lanes, bool visited) {
    int32_t first_triangle = r->canvas.first_triangle;
    while (lanes) {
        Placed p;
        p.t = project_faces(r->canvas.bins->view, draw, load_int(faces), mask_from_bits(lanes));
        p.triangle = load_int(faces) + first_triangle;
        place_in_tile(r, &p);
        uint32_t clipped = mask_bits(p.t.needs_clipping);
        lanes &= clipped | mask_bits(p.small | p.large);
        for (; lanes && !(clipped & lanes & -lanes); lanes &= lanes - 1)
            draw_lane(r, &p, first_bit(lanes), visited);
        /* Clipping can reuse the slots, so any later lanes are set up again. */
        for (; clipped & lanes & -lanes; lanes &= lanes - 1)
            draw_clipped_face(r, draw, faces[first_bit(lanes)], p.triangle[first_bit(lanes)],
                              visited);
    }
}

/* Each step is a loop of its own, so that the gathers of several vectors overlap. */
static void draw_opaque_faces(Rasterizer *r, const Draw *draw, const int32_t *faces,
                              uint32_t count) {
    const View view = *r->canvas.bins->view;
    const int32_t first_triangle = r->canvas.first_triangle;
    const size_t vectors = ceil_divide(count, LANES);
    vint corners[STAGED_VECTORS][3];
    vfloat3 screen[STAGED_VECTORS][3];
    for (size_t v = 0; v < vectors; v++)
        gather_corners(draw->mesh, (const vint *)faces + v, corners[v]);
    for (size_t v = 0; v < vectors; v++)
        transform_corners(draw, corners[v], screen[v]);
    for (size_t v = 0; v < vectors; v++) {
        Placed p;
        p.t = project_triangles(&view, draw, screen[v], first_lanes(count - v * LANES));
        p.triangle = load_int(faces + v * LANES) + first_triangle;
        place_in_tile(r, &p);
        if (any(p.small & mask_not(are_tiny(p.low, p.high))))
            queue_blocks(&r->small, &r->canvas, p.slot, p.small, p.low, p.high);
        else if (any(p.small))
            queue_samples(&r->tiny, &r->canvas, &r->small, p.slot, mask_bits(p.small), p.low,
                          p.high);
        uint32_t others = mask_bits(p.large | p.t.needs_clipping);
        if (UNLIKELY(others))
            draw_singly(r, draw, faces + v * LANES, others, false);
    }
}

static void draw_queued_faces(Rasterizer *r) {
    const uint32_t count = r->face_count;
    if (count == 0)
        return;
    const Draw *draw = &r->canvas.bins->draws[r->canvas.object];
    r->canvas.first_triangle = r->canvas.bins->objects->first_triangle[r->canvas.object];
    r->face_count = 0;
    store_int(r->faces + count, splat_int(r->faces[0]));
    if (draw_has_strokes(draw))
        draw_strokes(&r->canvas, r->faces, count);
    else if (draw->blend_mode == BLEND_OPAQUE)
        for (uint32_t first = 0; first < count; first += STAGED_FACES)
            draw_opaque_faces(r, draw, r->faces + first, MIN(count - first, STAGED_FACES));
    else
        for (uint32_t first = 0; first < count; first += LANES)
            draw_singly(r, draw, r->faces + first, mask_bits(first_lanes(count - first)), true);
    flush_visits(&r->canvas);
}

/* Returns false if the task has stopped. */
INLINE bool queue_entry(Rasterizer *r, const BinEntry *entry) {
    if (r->face_count >= QUEUED_FACES || (r->face_count && entry->object != r->canvas.object)) {
        bool was_full = r->face_count >= QUEUED_FACES;
        draw_queued_faces(r);
        if ((was_full || r->canvas.object % 16 == 0) && task_stopped(r->task))
            return false;
    }
    r->canvas.object = entry->object;
    prefetch_faces(r->canvas.bins->draws[entry->object].mesh, entry->first_face);
    UNROLLED for (int first = 0; first < CLUSTER_FACES; first += LANES) {
        uint32_t lanes = (entry->faces >> first) & ALL_LANES;
        store_int(r->faces + r->face_count,
                  compress(lane_index() + (int32_t)(entry->first_face + first), lanes));
        r->face_count += bit_count(lanes);
    }
    return true;
}

void tile_clear(const View *view, Tile tile, bool depth_only) {
    const int blocks = (1 << view->tile_shift) / BLOCK_SIZE;
    const vfloat farthest = splat(view->far_inverse_depth);
    for (int s = 0, samples = view->samples; s < samples; s++) {
        for (int y = 0; y < blocks; y++) {
            for (int vector = block_vector(0, y); vector < block_vector(blocks, y); vector++) {
                tile.planes[s].inverse_depth[vector] = farthest;
                if (!depth_only)
                    tile.planes[s].triangle[vector] = splat_int(NO_TRIANGLE);
            }
        }
    }
}

bool tile_rasterize(const Bins *bins, Tile tile, bool depth_only, Visitor cutout, Task *task) {
    BinReader reader = {.bins = bins, .x = tile.x, .y = tile.y};
    const BinEntry *entry = bins_next(&reader);
    if (!entry)
        return false;
    tile_clear(bins->view, tile, depth_only);
    Rasterizer r;
    start_rasterizer(&r, bins, tile, whole_tile(bins->view), depth_only, cutout, task);
    while (entry && queue_entry(&r, entry))
        entry = bins_next(&reader);
    draw_queued_faces(&r);
    draw_queued_blocks(&r.small, &r.canvas);
    draw_queued_samples(&r.tiny, &r.canvas);
    return true;
}

void tile_visit(const Bins *bins, Tile tile, Window window, const BinEntry *entries, size_t count,
                Visitor visitor, Task *task) {
    Rasterizer r;
    start_rasterizer(&r, bins, tile, window, false, visitor, task);
    r.canvas.only_visits = true;
    for (size_t k = 0; k < count && queue_entry(&r, &entries[k]); k++)
        continue;
    draw_queued_faces(&r);
}
