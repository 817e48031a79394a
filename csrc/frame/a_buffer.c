#include "frame/a_buffer.h"

#include <math.h>

#include "frame/cutout.h"

/* Dozens of layers over a whole tile, at one sample. */
enum { USUAL_BYTES = 2 << 20 };

bool a_buffer_create(ABuffer *buffer, int samples, Task *task, Arena *arena) {
    const size_t vector_size = sizeof(Covered) + sizeof(vfloat) * samples + sizeof(Run);
    buffer->samples = samples;
    buffer->capacity = 0;
    return a_buffer_reserve(buffer, USUAL_BYTES / vector_size, task, arena);
}

bool a_buffer_reserve(ABuffer *buffer, size_t count, Task *task, Arena *arena) {
    if (count <= buffer->capacity)
        return true;
    const size_t capacity = MAX(count, 2 * buffer->capacity),
                 depth_size = sizeof(vfloat) * buffer->samples;
    buffer->vectors = task_allocate(task, arena, sizeof(Covered) * capacity);
    buffer->inverse_depth = task_allocate(task, arena, depth_size * capacity);
    buffer->runs = task_allocate(task, arena, sizeof(Run) * capacity);
    buffer->capacity = buffer->vectors && buffer->inverse_depth && buffer->runs ? capacity : 0;
    return buffer->capacity;
}

static void clear(ABuffer *buffer, Window window) {
    const int left = window.x / BLOCK_SIZE, top = window.y / BLOCK_SIZE,
              blocks = window.size / BLOCK_SIZE, samples = buffer->samples;
    buffer->count = buffer->run_count = 0;
    for (size_t k = 0; k < COUNT_OF(buffer->patches); k++)
        buffer->patches[k] = (PatchList){NO_RUN, NO_RUN};
    memset(buffer->is_unsorted, 0, sizeof buffer->is_unsorted);
    for (int y = top; y < top + blocks; y++)
        for (int at = block_vector(left, y) * samples;
             at < block_vector(left + blocks, y) * samples; at++)
            buffer->latest[at] = splat(-INFINITY);
}

INLINE void add_run(ABuffer *buffer, PatchList *list, Run run) {
    const size_t index = buffer->run_count++;
    buffer->runs[index] = run;
    *(list->first_run == NO_RUN ? &list->first_run : &buffer->runs[list->last_run].next) = index;
    list->last_run = index;
    list->vector_count += run.end - run.first;
}

/* Keeps one visit's depths, and notes whether they are in front of what came before. */
INLINE void add_depths(ABuffer *restrict buffer, PatchList *list, const Visits *visits, size_t k,
                       vfloat *restrict to, int samples) {
    const Covered *covered = &visits->vectors[k];
    vfloat *latest = buffer->latest + (size_t)covered->vector * samples;
    uint32_t behind = 0, partial = 0;
    for (int s = 0; s < samples; s++) {
        const uint32_t lanes = covered->covered[s];
        const vfloat inverse_depth = to[s] = visits->inverse_depth[s][k];
        behind |= lanes & ~mask_bits(less(latest[s], inverse_depth));
        latest[s] = lanes == ALL_LANES ? inverse_depth
                                       : choose(mask_from_bits(lanes), inverse_depth, latest[s]);
        partial |= lanes ^ covered->lanes;
    }
    if (behind)
        list->is_unsorted = buffer->is_unsorted[covered->vector] = true;
    if (samples > 1 && partial)
        list->has_edges = true;
}

INLINE bool starts_row(const Covered *covered, size_t count, int samples) {
    if (count < PATCH_ROW_VECTORS || covered->vector % PATCH_ROW_VECTORS)
        return false;
    uint32_t differences = 0;
    UNROLLED for (int k = 0; k < PATCH_ROW_VECTORS; k++) {
        differences |=
            (covered[k].vector ^ (covered->vector + k)) | (covered[k].face ^ covered->face);
        for (int s = 0; s < samples; s++)
            differences |= covered[k].covered[s] ^ ALL_LANES;
    }
    return !differences;
}

/* As add_depths, for a row. */
INLINE void add_row_depths(ABuffer *restrict buffer, PatchList *list, const Visits *visits,
                           size_t first, vfloat *restrict to, int samples) {
    const unsigned vector = visits->vectors[first].vector;
    vfloat *latest = buffer->latest + (size_t)vector * samples;
    vmask in_front = first_lanes(LANES);
    UNROLLED for (int k = 0; k < PATCH_ROW_VECTORS; k++) {
        for (int s = 0; s < samples; s++, latest++, to++) {
            const vfloat inverse_depth = visits->inverse_depth[s][first + k];
            in_front &= less(*latest, inverse_depth);
            *latest = *to = inverse_depth;
        }
    }
    if (all(in_front))
        return;
    list->is_unsorted = true;
    memset(buffer->is_unsorted + vector, true, PATCH_ROW_VECTORS);
}

INLINE void add_visits_as(ABuffer *buffer, uint32_t object, const Visits *visits, int samples) {
    const size_t count = visits->count, first = buffer->count - count;
    vfloat *inverse_depth = buffer->inverse_depth + first * samples;
    memcpy(buffer->vectors + first, visits->vectors, sizeof(Covered) * count);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        const unsigned leader = visits->vectors[begin].vector;
        PatchList *list = &buffer->patches[patch_of_vector(leader)];
        const bool is_row = starts_row(&visits->vectors[begin], count - begin, samples);
        if (is_row) {
            add_row_depths(buffer, list, visits, begin, inverse_depth + begin * samples, samples);
            end += PATCH_ROW_VECTORS;
        } else {
            do
                add_depths(buffer, list, visits, end, inverse_depth + end * samples, samples);
            while (++end < count && in_same_patch(visits->vectors[end].vector, leader));
        }
        add_run(buffer, list, (Run){first + begin, first + end, NO_RUN, object, is_row});
    }
}

static void add_demands(ABuffer *buffer, const Covered *vectors, size_t count) {
    for (size_t k = 0; k < count; k++)
        buffer->demands[vectors[k].vector / BLOCK_VECTORS]++;
}

static NOINLINE void overflow(ABuffer *buffer, const Visits *visits) {
    const size_t earlier = buffer->count - visits->count;
    if (earlier <= buffer->capacity) {
        memset(buffer->demands, 0, sizeof buffer->demands);
        add_demands(buffer, buffer->vectors, earlier);
    }
    add_demands(buffer, visits->vectors, visits->count);
}

size_t a_buffer_demand(const ABuffer *buffer, Window window) {
    size_t demand = 0;
    for (int y = window.y; y < window.y + window.size; y += BLOCK_SIZE)
        for (int x = window.x; x < window.x + window.size; x += BLOCK_SIZE)
            demand += buffer->demands[y / BLOCK_SIZE * TILE_BLOCKS + x / BLOCK_SIZE];
    return demand;
}

typedef struct {
    ABuffer *buffer;
    const Bins *bins;
    const SamplePlane *planes;
} Filling;

static void add_visits(void *context, uint32_t object, Visits *visits) {
    const Filling *filling = context;
    ABuffer *buffer = filling->buffer;
    if (buffer->has_solid_parts)
        drop_solid_fragments(filling->bins, filling->planes, object, visits);
    buffer->count += visits->count;
    if (buffer->count > buffer->capacity)
        overflow(buffer, visits);
    else if (buffer->samples == 1)
        add_visits_as(buffer, object, visits, 1);
    else
        add_visits_as(buffer, object, visits, buffer->samples);
}

bool a_buffer_fill(ABuffer *buffer, const Bins *bins, Tile tile, Window window,
                   const TileFaces *faces, Task *task) {
    Filling filling = {buffer, bins, tile.planes};
    clear(buffer, window);
    tile_visit(bins, tile, window, faces->entries, faces->count, (Visitor){add_visits, &filling},
               task);
    return buffer->count <= buffer->capacity;
}
