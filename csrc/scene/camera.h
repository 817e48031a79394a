/* Cameras. Shadow maps are drawn through them too. */
#pragma once

#include <stddef.h>

#include "scene/geometry.h"

enum { MAX_IMAGE_SIZE = 16384, MAX_SAMPLES = 8 };

/* Holds only doubles and ints, without padding, so cameras compare with memcmp. */
typedef struct {
    Affine view_from_world; /* x right, y down, z (the depth) forward */
    /* OpenCV's intrinsics, with pixel centres at whole numbers. An orthographic camera applies
     * them to x and y without dividing by the depth. */
    double fx, fy, skew, cx, cy;
    double near_depth, far_depth;
    double clip_far_depth; /* what programs take for the far plane; 0 in a scene without any */
    int orthographic;
    int width, height, samples;
} Camera;

/* A camera's fields of the same names, as one row of doubles. */
typedef struct {
    double orthographic, fx, fy, skew, cx, cy, near_depth, far_depth;
} Lens;

/* `gl_from_world` leads to OpenGL's axes, which look along -z with y up. */
void camera_set_view(Camera *camera, const Affine *gl_from_world, const Lens *lens);

/* Sets `clip_far_depth`. Where a camera has no far plane, Unity's default stands in, or ten or a
 * hundred times that and so on, until it lies beyond the bounds. */
void camera_fit_clip_space(Camera *camera, const Box *bounds);

/* From the world to x and y, times the depth in perspective, and the depth. x and y count `units`
 * to the pixel, from the image position `origin`. */
Affine camera_projection(const Camera *camera, double units, const double origin[2]);

/* From points in the world to their columns, rows and depths. */
void camera_project(const Camera *camera, const double (*points)[3], size_t count,
                    double (*seen)[3]);
/* From one row of a depth image, of floats or if `is_wide` of doubles, to points in the world.
 * Where a depth is not finite, all three coordinates are `background`. */
void camera_unproject(const Camera *camera, int row, const void *depths, bool is_wide,
                      double background, double (*points)[3]);
