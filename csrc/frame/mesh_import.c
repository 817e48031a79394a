#include "frame/mesh_import.h"

#include <math.h>

#include "scene/mesh_lanes.h"

enum { ROWS_PER_JOB = 1 << 13 };

typedef struct {
    MeshSource *source;
    Mesh *mesh;
    Box bounds[MAX_THREADS];
} Import;

static bool copy_finite(SourceArray from, float *restrict to, size_t begin, size_t end) {
    if (from.is_wide)
        for (size_t k = begin; k < end; k++)
            to[k] = (float)((const double *)from.data)[k];
    else
        memcpy(to + begin, (const float *)from.data + begin, sizeof *to * (end - begin));
    int strays = 0;
    for (size_t k = begin; k < end; k++)
        strays |= !(fabsf(to[k]) < INFINITY);
    return !strays;
}

/* Leaves alone what is of unit length already, so that a mesh survives pickling bit for bit. */
static void normalize_rows(float *rows, size_t begin, size_t end) {
    for (size_t first = begin; first < end; first += LANES) {
        vint last = splat_int((int32_t)(end - first - 1));
        /* The fourth float of the last row belongs to another job, so it is not touched. */
        float copy[3 * LANES + 1] = {0};
        const float *from = rows + 3 * first;
        if (end - first <= LANES)
            from = memcpy(copy, from, sizeof(float[3]) * (end - first));
        vint indices = imin(lane_index(), last);
        vfloat3 v = gather3(from, &indices);
        vmask is_unit = less(vabs(dot(v, v) - 1.0f), splat(1e-6f));
        if (all(is_unit))
            continue;
        vfloat3 size = abs3(v);
        vfloat largest = vmax(vmax(size.x, size.y), size.z);
        vfloat3 scaled = {v.x / largest, v.y / largest, v.z / largest};
        vfloat square = dot(scaled, scaled);
        vfloat3 unit =
            choose3(less(splat(0), square), scale3(scaled, 1.0f / vsqrt(square)), same3(splat(0)));
        store_rows3(rows + 3 * first, choose3(is_unit, v, unit), (uint32_t)(end - first));
    }
}

static void copy_vertices(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Import *import = context;
    for (int k = 0; k < ATTRIBUTE_COUNT; k++) {
        SourceArray from = import->source->attributes[k];
        size_t width = ATTRIBUTE_WIDTH[k];
        if (from.data &&
            !copy_finite(from, import->mesh->attributes[k], begin * width, end * width))
            import->source->not_finite |= 1u << k;
        if (from.data && k == ATTRIBUTE_NORMAL)
            normalize_rows(import->mesh->attributes[k], begin, end);
    }
    if (import->mesh->lacks_normals && !import->mesh->is_transient)
        memset(import->mesh->attributes[ATTRIBUTE_NORMAL] + 3 * begin, 0,
               sizeof(float[3]) * (end - begin));
}

/* Each face takes the next vertices, and repeats its last if it needs fewer than three. */
static void number_corners(Mesh *mesh, size_t begin, size_t end) {
    const size_t used = VERTICES_PER_FACE[mesh->topology];
    for (size_t face = begin; face < end; face++)
        UNROLLED for (size_t k = 0; k < 3; k++) mesh->faces[3 * face + k] =
            (int32_t)(used * face + MIN(k, used - 1));
}

static bool copy_indices(SourceArray from, int32_t *restrict to, size_t begin, size_t end,
                         uint32_t limit) {
    uint64_t high_bits = 0;
    if (from.is_wide) {
        for (size_t k = begin; k < end; k++) {
            uint64_t index = ((const uint64_t *)from.data)[k];
            high_bits |= index;
            to[k] = (int32_t)index;
        }
    } else {
        memcpy(to + begin, (const int32_t *)from.data + begin, sizeof *to * (end - begin));
    }
    uint32_t highest_index = 0;
    for (size_t k = begin; k < end; k++)
        highest_index = MAX(highest_index, (uint32_t)to[k]);
    return high_bits >> 32 == 0 && highest_index < limit;
}

/* A corner in each lane. Nothing past `end` is read, since another job may be writing it. */
static void bound_faces(const Mesh *mesh, size_t begin, size_t end, Box *bounds) {
    const int32_t *corners = mesh->faces + 3 * begin;
    const uint32_t count = (uint32_t)(3 * (end - begin));
    vfloat3 low = same3(splat(INFINITY)), high = negate3(low);
    for (uint32_t first = 0; first < count; first += LANES) {
        const vint vertices = first + LANES <= count
                                  ? load_int(corners + first)
                                  : as_int(gather((const float *)corners, run_of(first, count)));
        const vfloat3 position = gather3(mesh->attributes[ATTRIBUTE_POSITION], &vertices);
        low = min3(low, position), high = max3(high, position);
    }
    box_add_box(bounds, &(Box){{lowest(low.x), lowest(low.y), lowest(low.z)},
                               {highest(high.x), highest(high.y), highest(high.z)}});
}

static void copy_faces(void *context, size_t begin, size_t end, int worker) {
    Import *import = context;
    Mesh *mesh = import->mesh;
    if (!mesh->is_transient && !import->source->faces.data)
        number_corners(mesh, begin, end);
    if (mesh->is_transient || !import->source->faces.data ||
        copy_indices(import->source->faces, mesh->faces, 3 * begin, 3 * end, mesh->vertex_count))
        bound_faces(mesh, begin, end, &import->bounds[worker]);
    else
        import->source->has_bad_index = true;
}

static void normalize_normals(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    normalize_rows(((Mesh *)context)->attributes[ATTRIBUTE_NORMAL], begin, end);
}

/* One thread sums the faces in order, so the rounding never varies. */
static bool compute_normals(Team team, Mesh *mesh) {
    float *normals = mesh->attributes[ATTRIBUTE_NORMAL];
    memset(normals, 0, sizeof(float[3]) * mesh->vertex_count);
    for (uint32_t first = 0; first < mesh->face_count; first += LANES) {
        if (first % ROWS_PER_JOB == 0 && task_stopped(team.task))
            return false;
        vfloat3 p[3];
        gather_triangles(mesh, run_of(first, mesh->face_count), p);
        vfloat3 area = cross(sub3(p[1], p[0]), sub3(p[2], p[0]));
        for (size_t lane = 0; lane < MIN(mesh->face_count - first, LANES); lane++) {
            UNROLLED for (int k = 0; k < 3; k++) {
                float *sum = normals + (size_t)3 * mesh->faces[3 * (first + lane) + k];
                sum[0] += area.x[lane];
                sum[1] += area.y[lane];
                sum[2] += area.z[lane];
            }
        }
    }
    return parallel_ranges(team, mesh->vertex_count, ROWS_PER_JOB, normalize_normals, mesh);
}

static void measure_alpha(Mesh *mesh) {
    const float *colors = mesh->attributes[ATTRIBUTE_COLOR];
    Range alpha = {INFINITY, -INFINITY};
    for (size_t k = 0; k < mesh->vertex_count; k++)
        range_add(&alpha, colors[4 * k + 3]);
    mesh->alpha = alpha;
}

bool import_mesh(Team team, MeshSource *source, Mesh *mesh) {
    Import import;
    import.source = source;
    import.mesh = mesh;
    mesh->bounds = EMPTY_BOX;
    for (int worker = 0; worker < team.threads; worker++)
        import.bounds[worker] = EMPTY_BOX;
    if (!parallel_ranges(team, mesh->vertex_count, ROWS_PER_JOB, copy_vertices, &import) ||
        !parallel_ranges(team, mesh->face_count, ROWS_PER_JOB, copy_faces, &import))
        return false;
    for (int worker = 0; worker < team.threads; worker++)
        box_add_box(&mesh->bounds, &import.bounds[worker]);
    for (int axis = 0; axis < 3; axis++) { /* which zero came first depends on scheduling */
        mesh->bounds.low[axis] += 0.0;
        mesh->bounds.high[axis] += 0.0;
    }
    if (source->attributes[ATTRIBUTE_COLOR].data)
        measure_alpha(mesh);
    bool is_finished = source->has_bad_index || source->keeps_normals || mesh->lacks_normals ||
                       source->attributes[ATTRIBUTE_NORMAL].data;
    return is_finished || compute_normals(team, mesh);
}
