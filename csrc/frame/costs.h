/* The buffers that say what a frame would cost Unity: the fragments that its draws shade, and the
 * lights that reach what they leave in view. */
#pragma once

#include "frame/tile_job.h"
#include "materials/interpreter.h"

/* Fills the pass's captures, which are all costs. The scene must be STAGED_FOR_COSTS, and `depth`
 * is its depth texture or NULL. Returns false if the task stops. */
bool count_costs(const TilePass *pass, Lighting *lighting, const Screen *depth, Team team)
    PER_ISA(count_costs);
