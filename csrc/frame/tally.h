/* Draws objects into a tile as Unity does, pass by pass and face by face, but counts their
 * fragments in place of shading them.
 *
 * Tests come before shading, as on any GPU: a hidden fragment costs nothing, and one that its
 * shader discards is counted but writes no depth. */
#pragma once

#include "frame/painter.h"
#include "frame/store.h"

enum { MOST_TALLIED = 16 };

/* One worker's tile. Each array has TILE_VECTORS entries for each sample, or for each target. */
typedef struct {
    const Bins *bins;
    const Target *targets; /* either one of lights, or up to MOST_TALLIED of fragments */
    size_t target_count;
    vfloat *inverse_depths;
    vint *stencil, *counts;
} Tally;

/* `tile` gives scratch planes. */
void tally_clear(const Tally *tally, Tile tile) PER_ISA(tally_clear);

/* Draws every pass of one staged object, whose faces these are. */
void tally_object(const Tally *tally, Painter *painter, Tile tile, TileFaces faces)
    PER_ISA(tally_object);
