#include "raster/depth_test.h"

bool wins_tie(const Canvas *canvas, int32_t triangle, int32_t holder) {
    const Objects *objects = canvas->bins->objects;
    const uint32_t object = objects_owner(objects, triangle);
    const Mesh *mesh = canvas->bins->draws[object].mesh;
    const int32_t first = objects->first_triangle[object];
    if (holder < first || objects->first_triangle[object + 1] <= holder)
        return triangle < holder;
    return mesh_original_face(mesh, (uint32_t)(triangle - first)) <
           mesh_original_face(mesh, (uint32_t)(holder - first));
}

uint32_t settle_ties(const Canvas *canvas, int32_t triangle, const vint *holders, uint32_t tied) {
    uint32_t won = 0;
    for (; tied && !canvas->depth_only; tied &= tied - 1) {
        const int lane = first_bit(tied);
        won |= (uint32_t)wins_tie(canvas, triangle, (*holders)[lane]) << lane;
    }
    return won;
}

void flush_visits(const Canvas *canvas) {
    Visits *visits = canvas->visits;
    const int count = visits->count;
    if (count == 0)
        return;
    canvas->visitor.visit(canvas->visitor.context, canvas->object, visits);
    visits->count = 0;
    if (canvas->only_visits)
        return;
    for (int k = 0; k < count; k++) {
        const Covered *kept = &visits->vectors[k];
        for (int s = 0; s < canvas->bins->view->samples; s++)
            draw_opaque_sample(canvas, &canvas->planes[s], canvas->depth_only, kept->vector,
                               canvas->first_triangle + kept->face,
                               mask_from_bits(kept->covered[s] & kept->lanes),
                               visits->inverse_depth[s][k]);
    }
}
