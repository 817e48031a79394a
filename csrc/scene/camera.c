#include "scene/camera.h"

#include <math.h>

#include "platform/compiler.h"

void camera_set_view(Camera *camera, const Affine *gl_from_world, const Lens *lens) {
    camera->view_from_world = *gl_from_world;
    for (int row = 1; row < 3; row++)
        for (int column = 0; column < 4; column++)
            camera->view_from_world.m[row][column] *= -1;
    camera->orthographic = lens->orthographic != 0;
    camera->fx = lens->fx;
    camera->fy = lens->fy;
    camera->skew = lens->skew;
    camera->cx = lens->cx;
    camera->cy = lens->cy;
    camera->near_depth = lens->near_depth;
    camera->far_depth = lens->far_depth;
}

void camera_fit_clip_space(Camera *camera, const Box *bounds) {
    camera->clip_far_depth = camera->far_depth;
    if (camera->far_depth < 1e30)
        return;
    const double farthest = MIN(box_transformed(bounds, &camera->view_from_world).high[2], 1e29);
    camera->clip_far_depth = MAX(1000, 1e4 * camera->near_depth);
    while (camera->clip_far_depth < farthest)
        camera->clip_far_depth *= 10;
}

Affine camera_projection(const Camera *camera, double units, const double origin[2]) {
    Affine lens = {
        {{camera->fx * units, camera->skew * units}, {0, camera->fy * units}, {0, 0, 1}}};
    int offset_column = camera->orthographic ? 3 : 2;
    lens.m[0][offset_column] = (camera->cx - origin[0]) * units;
    lens.m[1][offset_column] = (camera->cy - origin[1]) * units;
    return affine_product(&lens, &camera->view_from_world);
}

void camera_project(const Camera *camera, const double (*points)[3], size_t count,
                    double (*seen)[3]) {
    const Camera c = *camera; /* which the stores cannot alias */
    for (size_t k = 0; k < count; k++) {
        const double *p = points[k];
        double view[3];
        for (int axis = 0; axis < 3; axis++) {
            const double *m = c.view_from_world.m[axis];
            view[axis] = m[0] * p[0] + m[1] * p[1] + m[2] * p[2] + m[3];
        }
        const double scale = c.orthographic ? 1 : 1 / view[2], x = view[0] * scale,
                     y = view[1] * scale;
        seen[k][0] = c.fx * x + c.skew * y + c.cx;
        seen[k][1] = c.fy * y + c.cy;
        seen[k][2] = view[2];
    }
}

void camera_unproject(const Camera *camera, int row, const void *depths, bool is_wide,
                      double background, double (*points)[3]) {
    const Camera c = *camera;
    const Affine world_from_view = affine_inverse(&c.view_from_world);
    const double y = (row - c.cy) / c.fy, middle = c.cx + c.skew * y, per_column = 1 / c.fx;
    for (int column = 0; column < c.width; column++) {
        const double depth =
            is_wide ? ((const double *)depths)[column] : ((const float *)depths)[column];
        const double scale = c.orthographic ? 1 : depth, x = (column - middle) * per_column;
        for (int axis = 0; axis < 3; axis++) {
            const double *m = world_from_view.m[axis];
            const double place = (m[0] * x + m[1] * y) * scale + m[2] * depth + m[3];
            points[column][axis] = isfinite(depth) ? place : background;
        }
    }
}
