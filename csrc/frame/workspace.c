#include "frame/workspace.h"

#include "materials/program_inputs.h"
#include "platform/shelf.h"

static Shelf spares;

Workspace *workspace_take(Task *task) {
    Workspace *workspace = shelf_take(&spares);
    if (!workspace && (workspace = task_allocate(task, NULL, sizeof *workspace)))
        memset(workspace, 0, sizeof *workspace);
    return workspace;
}

void workspace_give_back(Workspace *workspace) {
    if (!workspace)
        return;
    if (!workspace->shadows.objects)
        shadow_cache_release(&workspace->shadows, 0);
    workspace->shadows.objects = NULL;
    workspace->visibility.scene = NULL;
    Arena *arenas[] = {&workspace->visibility.arena, &workspace->shadows.arena,
                       &workspace->staging_arena, &workspace->frame_arena, &workspace->pass_arena};
    for (size_t k = 0; k < COUNT_OF(arenas); k++)
        arena_trim(arenas[k]);
    if (shelf_put(&spares, workspace))
        return;
    for (size_t k = 0; k < COUNT_OF(arenas); k++)
        arena_free(arenas[k]);
    shadow_cache_release(&workspace->shadows, 0);
    memory_free(workspace);
}

Painter *workspace_painters(Workspace *workspace, const Scene *scene, Team team) {
    Task *task = team.task;
    Arena *arena = &workspace->frame_arena;
    const size_t samples = scene->camera.samples;
    Painter *painters = task_allocate(task, arena, sizeof(Painter) * team.threads);
    for (int k = 0; painters && k < team.threads; k++) {
        Painter *painter = &painters[k];
        ProgramScratch *programs =
            scene->objects->has_programs ? task_allocate(task, arena, sizeof *programs) : NULL;
        if (programs)
            programs_begin_frame(programs, scene, task);
        painter->shading.fragments.programs = programs;
        painter->planes = task_allocate(task, arena, sizeof(SamplePlane) * MAX(samples, 2));
        painter->colors = task_allocate(task, arena, sizeof(vfloat3) * TILE_VECTORS * samples);
        painter->alphas = task_allocate(task, arena, sizeof(vfloat) * TILE_VECTORS * samples);
    }
    return task_stopped(task) ? NULL : painters;
}
