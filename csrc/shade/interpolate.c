#include "shade/interpolate.h"

#include "scene/mesh_lanes.h"

/* One triangle per lane, ready to meet rays (Moeller and Trumbore, 1997). What does not vary from
 * ray to ray is folded in: the origin in perspective, and otherwise the direction. */
typedef struct {
    vfloat3 first, edge_1, edge_2;
    vfloat3 to_u, to_v, inward; /* `inward` is edge_2 x edge_1 */
    vfloat height;              /* inward . first, or inward . direction if orthographic */
} Facets;

INLINE Facets load_facets(const Fragments *f, const vint corners[3], bool orthographic) {
    vfloat3 p[3];
    gather_positions(f->mesh, corners, p);
    Facets t = {.edge_1 = sub3(p[1], p[0]), .edge_2 = sub3(p[2], p[0])};
    const float (*matrix)[4] = f->eye_from_object;
    if (f->object->only_moves) {
        t.first = add3(p[0], splat3((float[]){matrix[0][3], matrix[1][3], matrix[2][3]}));
    } else {
        t.first = transform_point(matrix, p[0]);
        t.edge_1 = transform_direction(matrix, t.edge_1);
        t.edge_2 = transform_direction(matrix, t.edge_2);
    }
    vfloat3 fixed = orthographic ? splat3(f->viewpoint->forward) : t.first;
    t.to_u = cross(fixed, t.edge_2);
    t.to_v = cross(t.edge_1, fixed);
    t.inward = cross(t.edge_2, t.edge_1);
    t.height = dot(t.inward, fixed);
    return t;
}

typedef struct {
    vfloat2 weights;
    vfloat3 position;
    vfloat depth, per_slant;
} Hit;

/* Snapping and multisampling can give a triangle a pixel whose centre it misses, by any amount if
 * it is seen edge-on. Such a hit is moved onto the triangle. */
INLINE void pull_inside(const Fragments *f, const Facets *t, vmask strays, Hit *hit) {
    vfloat u = saturate(hit->weights.u), v = saturate(hit->weights.v);
    vfloat total = vmax(u + v, splat(1));
    vfloat2 inside = {u / total, v / total};
    vfloat3 position = weigh3(t->first, t->edge_1, t->edge_2, inside);
    hit->weights.u = choose(strays, inside.u, hit->weights.u);
    hit->weights.v = choose(strays, inside.v, hit->weights.v);
    hit->position = choose3(strays, position, hit->position);
    hit->depth = choose(strays, dot(splat3(f->viewpoint->depth_row), position), hit->depth);
}

INLINE Hit meet_rays(const Fragments *f, const Facets *t, vint pixels, bool orthographic) {
    vfloat3 ray = pixel_rays(f->viewpoint, pixels);
    vfloat3 probe = orthographic ? sub3(ray, t->first) : ray;
    Hit hit = {.per_slant = 1.0f / (orthographic ? t->height : dot(t->inward, ray))};
    hit.weights =
        (vfloat2){dot(probe, t->to_u) * hit.per_slant, dot(probe, t->to_v) * hit.per_slant};
    hit.depth = (orthographic ? -dot(t->inward, probe) : t->height) * hit.per_slant;
    hit.position = orthographic ? along3(splat3(f->viewpoint->forward), hit.depth, ray)
                                : scale3(ray, hit.depth);

    /* The weight that is NaN if any is goes last, where vmin passes it on. */
    vfloat least = vmin(vmin(hit.weights.u, hit.weights.v), 1.0f - hit.weights.u - hit.weights.v);
    vmask near_enough = less(splat(-f->slack), least);
    if (!orthographic)
        near_enough &= less(splat(0), hit.depth);
    if (UNLIKELY(!all(near_enough)))
        pull_inside(f, t, mask_not(near_enough), &hit);
    return hit;
}

INLINE vfloat2 weight_step(const Facets *t, const Hit *hit, const float ray_step[3],
                           bool orthographic) {
    vfloat3 step = splat3(ray_step);
    vfloat slant_step = orthographic ? splat(0) : dot(t->inward, step);
    return (vfloat2){vfma(-hit->weights.u, slant_step, dot(step, t->to_u)) * hit->per_slant,
                     vfma(-hit->weights.v, slant_step, dot(step, t->to_v)) * hit->per_slant};
}

INLINE vfloat3 normal_toward_eye(const Facets *t) {
    vfloat3 size = abs3(t->inward);
    vfloat largest = vmax(vmax(size.x, size.y), vmax(size.z, splat(0x1p-120f)));
    /* Scaled first, since the square of an area soon leaves a float's range. */
    return normalize(
        scale3(t->inward, choose(less(t->height, splat(0)), splat(1), splat(-1)) / largest));
}

INLINE vfloat side_seen(const Fragments *f, const Facets *t) {
    float front = f->object->is_mirrored ? -1 : 1;
    if (!f->object->material->double_sided)
        return splat(1);
    return choose(less(t->height, splat(0)), splat(-front), splat(front));
}

/* A face that squarely faces the camera gets exactly one depth. */
INLINE vfloat exact_depth(const Fragments *f, const Facets *t, vfloat depth) {
    vfloat3 row = splat3(f->viewpoint->depth_row);
    vmask level = equal(dot(row, t->edge_1), splat(0)) & equal(dot(row, t->edge_2), splat(0));
    return choose(level, dot(row, t->first), depth);
}

/* The vectors from `first` up to the one that is returned all have the same faces. */
INLINE int end_of_run(const Fragments *f, int first) {
    VectorSet later = f->new_faces >> first >> 1;
    return later ? first + 1 + first_vector(later) : f->vectors;
}

INLINE void find_corners(Fragments *restrict f) {
    VectorSet new_faces = 1;
    for (int v = 1; v < f->vectors; v++)
        new_faces |= (VectorSet)!all(int_equal(fragment_faces(f, v), fragment_faces(f, v - 1)))
                     << v;
    f->new_faces = new_faces;
    for (; new_faces; new_faces &= new_faces - 1) {
        const int v = first_vector(new_faces);
        gather_corners(f->mesh, fragment_faces(f, v), f->corners[v]);
    }
}

INLINE void locate_as(Fragments *restrict f, bool orthographic, uint32_t needs) {
    const Viewpoint *viewpoint = f->viewpoint;
    for (int v = 0, vectors = f->vectors; v < vectors;) {
        const Facets t = load_facets(f, f->corners[v], orthographic);
        const int end = end_of_run(f, v);
        if (needs & NEED_FACE_NORMAL) {
            const vfloat3 normal = normal_toward_eye(&t);
            for (int each = v; each < end; each++)
                f->face_normal[each] = normal;
        }
        do {
            Hit hit = meet_rays(f, &t, fragment_pixels(f, v), orthographic);
            f->position[v] = hit.position;
            f->weights[v] = hit.weights;
            if (needs & NEED_WEIGHT_STEPS)
                f->weight_steps[v] =
                    (Steps){weight_step(&t, &hit, viewpoint->ray_per_x, orthographic),
                            weight_step(&t, &hit, viewpoint->ray_per_y, orthographic)};
            if (needs & NEED_SIDE)
                f->side[v] = side_seen(f, &t);
            if (needs & NEED_DEPTH)
                f->depth[v] = exact_depth(f, &t, hit.depth);
        } while (++v < end);
    }
}

/* Where the mesh's normals are zero or cancel, the face's own stands in. */
static NOINLINE vfloat3 mend_normal(const Fragments *f, int v, vmask usable, vfloat3 normal) {
    while (!has_new_faces(f, v))
        v--;
    Facets t = load_facets(f, f->corners[v], f->viewpoint->orthographic);
    return choose3(usable, normal, normal_toward_eye(&t));
}

/* A rotation commutes with interpolation, so it waits until here and is done once. */
INLINE vfloat3 finish_normal(const Fragments *f, int v, vfloat3 normal) {
    if (f->object->keeps_angles)
        normal = world_normal(f->object, normal);
    vfloat square = dot(normal, normal), scale = inverse_sqrt(square);
    normal = scale3(normal, f->object->material->double_sided ? scale * f->side[v] : scale);
    vmask usable = less(splat(0x1p-40f), square);
    return UNLIKELY(!all(usable)) ? mend_normal(f, v, usable, normal) : normal;
}

INLINE vmask is_zero(vfloat3 v) { return equal(vabs(v.x) + vabs(v.y) + vabs(v.z), splat(0)); }

INLINE void interpolate_normals(Fragments *restrict f) {
    for (int v = 0, vectors = f->vectors; v < vectors;) {
        vfloat3 n[3];
        UNROLLED for (int k = 0; k < 3; k++) {
            n[k] = gather3(f->mesh->attributes[ATTRIBUTE_NORMAL], f->corners[v][k]);
            if (!f->object->keeps_angles)
                n[k] = world_normal(f->object, n[k]);
        }
        /* Adding zero turns -0 into the +0 that interpolation would make of it. */
        const vfloat3 first = add3(n[0], same3(splat(0))), edge_1 = sub3(n[1], n[0]),
                      edge_2 = sub3(n[2], n[0]);
        const int end = end_of_run(f, v);
        if (end == vectors && v == 0 && all(is_zero(edge_1) & is_zero(edge_2))) {
            fill3(f, f->normal, finish_normal(f, 0, first));
            return;
        }
        do
            f->normal[v] = weigh3(first, edge_1, edge_2, f->weights[v]);
        while (++v < end);
    }
    EACH_VECTOR (v, f)
        f->normal[v] = finish_normal(f, v, f->normal[v]);
}

/* Short loops, one after another, let the processor overlap many more gathers than one long one. */
void interpolate_geometry(Fragments *f, uint32_t needs) {
    if (needs & NEED_NORMAL && f->object->material->double_sided)
        needs |= NEED_SIDE;
    find_corners(f);
    if (f->viewpoint->orthographic)
        locate_as(f, true, needs);
    else if (needs == NEED_NORMAL)
        locate_as(f, false, 0);
    else
        locate_as(f, false, needs);
    if (needs & NEED_NORMAL)
        interpolate_normals(f);
}

/* An attribute at a triangle's first corner, and its change along the two edges from there. */
typedef struct {
    vfloat4 first, edge_1, edge_2;
} Spread;

INLINE Spread load_spread(const float *rows, int width, const vint corners[3]) {
    vfloat4 a = gather_row(rows, width, corners[0]), b = gather_row(rows, width, corners[1]),
            c = gather_row(rows, width, corners[2]);
    return (Spread){a,
                    {b.x - a.x, b.y - a.y, b.z - a.z, b.w - a.w},
                    {c.x - a.x, c.y - a.y, c.z - a.z, c.w - a.w}};
}

INLINE void interpolate_width(const Fragments *f, const float *rows, int width, vfloat4 *out) {
    Spread s = {0};
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v))
            s = load_spread(rows, width, f->corners[v]);
        out[v].x = weigh(s.first.x, s.edge_1.x, s.edge_2.x, f->weights[v]);
        out[v].y = weigh(s.first.y, s.edge_1.y, s.edge_2.y, f->weights[v]);
        if (width > 2)
            out[v].z = weigh(s.first.z, s.edge_1.z, s.edge_2.z, f->weights[v]);
        if (width > 3)
            out[v].w = weigh(s.first.w, s.edge_1.w, s.edge_2.w, f->weights[v]);
    }
}

void interpolate_rows(const Fragments *f, const float *rows, int width, vfloat4 *out) {
    if (width == 3)
        interpolate_width(f, rows, 3, out);
    else
        interpolate_width(f, rows, width, out);
}

INLINE vfloat2 uv_from(vfloat4 first, const Spread *s, vfloat2 weights) {
    return (vfloat2){weigh(first.x, s->edge_1.x, s->edge_2.x, weights),
                     weigh(first.y, s->edge_1.y, s->edge_2.y, weights)};
}

void interpolate_uv(Fragments *f, int uv_set) {
    if (f->uv_set == uv_set)
        return;
    f->uv_set = uv_set;
    const float *rows = f->mesh->attributes[ATTRIBUTE_UV + uv_set];
    const vfloat4 zero = {0};
    Spread s = {0};
    EACH_VECTOR (v, f) {
        if (rows && has_new_faces(f, v))
            s = load_spread(rows, 2, f->corners[v]);
        f->uv[v] = uv_from(s.first, &s, f->weights[v]);
        f->uv_steps[v] = (Steps){uv_from(zero, &s, f->weight_steps[v].per_x),
                                 uv_from(zero, &s, f->weight_steps[v].per_y)};
    }
}
