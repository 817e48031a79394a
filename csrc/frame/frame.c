#include "frame/frame.h"

#include "frame/costs.h"
#include "frame/ordered_pass.h"
#include "frame/staged_frame.h"
#include "materials/program_inputs.h"

typedef struct {
    Workspace *workspace;
    const Scene *scene;
    Team team;
    FrameScreens screens;
    Target *targets; /* the shaded ones first */
    size_t target_count, shaded_count;
    Painter *painters;
    Lighting lighting;
    ShadowPlan shadows;
    vfloat3 *sum;
    TilePass pass;
} Frame;

static void *allocate(const Frame *frame, size_t size) {
    return task_allocate(frame->team.task, &frame->workspace->frame_arena, size);
}

static bool list_targets(Frame *frame, const Batch *batch, size_t index) {
    const Camera *camera = &frame->scene->camera;
    frame->targets = allocate(frame, sizeof(Target) * batch->output_count);
    frame->target_count = batch->output_count;
    for (size_t k = 0, first_capture = batch->output_count;
         frame->targets && k < batch->output_count; k++) {
        const Output *output = &batch->outputs[k];
        frame->targets[output_is_shaded(output) ? frame->shaded_count++ : --first_capture] =
            (Target){output, output->pixels + index * output->scene_step, camera->width,
                     camera->height, scene_encoding(frame->scene)};
    }
    return frame->targets;
}

static bool plan_shadows(Frame *frame) {
    const Camera *camera = &frame->scene->camera;
    frame->shadows.group_count = 1;
    frame->shadows.count = 0;
    if (frame->shaded_count &&
        !shadows_plan(&frame->shadows, &frame->lighting, frame->workspace->visibility.draws,
                      frame->team, &frame->workspace->frame_arena))
        return false;
    size_t patches =
        ceil_divide(camera->width, PATCH_SIZE) * ceil_divide(camera->height, PATCH_SIZE);
    frame->sum = frame->shadows.group_count > 1
                     ? allocate(frame, sizeof(vfloat3) * PATCH_VECTORS * patches)
                     : NULL;
    return !task_stopped(frame->team.task);
}

static bool run_pass(Frame *frame, Selection selection, int shadow_group, GrabRange grabs) {
    TilePass *pass = &frame->pass;
    Workspace *workspace = frame->workspace;
    arena_reset(&workspace->pass_arena);
    if (pass_reads_shadows(&frame->lighting, selection, shadow_group) &&
        !shadows_draw(&workspace->shadows, &frame->shadows, shadow_group, frame->painters,
                      frame->team))
        return false;
    for (Painter *painter = frame->painters; painter < frame->painters + frame->team.threads;
         painter++) {
        painter_begin_pass(painter, &frame->lighting, workspace->visibility.draws);
        if (painter->shading.fragments.programs)
            programs_begin_pass(painter->shading.fragments.programs, frame->screens.depth);
    }
    const bool is_ordered = pass->shaded && frame->scene->objects->needs_staging;
    return lighting_plan(&frame->lighting, workspace->visibility.draws, selection, shadow_group,
                         frame->team, &workspace->pass_arena) &&
           (!pass->shaded || choose_variants(&frame->lighting, workspace->visibility.draws,
                                             frame->team, &workspace->pass_arena)) &&
           (is_ordered ? run_ordered_pass(pass, &frame->screens, grabs, frame->team)
                       : parallel_for(frame->team, view_tile_count(&workspace->visibility.view),
                                      run_tile, pass));
}

/* One pass for each group of shadows. The frame's first also fills the captures. */
static bool run_groups(void *context, const Output *output, GrabRange grabs) {
    Frame *frame = context;
    TilePass *pass = &frame->pass;
    const GroupPasses groups =
        shadow_group_passes(&frame->shadows, &frame->lighting, output->selection);
    pass->sum = groups.last > 0 ? frame->sum : NULL;
    for (int group = 0; group <= groups.last; group += groups.step, pass->capture_count = 0) {
        pass->is_first = group == 0;
        pass->is_last = group == groups.last;
        if (!run_pass(frame, output->selection, group, grabs))
            return false;
    }
    return true;
}

static bool fill_shaded(Frame *frame) {
    TilePass *pass = &frame->pass;
    bool done = !frame->scene->objects->needs_staging ||
                screens_begin(&frame->screens, pass->visibility, pass->task,
                              &frame->workspace->frame_arena);
    Grabber grabber = {run_groups, frame, frame->screens.grabs.count,
                       frame->shadows.group_count > 1};
    for (pass->shaded = frame->targets; done && pass->shaded < frame->targets + frame->shaded_count;
         pass->shaded++)
        done = draw_with_grabs(&grabber, pass->shaded->output);
    screens_end(&frame->screens);
    return done;
}

static bool run_passes(Frame *frame) {
    TilePass *pass = &frame->pass;
    *pass = (TilePass){&frame->workspace->visibility,
                       frame->painters,
                       frame->team.task,
                       &frame->workspace->pass_arena,
                       .captures = frame->targets + frame->shaded_count,
                       .capture_count = frame->target_count - frame->shaded_count};
    if (pass->capture_count && output_is_cost(pass->captures->output))
        return count_costs(pass, &frame->lighting, frame->screens.depth, frame->team);
    return frame->shaded_count ? fill_shaded(frame)
                               : run_pass(frame, (Selection){0, EVERY, EVERY}, 0, (GrabRange){0});
}

static bool visibility_is_reused(const Frame *frame, const Batch *batch, size_t index) {
    return frame->shaded_count > 1 || frame->shadows.group_count > 1 ||
           (index + 1 < batch->scene_count &&
            scenes_share_visibility(frame->scene, frame->scene + 1));
}

bool draw_frame(Workspace *workspace, const Batch *batch, size_t index, const Screen *depth,
                Team team) {
    Frame frame = {workspace, &batch->scenes[index], team, {depth}};
    arena_reset(&workspace->frame_arena);
    /* These come first, so that each worker's scratch stays where its cache has it. */
    frame.painters = workspace_painters(workspace, frame.scene, team);
    return frame.painters && list_targets(&frame, batch, index) &&
           visibility_prepare(&workspace->visibility, frame.scene, team) &&
           lighting_begin(&frame.lighting, frame.scene, team.task, &workspace->frame_arena) &&
           plan_shadows(&frame) &&
           (!visibility_is_reused(&frame, batch, index) ||
            visibility_keep(&workspace->visibility, team.task)) &&
           run_passes(&frame);
}

bool render_frame(Workspace *workspace, const Batch *batch, size_t index, Team team) {
    return batch->scenes[index].objects->needs_staging || batch_counts_costs(batch)
               ? render_staged_frame(workspace, batch, index, team)
               : draw_frame(workspace, batch, index, NULL, team);
}
