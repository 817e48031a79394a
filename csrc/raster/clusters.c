#include "raster/clusters.h"

#include <math.h>

#include "scene/mesh_lanes.h"

enum {
    DRAWS_BEFORE_CLUSTERING = 2,
    LEAST_FACES = 2 * CLUSTER_FACES,
    MORTON_BITS = 10, /* per axis; also one digit of the radix sort */
    FACES_PER_JOB = 1 << 14,
    FACES_PER_POLL = 1 << 16,
};

typedef struct {
    const Mesh *source;
    Mesh *twin;
    uint64_t *keys;            /* Morton code << 32 | face */
    uint32_t *original_vertex; /* for each of the twin's */
} Clustering;

/* Puts two zero bits after each bit of the cell number. */
INLINE vint spread_bits(vfloat cell) {
    vint v = to_int(clamp(cell, 0, (1 << MORTON_BITS) - 1));
    v = (v | v << 16) & 0x030000FF;
    v = (v | v << 8) & 0x0300F00F;
    v = (v | v << 4) & 0x030C30C3;
    return (v | v << 2) & 0x09249249;
}

static void make_keys(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Clustering *work = context;
    const Box *box = &work->source->bounds;
    float low[3], size = 0;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (float)box->low[axis];
        size = MAX(size, (float)(box->high[axis] - box->low[axis]));
    }
    for (uint32_t first = (uint32_t)begin; first < end; first += LANES) {
        vfloat3 p[3];
        gather_triangles(work->source, run_of(first, (uint32_t)end), p);
        vfloat3 center = scale3(add3(add3(p[0], p[1]), p[2]), splat(1.0f / 3));
        vfloat3 cell = scale3(sub3(center, splat3(low)), splat((1 << MORTON_BITS) / size));
        vint code = spread_bits(cell.x) << 2 | spread_bits(cell.y) << 1 | spread_bits(cell.z);
        for (uint32_t lane = 0; lane < MIN(end - first, LANES); lane++)
            work->keys[first + lane] = (uint64_t)code[lane] << 32 | (first + lane);
    }
}

static bool sort_keys(Clustering *work, Task *task) {
    uint32_t count = work->source->face_count;
    uint64_t *sorted = task_allocate(task, NULL, sizeof *sorted * count);
    for (int shift = 32; sorted && shift < 32 + 3 * MORTON_BITS; shift += MORTON_BITS) {
        uint32_t starts[(1 << MORTON_BITS) + 1] = {0}, digits = (1 << MORTON_BITS) - 1;
        uint64_t *keys = work->keys;
        for (uint32_t k = 0; k < count; k++)
            starts[((keys[k] >> shift) & digits) + 1]++;
        for (uint32_t digit = 0; digit < digits; digit++)
            starts[digit + 1] += starts[digit];
        for (uint32_t k = 0; k < count && (k % FACES_PER_POLL || !task_stopped(task)); k++)
            sorted[starts[(keys[k] >> shift) & digits]++] = keys[k];
        work->keys = sorted;
        sorted = keys;
    }
    memory_free(sorted);
    return !task_stopped(task);
}

/* Splits sorted keys at the highest bit in which they differ, so that no cluster straddles a jump
 * of the Morton curve. Writes the starts if `starts` is not NULL, and returns the new count. */
/* NOLINTNEXTLINE(misc-no-recursion): at most once for each bit of a key */
static uint32_t split_into_clusters(const uint64_t *keys, uint32_t begin, uint32_t end,
                                    uint32_t *starts, uint32_t count) {
    if (end - begin <= CLUSTER_FACES) {
        if (starts)
            starts[count] = begin;
        return count + 1;
    }
    uint64_t bit = 1ull << (63 - __builtin_clzll(keys[begin] ^ keys[end - 1]));
    uint32_t split = begin + (end - begin) / 2;
    if (bit >> 32) {
        split = begin;
        for (uint32_t left = end - begin; left > 1; left -= left / 2)
            split += keys[split + left / 2] & bit ? 0 : left / 2;
        split++;
    }
    count = split_into_clusters(keys, begin, split, starts, count);
    return split_into_clusters(keys, split, end, starts, count);
}

static void copy_faces(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Clustering *work = context;
    for (size_t face = begin; face < end; face++) {
        size_t original = work->twin->original_face[face] = (uint32_t)work->keys[face];
        memcpy(work->twin->faces + 3 * face, work->source->faces + 3 * original,
               sizeof(int32_t[3]));
    }
}

/* Numbers the vertices in order of first use. */
static bool renumber_vertices(Clustering *work, Task *task) {
    Mesh *twin = work->twin;
    size_t size = sizeof(uint32_t) * twin->vertex_count;
    work->original_vertex = task_allocate(task, NULL, size + sizeof(uint32_t));
    uint32_t *number = task_allocate(task, NULL, size), used = 0;
    if (number && work->original_vertex) {
        memset(number, 0xFF, size);
        for (size_t k = 0;
             k < (size_t)3 * twin->face_count && (k % FACES_PER_POLL || !task_stopped(task)); k++) {
            uint32_t original = (uint32_t)twin->faces[k];
            bool is_new = number[original] == UINT32_MAX;
            work->original_vertex[used] = original;
            twin->faces[k] = (int32_t)(number[original] = is_new ? used : number[original]);
            used += is_new;
        }
    }
    twin->vertex_count = used;
    memory_free(number);
    return !task_stopped(task);
}

static void copy_vertices(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Clustering *work = context;
    for (int k = 0; k < ATTRIBUTE_COUNT; k++) {
        const float *from = work->source->attributes[k];
        size_t width = ATTRIBUTE_WIDTH[k];
        for (size_t vertex = begin; from && vertex < end; vertex++)
            for (size_t part = 0; part < width; part++)
                work->twin->attributes[k][width * vertex + part] =
                    from[width * work->original_vertex[vertex] + part];
    }
}

INLINE vmask same_point(vfloat3 a, vfloat3 b) {
    return equal(a.x, b.x) & equal(a.y, b.y) & equal(a.z, b.z);
}

static void measure_cluster(Mesh *mesh, size_t cluster) {
    uint32_t begin = mesh->cluster_start[cluster], end = mesh->cluster_start[cluster + 1];
    vfloat3 low = same3(splat(INFINITY)), high = negate3(low), least_normal = low,
            most_normal = high;
    vfloat3 normals[CLUSTER_FACES / LANES];
    vmask counts[CLUSTER_FACES / LANES];
    vfloat least_area = splat(INFINITY), cosine = splat(1);
    int vectors = 0;
    for (uint32_t first = begin; first < end; first += LANES, vectors++) {
        vfloat3 p[3];
        gather_triangles(mesh, run_of(first, end), p);
        low = min3(low, min3(p[0], min3(p[1], p[2])));
        high = max3(high, max3(p[0], max3(p[1], p[2])));
        /* A face with two equal corners is never drawn. */
        vmask real = counts[vectors] =
            mask_not(same_point(p[0], p[1]) | same_point(p[1], p[2]) | same_point(p[2], p[0]));
        vfloat3 area = cross(sub3(p[1], p[0]), sub3(p[2], p[0]));
        vfloat square = dot(area, area);
        vfloat3 normal = normals[vectors] = normalize(area);
        vmask is_measurable = less(splat(0x1p-120f), square) & less(square, splat(0x1p120f));
        least_area = choose(real, vmin(choose(is_measurable, vsqrt(square), splat(0)), least_area),
                            least_area);
        least_normal = choose3(real, min3(normal, least_normal), least_normal);
        most_normal = choose3(real, max3(normal, most_normal), most_normal);
    }
    const vfloat *lows = &low.x, *highs = &high.x, *least = &least_normal.x, *most = &most_normal.x;
    float middle[3];
    for (int k = 0; k < 3; k++) {
        float from = lowest(lows[k]), to = highest(highs[k]);
        mesh->cluster_columns[CLUSTER_CENTER + k][cluster] = (from + to) / 2;
        mesh->cluster_columns[CLUSTER_EXTENT + k][cluster] = (to - from) / 2;
        middle[k] = lowest(least[k]) + highest(most[k]);
    }
    vfloat3 axis = normalize(splat3(middle));
    for (int k = 0; k < vectors; k++)
        cosine = choose(counts[k], vmin(cosine, dot(axis, normals[k])), cosine);
    mesh->cluster_columns[CLUSTER_AXIS][cluster] = axis.x[0];
    mesh->cluster_columns[CLUSTER_AXIS + 1][cluster] = axis.y[0];
    mesh->cluster_columns[CLUSTER_AXIS + 2][cluster] = axis.z[0];
    /* Widened for rounding. A cone of 90 degrees culls nothing. */
    mesh->cluster_columns[CLUSTER_COSINE][cluster] = MAX(lowest(cosine) - 1e-5f, 0);
    mesh->cluster_columns[CLUSTER_LEAST_AREA][cluster] = lowest(least_area);
}

static void measure_clusters(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    for (size_t cluster = begin; cluster < end; cluster++)
        measure_cluster(((Clustering *)context)->twin, cluster);
}

static bool allocate_twin(Clustering *work, Task *task) {
    const Mesh *source = work->source;
    uint32_t attributes = 0;
    for (int k = 0; k < ATTRIBUTE_COUNT; k++)
        attributes |= source->attributes[k] ? 1u << k : 0;
    Mesh *twin = work->twin = mesh_create(source->vertex_count, source->face_count, attributes);
    if (!twin) {
        task_fail(task, TASK_OUT_OF_MEMORY);
        return false;
    }
    twin->bounds = source->bounds;
    mesh_copy_topology(source, twin);
    size_t count = twin->cluster_count =
        split_into_clusters(work->keys, 0, twin->face_count, NULL, 0);
    twin->original_face = task_allocate(task, NULL, sizeof(uint32_t) * twin->face_count);
    twin->cluster_start = task_allocate(task, NULL, sizeof(uint32_t) * (count + 1));
    float *columns = twin->cluster_columns[0] =
        task_allocate(task, NULL, sizeof(float) * count * CLUSTER_COLUMNS);
    if (task_stopped(task))
        return false;
    for (size_t k = 1; k < CLUSTER_COLUMNS; k++)
        twin->cluster_columns[k] = columns + k * count;
    split_into_clusters(work->keys, 0, twin->face_count, twin->cluster_start, 0);
    twin->cluster_start[count] = twin->face_count;
    return true;
}

bool mesh_will_be_drawn(Mesh *mesh, Team team) {
    if (mesh->face_count < LEAST_FACES || mesh->is_transient || mesh->clustered ||
        atomic_fetch_add(&mesh->times_drawn, 1) != DRAWS_BEFORE_CLUSTERING)
        return true;

    Clustering work = {mesh,
                       .keys = task_allocate(team.task, NULL, sizeof(uint64_t) * mesh->face_count)};
    bool done =
        parallel_ranges(team, mesh->face_count, FACES_PER_JOB, make_keys, &work) &&
        sort_keys(&work, team.task) && allocate_twin(&work, team.task) &&
        parallel_ranges(team, mesh->face_count, FACES_PER_JOB, copy_faces, &work) &&
        renumber_vertices(&work, team.task) &&
        parallel_ranges(team, work.twin->vertex_count, FACES_PER_JOB, copy_vertices, &work) &&
        parallel_ranges(team, work.twin->cluster_count, FACES_PER_JOB / CLUSTER_FACES,
                        measure_clusters, &work);
    memory_free(work.keys);
    memory_free(work.original_vertex);
    Mesh *none = NULL;
    if (!done || !atomic_compare_exchange_strong(&mesh->clustered, &none, work.twin)) {
        mesh_destroy(work.twin);
        mesh->times_drawn = 0;
    }
    return done;
}
