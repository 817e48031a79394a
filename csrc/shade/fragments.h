/* A batch of one object's pixels, packed so that every lane has work.
 *
 * Shading is a series of short loops over these arrays. No fragment's values may depend on which
 * others share its batch: that varies with the lane width and with the tiles. */
#pragma once

#include "scene/object.h"
#include "shade/facet_table.h"
#include "shade/footprints.h"
#include "shade/viewpoint.h"

/* What interpolation should fill in besides the position and the barycentrics. */
typedef enum {
    NEED_NORMAL = 1 << 0,
    NEED_DERIVATIVES = 1 << 1,
    NEED_SIDE = 1 << 2,
    NEED_FACE_NORMAL = 1 << 3,
    NEED_DEPTH = 1 << 4,
    NEED_ANCHORS = 1 << 5,
    NEED_NO_BARYCENTRICS = 1 << 6, /* they may be left out */
} Need;

/* As a share of the distance from the eye. */
#define CORNER_ERROR 0x1p-10f

enum { CENTER_ANCHOR = 128 << 8 | 128 };

typedef struct {
    struct ProgramScratch *programs; /* the worker's, if the scene has any */
    const Viewpoint *viewpoint;
    const Object *object;
    const Mesh *mesh; /* the object's, or its clustered twin */
    float eye_from_object[3][4];
    float slack; /* how far a barycentric weight may go below 0 before it is clamped */

    /* The last vector is padded with copies of the last fragment. */
    int vectors;
    _Alignas(CACHE_LINE) int32_t pixel[BATCH_SIZE + 2 * LANES]; /* row << 16 | column */
    int32_t face[BATCH_SIZE + 2 * LANES];
    bool is_rectangle; /* on one face, with the first and last fragments at opposite corners */

    /* With multisampling, a pixel's centre can lie off the triangle, or behind a wall that meets
     * it. Shadows and lightmaps are then read at an anchor: a sample where the triangle really
     * shows. */
    bool has_anchors;
    /* y << 8 | x, in 256ths of a pixel */
    _Alignas(CACHE_LINE) int32_t anchor[BATCH_SIZE + 2 * LANES];
    vfloat3 anchor_position[BATCH_VECTORS];
    vfloat2 anchor_barycentrics[BATCH_VECTORS];

    /* From interpolate.h. */
    Facets facets;
    vfloat3 position[BATCH_VECTORS], normal[BATCH_VECTORS];
    bool is_flat;     /* the normals are known to be all the same */
    bool has_corners; /* of a rectangle, whose positions bound the rest but for CORNER_ERROR */
    vfloat3 corner_positions;

    vfloat2 barycentrics[BATCH_VECTORS]; /* of corners 1 and 2 */
    bool has_derivatives;                /* which follow from `per_slant`; else they are zero */
    vfloat per_slant[BATCH_VECTORS];
    vfloat3 face_normal[BATCH_VECTORS]; /* of unit length, on the side that is seen */
    vfloat side[BATCH_VECTORS];         /* 1 for the front, -1 for the back */
    vfloat depth[BATCH_VECTORS];

    /* From surface.h. */
    int uv_set; /* the one in `uv`, or -1 */
    vfloat2 uv[BATCH_VECTORS];
    Derivatives uv_derivatives[BATCH_VECTORS];
    Footprints footprints;         /* of the map that was read last */
    int albedo_mask;               /* 0 if only albedo[0] is set, because all are the same */
    vfloat4 albedo[BATCH_VECTORS]; /* with alpha */

    vfloat3 color[BATCH_VECTORS + 1]; /* the result; unpacking reads one vector too far */
} Fragments;

INLINE int vector_count(const Fragments *f) { return IS_ONE_FRAGMENT ? 1 : f->vectors; }

/* Whether interpolation has filled in a set of Need. */
INLINE bool fragments_have(const Fragments *f, uint32_t needs) {
    return (f->facets.set_up_needs & needs) == needs;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `v` is a name being declared */
#define EACH_VECTOR(v, fragments)                                                                  \
    for (int v = 0, v##_end = vector_count(fragments); v < v##_end; v++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A sample can be covered while the pixel's centre, where shading happens, is outside the face. */
INLINE float slack_for_samples(int samples) { return samples == 1 ? 1.0f / 64 : 4; }

INLINE void fragments_set_viewpoint(Fragments *f, const Viewpoint *viewpoint) {
    f->viewpoint = viewpoint;
    f->object = NULL;
}

/* For a caller that fills `eye_from_object` itself. */
INLINE void fragments_set_mesh(Fragments *f, const Object *object, const Mesh *mesh) {
    f->facets.new_faces = 0;
    f->object = object;
    f->mesh = mesh;
}

INLINE void fragments_set_object(Fragments *f, const Object *object, const Mesh *mesh) {
    if (f->object == object)
        return;
    fragments_set_mesh(f, object, mesh);
    map_to_eye(f->viewpoint, &object->world_from_object, f->eye_from_object);
}

/* Call once `pixel` and `face` hold `count` fragments, which is at least 1. */
INLINE void fragments_close(Fragments *f, uint32_t count) {
    assert(0 < count && count <= BATCH_SIZE);
    f->vectors = (int)ceil_divide(count, LANES);
    f->uv_set = -1;
    f->has_anchors = f->is_flat = f->is_rectangle = f->has_corners = false;
    f->footprints.sampler = NULL;
    if (count % LANES) {
        store_int(f->pixel + count, splat_int(f->pixel[count - 1]));
        store_int(f->face + count, splat_int(f->face[count - 1]));
    }
}

/* Call after that if `anchor` holds them too. */
INLINE void fragments_close_anchors(Fragments *f, uint32_t count) {
    store_int(f->anchor + count, splat_int(CENTER_ANCHOR));
    f->has_anchors = true;
}

INLINE int32_t sample_anchor(const uint8_t offset[2]) { return offset[1] << 8 | offset[0]; }

INLINE vint fragment_pixels(const Fragments *f, int v) { return ((const vint *)f->pixel)[v]; }
INLINE vint fragment_faces(const Fragments *f, int v) { return ((const vint *)f->face)[v]; }
INLINE vfloat3 anchored_position(const Fragments *f, int v) {
    return USES(FEATURE_MULTISAMPLING) && f->has_anchors ? f->anchor_position[v] : f->position[v];
}

INLINE vfloat3 albedo_at(const Fragments *f, int v) { return xyz(f->albedo[v & f->albedo_mask]); }
INLINE vfloat alpha_at(const Fragments *f, int v) { return f->albedo[v & f->albedo_mask].w; }

INLINE void fill3(const Fragments *f, vfloat3 *array, vfloat3 value) {
    EACH_VECTOR (v, f)
        array[v] = value;
}
