/* Has the GPU rasterise visibility buffers and shadow maps, and list layers. */
#pragma once

#include "cuda/piece.h"
#include "cuda/upload.h"

/* Sets up a picture with room for its draws, which the caller fills before picture_finish. */
bool picture_begin(Picture *picture, const Scene *scene, const Camera *camera, Task *task,
                   Arena *arena) PER_ISA(picture_begin);
void picture_finish(Picture *picture) PER_ISA(picture_finish);

/* Adds an object to those that are drawn. Its faces count only if `has_faces`. */
INLINE void picture_add(Picture *picture, uint32_t object, bool has_faces) {
    const int32_t *first = &picture->objects->first_triangle[object];
    picture->first_faces[picture->draw_count] = picture->face_count;
    picture->drawn[picture->draw_count++] = object;
    picture->face_count += has_faces ? first[1] - first[0] : 0;
}

/* Their samples must have been cleared. */
bool rasterize_pictures(const Piece *piece, const Picture *pictures, size_t count, bool is_shadow)
    PER_ISA(rasterize_pictures);

/* The steps of that, for a job that shares its upload with others. */

/* Where a picture's draws and faces start among all of a job's. */
typedef struct {
    uint32_t draw, face;
} Start;

typedef struct {
    const Picture *pictures;
    size_t count;
    uint32_t features;
    Start *starts;
    Teams teams;
    Writer *writers;
    RasterJob job;
} Rasterizing;

/* Takes as many of `count` pictures as one job can number the faces of, and at least one. */
bool rasterizing_begin(Rasterizing *work, const Piece *piece, const Picture *pictures, size_t count)
    PER_ISA(rasterizing_begin);
void rasterizing_write(Writer *writers, void *rasterizing) PER_ISA(rasterizing_write);
bool rasterizing_launch(Gpu *gpu, Rasterizing *work) PER_ISA(rasterizing_launch);
