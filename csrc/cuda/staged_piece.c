#include "cuda/staged_piece.h"

#include "cuda/screens.h"
#include "frame/staged_frame.h"

typedef struct {
    const Piece *source;
    Piece piece; /* of a batch that holds the staged scenes */
    Batch batch;
    Scene *scenes;
    StagedScene *staged;
    StagingPurpose purpose;
} StagedPiece;

static void stage_frames(void *context, size_t begin, size_t end, int worker) {
    const StagedPiece *work = context;
    const Piece *source = work->source;
    const Team inner = teams_for(source->team, source->count).inner;
    for (size_t k = begin; k < end; k++) {
        if (!stage_scene(&work->staged[k], &source->batch->scenes[source->first + k], work->purpose,
                         inner, &source->arenas[worker].for_staging))
            return;
        work->scenes[k] = work->staged[k].scene;
    }
}

static bool draw_for(StagedPiece *work, StagingPurpose purpose, const Output *outputs,
                     size_t count) {
    work->purpose = purpose;
    work->batch = (Batch){work->scenes, work->piece.count, outputs, count};
    return count == 0 ||
           (for_frames_of(work->source, stage_frames, work) && draw_piece(&work->piece));
}

static bool needs_depth_textures(const Piece *piece) {
    for (size_t k = 0; k < piece->count; k++)
        if (reads_depth_texture(piece->batch->scenes[piece->first + k].objects))
            return true;
    return false;
}

static bool draw_depth_textures(StagedPiece *work) {
    const Camera *camera = &work->source->batch->scenes[work->source->first].camera;
    float *distances = room_for_distances(work->source);
    const Output output = {.kind = OUTPUT_DEPTH,
                           .channels = 1,
                           .is_on_device = true,
                           .pixels = (char *)distances,
                           .scene_step = sizeof(float) * camera->width * camera->height};
    return distances && draw_for(work, STAGED_FOR_DEPTH, &output, 1) &&
           make_depth_textures(&work->piece, distances);
}

bool draw_staged_piece(const Piece *piece) {
    Task *task = piece->team.task;
    Arena *arena = &piece->arenas->for_staging;
    for (int k = 0; k < piece->team.threads; k++)
        arena_reset(&piece->arenas[k].for_staging);
    const size_t count = piece->batch->output_count;
    Output *outputs = task_allocate(task, arena, sizeof *outputs * count);
    StagedPiece work = {piece, *piece,
                        .scenes = task_allocate(task, arena, sizeof(Scene) * piece->count),
                        .staged = task_allocate(task, arena, sizeof(StagedScene) * piece->count)};
    if (!outputs || !work.scenes || !work.staged)
        return false;
    work.piece.batch = &work.batch;
    work.piece.first = 0;
    work.piece.staged = work.staged;
    const size_t shaded = shaded_outputs_first(piece->batch, piece->first, outputs);
    return (!needs_depth_textures(piece) || draw_depth_textures(&work)) &&
           draw_for(&work, STAGED_FOR_COLOR, outputs, shaded) &&
           draw_for(&work, STAGED_FOR_LABELS, outputs + shaded, count - shaded);
}
