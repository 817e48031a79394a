#include "cuda/screens.h"

#include "cuda/residents.h"

float *room_for_distances(const Piece *piece) {
    const Camera *camera = &piece->batch->scenes[piece->first].camera;
    const size_t texture_floats = screen_floats(camera->width, camera->height) * piece->count,
                 image_floats = (size_t)camera->width * camera->height * piece->count;
    float *memory =
        (float *)gpu_scratch(piece->gpu, SCRATCH_DEPTH_TEXTURES,
                             sizeof(float) * (texture_floats + image_floats) + ARRAY_PADDING);
    return memory ? memory + texture_floats : NULL;
}

typedef struct {
    const Piece *piece;
    DepthJob job;
} Copying;

static void write_cameras(Writer *writers, void *context) {
    Copying *work = context;
    const Scene *scenes = work->piece->batch->scenes + work->piece->first;
    work->job.cameras = reserve(writers, sizeof(Camera) * work->piece->count);
    for (size_t k = 0; k < work->piece->count; k++)
        write_at(writers, work->job.cameras + k, &scenes[k].camera, sizeof(Camera));
}

bool make_depth_textures(Piece *piece, const float *distances) {
    Gpu *gpu = piece->gpu;
    const Camera *camera = &piece->batch->scenes[piece->first].camera;
    const uint32_t texels[3] = {camera->width + 2, camera->height + 2, (uint32_t)piece->count};
    piece->depth_textures = (float *)gpu->scratch[SCRATCH_DEPTH_TEXTURES].memory;
    Copying work = {piece, {gpu->is_cancelled, NULL, distances, piece->depth_textures}};
    return upload(gpu, piece->team, &piece->arenas->for_pass, write_cameras, &work) &&
           launch_on_pixels(gpu, KERNEL_COPY_DEPTHS, 0, texels, &work.job);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as a Texture has them */
Screen mirror_screen(Writer *writer, int name, float *texels, const View *view) {
    const Texture texture = {.texels = texels,
                             .is_float = true,
                             .wrap = {WRAP_CLAMP, WRAP_CLAMP},
                             .level_count = 1,
                             .level_size = {{(float)view->size[0]}, {(float)view->size[1]}}};
    return screen_of_texture(name, put(writer, &texture, sizeof texture));
}

const Screen *mirror_depth_screen(Writer *writer, const Picture *picture) {
    if (!picture->depth_texels)
        return NULL;
    const Screen screen =
        mirror_screen(writer, SCREEN_DEPTH, picture->depth_texels, &picture->view);
    return put(writer, &screen, sizeof screen);
}
