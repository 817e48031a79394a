#include "cuda/piece.h"

#include "cuda/layers.h"
#include "cuda/passes.h"
#include "cuda/programs.h"

enum { OBJECTS_PER_JOB = 256 };

static void place_objects(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Picture *picture = context;
    for (size_t k = begin; k < end; k++)
        picture->draws[k] = view_place(&picture->view, &picture->objects->items[k], false);
}

static void place_frames(void *context, size_t begin, size_t end, int worker) {
    const Piece *piece = context;
    const Team inner = teams_for(piece->team, piece->count).inner;
    for (size_t k = begin; k < end; k++) {
        const Scene *scene = &piece->batch->scenes[piece->first + k];
        Picture *picture = &piece->pictures[k];
        Camera camera = scene->camera;
        camera.samples = piece->is_at_centers ? 1 : camera.samples;
        Arena *arena = &piece->arenas[worker].for_piece;
        if (!picture_begin(picture, scene, &camera, inner.task, arena) ||
            !parallel_ranges(inner, scene->objects->count, OBJECTS_PER_JOB, place_objects, picture))
            return;
        picture_finish(picture);
        if (piece->depth_textures)
            picture->depth_texels =
                piece->depth_textures + k * screen_floats(camera.width, camera.height);
        plan_layers(&piece->layers[k], picture, scene, inner.task, arena);
    }
}

static bool has_outputs(const Batch *batch, bool shaded) {
    for (size_t k = 0; k < batch->output_count; k++)
        if (output_is_shaded(&batch->outputs[k]) == shaded)
            return true;
    return false;
}

static void light_frames(void *context, size_t begin, size_t end, int worker) {
    const Piece *piece = context;
    const Team inner = teams_for(piece->team, piece->count).inner;
    Arena *arena = &piece->arenas[worker].for_piece;
    for (size_t k = begin; k < end; k++) {
        GpuFrame *frame = &piece->frames[k];
        frame->scene = &piece->batch->scenes[piece->first + k];
        frame->shadows.count = 0;
        frame->shadows.group_count = 1;
        if (!lighting_begin(&frame->lighting, frame->scene, inner.task, arena))
            return;
        frame->lighting.stores_vertex_colors = false;
        if (has_outputs(piece->batch, true))
            shadows_plan(&frame->shadows, &frame->lighting, piece->pictures[k].draws, inner, arena);
    }
}

static bool draw_visibility(Piece *piece) {
    if (!for_frames_of(piece, place_frames, piece))
        return false;
    size_t total = 0;
    for (size_t k = 0; k < piece->count; k++)
        total += picture_samples(&piece->pictures[k]);
    uint64_t *samples =
        (uint64_t *)gpu_scratch(piece->gpu, SCRATCH_VISIBILITY, sizeof *samples * total);
    if (!samples || !gpu_fill(piece->gpu, samples, 0, 2 * total))
        return false;
    for (size_t k = 0; k < piece->count; samples += picture_samples(&piece->pictures[k++]))
        piece->pictures[k].samples = piece->layers[k].samples = samples;
    return rasterize_pictures(piece, piece->pictures, piece->count, false);
}

static bool fill_outputs(Piece *piece, bool shaded) {
    const Batch *batch = piece->batch;
    for (const Output *output = batch->outputs; output < batch->outputs + batch->output_count;
         output++)
        if (output_is_shaded(output) == shaded && !fill_output(piece, output))
            return false;
    return true;
}

static bool is_multisampled(const Piece *piece) {
    for (size_t k = 0; k < piece->count; k++)
        if (piece->pictures[k].view.samples > 1)
            return true;
    return false;
}

bool draw_piece(Piece *piece) {
    Task *task = piece->team.task;
    for (int k = 0; k < piece->team.threads; k++)
        arena_reset(&piece->arenas[k].for_piece);
    piece->frames = task_allocate(task, &piece->arenas->for_piece, sizeof(GpuFrame) * piece->count);
    piece->pictures =
        task_allocate(task, &piece->arenas->for_piece, sizeof(Picture) * piece->count);
    piece->layers = task_allocate(task, &piece->arenas->for_piece, sizeof(Picture) * piece->count);
    piece->group_drawn = -1;
    piece->kept_grabs = KEPT_NONE;
    piece->is_at_centers = !has_outputs(piece->batch, true);
    if (!list_programs(piece->gpu, piece->batch->scenes + piece->first, piece->count) ||
        !draw_visibility(piece) || !for_frames_of(piece, light_frames, piece) ||
        !fill_outputs(piece, true))
        return false;
    if (!has_outputs(piece->batch, false))
        return true;
    piece->is_at_centers = true;
    return (!is_multisampled(piece) || draw_visibility(piece)) && fill_outputs(piece, false);
}
