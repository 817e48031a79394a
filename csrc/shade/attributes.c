#include "shade/interpolate.h"

INLINE void gather_gradients(const Fragments *f, const float *rows, int width,
                             Gradients *restrict g) {
    EACH_FACET_VECTOR (k, f) {
        const vint *corners = f->facets.corners[k];
        vfloat4 a = gather4(rows, &corners[0], width), b = gather4(rows, &corners[1], width),
                c = gather4(rows, &corners[2], width);
        put_gradient(g, 0, k, a.x, b.x, c.x);
        put_gradient(g, 1, k, a.y, b.y, c.y);
        if (width > 2)
            put_gradient(g, 2, k, a.z, b.z, c.z);
        if (width > 3)
            put_gradient(g, 3, k, a.w, b.w, c.w);
    }
}

void interpolate_rows(const Fragments *f, const float *rows, vfloat4 *out) {
    Gradients g;
    gather_gradients(f, rows, 3, &g);
    interpolate_gradients(f, &g, 3, &out->x, 4);
}

int interpolate_tangents(const Fragments *f, vfloat4 *out) {
    const float *rows = f->mesh->attributes[ATTRIBUTE_TANGENT];
    if (!rows) {
        EACH_VECTOR (v, f)
            out[v] = (vfloat4){splat(0), splat(0), splat(0), splat(0)};
        return vector_count(f);
    }
    Gradients g;
    gather_gradients(f, rows, 4, &g);
    if (is_constant(f, &g, 4)) {
        out[0] = (vfloat4){g.first[0][0], g.first[1][0], g.first[2][0], g.first[3][0]};
        return 1;
    }
    interpolate_gradients(f, &g, 4, &out->x, 4);
    return vector_count(f);
}

void interpolate_colors(const Fragments *f, const float *colors, vfloat4 *out) {
    Gradients g;
    gather_gradients(f, colors, 4, &g);
    interpolate_gradients(f, &g, 4, &out->x, 4);
    if (f->slack < 1) /* only multisampling extrapolates */
        return;
    UNROLLED for (int part = 0; part < 4; part++) {
        vfloat low = splat(0), high = low;
        EACH_VECTOR (v, f) {
            if (has_new_faces(f, v)) {
                vfloat first = pick(f, g.first[part], v), edge_1 = pick(f, g.edge_1[part], v),
                       edge_2 = pick(f, g.edge_2[part], v);
                low = first + vmin(vmin(edge_1, edge_2), splat(0));
                high = first + vmax(vmax(edge_1, edge_2), splat(0));
            }
            vfloat *value = &out[v].x + part;
            *value = vmin(vmax(*value, low), high);
        }
    }
}

INLINE vfloat2 uv_from(vfloat2 first, vfloat2 edge_1, vfloat2 edge_2, vfloat2 barycentrics) {
    return (vfloat2){interpolate(first.u, edge_1.u, edge_2.u, barycentrics),
                     interpolate(first.v, edge_1.v, edge_2.v, barycentrics)};
}

INLINE vfloat2 pick2(const Fragments *f, FacetColumn columns[2], int v) {
    return (vfloat2){pick(f, columns[0], v), pick(f, columns[1], v)};
}

/* What the quotient rule needs of a facet, for a step of one pixel. */
typedef struct {
    vfloat2 uv; /* the change in uv times the slant */
    vfloat slant;
} UvStep;

INLINE UvStep pick_uv_step(Fragments *f, int v, int axis, vfloat2 edge_1, vfloat2 edge_2) {
    const vfloat3 step = pick3(f, f->facets.shapes.pixel_steps[axis], v);
    return (UvStep){uv_from((vfloat2){0}, edge_1, edge_2, (vfloat2){step.x, step.y}), step.z};
}

/* `offset` is from the facet's first corner. */
INLINE vfloat2 uv_derivative(const UvStep *step, vfloat2 offset, vfloat per_slant) {
    return (vfloat2){vfma(-offset.u, step->slant, step->uv.u) * per_slant,
                     vfma(-offset.v, step->slant, step->uv.v) * per_slant};
}

static void interpolate_uv_at(Fragments *restrict f, int uv_set, const vfloat2 *barycentrics) {
    assert(uv_set == 0 || uv_set == 1);
    const float *rows = f->mesh->attributes[ATTRIBUTE_UV + uv_set];
    const bool has_derivatives = f->has_derivatives;
    if (!rows || !has_derivatives)
        EACH_VECTOR (v, f)
            f->uv[v] = (vfloat2){0}, f->uv_derivatives[v] = (Derivatives){0};
    if (!rows)
        return;
    Gradients g;
    gather_gradients(f, rows, 2, &g);
    for (int v = 0, vectors = vector_count(f); v < vectors;) {
        const vfloat2 first = pick2(f, g.first, v), edge_1 = pick2(f, g.edge_1, v),
                      edge_2 = pick2(f, g.edge_2, v);
        UvStep right = {0}, down = {0};
        if (has_derivatives)
            right = pick_uv_step(f, v, 0, edge_1, edge_2),
            down = pick_uv_step(f, v, 1, edge_1, edge_2);
        const int end = end_of_run(f, v);
        do {
            const vfloat2 uv = f->uv[v] = uv_from(first, edge_1, edge_2, barycentrics[v]);
            const vfloat2 offset = {uv.u - first.u, uv.v - first.v};
            if (has_derivatives)
                f->uv_derivatives[v] = (Derivatives){uv_derivative(&right, offset, f->per_slant[v]),
                                                     uv_derivative(&down, offset, f->per_slant[v])};
        } while (++v < end);
    }
}

void interpolate_uv(Fragments *f, int uv_set) {
    if (f->uv_set != uv_set)
        interpolate_uv_at(f, uv_set, f->barycentrics);
    f->uv_set = uv_set;
}

void interpolate_anchored_uv(Fragments *f, int uv_set) {
    if (USES(FEATURE_MULTISAMPLING) && f->has_anchors)
        interpolate_uv_at(f, uv_set, f->anchor_barycentrics);
    else
        interpolate_uv_at(f, uv_set, f->barycentrics);
    f->uv_set = -1;
}
