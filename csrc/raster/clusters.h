/* Reorders a mesh into clusters, so that neighbours in space are neighbours in memory and whole
 * runs of faces can be culled and binned at once. */
#pragma once

#include "platform/lane_math.h"
#include "platform/pool.h"
#include "scene/mesh.h"

/* Counts one more drawing of the mesh, and gives it its clustered twin once that is likely to pay.
 * Thread-safe. Returns false if the task stops. */
bool mesh_will_be_drawn(Mesh *mesh, Team team) PER_ISA(mesh_will_be_drawn);

/* The faces from `first`, one per lane. Lanes past `end` repeat the last. */
INLINE void gather_corners(const Mesh *mesh, uint32_t first, uint32_t end, vfloat3 corners[3]) {
    vint faces = imin(lane_index() + (int32_t)first, splat_int((int32_t)end - 1));
    vfloat3 indices = gather3((const float *)mesh->faces, faces);
    corners[0] = gather3(mesh->attributes[ATTRIBUTE_POSITION], (vint)indices.x);
    corners[1] = gather3(mesh->attributes[ATTRIBUTE_POSITION], (vint)indices.y);
    corners[2] = gather3(mesh->attributes[ATTRIBUTE_POSITION], (vint)indices.z);
}
