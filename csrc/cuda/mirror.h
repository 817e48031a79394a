/* Copies the scene's structs into an upload, with each pointer that a kernel follows turned into a
 * device address. What they refer to must be resident.
 *
 * What is left behind becomes NULL. The emulator could follow a host's address, as no GPU can. */
#pragma once

#include "cuda/upload.h"
#include "device/jobs.h"

/* Only the first `attributes` of its attributes are sure to be there. */
const Mesh *mirror_mesh(Writer *writer, const Mesh *mesh, int attributes) PER_ISA(mirror_mesh);
/* Without its position program, shader and pass: a plan has what is needed of those. */
const Material *mirror_material(Writer *writer, const Material *material) PER_ISA(mirror_material);
/* Without its mesh. */
const Object *mirror_object(Writer *writer, const Object *object) PER_ISA(mirror_object);

/* Without its objects, lights, cookies and probes. */
const Scene *mirror_scene(Writer *writer, const Scene *scene) PER_ISA(mirror_scene);

/* The shadows' maps must hold device addresses already. The result has no `objects`. */
Lighting mirror_lighting(Writer *writer, const Lighting *lighting) PER_ISA(mirror_lighting);

ObjectLighting mirror_plan(Writer *writer, const ObjectLighting *plan, const Object *object)
    PER_ISA(mirror_plan);
