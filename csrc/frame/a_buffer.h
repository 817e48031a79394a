/* An A-buffer: every see-through fragment of a tile that no solid surface hides, listed by patch.
 * It holds their coverage and depth, a vector of pixels at a time, and nothing that is shaded. */
#pragma once

#include "frame/draw_order.h"
#include "frame/patch.h"

#define NO_RUN SIZE_MAX

/* Vectors that arrived one after another, of one object in one patch. */
typedef struct {
    size_t first, end;
    size_t next; /* the patch's next run, or NO_RUN */
    uint32_t object;
    bool is_row; /* it is one face over every sample of a row of blocks, from left to right */
} Run;

typedef struct {
    size_t first_run, last_run; /* NO_RUN if there is none */
    size_t vector_count;
    bool has_edges;   /* some fragment covers only some of its pixel's samples */
    bool is_unsorted; /* some vector of it is, as below */
} PatchList;

typedef struct {
    int samples;
    bool has_solid_parts; /* some blended object in the tile may; set before each fill */
    size_t capacity;
    size_t count; /* if this is beyond the capacity, nothing below is complete */
    Covered *vectors;
    vfloat *inverse_depth; /* `samples` for each of those */
    Run *runs;
    size_t run_count;
    PatchList patches[TILE_PATCHES * TILE_PATCHES];

    /* For each vector of the tile: whether some sample's fragments did not arrive strictly from
     * far to near, and the inverse depth of each sample's latest. */
    bool is_unsorted[TILE_VECTORS];
    vfloat latest[TILE_VECTORS * MAX_SAMPLES];
} ABuffer;

/* Makes room for `capacity` vectors, or for the usual number if that is more, and forgets the
 * contents. Returns false if the task stops. */
bool a_buffer_allocate(ABuffer *buffer, int samples, size_t capacity, Task *task, Arena *arena)
    PER_ISA(a_buffer_allocate);

/* Rasterises `faces` within a window of the tile. Returns whether all of their fragments fit. */
bool a_buffer_fill(ABuffer *buffer, const Bins *bins, Tile tile, Window window,
                   const TileFaces *faces, Task *task) PER_ISA(a_buffer_fill);
