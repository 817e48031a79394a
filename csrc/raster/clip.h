/* The rare triangles and lines that cross the near plane or the guard band. */
#pragma once

#include "raster/project.h"

/* Five planes add a corner each. Rounding can add more to a sliver, which are dropped. */
enum { MAX_POLYGON_CORNERS = 10 };

typedef struct {
    int count;
    int32_t x[MAX_POLYGON_CORNERS], y[MAX_POLYGON_CORNERS];
    float inverse_depth[MAX_POLYGON_CORNERS];
} Polygon;

/* Returns the part of a face that can be drawn: a convex polygon, or no corners. */
Polygon clip_face(const View *view, const Draw *draw, uint32_t face) PER_ISA(clip_face);

/* Its ends are on the screen, before the division by depth. */
typedef struct {
    double end[2][3];
} Segment;

/* Returns the part of a line that can be drawn, up to the far plane: two corners, or none. */
Polygon clip_segment(const View *view, Segment segment) PER_ISA(clip_segment);

/* Up to LANES triangles of the fan that covers a polygon, starting with triangle `first`. */
Triangles polygon_fan(const View *view, const Draw *draw, const Polygon *polygon, int first)
    PER_ISA(polygon_fan);
