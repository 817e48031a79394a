#include "scene/creases.h"

#include <math.h>
#include <string.h>

#include "scene/geometry.h"

/* 40 degrees: a 45 degree chamfer stays sharp, and a ten-sided tube looks round. */
static const double CREASE_COSINE = 0.766;
/* Even within a smoothing group, the two sides of a sheet must not cancel out. */
static const double FOLD_COSINE = -0.999;
/* Bounds the time where thousands of faces lie on one edge. */
enum { LONGEST_SEARCH = 256 };
enum { STEPS_PER_POLL = 1 << 12 };

/* A point is the first vertex at a position, since files repeat vertices along UV seams. */
typedef struct {
    int32_t *point;      /* of each vertex */
    int32_t *start;      /* of each point's corners in `around`, with one more for the end */
    int32_t *around;     /* the corners, ordered by point */
    double (*facing)[3]; /* each face's unit normal, or zero */
} Topology;

/* The condition of a long loop. Once it fails early, every later loop ends at once. */
static bool goes_on(const Surface *surface, int32_t step, int32_t end) {
    return step < end && (step % STEPS_PER_POLL || !task_stopped(surface->task));
}

static int32_t next_corner(int32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

/* Edge k leads from the face's corner k to the next. `area` is the normal times twice the area. */
static void measure_face(const Surface *surface, int32_t first, double edges[3][3],
                         double area[3]) {
    for (int32_t corner = first; corner < first + 3; corner++) {
        const float *from = surface->positions[surface->corners[corner]];
        const float *to = surface->positions[surface->corners[next_corner(corner)]];
        for (int axis = 0; axis < 3; axis++)
            edges[corner - first][axis] = (double)to[axis] - from[axis];
    }
    cross_product(edges[0], edges[1], area);
}

static void normalize(double vector[3]) {
    double length = sqrt(dot_product(vector, vector));
    double scale = length > 0 ? 1 / length : 0;
    for (int axis = 0; axis < 3; axis++)
        vector[axis] *= scale;
}

static uint64_t hash_position(const float position[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        float value = position[axis] + 0.0f; /* makes -0 into 0 */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits) * 0x9e3779b97f4a7c15u; /* 2^64 over the golden ratio */
        hash ^= hash >> 32;
    }
    return hash;
}

static bool same_position(const float a[3], const float b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool weld(const Surface *surface, int32_t *point) {
    size_t size = 2;
    while (size < 2 * (size_t)surface->vertex_count)
        size *= 2;
    int32_t *table = memory_allocate(size * sizeof *table);
    if (!table)
        return false;
    memset(table, -1, size * sizeof *table);
    for (int32_t vertex = 0; goes_on(surface, vertex, surface->vertex_count); vertex++) {
        const float *position = surface->positions[vertex];
        size_t slot = hash_position(position) & (size - 1);
        while (table[slot] >= 0 && !same_position(surface->positions[table[slot]], position))
            slot = (slot + 1) & (size - 1);
        if (table[slot] < 0)
            table[slot] = vertex;
        point[vertex] = table[slot];
    }
    memory_free(table);
    return true;
}

static void describe(const Surface *surface, Topology *topology) {
    int32_t *start = topology->start;
    memset(start, 0, ((size_t)surface->vertex_count + 1) * sizeof *start);
    for (int32_t corner = 0; goes_on(surface, corner, surface->corner_count); corner++)
        start[topology->point[surface->corners[corner]]]++;
    for (int32_t point = 0; goes_on(surface, point, surface->vertex_count); point++)
        start[point + 1] += start[point];
    for (int32_t corner = 0; goes_on(surface, corner, surface->corner_count); corner++)
        topology->around[--start[topology->point[surface->corners[corner]]]] = corner;
    for (int32_t first = 0; goes_on(surface, first, surface->corner_count); first += 3) {
        double edges[3][3];
        measure_face(surface, first, edges, topology->facing[first / 3]);
        normalize(topology->facing[first / 3]);
    }
}

static bool is_smooth(const Surface *surface, const Topology *topology, int32_t a, int32_t b) {
    int32_t group = surface->groups ? surface->groups[a] : SMOOTH_BY_ANGLE;
    if (surface->groups && (group == SMOOTH_NEVER || group != surface->groups[b]))
        return false;
    const double *ours = topology->facing[a], *theirs = topology->facing[b];
    bool have_area = dot_product(ours, ours) > 0 && dot_product(theirs, theirs) > 0;
    return have_area &&
           dot_product(ours, theirs) > (group == SMOOTH_BY_ANGLE ? CREASE_COSINE : FOLD_COSINE);
}

/* `links` is a union-find forest in which every link leads to a lower corner. */
static int32_t find_root(int32_t *links, int32_t corner) {
    while (links[corner] != corner) {
        links[corner] = links[links[corner]];
        corner = links[corner];
    }
    return corner;
}

static void join(int32_t *links, int32_t a, int32_t b) {
    a = find_root(links, a);
    b = find_root(links, b);
    links[a > b ? a : b] = a > b ? b : a;
}

/* Joins the corners at both ends of the edge that leaves `corner` with those across it. */
static void join_across(const Surface *surface, const Topology *topology, int32_t corner,
                        int32_t *links) {
    const int32_t *start = topology->start;
    int32_t from = topology->point[surface->corners[corner]];
    int32_t to = topology->point[surface->corners[next_corner(corner)]];
    /* An edge is met from both sides. Searching around its quieter end keeps a hub linear. */
    int32_t excess = (start[to + 1] - start[to]) - (start[from + 1] - start[from]);
    if (excess > 0 || (excess == 0 && to >= from))
        return;
    for (int32_t k = start[to]; k < start[to + 1] && k - start[to] < LONGEST_SEARCH; k++) {
        int32_t other = topology->around[k];
        if (topology->point[surface->corners[next_corner(other)]] == from &&
            is_smooth(surface, topology, corner / 3, other / 3)) {
            join(links, corner, next_corner(other));
            join(links, next_corner(corner), other);
        }
    }
}

static int32_t number_fans(const Surface *surface, const Topology *topology, int32_t *links) {
    for (int32_t corner = 0; goes_on(surface, corner, surface->corner_count); corner++)
        links[corner] = corner;
    for (int32_t corner = 0; goes_on(surface, corner, surface->corner_count); corner++)
        join_across(surface, topology, corner, links);
    /* The corner that a link leads to is lower, so it already holds its fan's number. */
    int32_t count = 0;
    for (int32_t corner = 0; goes_on(surface, corner, surface->corner_count); corner++)
        links[corner] = links[corner] == corner ? count++ : links[links[corner]];
    return count;
}

int32_t creases_find_fans(const Surface *surface, int32_t *fans) {
    size_t vertices = (size_t)surface->vertex_count, corners = (size_t)surface->corner_count;
    Topology topology = {
        .point = memory_allocate(vertices * sizeof(int32_t)),
        .start = memory_allocate((vertices + 1) * sizeof(int32_t)),
        .around = memory_allocate(corners * sizeof(int32_t)),
        .facing = memory_allocate(corners / 3 * sizeof(double[3])),
    };
    int32_t count = -1;
    if (topology.point && topology.start && topology.around && topology.facing &&
        weld(surface, topology.point)) {
        describe(surface, &topology);
        count = number_fans(surface, &topology, fans);
    }
    memory_free(topology.point);
    memory_free(topology.start);
    memory_free(topology.around);
    memory_free(topology.facing);
    return count;
}

/* Abramowitz and Stegun 4.4.45, within 7e-5. The C library's acos differs between machines. */
static double arc_cosine(double cosine) {
    double x = fmin(fabs(cosine), 1);
    double acute = sqrt(1 - x) * (1.5707288 + x * (-0.2121144 + x * (0.0742610 - 0.0187293 * x)));
    return cosine < 0 ? 3.141592653589793 - acute : acute;
}

/* Weighting by area keeps a large face flat beside a fillet; by angle, hides the triangulation. */
void creases_sum_normals(const Surface *surface, const int32_t *fans, double (*normals)[3]) {
    for (int32_t first = 0; goes_on(surface, first, surface->corner_count); first += 3) {
        double edges[3][3], area[3];
        measure_face(surface, first, edges, area);
        for (int k = 0; k < 3; k++)
            normalize(edges[k]);
        for (int k = 0; k < 3; k++) {
            double angle = arc_cosine(-dot_product(edges[k], edges[(k + 2) % 3]));
            for (int axis = 0; axis < 3; axis++)
                normals[fans[first + k]][axis] += angle * area[axis];
        }
    }
}
