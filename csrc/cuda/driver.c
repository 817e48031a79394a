#include "cuda/driver.h"

#include "cuda/residents.h"
#include "cuda/staged_piece.h"
#include "platform/shelf.h"
#include "scene/shader.h"

enum {
    MOST_FRAMES = 1 << 14, /* in a piece; a grid is at most 65,535 deep */
    /* What else ends a piece, so that the host's plans stay small and the GPU is soon at work. */
    MOST_OBJECTS_AND_LIGHTS = 1 << 15,
    MOST_VERTICES_SENT = 1 << 20,
    MOST_STAGED_FRAMES = 64, /* each has its own objects, and perhaps meshes and screens */
};

static size_t sample_count(const Camera *camera) {
    return (size_t)camera->width * camera->height * camera->samples;
}

/* Those of meshes that are new to the GPU, that only this frame has, or that a program may move. */
static size_t vertices_to_send(const Gpu *gpu, const Objects *objects) {
    size_t count = 0;
    for (uint32_t k = 0; k < objects->count; k++) {
        const Mesh *mesh = objects->items[k].mesh;
        const bool may_move =
            objects->needs_staging && material_needs_staging(objects->items[k].material);
        count += may_move || !gpu_copy_address(gpu, &mesh->gpu_copies) ? mesh->vertex_count : 0;
    }
    return count;
}

/* Each may need a texture as large as the frame. */
static size_t most_grabs(const Objects *objects) {
    size_t count = 0;
    for (uint32_t k = 0; objects->needs_staging && k < objects->count; k++) {
        Shader *shader = objects->items[k].material->shader;
        count += shader && shader_first_pass(shader, PASS_GRAB);
    }
    return count;
}

static bool is_staged(const Piece *piece) {
    return piece->batch->scenes[piece->first].objects->needs_staging;
}

/* Takes the next frames, of which all or none need staging, and makes what they use resident. */
static bool cut_piece(Piece *piece) {
    Gpu *gpu = piece->gpu;
    const Scene *scenes = piece->batch->scenes + piece->first;
    const size_t most = MIN(piece->batch->scene_count - piece->first,
                            is_staged(piece) ? MOST_STAGED_FRAMES : MOST_FRAMES);
    size_t samples = 0, items = 0, vertices = 0;
    /* The GPU is idle while the first piece is planned, so that is small, and the rest grow. */
    const size_t most_samples =
        MIN(gpu->sizes.piece_samples / 16 + 2 * piece->first * sample_count(&scenes->camera),
            gpu->sizes.piece_samples);
    gpu->piece++;
    for (piece->count = 0; piece->count < most; piece->count++) {
        const Scene *scene = &scenes[piece->count], *before = piece->count ? scene - 1 : NULL;
        samples += sample_count(&scene->camera) * MAX(most_grabs(scene->objects), 1);
        items += (size_t)scene->objects->count + scene->light_count;
        if (most > 1 && (!before || before->objects != scene->objects || is_staged(piece)))
            vertices += vertices_to_send(gpu, scene->objects);
        if (before &&
            (samples > most_samples || items > MOST_OBJECTS_AND_LIGHTS ||
             vertices > MOST_VERTICES_SENT || scene->objects->needs_staging != is_staged(piece)))
            break;
        if (!make_resident(gpu, scene, before))
            return false;
    }
    return true;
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
    if (!gpu_begin(gpu, team.task))
        return false;
    Piece piece = {gpu, batch, .team = team, .arenas = take_arenas(team.task)};
    while (piece.arenas && piece.first < batch->scene_count && cut_piece(&piece) &&
           (is_staged(&piece) ? draw_staged_piece(&piece) : draw_piece(&piece)))
        piece.first += piece.count;
    gpu_end(gpu);
    if (piece.arenas)
        give_back_arenas(piece.arenas, team.threads);
    return team.task->status == TASK_OK;
}
