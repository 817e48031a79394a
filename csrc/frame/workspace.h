/* The memory that frames are drawn in. It is kept between calls, so that a steady frame allocates
 * nothing; what it remembers of a scene holds only within one call. */
#pragma once

#include "frame/shadow_maps.h"
#include "frame/visibility.h"

typedef struct {
    Visibility visibility;
    ShadowCache shadows;
    Arena staging_arena, frame_arena, pass_arena;
} Workspace;

/* Returns NULL if the task stops. */
Workspace *workspace_take(Task *task) PER_ISA(workspace_take);
/* Accepts NULL. */
void workspace_give_back(Workspace *workspace) PER_ISA(workspace_give_back);

/* One for each worker, in the frame's arena. Returns NULL if the task stops. */
Painter *workspace_painters(Workspace *workspace, const Scene *scene, Team team)
    PER_ISA(workspace_painters);
