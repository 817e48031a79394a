/* Meshes placed in the world. */
#pragma once

#include "scene/material.h"
#include "scene/mesh.h"

/* Triangles are numbered across all objects, and this number is no triangle. */
#define NO_TRIANGLE INT32_MAX

typedef struct {
    Mesh *mesh;
    const Material *material;
    double mesh_origin[3];    /* that the mesh's vertices are measured from */
    Affine world_from_object; /* set by object_place: for the vertices as stored */
    int layer;
    bool casts_shadows, receives_shadows;
    Sampler lightmap;

    /* Set by objects_finish: */
    Box bounds;
    float normal_matrix[3][4]; /* the inverse transpose, up to a positive scale */
    BlendMode blend_mode; /* the material's, or BLEND_OPAQUE if it blends but is solid all over */
    bool may_be_solid;    /* somewhere */
    bool is_mirrored;
    bool only_moves;   /* the transform is a translation */
    bool keeps_angles; /* it leaves normals at one length */

    /* Set by stage_scene: */
    bool only_casts; /* the camera does not see it */
    bool is_ordered; /* it is drawn with its pass's state, in its turn */
} Object;

/* A stroke has no width but on the screen. */
static inline bool object_casts_shadows(const Object *object) {
    return object->casts_shadows && object->may_be_solid && !mesh_has_strokes(object->mesh);
}

/* `transform` is for the vertices as they were before being measured from `mesh_origin`. */
void object_place(Object *object, const Affine *transform);

typedef struct {
    uint32_t count;
    Box bounds;
    int32_t *first_triangle; /* count + 1 entries */
    Object *items;
    bool has_programs, needs_staging; /* some material does */
} Objects;

/* Returns zeroed objects, to be freed with memory_free, or NULL. */
Objects *objects_create(uint32_t count);
size_t objects_size(uint32_t count);
/* Copies into `memory`, of objects_size bytes. */
Objects *objects_copy(const Objects *objects, void *memory);
/* Derives the remaining fields. Returns false if there are too many triangles to number. */
bool objects_finish(Objects *objects);
/* The last of `count` rising numbers that is at most `triangle`. */
static inline uint32_t find_owner(const int32_t *first_triangles, uint32_t count,
                                  int32_t triangle) {
    uint32_t owner = 0;
    for (; count > 1; count -= count / 2)
        owner += first_triangles[owner + count / 2] <= triangle ? count / 2 : 0;
    return owner;
}

static inline uint32_t objects_owner(const Objects *objects, int32_t triangle) {
    return find_owner(objects->first_triangle, objects->count, triangle);
}

/* Beyond 1e18, the squares of distances overflow float32. Returns the count if none is there. */
uint32_t objects_first_out_of_reach(const Objects *objects);
/* Whether two sets cover the same samples from any viewpoint, and cast the same shadows. */
bool objects_same_geometry(const Objects *a, const Objects *b);
