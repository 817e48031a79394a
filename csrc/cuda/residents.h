/* Meshes, textures and environments, which are uploaded once and stay on the GPU. */
#pragma once

#include "platform/compiler.h"
#include "platform/gpu.h"
#include "scene/program.h"
#include "scene/scene.h"

/* Uploads whatever a scene uses that is not there yet, and keeps it for the current piece.
 * `before` is a scene of that piece for which this has been done, or NULL. */
bool make_resident(Gpu *gpu, const Scene *scene, const Scene *before) PER_ISA(make_resident);

bool keep_program_images(Gpu *gpu, const Program *program) PER_ISA(keep_program_images);

/* Points the faces and attributes of `copy` at those of a resident mesh, on the GPU. */
void find_resident_arrays(const Gpu *gpu, const Mesh *mesh, Mesh *copy)
    PER_ISA(find_resident_arrays);

INLINE size_t face_bytes(const Mesh *mesh) { return sizeof(int32_t[3]) * mesh->face_count; }

INLINE size_t attribute_bytes(const Mesh *mesh, int attribute) {
    return mesh->attributes[attribute]
               ? sizeof(float) * ATTRIBUTE_WIDTH[attribute] * mesh->vertex_count
               : 0;
}

/* Gathers read whole rows of four floats, and so up to this far past the end of an array. */
enum { ARRAY_PADDING = 16 };
