/* Draws points and lines into a tile. */
#pragma once

#include "raster/depth_test.h"
#include "raster/stroke_rules.h"

/* One lane's stroke, in every lane. */
INLINE Stroke splat_stroke(const Stroke *s, size_t lane) {
    return (Stroke){splat(s->x[lane]),
                    splat(s->y[lane]),
                    splat(s->run_x[lane]),
                    splat(s->run_y[lane]),
                    splat(s->reach[lane]),
                    splat(s->length_squared[lane]),
                    splat(s->inverse_depth[lane]),
                    splat(s->slope[lane])};
}

/* Draws some faces of the canvas's object. `faces` is aligned, and padded to whole vectors. */
void draw_strokes(const Canvas *canvas, const int32_t *faces, uint32_t count) PER_ISA(draw_strokes);
