/* What is known of the triangles under a batch of fragments. facets.h fills and reads it. */
#pragma once

#include "shade/batch.h"

/* One value for each facet. Picking from it reads up to a vector too far. */
typedef vfloat FacetColumn[BATCH_VECTORS + 1];

/* A vertex attribute, as its value at each facet's first corner and its change along the two edges
 * from there. */
typedef struct {
    FacetColumn first[4], edge_1[4], edge_2[4];
} Gradients;

/* The fields of a RayTest in ray_test.h, and what else depends only on a triangle's shape. */
typedef struct {
    FacetColumn to_u[3], to_v[3], inward[3], height, first[3];
    FacetColumn face_normal[3], side, level_depth;
    FacetColumn pixel_steps[2][3]; /* ray_test_step, to the right and down */
} ShapeColumns;

typedef struct {
    int vectors;
    VectorSet new_faces;           /* the vectors of fragments whose faces differ from the last's */
    uint32_t first[BATCH_VECTORS]; /* for each of those, its first facet, */
    vint lane[BATCH_VECTORS];      /* and each fragment's facet, counted from that */
    vint corners[BATCH_VECTORS][3];

    /* A large triangle fills batch after batch, and is set up only for the first. */
    vint first_faces;
    bool is_set_up;
    uint32_t set_up_needs;
    ShapeColumns shapes;
    Gradients normals;
} Facets;
