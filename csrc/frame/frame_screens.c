#include "frame/frame_screens.h"

bool screens_begin(FrameScreens *screens, const Visibility *visibility, Task *task, Arena *arena) {
    if (!list_grabs(&screens->grabs, visibility->scene->objects, &visibility->blend_order, task,
                    arena))
        return false;
    const size_t size = sizeof(Texture *) * screens->grabs.count;
    screens->textures = (Texture **)task_allocate(task, arena, size);
    return screens->textures && memset((void *)screens->textures, 0, size);
}

void screens_end(const FrameScreens *screens) {
    for (uint32_t k = 0; screens->textures && k < screens->grabs.count; k++)
        texture_destroy(screens->textures[k]);
}

Texture *texture_from_image(const float *pixels, int channels, const Camera *camera, Team team) {
    const Image image = {pixels, PIXELS_FLOAT, camera->width, camera->height, channels, false};
    return texture_create(team, &image, false, (Wrap[]){WRAP_CLAMP, WRAP_CLAMP});
}
