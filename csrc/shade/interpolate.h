/* Recovers a surface from the visibility buffer, by meeting each pixel's ray with its triangle
 * (Burns and Hunt, "The visibility buffer", 2013). That is perspective-correct by construction,
 * and unaffected by clipping. */
#pragma once

#include "shade/facets.h"

/* `needs` is a set of Need. */
void interpolate_geometry(Fragments *f, uint32_t needs) PER_ISA(interpolate_geometry);

/* After that, the barycentrics that lie `steps` pixels right of and below the fragments. */
void interpolate_beside(Fragments *f, const vfloat2 *steps, vfloat2 *out)
    PER_ISA(interpolate_beside);

/* `rows` has three floats for each vertex. */
void interpolate_rows(const Fragments *f, const float *rows, vfloat4 *out)
    PER_ISA(interpolate_rows);

/* The mesh's tangents, or zeros. Returns how many vectors it set: only one if all are the same. */
int interpolate_tangents(const Fragments *f, vfloat4 *out) PER_ISA(interpolate_tangents);

/* RGBA. Where a pixel's centre may lie far off its triangle, the corners' colours bound it. */
void interpolate_colors(const Fragments *f, const float *colors, vfloat4 *out)
    PER_ISA(interpolate_colors);

/* Fills `uv` and `uv_derivatives`, unless they hold this set already. */
void interpolate_uv(Fragments *f, int uv_set) PER_ISA(interpolate_uv);
/* The same at the anchors, if there are any. */
void interpolate_anchored_uv(Fragments *f, int uv_set) PER_ISA(interpolate_anchored_uv);

/* A normal of the mesh, on world axes and of unit length. */
INLINE vfloat3 world_normal(const Object *object, vfloat3 normal) {
    if (object->only_moves)
        return normal;
    vfloat3 turned = transform_direction(object->normal_matrix, normal);
    return object->keeps_angles ? turned : normalize(turned);
}
