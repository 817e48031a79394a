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
    size_t count; /* if this is beyond the capacity, only `demands` is complete */
    size_t
        demands[TILE_BLOCKS * TILE_BLOCKS]; /* of each block, for the last fill that overflowed */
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

/* These return false if the task stops. The second makes room for so many vectors, and may forget
 * the contents. */
bool a_buffer_create(ABuffer *buffer, int samples, Task *task, Arena *arena)
    PER_ISA(a_buffer_create);
bool a_buffer_reserve(ABuffer *buffer, size_t count, Task *task, Arena *arena)
    PER_ISA(a_buffer_reserve);

/* Rasterises `faces` within a window of the tile. Returns whether all of their fragments fit. */
bool a_buffer_fill(ABuffer *buffer, const Bins *bins, Tile tile, Window window,
                   const TileFaces *faces, Task *task) PER_ISA(a_buffer_fill);

/* How many of the vectors of the last fill that overflowed lie in a window. */
size_t a_buffer_demand(const ABuffer *buffer, Window window) PER_ISA(a_buffer_demand);
