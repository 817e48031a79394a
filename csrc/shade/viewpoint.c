#include "shade/viewpoint.h"

Viewpoint viewpoint_from_camera(const Camera *camera) {
    Viewpoint viewpoint = {.orthographic = camera->orthographic};
    Affine world_from_view = affine_inverse(&camera->view_from_world);
    for (int axis = 0; axis < 3; axis++) {
        const double *row = world_from_view.m[axis];
        double per_x = row[0] / camera->fx, per_y = (row[1] - per_x * camera->skew) / camera->fy;
        double central = camera->orthographic ? 0 : row[2];
        viewpoint.eye[axis] = row[3];
        viewpoint.ray_per_x[axis] = (float)per_x;
        viewpoint.ray_per_y[axis] = (float)per_y;
        viewpoint.first_ray[axis] = (float)(central - per_x * camera->cx - per_y * camera->cy);
        viewpoint.forward[axis] = (float)row[2];
        viewpoint.depth_row[axis] = (float)camera->view_from_world.m[2][axis];
    }
    return viewpoint;
}
