/* Draws blended surfaces over a tile: objects from far to near, each one's faces in order. */
#pragma once

#include "frame/painter.h"
#include "frame/visibility.h"

/* Sorts the tile's blended faces into the painter's `entries`, and returns how many those are. */
size_t sort_blended_faces(Painter *painter, const Visibility *visibility, Tile tile, Task *task,
                          Arena *arena) PER_ISA(sort_blended_faces);

/* The painter's `colors` and `alphas` must hold every sample of the tile, patch by patch. */
void blend_faces(Painter *painter, const Visibility *visibility, Tile tile, size_t entry_count,
                 bool with_alpha, Task *task) PER_ISA(blend_faces);
