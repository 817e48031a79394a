/* Draws a scene that needs staging: its depth texture, its colours and its labels, each a frame. */
#pragma once

#include "frame/frame.h"

/* As render_frame. */
bool render_staged_frame(Workspace *workspace, const Batch *batch, size_t index, Team team)
    PER_ISA(render_staged_frame);

/* Its steps that the GPU's driver takes too. */

bool reads_depth_texture(const Objects *objects) PER_ISA(reads_depth_texture);

/* Copies a batch's outputs, moved on to the images of scene `index`. Returns how many are shaded.
 */
size_t shaded_outputs_first(const Batch *batch, size_t index, Output *outputs)
    PER_ISA(shaded_outputs_first);
