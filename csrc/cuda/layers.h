/* Has the GPU draw blended and ordered surfaces over visibility buffers.
 *
 * Their fragments are listed for each pixel, and a thread then sorts, shades and merges them. Where
 * the lists would take too much memory, fewer pixels are taken at a time. */
#pragma once

#include "cuda/pictures.h"

/* Picks out the blended and ordered draws of a finished picture. False if the task stops. */
bool plan_layers(Picture *layers, const Picture *picture, const Scene *scene, Task *task,
                 Arena *arena) PER_ISA(plan_layers);

/* The layers of neighbouring frames, in one pass. */
typedef struct {
    const Piece *piece;
    size_t first;
    GrabRange grab_range;
    Rasterizing listing;               /* its count is that of the frames */
    uint32_t most_grabs, most_samples; /* of any of them */
    uint32_t grab_slots;               /* for each frame of the piece */
    CanvasSample *canvas;
    CanvasState *states;
    float *grabs;
    struct ListHeads *heads;
} Layering;

/* Makes room for frames from `first`: up to `end`, or as many as can be listed together. */
bool layering_begin(Layering *work, const Piece *piece, size_t first, size_t end, bool is_shaded,
                    GrabRange grab_range) PER_ISA(layering_begin);

/* For each of those frames, and then rasterizing_write for the listing, in the pass's upload. */
void layering_write(const Layering *work, size_t index, Writer *writer, FramePass *frame)
    PER_ISA(layering_write);

/* Fills the job's output. The features are those of the visibility buffers and of the layers. */
bool layering_draw(Layering *work, PixelJob *job, uint32_t features, uint32_t layer_features)
    PER_ISA(layering_draw);
