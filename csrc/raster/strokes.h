/* Draws points and lines into a tile. */
#pragma once

#include "raster/depth_test.h"

/* Draws some faces of the canvas's object. `faces` is aligned, and padded to whole vectors. */
void draw_strokes(const Canvas *canvas, const int32_t *faces, uint32_t count) PER_ISA(draw_strokes);
