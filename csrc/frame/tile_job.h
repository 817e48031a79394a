/* One job takes a tile from binned faces to finished pixels, in its worker's own memory. */
#pragma once

#include "frame/painter.h"
#include "frame/store.h"
#include "frame/visibility.h"

/* One pass over the image. */
typedef struct {
    const Visibility *visibility;
    Painter *painters; /* one per worker */
    Task *task;
    Arena *arena;

    const Target *shaded; /* or NULL */
    const Target *captures;
    size_t capture_count;

    /* If the lights take several passes, their sum so far, patch by patch. */
    vfloat3 *sum;
    bool is_first, is_last;
} TilePass;

/* A Job whose context is a TilePass. */
void run_tile(void *context, size_t index, int worker) PER_ISA(run_tile);
