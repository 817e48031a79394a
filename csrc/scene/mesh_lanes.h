/* Reads a mesh's faces, one per lane. Every lane must name a real face. */
#pragma once

#include "platform/lane_math.h"
#include "scene/mesh.h"

/* The numbers from `first`. Lanes past `end` repeat the last. */
INLINE vint run_of(uint32_t first, uint32_t end) {
    return imin(lane_index() + (int32_t)first, splat_int((int32_t)end - 1));
}

/* Starts fetching the corners of a cluster's worth of faces. */
INLINE void prefetch_faces(const Mesh *mesh, uint32_t first) {
    const uint32_t step = CACHE_LINE / sizeof *mesh->faces, last = 3 * mesh->face_count - 1;
    UNROLLED for (uint32_t k = 0; k <= 3 * CLUSTER_FACES; k += step)
        prefetch(mesh->faces + MIN(3 * first + k, last));
}

INLINE void gather_corners(const Mesh *mesh, const vint *faces, vint corners[3]) {
    vfloat3 indices = gather3((const float *)mesh->faces, faces);
    corners[0] = as_int(indices.x);
    corners[1] = as_int(indices.y);
    corners[2] = as_int(indices.z);
}

INLINE void gather_positions(const Mesh *mesh, const vint corners[3], vfloat3 positions[3]) {
    UNROLLED for (int k = 0; k < 3; k++) positions[k] =
        gather3(mesh->attributes[ATTRIBUTE_POSITION], &corners[k]);
}

INLINE void gather_triangles(const Mesh *mesh, vint faces, vfloat3 positions[3]) {
    vint corners[3];
    gather_corners(mesh, &faces, corners);
    gather_positions(mesh, corners, positions);
}
