#include "raster/clip.h"

#include <math.h>

/* Inside the guard band by more than rounding can carry a new corner. */
static const double CLIP_LIMIT = GUARD_BAND - 4 * SUBPIXELS;

typedef struct {
    int count;
    double corner[MAX_POLYGON_CORNERS][3];
} Outline;

/* Those between are the guard band's sides. Triangles leave the far plane to the depth test. */
enum { NEAR_PLANE = 0, FAR_PLANE = 5 };

/* Positive is inside. */
static double plane_distance(const View *view, int plane, const double p[3]) {
    if (plane == NEAR_PLANE || plane == FAR_PLANE)
        return plane == NEAR_PLANE ? p[2] - view->near_depth : view->far_depth - p[2];
    double coordinate = p[plane / 3];
    return CLIP_LIMIT * (view->orthographic ? 1 : p[2]) + (plane % 2 ? coordinate : -coordinate);
}

static bool crosses_plane(const View *view, int plane, const Outline *outline) {
    bool crosses = false;
    for (int k = 0; k < outline->count; k++)
        crosses |= plane_distance(view, plane, outline->corner[k]) < 0;
    return crosses;
}

/* Always from the inner end, so both triangles on an edge get the same point. */
static void find_crossing(const View *view, int plane, const double inner[3], const double outer[3],
                          double crossing[3]) {
    const double inside = plane_distance(view, plane, inner);
    const double t = inside / (inside - plane_distance(view, plane, outer));
    for (int axis = 0; axis < 3; axis++)
        crossing[axis] = inner[axis] + t * (outer[axis] - inner[axis]);
    if (plane == NEAR_PLANE)
        crossing[2] = view->near_depth;
}

/* Sutherland and Hodgman, "Reentrant polygon clipping", 1974. */
static Outline clip_to_plane(const View *view, int plane, const Outline *outline) {
    Outline kept = {0};
    for (int k = 0; k < outline->count && kept.count + 2 <= MAX_POLYGON_CORNERS; k++) {
        const double *ends[2] = {outline->corner[k], outline->corner[(k + 1) % outline->count]};
        double distance[2] = {plane_distance(view, plane, ends[0]),
                              plane_distance(view, plane, ends[1])};
        if (distance[0] >= 0)
            memcpy(kept.corner[kept.count++], ends[0], sizeof kept.corner[0]);
        if ((distance[0] >= 0) == (distance[1] >= 0))
            continue;
        const int in = distance[1] >= 0;
        find_crossing(view, plane, ends[in], ends[!in], kept.corner[kept.count++]);
    }
    return kept;
}

/* Whether the eye lies in a face's plane, as far as rounding can tell. The face then covers
 * nothing, but with no near plane to cut it, that rounding could spread it over half the image. */
static bool is_edge_on(const Draw *draw, uint32_t face, const Outline *outline) {
    const vint faces = splat_int((int32_t)face);
    vint corners[3];
    vfloat3 given[3];
    gather_corners(draw->mesh, &faces, corners);
    gather_positions(draw->mesh, corners, given);
    const vfloat3 size = max3(max3(abs3(given[0]), abs3(given[1])), abs3(given[2]));
    const double (*p)[3] = outline->corner;
    double height = 0, rounding = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        const double normal =
            (p[1][u] - p[0][u]) * (p[2][v] - p[0][v]) - (p[1][v] - p[0][v]) * (p[2][u] - p[0][u]);
        const float *row = draw->screen_from_object[axis];
        const float terms = fabsf(row[0]) * LANE(size.x, 0) + fabsf(row[1]) * LANE(size.y, 0) +
                            fabsf(row[2]) * LANE(size.z, 0) + fabsf(row[3]);
        height += normal * p[0][axis];
        rounding += fabs(normal) * terms * 0x1p-23;
    }
    return fabs(height) <= rounding;
}

/* Corners that were kept go through the usual snapping, and so meet their neighbours. */
INLINE Polygon snap_outline(const View *view, const Outline *outline) {
    Polygon polygon = {.count = outline->count};
    for (int k = 0; k < outline->count; k++) {
        const double *p = outline->corner[k];
        vuint overflow = {0};
        ScreenPoints point =
            snap_points(view, splat_xyz((float)p[0], (float)p[1], (float)p[2]), &overflow);
        if (!all(within_guard_band(overflow)))
            return (Polygon){0};
        polygon.x[k] = LANE(point.x, 0);
        polygon.y[k] = LANE(point.y, 0);
        polygon.inverse_depth[k] = LANE(point.inverse_depth, 0);
    }
    return polygon;
}

Polygon clip_face(const View *view, const Draw *draw, uint32_t face) {
    vfloat3 screen[3];
    transform_faces(draw, splat_int((int32_t)face), screen);
    Outline outline = {.count = 3};
    for (int k = 0; k < 3; k++) {
        double *corner = outline.corner[k];
        corner[0] = LANE(screen[k].x, 0);
        corner[1] = LANE(screen[k].y, 0);
        corner[2] = LANE(screen[k].z, 0);
        if (!isfinite(corner[0] + corner[1] + corner[2]))
            return (Polygon){0};
    }
    if (view->near_depth == LEAST_NEAR_DEPTH && is_edge_on(draw, face, &outline))
        return (Polygon){0};
    for (int plane = NEAR_PLANE; plane < FAR_PLANE; plane++)
        if (crosses_plane(view, plane, &outline))
            outline = clip_to_plane(view, plane, &outline);
    return snap_outline(view, &outline);
}

Polygon clip_segment(const View *view, Segment segment) {
    Outline outline = {.count = 2};
    memcpy(outline.corner, segment.end, sizeof segment.end);
    double (*ends)[3] = outline.corner;
    for (int plane = NEAR_PLANE; plane <= FAR_PLANE; plane++) {
        const double distance[2] = {plane_distance(view, plane, ends[0]),
                                    plane_distance(view, plane, ends[1])};
        if (!(distance[0] >= 0) && !(distance[1] >= 0))
            return (Polygon){0};
        if (distance[0] >= 0 && distance[1] >= 0)
            continue;
        const int out = distance[0] >= 0;
        find_crossing(view, plane, ends[!out], ends[out], ends[out]);
    }
    return snap_outline(view, &outline);
}

Triangles polygon_fan(const View *view, const Draw *draw, const Polygon *polygon, int first) {
    Triangles fan = {0};
    int count = MIN(polygon->count - 2 - first, LANES);
    for (int lane = 0; lane < count; lane++) {
        for (int k = 0; k < 3; k++) {
            int corner = k ? first + lane + k : 0;
            LANE(fan.corner[k].x, lane) = polygon->x[corner];
            LANE(fan.corner[k].y, lane) = polygon->y[corner];
            LANE(fan.corner[k].inverse_depth, lane) = polygon->inverse_depth[corner];
        }
    }
    measure_triangles(view, draw->front_sign, first_lanes((uint32_t)count), &fan);
    return fan;
}
