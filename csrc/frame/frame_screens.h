/* The textures of screens.h, as the CPU holds them. */
#pragma once

#include "frame/grabs.h"
#include "frame/screens.h"
#include "frame/visibility.h"

/* What a frame's shaders read of it. */
typedef struct {
    const Screen *depth; /* or NULL */
    GrabList grabs;
    Texture **textures; /* for each slot; NULL until it is filled */
} FrameScreens;

/* Lists the grabs. Returns false if the task stops. */
bool screens_begin(FrameScreens *screens, const Visibility *visibility, Task *task, Arena *arena)
    PER_ISA(screens_begin);
/* Frees their textures, if there are any. */
void screens_end(const FrameScreens *screens) PER_ISA(screens_end);

/* From a frame's floats, with row 0 at the top. Returns NULL if the task stops. */
Texture *texture_from_image(const float *pixels, int channels, const Camera *camera, Team team)
    PER_ISA(texture_from_image);
