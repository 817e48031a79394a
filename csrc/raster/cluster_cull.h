/* Bounds clusters on the screen, one per lane.
 *
 * A clustered mesh must give exactly the bytes of its plain twin, so every test here allows for
 * the float rounding and the snapping that the faces themselves would undergo. */
#pragma once

#include <math.h>

#include "raster/stroke_rules.h"

typedef struct {
    float row_error[3];   /* bounds the rounding in each row of screen_from_object */
    float absolute[3][4]; /* of that matrix, with the error as its offset */
    /* For a face with doubled area vector N at P, N . (slope * P + offset) is its doubled screen
     * area times the w of its three corners, signed so that back faces are positive. */
    float slope, offset[3], facing_error;
} ClusterCulling;

typedef struct {
    vint low[2], high[2]; /* pixels, inclusive */
    vmask bounded;        /* in front of the near plane, so that `low` and `high` hold */
    vmask hidden;
} ClusterBounds;

INLINE ClusterCulling cluster_culling(const View *view, const Draw *draw) {
    ClusterCulling culling = {0};
    Affine map;
    double reach[3];
    for (int axis = 0; axis < 3; axis++)
        reach[axis] = MAX(fabs(draw->mesh->bounds.low[axis]), fabs(draw->mesh->bounds.high[axis]));
    for (int row = 0; row < 3; row++) {
        double magnitude = 0;
        for (int k = 0; k < 4; k++) {
            map.m[row][k] = draw->screen_from_object[row][k];
            culling.absolute[row][k] = fabsf(draw->screen_from_object[row][k]);
            magnitude += culling.absolute[row][k] * (k < 3 ? reach[k] : 1);
        }
        culling.row_error[row] = (float)(magnitude * 0x1p-22);
        culling.absolute[row][3] = 4 * culling.row_error[row];
    }
    if (view->orthographic)
        memcpy(map.m[2], (double[]){0, 0, 0, 1}, sizeof map.m[2]);
    Affine adjugate = affine_adjugate(&map);
    culling.slope = (float)(affine_determinant(&map) * -draw->front_sign);
    for (int axis = 0; axis < 3; axis++) {
        culling.offset[axis] = (float)(adjugate.m[axis][3] * draw->front_sign);
        culling.facing_error +=
            (float)(fabs(culling.slope * reach[axis]) + fabs(adjugate.m[axis][3])) * 0x1p-20f;
    }
    return culling;
}

INLINE vfloat3 cluster_vector(const Mesh *mesh, ClusterColumn column, uint32_t first) {
    float *const *columns = mesh->cluster_columns + column;
    return (vfloat3){load(columns[0] + first), load(columns[1] + first), load(columns[2] + first)};
}

/* A lower bound on N . (slope * P + offset) over a cluster, where that is positive. */
INLINE vfloat least_backness(const ClusterCulling *culling, const Mesh *mesh, uint32_t first,
                             vfloat3 center, vfloat3 extent) {
    vfloat3 away = mad3(center, splat(culling->slope), splat3(culling->offset));
    vfloat3 axis = cluster_vector(mesh, CLUSTER_AXIS, first), across = cross(axis, away);
    vfloat cosine = load(mesh->cluster_columns[CLUSTER_COSINE] + first);
    vfloat worst = dot(axis, away) * cosine - vsqrt(dot(across, across) * (1.0f - cosine * cosine));
    vfloat spread =
        scale_add(vsqrt(dot(extent, extent)), fabsf(culling->slope), culling->facing_error);
    return (worst - spread) * load(mesh->cluster_columns[CLUSTER_LEAST_AREA] + first);
}

INLINE ClusterBounds bound_clusters(const View *view, const Draw *draw,
                                    const ClusterCulling *culling, uint32_t first) {
    vfloat3 center = cluster_vector(draw->mesh, CLUSTER_CENTER, first);
    vfloat3 extent = cluster_vector(draw->mesh, CLUSTER_EXTENT, first);
    vfloat3 middle = transform_point(draw->screen_from_object, center);
    vfloat3 radius = transform_point(culling->absolute, extent);
    vfloat3 low = sub3(middle, radius), high = add3(middle, radius);
    vfloat nearest = view->orthographic ? splat(1) : 1.0f / low.z;
    vfloat farthest = view->orthographic ? splat(1) : 1.0f / high.z;

    ClusterBounds bounds = {.bounded = less_equal(splat(view->near_depth), low.z)};
    const float margin = 2 + (draw_has_strokes(draw) ? (float)stroke_margin(draw->mesh) : 0);
    vfloat girth = splat(0), reach = splat(0);
    UNROLLED for (int axis = 0; axis < 2; axis++) {
        vfloat from = axis ? low.y : low.x, to = axis ? high.y : high.x;
        from = vmin(from * nearest, from * farthest) - margin;
        to = vmax(to * nearest, to * farthest) + margin;
        pixel_span(view, axis, to_int(clamp(from, -GUARD_BAND, GUARD_BAND)),
                   -to_int(clamp(-to, -GUARD_BAND, GUARD_BAND)), &bounds.low[axis],
                   &bounds.high[axis]);
        girth += to - from;
        reach += vmax(-from, to);
    }

    /* Moving each corner by `drift` changes a doubled area by at most 2 * drift * girth. */
    vfloat rounding = scale_add(reach, view->orthographic ? 0 : culling->row_error[2],
                                culling->row_error[0] + culling->row_error[1]);
    vfloat drift = vfma(rounding, nearest, splat(1));
    vfloat least_area =
        least_backness(culling, draw->mesh, first, center, extent) * farthest * farthest * farthest;
    vmask faces_away = less(2.0f * drift * vfma(drift, splat(4), girth), least_area) &
                       less(least_area, splat(INFINITY)) & less(reach, splat(GUARD_BAND / 2.0f));
    bounds.hidden = less(high.z, splat(view->near_depth)) |
                    (bounds.bounded & (faces_away | spans_are_empty(bounds.low, bounds.high)));
    return bounds;
}
