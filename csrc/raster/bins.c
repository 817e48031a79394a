#include "raster/bins.h"

#include "raster/cluster_cull.h"
#include "raster/strokes.h"

enum {
    MOST_TILES_LISTED = 16, /* a wider entry goes to the shared list */
    MOST_CLUSTER_TILES = 6, /* a wider cluster is binned face by face */
    MOST_TILES_TRACED = 40, /* columns plus rows, of a line that is binned only where it goes */
    CHUNKS_PER_SLAB = 64,
    /* Work is counted in faces, or in clusters, each of which costs about as much to bin. */
    UNITS_PER_JOB = 256,
};

typedef struct {
    Bins *bins;
    Task *task;
    Arena *arena;
} Binning;

/* One job's place in the work. */
typedef struct {
    const Binning *shared;
    const View *view;
    const Draw *draw;
    uint32_t object;
    WorkerBins *own;
} Binner;

static NOINLINE bool start_chunk(const Binner *binner, BinChunk **list) {
    WorkerBins *own = binner->own;
    if (own->spare == own->spare_end) {
        BinChunk *slab = task_allocate(binner->shared->task, binner->shared->arena,
                                       CHUNKS_PER_SLAB * sizeof *slab);
        if (!slab)
            return false;
        own->spare = slab;
        own->spare_end = slab + CHUNKS_PER_SLAB;
    }
    BinChunk *chunk = own->spare++;
    chunk->next = *list;
    chunk->count = 0;
    *list = chunk;
    return true;
}

INLINE void append(const Binner *binner, size_t list_index, BinEntry entry) {
    BinChunk **list = &binner->own->lists[list_index];
    if ((*list && (*list)->count < CHUNK_ENTRIES) || start_chunk(binner, list))
        (*list)->entries[(*list)->count++] = entry;
}

/* Tile rectangles are packed as the bytes low x, low y, high x, high y. */
INLINE vint tile_rectangles(const View *view, const vint low[2], const vint high[2]) {
    int shift = view->tile_shift;
    return (vint)((vuint)low[0] >> shift | (vuint)low[1] >> shift << 8 |
                  (vuint)high[0] >> shift << 16 | (vuint)high[1] >> shift << 24);
}

INLINE BinEntry make_entry(const Binner *binner, uint32_t first_face, uint32_t faces,
                           uint32_t tiles) {
    return (BinEntry){binner->object,
                      first_face,
                      faces,
                      {(uint8_t)tiles, (uint8_t)(tiles >> 8)},
                      {(uint8_t)(tiles >> 16), (uint8_t)(tiles >> 24)}};
}

INLINE int tiles_touched(BinEntry entry) {
    return (entry.high[0] - entry.low[0] + 1) * (entry.high[1] - entry.low[1] + 1);
}

INLINE void add_entry(const Binner *binner, BinEntry entry) {
    if (UNLIKELY(tiles_touched(entry) > MOST_TILES_LISTED)) {
        append(binner, view_tile_count(binner->view), entry);
        return;
    }
    for (size_t y = entry.low[1]; y <= entry.high[1]; y++)
        for (size_t x = entry.low[0]; x <= entry.high[0]; x++)
            append(binner, y * binner->view->tiles[0] + x, entry);
}

static void bin_clipped_face(const Binner *binner, uint32_t face) {
    Polygon polygon = clip_face(binner->view, binner->draw, face);
    vint low[2] = {splat_int(INT32_MAX), splat_int(INT32_MAX)},
         high[2] = {splat_int(-1), splat_int(-1)};
    for (int first = 0; first < polygon.count - 2; first += LANES) {
        Triangles fan = polygon_fan(binner->view, binner->draw, &polygon, first);
        for (uint32_t lanes = mask_bits(fan.drawable); lanes; lanes &= lanes - 1) {
            for (int axis = 0; axis < 2; axis++) {
                low[axis] = imin(low[axis], splat_int(fan.low[axis][first_bit(lanes)]));
                high[axis] = imax(high[axis], splat_int(fan.high[axis][first_bit(lanes)]));
            }
        }
    }
    if (high[0][0] < 0)
        return;
    const BinEntry entry =
        make_entry(binner, face, 1, (uint32_t)tile_rectangles(binner->view, low, high)[0]);
    add_entry(binner, entry);
    WorkerBins *own = binner->own;
    if (tiles_touched(entry) > MOST_CLUSTER_TILES && own->clipped_count < KEPT_POLYGONS)
        own->clipped[own->clipped_count++] = (ClippedFace){binner->object, face, polygon};
}

Polygon bins_clipped_face(const Bins *bins, uint32_t object, uint32_t face) {
    for (const WorkerBins *own = bins->workers; own < bins->workers + bins->worker_count; own++)
        for (const ClippedFace *kept = own->clipped; kept < own->clipped + own->clipped_count;
             kept++)
            if (kept->face == face && kept->object == object)
                return kept->polygon;
    return clip_face(bins->view, &bins->draws[object], face);
}

/* Neighbouring faces mostly touch the same tiles, and then share an entry. */
INLINE void add_faces(const Binner *binner, uint32_t first, vmask drawable, const vint low[2],
                      const vint high[2]) {
    vint rectangles = tile_rectangles(binner->view, low, high);
    const uint32_t *each = lanes_in_memory(&rectangles);
    for (uint32_t left = mask_bits(drawable); left;) {
        uint32_t tiles = each[first_bit(left)];
        uint32_t alike = left & mask_bits(int_equal(rectangles, splat_int((int32_t)tiles)));
        add_entry(binner, make_entry(binner, first, alike, tiles));
        left ^= alike;
    }
}

static void bin_triangles(const Binner *binner, uint32_t begin, uint32_t end) {
    for (uint32_t first = begin; first < end; first += LANES) {
        vint faces = run_of(first, end);
        Triangles t = project_faces(binner->view, binner->draw, faces, first_lanes(end - first));
        add_faces(binner, first, t.drawable, t.low, t.high);
        for (uint32_t left = mask_bits(t.needs_clipping); UNLIKELY(left); left &= left - 1)
            bin_clipped_face(binner, first + first_bit(left));
    }
}

/* The lines that cross several rows and columns of tiles, and so miss most of their box. */
INLINE vmask are_worth_tracing(const Binner *binner, const Strokes *s) {
    const int shift = binner->view->tile_shift;
    const vint across = (s->high[0] >> shift) - (s->low[0] >> shift),
               down = (s->high[1] >> shift) - (s->low[1] >> shift);
    const bool is_thin = binner->draw->mesh->stroke_width < (float)(1 << shift) / 2;
    return s->drawable & int_less(splat_int(1), imin(across, down)) &
           int_less(across + down, splat_int(is_thin ? MOST_TILES_TRACED : 0));
}

static void trace_line(const Binner *binner, const Strokes *s, int lane, uint32_t face) {
    const View *view = binner->view;
    const Stroke line = splat_stroke(&s->stroke, (size_t)lane);
    const int shift = view->tile_shift, right = s->high[0][lane] >> shift;
    const float half = (float)(1 << shift) / 2;
    for (int y = s->low[1][lane] >> shift; y <= s->high[1][lane] >> shift; y++) {
        for (int first = s->low[0][lane] >> shift; first <= right; first += LANES) {
            const vfloat x = to_float(((lane_index() + first) << shift) - view->middle[0]);
            const vmask touched =
                first_lanes((uint32_t)(right - first + 1)) &
                line_may_touch(&line, x + half,
                               splat((float)((y << shift) - view->middle[1]) + half), half);
            for (uint32_t left = mask_bits(touched); left; left &= left - 1)
                append(binner, (size_t)y * view->tiles[0] + first + first_bit(left),
                       (BinEntry){binner->object, face, 1});
        }
    }
}

static void bin_strokes(const Binner *binner, uint32_t begin, uint32_t end) {
    for (uint32_t first = begin; first < end; first += LANES) {
        const Strokes s = project_strokes(binner->view, binner->draw, run_of(first, end),
                                          first_lanes(end - first));
        const vmask traced = are_worth_tracing(binner, &s);
        add_faces(binner, first, s.drawable ^ traced, s.low, s.high);
        for (uint32_t left = mask_bits(traced); UNLIKELY(left); left &= left - 1)
            trace_line(binner, &s, first_bit(left), first + first_bit(left));
    }
}

static void bin_faces(const Binner *binner, uint32_t begin, uint32_t end) {
    (draw_has_strokes(binner->draw) ? bin_strokes : bin_triangles)(binner, begin, end);
}

/* A cluster is binned whole, without reading its faces. */
static void bin_clusters(const Binner *binner, uint32_t begin, uint32_t end) {
    ClusterCulling culling = cluster_culling(binner->view, binner->draw);
    for (uint32_t first = begin; first < end; first += LANES) {
        ClusterBounds bounds = bound_clusters(binner->view, binner->draw, &culling, first);
        vint all_rectangles = tile_rectangles(binner->view, bounds.low, bounds.high);
        const uint32_t *rectangles = lanes_in_memory(&all_rectangles),
                       bounded = mask_bits(bounds.bounded);
        uint32_t left = mask_bits(first_lanes(end - first) & mask_not(bounds.hidden));
        for (; left; left &= left - 1) {
            int lane = first_bit(left);
            const uint32_t *start = binner->draw->mesh->cluster_start + first + lane;
            uint32_t faces = ~0u >> (CLUSTER_FACES - (start[1] - start[0]));
            BinEntry entry = make_entry(binner, start[0], faces, rectangles[lane]);
            if (((bounded >> lane) & 1) && tiles_touched(entry) <= MOST_CLUSTER_TILES)
                add_entry(binner, entry);
            else
                bin_faces(binner, start[0], start[1]);
        }
    }
}

static void bin_piece(void *context, size_t object, uint32_t begin, uint32_t end, int worker) {
    const Binning *shared = context;
    const Bins *bins = shared->bins;
    Binner binner = {shared, bins->view, &bins->draws[object], (uint32_t)object,
                     &bins->workers[worker]};
    if (!binner.own->lists) {
        size_t size = sizeof(BinChunk *) * (view_tile_count(bins->view) + 1);
        binner.own->lists = (BinChunk **)task_allocate(shared->task, shared->arena, size);
        if (!binner.own->lists)
            return;
        memset((void *)binner.own->lists, 0, size);
    }
    (binner.draw->mesh->cluster_count ? bin_clusters : bin_faces)(&binner, begin, end);
}

bool bins_fill(Bins *bins, bool blended, Team team, Arena *arena) {
    uint32_t count = bins->objects->count;
    size_t *units = task_allocate(team.task, arena, sizeof *units * count), total = 0;
    if (!units)
        return false;
    for (uint32_t k = 0; k < count; k++) {
        const Mesh *mesh = bins->draws[k].mesh;
        const bool blends = bins->draws[k].blend_mode >= BLEND_FADE;
        bool wanted = mesh && (blended ? blends : !blends || bins->objects->items[k].may_be_solid);
        units[k] = !wanted ? 0 : mesh->cluster_count ? mesh->cluster_count : mesh->face_count;
        total += units[k];
    }
    team = team_for(team, total, UNITS_PER_JOB);
    bins->worker_count = total ? team.threads : 0;
    bins->workers = task_allocate(team.task, arena, sizeof(WorkerBins) * team.threads);
    if (!bins->workers)
        return false;
    memset(bins->workers, 0, sizeof(WorkerBins) * team.threads);
    Binning shared = {bins, team.task, arena};
    return parallel_pieces(team, units, count, UNITS_PER_JOB, bin_piece, &shared);
}
