/* Carries values of any width from the vertices to the pixels, through a frame's own labels. */
#pragma once

#include "platform/pool.h"

/* One object's values, and what each of its faces takes them from. */
typedef struct {
    const int32_t (*faces)[3];
    size_t face_count, vertex_count; /* 0 if the object has no values */
    const char *values;              /* a row for each vertex */
    size_t frame_step; /* bytes to the next frame's rows, or 0 if all frames share them */
} VertexValues;

typedef struct {
    const VertexValues *objects;
    size_t object_count, channels;
    bool is_wide; /* values and results are doubles, and otherwise floats */
    double background;

    /* For each pixel of each frame: */
    size_t frame_count, frame_pixels;
    const int32_t *object_ids, *face_ids;
    const float (*barycentrics)[3];
    char *results;
} Interpolation;

/* A pixel whose ids name no face with values gets the background. Returns false if the task stops.
 */
bool interpolate_vertex_values(Team team, const Interpolation *work);
