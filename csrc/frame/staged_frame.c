#include "frame/staged_frame.h"

#include "frame/frame_screens.h"
#include "frame/staging.h"

typedef struct {
    Workspace *workspace;
    const Scene *scene;
    Team team;
    Screen depth; /* without a texture unless a shader reads it */
} StagedFrame;

/* Nothing that is kept for one staged scene holds for another, even at the same address. */
static void forget_geometry(Workspace *workspace) {
    workspace->visibility.scene = NULL;
    workspace->shadows.objects = NULL;
}

static void restore_object_ids(const StagedScene *staged, int32_t *ids) {
    const size_t count = (size_t)staged->scene.camera.width * staged->scene.camera.height;
    for (size_t k = 0; k < count; k++)
        ids[k] = ids[k] < 0 ? ids[k] : (int32_t)staged->sources[ids[k]];
}

static bool draw_for(const StagedFrame *frame, StagingPurpose purpose, const Output *outputs,
                     size_t count) {
    if (count == 0)
        return true;
    Workspace *workspace = frame->workspace;
    StagedScene staged;
    const Batch batch = {&staged.scene, 1, outputs, count};
    const Screen *depth = frame->depth.sampler.texture ? &frame->depth : NULL;
    forget_geometry(workspace);
    const bool done =
        stage_scene(&staged, frame->scene, purpose, frame->team, &workspace->staging_arena) &&
        draw_frame(workspace, &batch, 0, depth, frame->team);
    forget_geometry(workspace);
    for (size_t k = 0; done && k < count; k++)
        if (outputs[k].kind == OUTPUT_OBJECT_ID)
            restore_object_ids(&staged, (int32_t *)outputs[k].pixels);
    return done;
}

bool reads_depth_texture(const Objects *objects) {
    for (const Object *object = objects->items; object < objects->items + objects->count; object++)
        if (object->material->shader && object->material->shader->reads_depth)
            return true;
    return false;
}

static bool draw_depth_texture(StagedFrame *frame) {
    const Camera *camera = &frame->scene->camera;
    const size_t count = (size_t)camera->width * camera->height;
    float *depths =
        task_allocate(frame->team.task, &frame->workspace->staging_arena, sizeof(float) * count);
    const Output output = {.kind = OUTPUT_DEPTH, .channels = 1, .pixels = (char *)depths};
    if (!depths || !draw_for(frame, STAGED_FOR_DEPTH, &output, 1))
        return false;
    for (size_t k = 0; k < count; k++)
        depths[k] = buffer_depth(camera, depths[k]);
    frame->depth =
        screen_of_texture(SCREEN_DEPTH, texture_from_image(depths, 1, camera, frame->team));
    return frame->depth.sampler.texture;
}

size_t shaded_outputs_first(const Batch *batch, size_t index, Output *outputs) {
    size_t shaded = 0;
    for (size_t k = 0, first_label = batch->output_count; k < batch->output_count; k++) {
        Output *output = &outputs[output_is_shaded(&batch->outputs[k]) ? shaded++ : --first_label];
        *output = batch->outputs[k];
        output->pixels += index * output->scene_step;
    }
    return shaded;
}

bool render_staged_frame(Workspace *workspace, const Batch *batch, size_t index, Team team) {
    StagedFrame frame = {workspace, &batch->scenes[index], team};
    arena_reset(&workspace->staging_arena);
    const size_t count = batch->output_count;
    Output *outputs = task_allocate(team.task, &workspace->staging_arena, sizeof *outputs * count);
    if (!outputs)
        return false;
    const size_t shaded = shaded_outputs_first(batch, index, outputs);
    const StagingPurpose rest = batch_counts_costs(batch) ? STAGED_FOR_COSTS : STAGED_FOR_LABELS;
    const bool done = (!reads_depth_texture(frame.scene->objects) || draw_depth_texture(&frame)) &&
                      draw_for(&frame, STAGED_FOR_COLOR, outputs, shaded) &&
                      draw_for(&frame, rest, outputs + shaded, count - shaded);
    texture_destroy((Texture *)frame.depth.sampler.texture);
    return done;
}
