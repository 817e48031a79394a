#include "frame/cutout.h"

#include "frame/alpha_test.h"

void spread_visits(const Visits *visits, int32_t corner, Fragments *f) {
    _Static_assert((int)MOST_VISITS <= BATCH_VECTORS, "the visits must fit in a batch");
    for (size_t v = 0; v < (size_t)visits->count; v++) {
        const Covered *covered = &visits->vectors[v];
        store_int(f->pixel + v * LANES, vector_pixels(covered->vector, TILE_BLOCKS) + corner);
        store_int(f->face + v * LANES, splat_int(covered->face));
    }
    fragments_close(f, visits->count * LANES);
}

void test_alpha(void *context, uint32_t index, Visits *visits) {
    const AlphaTest *test = context;
    Fragments *f = test->fragments;
    const Object *object = &test->bins->objects->items[index];
    fragments_set_object(f, object, test->bins->draws[index].mesh);
    f->slack = slack_for_samples(test->bins->view->samples);
    spread_visits(visits, test->corner, f);
    find_tested_alpha(f, test->is_shadow, test->gamma);
    EACH_VECTOR (v, f)
        visits->vectors[v].lanes &= mask_bits(is_opaque_enough(f, v, test->is_for_labels));
}

bool rasterize_with_cutouts(const Bins *bins, Tile tile, bool depth_only, Fragments *scratch,
                            Task *task) {
    AlphaTest test = {bins, tile_corner(bins->view, tile), scratch, depth_only};
    return tile_rasterize(bins, tile, depth_only, (Visitor){test_alpha, &test}, task);
}

/* The lanes of `tied` that `triangle` holds itself, or that a later blended one does. */
static uint32_t held_by_blended(const Bins *bins, int32_t triangle, const vint *holders,
                                uint32_t tied) {
    uint32_t held = tied & mask_bits(int_equal(*holders, splat_int(triangle)));
    for (uint32_t left = tied & ~held; UNLIKELY(left); left &= left - 1) {
        const int32_t holder = LANE(*holders, first_bit(left));
        if (triangle < holder && holder != NO_TRIANGLE &&
            draw_is_blended(&bins->draws[objects_owner(bins->objects, holder)]))
            held |= left & -left;
    }
    return held;
}

void drop_solid_fragments(const Bins *bins, const SamplePlane *planes, uint32_t object,
                          Visits *visits) {
    const int32_t first_triangle = bins->objects->first_triangle[object];
    int kept = 0;
    for (int k = 0; k < visits->count; k++) {
        Covered covered = visits->vectors[k];
        covered.lanes = 0;
        for (int s = 0; s < bins->view->samples; s++) {
            const vfloat inverse_depth = visits->inverse_depth[s][k];
            const uint32_t tied =
                mask_bits(equal(inverse_depth, planes[s].inverse_depth[covered.vector]));
            covered.covered[s] &= (uint16_t)~held_by_blended(bins, first_triangle + covered.face,
                                                             &planes[s].triangle[covered.vector],
                                                             tied & covered.covered[s]);
            covered.lanes |= covered.covered[s];
            visits->inverse_depth[s][kept] = inverse_depth;
        }
        visits->vectors[kept] = covered;
        kept += covered.lanes != 0;
    }
    visits->count = kept;
}
