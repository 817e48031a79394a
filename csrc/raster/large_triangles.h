/* Triangles of any size, one at a time. */
#pragma once

#include "raster/depth_test.h"

/* Draws one lane of `t` within the pixels from `low` to `high`, counted from the tile's corner. */
void draw_large_triangle(const Canvas *canvas, bool visited, const Triangles *t, int lane,
                         int32_t triangle, const int low[2], const int high[2])
    PER_ISA(draw_large_triangle);
