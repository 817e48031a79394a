/* The triangles under a batch of fragments, listed without most of their repeats.
 *
 * Whatever depends on the triangle alone, above all the fetching of its vertices, is done once for
 * each facet. Fragments then pick their facet's values out of a column, with one permutation. Which
 * repeats remain depends on the lane width, and affects only the time. */
#pragma once

#include "shade/fragments.h"

/* Fills the fragments' `facets` from their faces. */
void find_facets(Fragments *f) PER_ISA(find_facets);

/* NOLINTBEGIN(bugprone-macro-parentheses): `k` is a name being declared */
#define EACH_FACET_VECTOR(k, fragments)                                                            \
    for (int k = 0, k##_end = IS_ONE_FRAGMENT ? 1 : (fragments)->facets.vectors; k < k##_end; k++)
/* NOLINTEND(bugprone-macro-parentheses) */

INLINE bool has_new_faces(const Fragments *f, int v) {
    return IS_ONE_FRAGMENT || f->facets.new_faces >> v & 1;
}

/* The vectors from `first` up to the one that is returned all have the same faces. */
INLINE int end_of_run(const Fragments *f, int first) {
    VectorSet later = f->facets.new_faces >> first >> 1;
    return later && !IS_ONE_FRAGMENT ? first + 1 + first_vector(later) : vector_count(f);
}

/* `v` must have new faces. */
INLINE vfloat pick(const Fragments *f, const FacetColumn column, int v) {
    const uint32_t first = IS_ONE_FRAGMENT ? 0 : f->facets.first[v];
    return permute(load((const float *)column + first), f->facets.lane[v]);
}

INLINE vfloat3 pick3(const Fragments *f, FacetColumn columns[3], int v) {
    return (vfloat3){pick(f, columns[0], v), pick(f, columns[1], v), pick(f, columns[2], v)};
}

INLINE void put3(FacetColumn columns[3], int k, vfloat3 value) {
    columns[0][k] = value.x;
    columns[1][k] = value.y;
    columns[2][k] = value.z;
}

INLINE void put_gradient(Gradients *g, int part, int k, vfloat a, vfloat b, vfloat c) {
    g->first[part][k] = a + 0.0f; /* as interpolation would turn -0 into +0 */
    g->edge_1[part][k] = b - a;
    g->edge_2[part][k] = c - a;
}

INLINE void put_gradients3(Gradients *g, int k, const vfloat3 corners[3]) {
    put_gradient(g, 0, k, corners[0].x, corners[1].x, corners[2].x);
    put_gradient(g, 1, k, corners[0].y, corners[1].y, corners[2].y);
    put_gradient(g, 2, k, corners[0].z, corners[1].z, corners[2].z);
}

INLINE vfloat interpolate(vfloat first, vfloat edge_1, vfloat edge_2, vfloat2 barycentrics) {
    return vfma(edge_2, barycentrics.v, vfma(edge_1, barycentrics.u, first));
}

/* Whether every vector of the batch gets the same values, as on a floor or a wall. */
INLINE bool is_constant(const Fragments *f, const Gradients *g, int width) {
    if (IS_ONE_FRAGMENT || f->facets.new_faces != 1)
        return false;
    vfloat change = splat(0);
    UNROLLED for (int part = 0; part < width; part++) change +=
        vabs(g->edge_1[part][0]) + vabs(g->edge_2[part][0]);
    return all(equal(change, splat(0)));
}

/* Writes `width` values for each vector of fragments, `stride` vectors after the last. */
INLINE void interpolate_gradients(const Fragments *f, const Gradients *g, int width,
                                  vfloat *restrict out, size_t stride) {
    for (int v = 0, vectors = vector_count(f); v < vectors;) {
        vfloat first[4], edge_1[4], edge_2[4];
        UNROLLED for (int part = 0; part < width; part++) {
            first[part] = pick(f, g->first[part], v);
            edge_1[part] = pick(f, g->edge_1[part], v);
            edge_2[part] = pick(f, g->edge_2[part], v);
        }
        const int end = end_of_run(f, v);
        do {
            UNROLLED for (int part = 0; part < width; part++) out[v * stride + part] =
                interpolate(first[part], edge_1[part], edge_2[part], f->barycentrics[v]);
        } while (++v < end);
    }
}
