#include "shade/interpolate.h"

#include <math.h>

#include "scene/mesh_lanes.h"
#include "shade/ray_test.h"
#include "shade/strokes.h"

INLINE Triangle place_triangles(const Fragments *f, const vint corners[3]) {
    vfloat3 p[3];
    gather_positions(f->mesh, corners, p);
    const float (*matrix)[4] = f->eye_from_object;
    vfloat3 edge_1 = sub3(p[1], p[0]), edge_2 = sub3(p[2], p[0]);
    if (f->object->only_moves)
        return (Triangle){add3(p[0], splat_xyz(matrix[0][3], matrix[1][3], matrix[2][3])), edge_1,
                          edge_2};
    return (Triangle){transform_point(matrix, p[0]), transform_direction(matrix, edge_1),
                      transform_direction(matrix, edge_2)};
}

INLINE Triangle triangles_under(const Fragments *f, int v) {
    vint corners[3];
    gather_corners(f->mesh, (const vint *)f->face + v, corners);
    return place_triangles(f, corners);
}

INLINE vfloat side_seen(const Object *object, const RayTest *t) {
    const float front = object->is_mirrored ? -1 : 1;
    return object->material->double_sided
               ? choose(less(t->height, splat(0)), splat(-front), splat(front))
               : splat(1);
}

/* The one depth of a face that squarely faces the camera, or else NaN. */
INLINE vfloat level_depth(const Viewpoint *viewpoint, const Triangle *t) {
    vfloat3 row = splat3(viewpoint->depth_row);
    vmask is_level = equal(dot(row, t->edge_1), splat(0)) & equal(dot(row, t->edge_2), splat(0));
    return choose(is_level, dot(row, t->first), splat(NAN));
}

INLINE void set_up_shapes(Fragments *restrict f, bool orthographic, uint32_t needs) {
    ShapeColumns *columns = &f->facets.shapes;
    EACH_FACET_VECTOR (k, f) {
        const Triangle triangle = place_triangles(f, f->facets.corners[k]);
        const RayTest t = aim_at(f->viewpoint, &triangle, orthographic);
        put3(columns->to_u, k, t.to_u);
        put3(columns->to_v, k, t.to_v);
        put3(columns->inward, k, t.inward);
        columns->height[k] = t.height;
        if (orthographic)
            put3(columns->first, k, t.first);
        if (needs & NEED_FACE_NORMAL)
            put3(columns->face_normal, k, normal_toward_eye(&t));
        if (needs & NEED_DERIVATIVES) {
            const Viewpoint *view = f->viewpoint;
            put3(columns->pixel_steps[0], k, ray_test_step(&t, view->ray_per_x, orthographic));
            put3(columns->pixel_steps[1], k, ray_test_step(&t, view->ray_per_y, orthographic));
        }
        if (needs & NEED_SIDE)
            columns->side[k] = side_seen(f->object, &t);
        if (needs & NEED_DEPTH)
            columns->level_depth[k] = level_depth(f->viewpoint, &triangle);
    }
}

INLINE RayTest pick_ray_test(Fragments *f, int v, bool orthographic) {
    ShapeColumns *columns = &f->facets.shapes;
    RayTest t = {pick3(f, columns->to_u, v), pick3(f, columns->to_v, v),
                 pick3(f, columns->inward, v), pick(f, columns->height, v)};
    if (orthographic)
        t.first = pick3(f, columns->first, v);
    return t;
}

/* Snapping and multisampling can give a triangle a pixel whose centre it misses, by any amount if
 * it is seen edge-on. Such a hit is moved onto the triangle. */
static NOINLINE void pull_inside(Fragments *f, int v, vmask strays) {
    const Triangle t = triangles_under(f, v);
    const vfloat2 inside =
        nearest_barycentrics(f->viewpoint, &t, pixel_rays(f->viewpoint, fragment_pixels(f, v)));
    vfloat2 *barycentrics = &f->barycentrics[v];
    *barycentrics = (vfloat2){choose(strays, inside.u, barycentrics->u),
                              choose(strays, inside.v, barycentrics->v)};
    vfloat3 position = mad3(t.edge_2, barycentrics->v, mad3(t.edge_1, barycentrics->u, t.first));
    f->position[v] = choose3(strays, position, f->position[v]);
    f->depth[v] = choose(strays, dot(splat3(f->viewpoint->depth_row), position), f->depth[v]);
}

/* Returns the lanes that meet their triangle, or nearly. */
INLINE vmask meet_rays(Fragments *restrict f, const Viewpoint *viewpoint, const RayTest *t, int v,
                       bool orthographic, uint32_t needs) {
    const Hit hit =
        meet_plane(viewpoint, t, pixel_rays(viewpoint, fragment_pixels(f, v)), orthographic);
    if (!(needs & NEED_NO_BARYCENTRICS))
        f->barycentrics[v] = hit.barycentrics;
    f->position[v] = hit.position;
    if (needs & NEED_DEPTH)
        f->depth[v] = hit.depth;
    if (needs & NEED_DERIVATIVES)
        f->per_slant[v] = hit.per_slant;
    return is_on_triangle(&hit, f->slack, orthographic);
}

static NOINLINE void locate_anchors(Fragments *restrict f) {
    const Viewpoint *viewpoint = f->viewpoint;
    const bool orthographic = is_orthographic(viewpoint);
    RayTest t = {0};
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v))
            t = pick_ray_test(f, v, orthographic);
        const vint anchors = ((const vint *)f->anchor)[v];
        vfloat right = scale_add(to_float(anchors & 255), 1.0f / 256, -0.5f),
               down = scale_add(to_float(anchors >> 8), 1.0f / 256, -0.5f);
        vfloat3 ray =
            mad3(splat3(viewpoint->ray_per_y), down, pixel_rays(viewpoint, fragment_pixels(f, v)));
        const Hit hit =
            meet_plane(viewpoint, &t, mad3(splat3(viewpoint->ray_per_x), right, ray), orthographic);
        vmask is_centered = int_equal(anchors, splat_int(CENTER_ANCHOR));
        /* On a sliver, snapping alone can take the hit far away. */
        vmask is_usable = is_on_triangle(&hit, 0.25f, orthographic) & mask_not(is_centered);
        f->anchor_position[v] = choose3(is_usable, hit.position, f->position[v]);
        vfloat2 inside = clamp_barycentrics(hit.barycentrics);
        f->anchor_barycentrics[v] = (vfloat2){choose(is_centered, f->barycentrics[v].u, inside.u),
                                              choose(is_centered, f->barycentrics[v].v, inside.v)};
    }
}

void interpolate_beside(Fragments *f, const vfloat2 *steps, vfloat2 *out) {
    if (mesh_has_strokes(f->mesh)) {
        locate_beside_strokes(f, steps, out);
        return;
    }
    const Viewpoint *viewpoint = f->viewpoint;
    RayTest t = {0};
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v))
            t = pick_ray_test(f, v, viewpoint->orthographic);
        const vfloat3 ray = mad3(splat3(viewpoint->ray_per_y), steps[v].v,
                                 pixel_rays(viewpoint, fragment_pixels(f, v)));
        out[v] = meet_plane(viewpoint, &t, mad3(splat3(viewpoint->ray_per_x), steps[v].u, ray),
                            viewpoint->orthographic)
                     .barycentrics;
    }
}

INLINE void copy_face_values(Fragments *restrict f, uint32_t needs) {
    ShapeColumns *columns = &f->facets.shapes;
    for (int first = 0, end; first < vector_count(f); first = end) {
        end = end_of_run(f, first);
        if (needs & NEED_FACE_NORMAL) {
            const vfloat3 normal = pick3(f, columns->face_normal, first);
            for (int v = first; v < end; v++)
                f->face_normal[v] = normal;
        }
        if (needs & NEED_SIDE) {
            const vfloat side = pick(f, columns->side, first);
            for (int v = first; v < end; v++)
                f->side[v] = side;
        }
        if (needs & NEED_DEPTH) {
            const vfloat exact = pick(f, columns->level_depth, first);
            for (int v = first; v < end; v++)
                f->depth[v] = choose(equal(exact, exact), exact, f->depth[v]);
        }
    }
}

/* Within a large face no fragment can stray, and on a flat one only the position varies. Returns
 * false, having done nothing, for any other batch. */
static bool locate_within_face(Fragments *restrict f, uint32_t needs) {
    if (LANES < 4 || !f->is_rectangle || is_orthographic(f->viewpoint))
        return false;
    const Viewpoint viewpoint = *f->viewpoint;
    const RayTest t = pick_ray_test(f, 0, false);
    const int32_t first = f->pixel[0], size = f->pixel[vector_count(f) * LANES - 1] - first;
    const vint corners =
        first + (size & 0xFFFF) * (lane_index() & 1) + (size & ~0xFFFF) * (lane_index() >> 1 & 1);
    const vfloat3 rays = pixel_rays(&viewpoint, corners);
    if (!fills_rectangle(&viewpoint, &t, rays, f->slack))
        return false;
    f->has_corners = true;
    f->corner_positions = meet_plane(&viewpoint, &t, rays, false).position;
    if (needs & NEED_NO_BARYCENTRICS && is_constant(f, &f->facets.normals, 3))
        EACH_VECTOR (v, f)
            meet_rays(f, &viewpoint, &t, v, false, NEED_NO_BARYCENTRICS);
    else
        EACH_VECTOR (v, f)
            meet_rays(f, &viewpoint, &t, v, false, needs & ~NEED_NO_BARYCENTRICS);
    return true;
}

INLINE void locate_as(Fragments *restrict f, bool orthographic, uint32_t needs) {
    const Viewpoint viewpoint = *f->viewpoint;
    vmask hits[BATCH_VECTORS], all_hit = first_lanes(LANES);
    for (int v = 0, vectors = vector_count(f); v < vectors;) {
        const RayTest t = pick_ray_test(f, v, orthographic);
        const int end = end_of_run(f, v);
        do
            all_hit &= hits[v] = meet_rays(f, &viewpoint, &t, v, orthographic, needs);
        while (++v < end);
    }
    for (int v = 0; !all(all_hit) && v < vector_count(f); v++)
        if (!all(hits[v]))
            pull_inside(f, v, mask_not(hits[v]));
}

static void locate(Fragments *f, uint32_t needs) {
    if (locate_within_face(f, needs))
        return;
    needs &= ~NEED_NO_BARYCENTRICS;
    if (is_orthographic(f->viewpoint))
        locate_as(f, true, needs);
    else if (!IS_ONE_FRAGMENT && needs == NEED_NORMAL)
        locate_as(f, false, 0);
    else
        locate_as(f, false, needs);
}

/* Where the mesh's normals are zero or cancel, the face's own stands in. */
static NOINLINE void mend_normal(Fragments *f, int v, vmask usable) {
    const Triangle triangle = triangles_under(f, v);
    const RayTest t = aim_at(f->viewpoint, &triangle, is_orthographic(f->viewpoint));
    f->normal[v] = choose3(usable, f->normal[v], normal_toward_eye(&t));
}

/* A rotation commutes with interpolation, so it waits until here and is done once. */
INLINE void finish_normal(Fragments *restrict f, int v, const Object *object) {
    vfloat3 normal = object->keeps_angles ? world_normal(object, f->normal[v]) : f->normal[v];
    vfloat square = dot(normal, normal), scale = inverse_sqrt(square);
    f->normal[v] = scale3(normal, object->material->double_sided ? scale * f->side[v] : scale);
    vmask usable = less(splat(0x1p-40f), square);
    if (UNLIKELY(!all(usable)))
        mend_normal(f, v, usable);
}

INLINE void set_up_normals(Fragments *restrict f) {
    const Object *object = f->object;
    EACH_FACET_VECTOR (k, f) {
        vfloat3 n[3];
        UNROLLED for (int corner = 0; corner < 3; corner++) {
            n[corner] =
                gather3(f->mesh->attributes[ATTRIBUTE_NORMAL], &f->facets.corners[k][corner]);
            if (!object->keeps_angles)
                n[corner] = world_normal(object, n[corner]);
        }
        put_gradients3(&f->facets.normals, k, n);
    }
}

INLINE void interpolate_normals(Fragments *restrict f) {
    const Object *object = f->object;
    Gradients *g = &f->facets.normals;
    if (is_constant(f, g, 3)) {
        f->is_flat = all(int_equal(fragment_faces(f, 0), splat_int(f->face[0])));
        f->normal[0] = pick3(f, g->first, 0);
        finish_normal(f, 0, object);
        fill3(f, f->normal, f->normal[0]);
        return;
    }
    interpolate_gradients(f, g, 3, &f->normal->x, 3);
    EACH_VECTOR (v, f)
        finish_normal(f, v, object);
}

/* Short loops, one after another, let the processor overlap far more than one long loop would. */
void interpolate_geometry(Fragments *f, uint32_t needs) {
    f->has_derivatives = needs & NEED_DERIVATIVES && !mesh_has_strokes(f->mesh);
    if (mesh_has_strokes(f->mesh)) {
        locate_on_strokes(f, needs);
        return;
    }
    if (needs & NEED_NORMAL && f->object->material->double_sided)
        needs |= NEED_SIDE;
    find_facets(f);
    f->facets.is_set_up = f->facets.is_set_up && f->facets.set_up_needs == needs;
    if (needs & NEED_NORMAL && !f->facets.is_set_up)
        set_up_normals(f);
    if (!f->facets.is_set_up && is_orthographic(f->viewpoint))
        set_up_shapes(f, true, needs);
    else if (!f->facets.is_set_up)
        set_up_shapes(f, false, needs);
    locate(f, needs);
    if (needs & (NEED_FACE_NORMAL | NEED_SIDE | NEED_DEPTH))
        copy_face_values(f, needs);
    if (USES(FEATURE_MULTISAMPLING) && f->has_anchors)
        locate_anchors(f);
    if (needs & NEED_NORMAL)
        interpolate_normals(f);
    f->facets.is_set_up = true;
    f->facets.set_up_needs = needs;
}
