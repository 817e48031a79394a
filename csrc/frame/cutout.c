#include "frame/cutout.h"

#include "shade/interpolate.h"
#include "shade/surface.h"

typedef struct {
    const Bins *bins;
    int32_t corner;
    Fragments *fragments;
} AlphaTest;

static vmask test_alpha(void *context, const Covered *covered) {
    const AlphaTest *test = context;
    Fragments *f = test->fragments;
    const Object *object = &test->bins->objects->items[covered->object];
    fragments_set_object(f, object, test->bins->draws[covered->object].mesh);
    f->slack = slack_for_samples(test->bins->view->samples);
    store_int(f->pixel, vector_pixels(covered->vector, TILE_BLOCKS) + test->corner);
    store_int(f->face, splat_int((int32_t)covered->face));
    fragments_close(f, LANES);
    interpolate_geometry(f, NEED_WEIGHT_STEPS);
    surface_albedo(f);
    return less_equal(splat(object->material->alpha_cutoff), alpha_at(f, 0));
}

bool rasterize_with_cutouts(const Bins *bins, Tile tile, bool depth_only, Fragments *scratch,
                            Task *task) {
    AlphaTest test = {bins, tile_corner(bins->view, tile), scratch};
    return tile_rasterize(bins, tile, depth_only, (Visitor){test_alpha, &test}, task);
}
