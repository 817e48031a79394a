#include "scene/creases.h"

#include <string.h>

#include "scene/geometry.h"

/* 40 degrees: a 45 degree chamfer stays sharp, and a ten-sided tube looks round. */
static const double CREASE_COSINE = 0.766;
/* Even within a smoothing group, the two sides of a sheet must not cancel out. */
static const double FOLD_COSINE = -0.999;
/* Bounds the time where thousands of faces lie on one edge. */
enum { LONGEST_SEARCH = 256 };

/* A point is the first vertex at a position, since files repeat vertices along UV seams. */
typedef struct {
    int32_t *point;      /* of each vertex */
    int32_t *start;      /* of each point's corners in `around`, with one more for the end */
    int32_t *around;     /* the corners, ordered by point */
    double (*facing)[3]; /* each face's unit normal, or zero */
    const int32_t *groups;
} Adjacency;

static void describe(const Surface *surface, Adjacency *adjacency) {
    int32_t *start = adjacency->start;
    memset(start, 0, ((size_t)surface->vertex_count + 1) * sizeof *start);
    for (int32_t corner = 0; surface_goes_on(surface, corner, surface->corner_count); corner++)
        start[adjacency->point[surface->corners[corner]]]++;
    for (int32_t point = 0; surface_goes_on(surface, point, surface->vertex_count); point++)
        start[point + 1] += start[point];
    for (int32_t corner = 0; surface_goes_on(surface, corner, surface->corner_count); corner++)
        adjacency->around[--start[adjacency->point[surface->corners[corner]]]] = corner;
    for (int32_t first = 0; surface_goes_on(surface, first, surface->corner_count); first += 3)
        surface_facing(surface, first, adjacency->facing[first / 3]);
}

static bool is_smooth(const Adjacency *adjacency, int32_t a, int32_t b) {
    int32_t group = adjacency->groups ? adjacency->groups[a] : SMOOTH_BY_ANGLE;
    if (adjacency->groups && (group == SMOOTH_NEVER || group != adjacency->groups[b]))
        return false;
    const double *ours = adjacency->facing[a], *theirs = adjacency->facing[b];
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
static void join_across(const Surface *surface, const Adjacency *adjacency, int32_t corner,
                        int32_t *links) {
    const int32_t *start = adjacency->start;
    int32_t from = adjacency->point[surface->corners[corner]];
    int32_t to = adjacency->point[surface->corners[next_corner(corner)]];
    /* An edge is met from both sides. Searching around its quieter end keeps a hub linear. */
    int32_t excess = (start[to + 1] - start[to]) - (start[from + 1] - start[from]);
    if (excess > 0 || (excess == 0 && to >= from))
        return;
    for (int32_t k = start[to]; k < start[to + 1] && k - start[to] < LONGEST_SEARCH; k++) {
        int32_t other = adjacency->around[k];
        if (adjacency->point[surface->corners[next_corner(other)]] == from &&
            is_smooth(adjacency, corner / 3, other / 3)) {
            join(links, corner, next_corner(other));
            join(links, next_corner(corner), other);
        }
    }
}

static int32_t number_fans(const Surface *surface, const Adjacency *adjacency, int32_t *links) {
    for (int32_t corner = 0; surface_goes_on(surface, corner, surface->corner_count); corner++)
        links[corner] = corner;
    for (int32_t corner = 0; surface_goes_on(surface, corner, surface->corner_count); corner++)
        join_across(surface, adjacency, corner, links);
    /* The corner that a link leads to is lower, so it already holds its fan's number. */
    int32_t count = 0;
    for (int32_t corner = 0; surface_goes_on(surface, corner, surface->corner_count); corner++)
        links[corner] = links[corner] == corner ? count++ : links[links[corner]];
    return count;
}

int32_t creases_find_fans(const Surface *surface, const int32_t *groups, int32_t *fans) {
    size_t vertices = (size_t)surface->vertex_count, corners = (size_t)surface->corner_count;
    Adjacency adjacency = {
        .point = memory_allocate(vertices * sizeof(int32_t)),
        .start = memory_allocate((vertices + 1) * sizeof(int32_t)),
        .around = memory_allocate(corners * sizeof(int32_t)),
        .facing = memory_allocate(corners / 3 * sizeof(double[3])),
        .groups = groups,
    };
    int32_t count = -1;
    if (adjacency.point && adjacency.start && adjacency.around && adjacency.facing &&
        surface_weld(surface, adjacency.point)) {
        describe(surface, &adjacency);
        count = number_fans(surface, &adjacency, fans);
    }
    memory_free(adjacency.point);
    memory_free(adjacency.start);
    memory_free(adjacency.around);
    memory_free(adjacency.facing);
    return count;
}
