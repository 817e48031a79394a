/* The arrays of a Batch, as frames.c has checked them for expansion.c. */
#pragma once

#include "binding/binding.h"

/* One object's vertices in every frame. */
typedef struct {
    uint32_t object;
    const Mesh *mesh; /* that has these vertices */
    bool is_split; /* the object's mesh has a copy of them for each corner, as for face colours */
    const char *vertices;
    size_t frame_bytes;
    const double (*origins)[3];
    /* With neither of these, normals are averaged. */
    int keeps_normals;
    const RestingVertex *resting;
    Affine transform; /* unless the transforms vary too */
} Shapes;

/* What does not vary is NULL, and the frames share the scene's own. */
struct Variations {
    CameraRows cameras;
    LightRows lights;
    const Matrix *transforms;
    Shapes *shapes;
    size_t shapes_count;
};
