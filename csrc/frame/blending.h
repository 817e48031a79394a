/* Composites blended fragments over painted patches: at each sample, from back to front.
 *
 * Fragments are shaded as they were rasterised, object by object, which keeps batches full. Where
 * they came in order, as they mostly do, they are blended at once. Elsewhere they wait in a backlog
 * to be sorted. Both ways do the same arithmetic, so which is taken never shows. */
#pragma once

#include "frame/painter.h"

/* Rasterises some of the tile's blended faces, leaving out what the tile's planes hide. Returns
 * false if the task stops. */
bool blend_begin_tile(Painter *painter, const Bins *bins, Tile tile, TileFaces faces, Task *task,
                      Arena *arena) PER_ISA(blend_begin_tile);

/* Blends over a patch of that tile. If there is anything to blend, the patch first moves to
 * `colors` and `alphas`, as for move_patch. */
void blend_patch(Painter *painter, Patch *patch, vfloat3 *colors, vfloat *alphas)
    PER_ISA(blend_patch);
