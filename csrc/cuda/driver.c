#include "cuda/driver.h"

#include "cuda/layers.h"
#include "cuda/passes.h"
#include "cuda/programs.h"
#include "cuda/residents.h"
#include "platform/shelf.h"
#include "scene/shader.h"

enum {
    MOST_FRAMES = 1 << 14, /* in a piece; a grid is at most 65,535 deep */
    /* What else ends a piece, so that the host's plans stay small and the GPU is soon at work. */
    MOST_OBJECTS_AND_LIGHTS = 1 << 15,
    MOST_VERTICES_SENT = 1 << 20,
    OBJECTS_PER_JOB = 256,
};

static const char *refusal(const Objects *objects) {
    for (uint32_t k = 0; k < objects->count; k++) {
        const Material *material = objects->items[k].material;
        if (material_needs_staging(material))
            return "the GPU cannot draw moved vertices or ordered passes yet; use device='cpu'";
    }
    return NULL;
}

static bool can_draw(const Batch *batch, Task *task) {
    for (const Scene *scene = batch->scenes; scene < batch->scenes + batch->scene_count; scene++) {
        const bool is_repeat = scene > batch->scenes && scene->objects == scene[-1].objects;
        const char *reason = is_repeat ? NULL : refusal(scene->objects);
        if (reason)
            return task_fail_because(task, TASK_UNSUPPORTED, reason);
    }
    return true;
}

static size_t sample_count(const Camera *camera) {
    return (size_t)camera->width * camera->height * camera->samples;
}

/* Those of meshes that are new to the GPU, or that only this frame has. */
static size_t vertices_to_send(const Gpu *gpu, const Objects *objects) {
    size_t count = 0;
    for (uint32_t k = 0; k < objects->count; k++) {
        const Mesh *mesh = objects->items[k].mesh;
        count += gpu_copy_address(gpu, &mesh->gpu_copies) ? 0 : mesh->vertex_count;
    }
    return count;
}

/* Takes the next frames, and makes what they use resident. */
static bool cut_piece(Piece *piece) {
    Gpu *gpu = piece->gpu;
    const Scene *scenes = piece->batch->scenes + piece->first;
    const size_t most = MIN(piece->batch->scene_count - piece->first, MOST_FRAMES);
    size_t samples = 0, items = 0, vertices = 0;
    /* The GPU is idle while the first piece is planned, so that is small, and the rest grow. */
    const size_t most_samples =
        MIN(gpu->sizes.piece_samples / 16 + 2 * piece->first * sample_count(&scenes->camera),
            gpu->sizes.piece_samples);
    gpu->piece++;
    for (piece->count = 0; piece->count < most; piece->count++) {
        const Scene *scene = &scenes[piece->count], *before = piece->count ? scene - 1 : NULL;
        samples += sample_count(&scene->camera);
        items += (size_t)scene->objects->count + scene->light_count;
        if (most > 1 && (!before || before->objects != scene->objects))
            vertices += vertices_to_send(gpu, scene->objects);
        if (before && (samples > most_samples || items > MOST_OBJECTS_AND_LIGHTS ||
                       vertices > MOST_VERTICES_SENT))
            break;
        if (!make_resident(gpu, scene, before))
            return false;
    }
    return list_programs(gpu, scenes, piece->count);
}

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

static bool for_each_frame(Piece *piece, RangeJob *job) {
    const Team outer = teams_for(piece->team, piece->count).outer;
    return parallel_ranges(outer, piece->count, grain_for(outer, piece->count), job, piece);
}

static bool draw_visibility(Piece *piece) {
    if (!for_each_frame(piece, place_frames))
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

static bool draw_piece(Piece *piece) {
    Task *task = piece->team.task;
    for (int k = 0; k < piece->team.threads; k++)
        arena_reset(&piece->arenas[k].for_piece);
    piece->frames = task_allocate(task, &piece->arenas->for_piece, sizeof(GpuFrame) * piece->count);
    piece->pictures =
        task_allocate(task, &piece->arenas->for_piece, sizeof(Picture) * piece->count);
    piece->layers = task_allocate(task, &piece->arenas->for_piece, sizeof(Picture) * piece->count);
    piece->group_drawn = -1;
    piece->is_at_centers = !has_outputs(piece->batch, true);
    if (!draw_visibility(piece) || !for_each_frame(piece, light_frames) ||
        !fill_outputs(piece, true))
        return false;
    if (!has_outputs(piece->batch, false))
        return true;
    piece->is_at_centers = true;
    return (!is_multisampled(piece) || draw_visibility(piece)) && fill_outputs(piece, false);
}

/* Kept between calls, so that a steady frame allocates nothing. */
static Shelf spare_arenas;

static WorkerArenas *take_arenas(Task *task) {
    WorkerArenas *arenas = shelf_take(&spare_arenas);
    if (!arenas && (arenas = task_allocate(task, NULL, sizeof *arenas * MAX_THREADS)))
        memset(arenas, 0, sizeof *arenas * MAX_THREADS);
    return arenas;
}

static void give_back_arenas(WorkerArenas *arenas, int used) {
    for (int k = 0; k < used; k++) {
        arena_trim(&arenas[k].for_piece);
        arena_trim(&arenas[k].for_pass);
        arena_trim(&arenas[k].for_staging);
    }
    if (shelf_put(&spare_arenas, arenas))
        return;
    for (int k = 0; k < MAX_THREADS; k++) {
        arena_free(&arenas[k].for_piece);
        arena_free(&arenas[k].for_pass);
        arena_free(&arenas[k].for_staging);
    }
    memory_free(arenas);
}

bool render_on_gpu(Team team, Gpu *gpu, const Batch *batch) {
    if (!can_draw(batch, team.task) || !gpu_begin(gpu, team.task))
        return false;
    Piece piece = {gpu, batch, .team = team, .arenas = take_arenas(team.task)};
    while (piece.arenas && piece.first < batch->scene_count && cut_piece(&piece) &&
           draw_piece(&piece))
        piece.first += piece.count;
    gpu_end(gpu);
    if (piece.arenas)
        give_back_arenas(piece.arenas, team.threads);
    return team.task->status == TASK_OK;
}
