#include "raster/view.h"

#include <math.h>
#include <string.h>

/* The standard sample positions, counted from a pixel's bottom as OpenGL and Unity have them. Here
 * they count from its top. The pattern of n starts at n - 1. */
static const uint8_t SAMPLE_OFFSETS[2 * MAX_SAMPLES - 1][2] = {
    {128, 128}, {192, 64},  {64, 192}, {96, 224}, {224, 160}, {32, 96},  {160, 32},  {144, 176},
    {112, 80},  {208, 112}, {80, 208}, {48, 48},  {16, 144},  {176, 16}, {240, 240},
};

static void cut_into_tiles(View *view, int tile_shift) {
    view->tile_shift = tile_shift;
    for (int axis = 0; axis < 2; axis++)
        view->tiles[axis] = (int)ceil_divide(view->size[axis], (size_t)1 << tile_shift);
}

View view_from_camera(const Camera *camera, size_t least_tiles) {
    View view = {
        .orthographic = camera->orthographic,
        .is_mirrored = affine_determinant(&camera->view_from_world) * camera->fx * camera->fy < 0,
        .near_depth = (float)camera->near_depth,
        .far_depth = (float)camera->far_depth,
        .far_inverse_depth =
            (float)(camera->orthographic ? -camera->far_depth : 1 / camera->far_depth),
        .pixel_size = (float)(1 / fmin(fabs(camera->fx), fabs(camera->fy))),
        .size = {camera->width, camera->height},
        .middle = {camera->width / 2, camera->height / 2},
        .samples = camera->samples,
    };
    memcpy(view.sample_offsets, SAMPLE_OFFSETS[view.samples - 1],
           sizeof(uint8_t[2]) * view.samples);
    if (!view.orthographic)
        view.near_depth = MAX(view.near_depth, LEAST_NEAR_DEPTH);
    for (int sample = 0; sample < view.samples; sample++)
        view.sample_reach = MAX(view.sample_reach, view.sample_offsets[sample][0] - SUBPIXELS / 2);

    view.screen_from_world = camera_projection(
        camera, SUBPIXELS, (double[]){view.middle[0] - 0.5, view.middle[1] - 0.5});

    cut_into_tiles(&view, first_bit(TILE_SIZE));
    if (view_tile_count(&view) < least_tiles &&
        MAX(view.size[0], view.size[1]) <= MAX_IMAGE_SIZE / 2)
        cut_into_tiles(&view, view.tile_shift - 1);
    return view;
}

View view_at_centers(View view) {
    view.samples = 1;
    view.sample_offsets[0][0] = view.sample_offsets[0][1] = SUBPIXELS / 2;
    view.sample_reach = 0;
    return view;
}

/* Returns a bound on the pixels that a mesh covers, which is 0 only if it is out of view. */
static double covered_area(const View *view, const Affine *screen_from_object, const Mesh *mesh) {
    const double margin = mesh->stroke_width;
    uint32_t outside_all = ~0u;
    bool reaches_eye = false;
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 8; corner++) {
        double point[3], screen[3];
        box_corner(&mesh->bounds, corner, point);
        affine_apply(screen_from_object, point, screen);
        double w = view->orthographic ? 1 : screen[2], to_pixels = 1 / (w * SUBPIXELS);
        uint32_t outside = (uint32_t)((float)screen[2] < view->near_depth) |
                           (uint32_t)((float)screen[2] > view->far_depth) << 1;
        for (int axis = 0; axis < 2; axis++) {
            const double first = -view->middle[axis] - margin,
                         last = view->size[axis] - view->middle[axis] + margin;
            outside |= (uint32_t)(screen[axis] < first * w * SUBPIXELS) << (2 + axis) |
                       (uint32_t)(screen[axis] > last * w * SUBPIXELS) << (4 + axis);
            low[axis] = MIN(screen[axis] * to_pixels, low[axis]);
            high[axis] = MAX(screen[axis] * to_pixels, high[axis]);
        }
        outside_all &= outside;
        reaches_eye |= w <= 0;
    }
    double area = outside_all == 0;
    for (int axis = 0; axis < 2; axis++) {
        double span = fabs(high[axis] - low[axis]) + 1 + margin;
        area *= span < view->size[axis] && !reaches_eye ? span : view->size[axis];
    }
    return area;
}

static Shape shape_of(const Object *object) {
    if (object->mesh->topology != TOPOLOGY_LINES)
        return object->mesh->topology == TOPOLOGY_POINTS ? SHAPE_POINT : SHAPE_TRIANGLE;
    const bool blends = object->blend_mode >= BLEND_FADE && material_is_blended(object->material);
    return blends ? SHAPE_FLAT_LINE : SHAPE_ROUND_LINE;
}

Draw view_place(const View *view, const Object *object, bool is_shadow) {
    const Mesh *mesh = object->mesh;
    if (mesh->face_count == 0 || (object->only_casts && !is_shadow))
        return (Draw){0};
    Affine screen_from_object =
        affine_product(&view->screen_from_world, &object->world_from_object);
    Draw draw = {.screen_area = (float)covered_area(view, &screen_from_object, mesh),
                 .blend_mode = object->blend_mode,
                 .shape = shape_of(object)};
    if (draw.screen_area == 0)
        return draw;

    /* Blended faces at one depth go by their numbers, which clustering would change. */
    const Mesh *clustered = draw.blend_mode >= BLEND_FADE ? NULL : mesh->clustered;
    draw.mesh = clustered ? clustered : mesh;
    affine_to_floats(&screen_from_object, draw.screen_from_object);
    /* With y down, counter-clockwise faces have negative area. */
    const Material *material = object->material;
    if (!is_shadow && !draw_has_strokes(&draw) &&
        (!material->double_sided || material->culls_front))
        draw.front_sign =
            (object->is_mirrored == view->is_mirrored) != material->culls_front ? -1 : 1;
    return draw;
}
