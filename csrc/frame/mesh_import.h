/* Copies, checks and completes a user's arrays. Only the copies are trusted, since another thread
 * may be writing to the originals. */
#pragma once

#include "frame/kernels.h"
#include "platform/compiler.h"

bool import_mesh(Team team, MeshSource *source, Mesh *mesh) PER_ISA(import_mesh);
