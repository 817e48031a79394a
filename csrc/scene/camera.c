#include "scene/camera.h"

Affine camera_projection(const Camera *camera, double units, const double origin[2]) {
    Affine lens = {
        {{camera->fx * units, camera->skew * units}, {0, camera->fy * units}, {0, 0, 1}}};
    int offset_column = camera->orthographic ? 3 : 2;
    lens.m[0][offset_column] = (camera->cx - origin[0]) * units;
    lens.m[1][offset_column] = (camera->cy - origin[1]) * units;
    return affine_product(&lens, &camera->view_from_world);
}
