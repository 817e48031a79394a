/* Reorders a mesh into clusters, so that neighbours in space are neighbours in memory and whole
 * runs of faces can be culled and binned at once. */
#pragma once

#include "platform/compiler.h"
#include "platform/pool.h"
#include "scene/mesh.h"

/* Counts one more drawing of the mesh, and gives it its clustered twin once that is likely to pay.
 * Thread-safe. Returns false if the task stops. */
bool mesh_will_be_drawn(Mesh *mesh, Team team) PER_ISA(mesh_will_be_drawn);
