/* Meshes of triangles, lines or points. Once made, a mesh's arrays never change, so any thread may
 * read them. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "platform/gpu_copies.h"
#include "scene/features.h"
#include "scene/geometry.h"

/* Four floats for each vertex still index with 32 bits. */
enum { MAX_VERTICES = 1 << 29, MAX_TRIANGLES = 1 << 29 };

typedef enum {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL, /* of unit length, or zero */
    ATTRIBUTE_UV,
    ATTRIBUTE_UV2,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_TANGENT,
    ATTRIBUTE_COUNT
} Attribute;

static const int ATTRIBUTE_WIDTH[ATTRIBUTE_COUNT] = {3, 3, 2, 2, 4, 4};

/* Points and lines are strokes: so many pixels wide at any distance. Each is a face of three
 * corners too, so that whatever interpolates needs no other case. Point k's are all vertex k. A
 * line runs from its first to its second; its third is the second again, or spans a surface that it
 * lies on. */
typedef enum { TOPOLOGY_TRIANGLES, TOPOLOGY_LINES, TOPOLOGY_POINTS, TOPOLOGY_COUNT } Topology;
static const int VERTICES_PER_FACE[TOPOLOGY_COUNT] = {3, 2, 1};
enum { MAX_STROKE_WIDTH = 1024 };

/* A cluster is a short run of neighbouring faces. Its bounds are stored a column at a time. */
enum { CLUSTER_FACES = 32 };
/* NOLINTNEXTLINE(readability-enum-initial-value): vectors take three columns */
typedef enum {
    CLUSTER_CENTER,                      /* x, y, z of its box */
    CLUSTER_EXTENT = CLUSTER_CENTER + 3, /* half the box's size */
    CLUSTER_AXIS = CLUSTER_EXTENT + 3,   /* of a cone that holds its face normals */
    CLUSTER_COSINE = CLUSTER_AXIS + 3,   /* of that cone's half angle */
    CLUSTER_LEAST_AREA,                  /* twice the area of its smallest face */
    CLUSTER_COLUMNS
} ClusterColumn;

typedef struct Mesh {
    uint32_t vertex_count, face_count;
    int32_t *faces;                     /* three valid vertex indices each */
    float *attributes[ATTRIBUTE_COUNT]; /* finite; position and normal are never NULL */
    Box bounds;                         /* of the vertices that faces use */
    Range alpha;                        /* of its colours, or 1 */
    Topology topology;
    float stroke_width; /* in pixels; 0 for triangles */
    bool lacks_normals; /* only strokes may, and theirs are then all zero */
    /* It lasts for one frame of a batch, with its own positions and perhaps normals. Its other
     * arrays are those of a lasting mesh. */
    bool is_transient;
    /* Only if a program has moved its vertices: */
    const struct Mesh *at_rest;
    float *perspective_weights; /* NULL if all are 1 */

    GpuCopies gpu_copies;

    /* A mesh that is drawn repeatedly gets a clustered twin, which gives the same image faster. */
    atomic_uint times_drawn;
    _Atomic(struct Mesh *) clustered;

    /* Only in such a twin: */
    uint32_t *original_face;
    uint32_t cluster_count;
    uint32_t *cluster_start; /* cluster_count + 1 face indices */
    float *cluster_columns[CLUSTER_COLUMNS];
} Mesh;

/* Bit k of `attributes` asks for Attribute k. The arrays are left for the caller to fill.
 * Returns NULL if memory runs out. */
Mesh *mesh_create(uint32_t vertex_count, uint32_t face_count, uint32_t attributes);
void mesh_destroy(Mesh *mesh);
/* Makes `copy` a transient mesh that shares every array. */
void mesh_borrow(const Mesh *mesh, Mesh *copy);

static inline bool mesh_has_strokes(const Mesh *mesh) {
    return USES(FEATURE_STROKES) && mesh->topology != TOPOLOGY_TRIANGLES;
}

/* For a copy that is made field by field. */
static inline void mesh_copy_topology(const Mesh *from, Mesh *to) {
    to->topology = from->topology;
    to->stroke_width = from->stroke_width;
    to->lacks_normals = from->lacks_normals;
}

/* An attribute as a vertex program is given it, or NULL. */
static inline const float *mesh_given(const Mesh *mesh, Attribute attribute) {
    return (mesh->at_rest ? mesh->at_rest : mesh)->attributes[attribute];
}

static inline uint32_t mesh_original_face(const Mesh *mesh, uint32_t face) {
    return mesh->original_face ? mesh->original_face[face] : face;
}
