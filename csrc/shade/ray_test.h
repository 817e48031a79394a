/* Where pixels' rays meet triangles, one pair in each lane. */
#pragma once

#include <math.h>

#include "shade/batch.h"
#include "shade/viewpoint.h"

typedef struct {
    vfloat3 first, edge_1, edge_2;
} Triangle;

/* A triangle made ready to meet rays (Moeller and Trumbore, 1997). What does not vary from ray to
 * ray is folded in: the origin in perspective, and otherwise the direction. */
typedef struct {
    vfloat3 to_u, to_v, inward; /* `inward` is edge_2 x edge_1 */
    vfloat height;              /* inward . first, or inward . direction if orthographic */
    vfloat3 first;              /* only if orthographic */
} RayTest;

INLINE RayTest aim_at(const Viewpoint *viewpoint, const Triangle *t, bool orthographic) {
    vfloat3 fixed = orthographic ? splat3(viewpoint->forward) : t->first,
            inward = cross(t->edge_2, t->edge_1);
    return (RayTest){cross(fixed, t->edge_2), cross(t->edge_1, fixed), inward, dot(inward, fixed),
                     t->first};
}

INLINE vfloat3 normal_toward_eye(const RayTest *t) {
    vfloat3 size = abs3(t->inward);
    vfloat largest = vmax(vmax(size.x, size.y), vmax(size.z, splat(0x1p-120f)));
    /* Scaled first, since the square of an area soon leaves a float's range. */
    return normalize(
        scale3(t->inward, choose(less(t->height, splat(0)), splat(1), splat(-1)) / largest));
}

typedef struct {
    vfloat per_slant, depth;
    vfloat2 barycentrics;
    vfloat3 position;
} Hit;

/* `ray` is as pixel_rays gives it. */
INLINE Hit meet_plane(const Viewpoint *viewpoint, const RayTest *t, vfloat3 ray,
                      bool orthographic) {
    vfloat3 probe = orthographic ? sub3(ray, t->first) : ray;
    vfloat per_slant = 1.0f / (orthographic ? t->height : dot(t->inward, ray));
    vfloat depth = (orthographic ? -dot(t->inward, probe) : t->height) * per_slant;
    return (Hit){per_slant,
                 depth,
                 {dot(probe, t->to_u) * per_slant, dot(probe, t->to_v) * per_slant},
                 orthographic ? mad3(splat3(viewpoint->forward), depth, ray) : scale3(ray, depth)};
}

INLINE vmask is_on_triangle(const Hit *hit, float slack, bool orthographic) {
    const vfloat2 barycentrics = hit->barycentrics;
    /* The weight that is NaN if any is goes last, where vmin passes it on. */
    vfloat least =
        vmin(vmin(barycentrics.u, barycentrics.v), 1.0f - barycentrics.u - barycentrics.v);
    vmask near_enough = less(splat(-slack), least);
    return orthographic ? near_enough : near_enough & less(splat(0), hit->depth);
}

INLINE vfloat sum_of_sizes(vfloat3 v) { return vabs(v.x) + vabs(v.y) + vabs(v.z); }

/* Whether is_on_triangle holds all over a rectangle of pixels in perspective, given rays through
 * its corners. Exact weights are least at a corner, and rounding must be small beside the slack.
 * If so, weights and depths are within 2^-12 of the exact ones. */
INLINE bool fills_rectangle(const Viewpoint *viewpoint, const RayTest *t, vfloat3 corners,
                            float slack) {
    const Hit hit = meet_plane(viewpoint, t, corners, false);
    const vfloat largest_term =
        (sum_of_sizes(t->to_u) + sum_of_sizes(t->to_v) + sum_of_sizes(t->inward)) *
        (sum_of_sizes(corners) + sum_of_sizes(splat3(viewpoint->first_ray))) * vabs(hit.per_slant);
    return all(is_on_triangle(&hit, slack / 2, false) & less(largest_term, splat(0x1p10f)));
}

/* The barycentrics of the point on a triangle's edges that is nearest to a pixel's ray. Clamping a
 * hit's own barycentrics would slide it far along a thin triangle. */
INLINE vfloat2 nearest_barycentrics(const Viewpoint *viewpoint, const Triangle *t, vfloat3 ray) {
    const vfloat3 way = normalize(is_orthographic(viewpoint) ? splat3(viewpoint->forward) : ray);
    const vfloat3 first = is_orthographic(viewpoint) ? sub3(t->first, ray) : t->first;
    const vfloat3 corner = cross(first, way), edge_1 = cross(t->edge_1, way),
                  edge_2 = cross(t->edge_2, way);
    const vfloat3 starts[3] = {corner, corner, add3(corner, edge_1)},
                  edges[3] = {edge_1, edge_2, sub3(edge_2, edge_1)};
    vfloat2 barycentrics = {0};
    vfloat least = splat(INFINITY);
    UNROLLED for (int k = 0; k < 3; k++) {
        vfloat along = saturate(-dot(starts[k], edges[k]) / dot(edges[k], edges[k]));
        vfloat3 gap = mad3(edges[k], along, starts[k]);
        vmask is_nearer = less(dot(gap, gap), least);
        least = vmin(dot(gap, gap), least);
        barycentrics.u = choose(is_nearer,
                                k == 0   ? along
                                : k == 1 ? splat(0)
                                         : 1.0f - along,
                                barycentrics.u);
        barycentrics.v = choose(is_nearer, k == 0 ? splat(0) : along, barycentrics.v);
    }
    return barycentrics;
}

INLINE vfloat2 clamp_barycentrics(vfloat2 barycentrics) {
    vfloat2 inside = {saturate(barycentrics.u), saturate(barycentrics.v)};
    vfloat total = vmax(inside.u + inside.v, splat(1));
    return (vfloat2){inside.u / total, inside.v / total};
}

/* How a step between rays changes their products with to_u, to_v and inward. A barycentric weight
 * is the ratio of one of the first two to the last, the slant. */
INLINE vfloat3 ray_test_step(const RayTest *t, const float ray_step[3], bool orthographic) {
    const vfloat3 step = splat3(ray_step);
    return (vfloat3){dot(t->to_u, step), dot(t->to_v, step),
                     orthographic ? splat(0) : dot(t->inward, step)};
}
