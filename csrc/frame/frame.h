/* The frame driver. */
#pragma once

#include "frame/kernels.h"
#include "frame/workspace.h"

/* Fills every output for one scene of a batch. Returns false if the task stops. */
bool render_frame(Workspace *workspace, const Batch *batch, size_t index, Team team)
    PER_ISA(render_frame);
