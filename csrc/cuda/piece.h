/* A piece is as many neighbouring frames of a batch as the GPU draws at once. The host plans them
 * with the CPU's own code while the GPU works on the piece before. */
#pragma once

#include "cuda/schedule.h"
#include "frame/kernels.h"
#include "frame/staging.h"
#include "lights/shadow_plan.h"
#include "platform/gpu.h"

/* What a camera or a light sees, and where on the GPU it goes. */
typedef struct {
    const Scene *scene;
    const Objects *objects; /* the scene's */
    View view;
    Viewpoint viewpoint;
    void *samples;
    float *depth_texels; /* of the depth texture that its programs see, or NULL */
    uint32_t draw_count;
    Draw *draws;           /* for each object */
    uint32_t *drawn;       /* the objects that are in view */
    uint32_t *first_faces; /* of each of those, as if their faces lay end to end */
    uint32_t features;     /* that its faces need */
    uint32_t face_count;
    uint32_t layer_count; /* of the draws, those that are blended or ordered */

    /* In a picture of a frame's layers: */
    bool is_layers;
    Schedule schedule; /* empty unless the frame is staged */
    const Turn *turns; /* on the GPU, for the pass in hand */
} Picture;

typedef struct {
    const Scene *scene;
    Lighting lighting;
    ShadowPlan shadows;
    GroupPasses groups;                   /* for the output in hand */
    atomic_uint features, layer_features; /* that the pass in hand needs for each kind of surface */
} GpuFrame;

typedef struct {
    _Alignas(CACHE_LINE) Arena for_piece;
    Arena for_pass, for_staging;
} WorkerArenas;

typedef struct {
    Gpu *gpu;
    const Batch *batch;
    size_t first, count;
    GpuFrame *frames;
    Picture *pictures, *layers; /* one for each; the second has the blended and ordered draws */
    bool is_at_centers;         /* the pictures have one sample, as the geometry buffers need */
    Team team;
    WorkerArenas *arenas; /* one per worker */
    KeptGrabs kept_grabs;
    int group_drawn; /* whose shadow maps are on the GPU for every frame, or -1 */

    /* If the scenes are staged: */
    const StagedScene *staged;
    float *depth_textures; /* each frame's texels on the GPU, or NULL */
} Piece;

/* Fills every output for its frames, whose meshes and images must be resident. */
bool draw_piece(Piece *piece) PER_ISA(draw_piece);

INLINE size_t picture_samples(const Picture *picture) {
    return (size_t)picture->view.size[0] * picture->view.size[1] * picture->view.samples;
}

/* A warp is 8x4 pixels, which share more triangles and lights than a row does. */
INLINE bool launch_on_pixels(Gpu *gpu, DeviceKernel kernel, uint32_t features,
                             const uint32_t size[3], void *job) {
    return gpu_launch(gpu, kernel, features, size, (uint32_t[]){8, BLOCK_THREADS / 8}, job);
}

/* The threads share out many items, or else all work on each in turn. Either way, the sum of a
 * worker's numbers in the two teams is its own. */
typedef struct {
    Team outer, inner;
} Teams;

INLINE Teams teams_for(Team team, size_t count) {
    const Team alone = {team.task, 1};
    return count > 2 ? (Teams){team, alone} : (Teams){alone, team};
}

/* Items as light as a small frame are handed out this many at a time. */
INLINE size_t grain_for(Team team, size_t count) {
    return MIN(ceil_divide(count, team.threads), 8);
}

INLINE bool for_frames_of(const Piece *piece, RangeJob *job, void *context) {
    const Team outer = teams_for(piece->team, piece->count).outer;
    return parallel_ranges(outer, piece->count, grain_for(outer, piece->count), job, context);
}

INLINE void reset_pass_arenas(const Piece *piece) {
    for (int k = 0; k < piece->team.threads; k++)
        arena_reset(&piece->arenas[k].for_pass);
}
