/* Joins the rasteriser to the alpha test, for the camera and for shadow maps alike. */
#pragma once

#include "raster/tile.h"
#include "shade/fragments.h"

typedef struct {
    const Bins *bins;
    int32_t corner;       /* the tile's */
    Fragments *fragments; /* scratch, with the view's viewpoint */
    bool is_shadow;
    bool is_for_labels;
    bool gamma; /* the scene's, which matters only to the labels of Standard glass */
} AlphaTest;

/* Makes a batch with one vector for each visit, covered or not. `corner` is the tile's. */
void spread_visits(const Visits *visits, int32_t corner, Fragments *f) PER_ISA(spread_visits);

/* A Visitor's function, whose context is an AlphaTest. */
void test_alpha(void *context, uint32_t index, Visits *visits) PER_ISA(test_alpha);

/* As tile_rasterize. `scratch` must have the view's viewpoint. */
bool rasterize_with_cutouts(const Bins *bins, Tile tile, bool depth_only, Fragments *scratch,
                            Task *task) PER_ISA(rasterize_with_cutouts);

/* The solid parts of blended objects are in the visibility buffer, like cut-outs. This takes them
 * out of an object's visits, with any fragments that lie under them at the same depth. */
void drop_solid_fragments(const Bins *bins, const SamplePlane *planes, uint32_t object,
                          Visits *visits) PER_ISA(drop_solid_fragments);
