#include "raster/depth_test.h"

uint32_t settle_ties(const Canvas *canvas, int32_t triangle, const vint *holders, uint32_t tied) {
    if (canvas->depth_only)
        return 0;
    const Objects *objects = canvas->bins->objects;
    uint32_t object = objects_owner(objects, triangle), won = 0;
    const Draw *draw = &canvas->bins->draws[object];
    /* A blended surface is drawn over whatever shares its depth, as a decal needs. */
    if (draw->blend_mode >= BLEND_FADE)
        return tied;
    int32_t first = objects->first_triangle[object], end = objects->first_triangle[object + 1];
    for (; tied; tied &= tied - 1) {
        int lane = first_bit(tied);
        int32_t holder = (*holders)[lane];
        bool wins = triangle < holder;
        if (first <= holder && holder < end)
            wins = mesh_original_face(draw->mesh, (uint32_t)(triangle - first)) <
                   mesh_original_face(draw->mesh, (uint32_t)(holder - first));
        won |= (uint32_t)wins << lane;
    }
    return won;
}

void visit_samples(const Canvas *canvas, int vector, int32_t triangle, Samples *samples) {
    int count = canvas->bins->view->samples;
    int32_t face = triangle - canvas->bins->objects->first_triangle[canvas->object];
    Covered covered = {canvas->object, (uint32_t)face, vector, splat_int(0)};
    for (int s = 0; s < count; s++) {
        samples->inside[s] = passing_samples(canvas, &canvas->planes[s], vector, triangle,
                                             samples->inside[s], samples->closeness[s]);
        covered.coverage |= choose_int(samples->inside[s], splat_int(1 << s), splat_int(0));
    }
    if (all(int_equal(covered.coverage, splat_int(0))))
        return;
    vmask kept = canvas->visitor.visit(canvas->visitor.context, &covered);
    for (int s = 0; s < count && any(kept); s++)
        write_samples(&canvas->planes[s], vector, triangle, samples->inside[s] & kept,
                      samples->closeness[s]);
}
