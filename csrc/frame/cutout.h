/* Joins the rasteriser to the alpha test, for the camera and for shadow maps alike. */
#pragma once

#include "raster/tile.h"
#include "shade/fragments.h"

/* As tile_rasterize. `scratch` must have the view's viewpoint. */
bool rasterize_with_cutouts(const Bins *bins, Tile tile, bool depth_only, Fragments *scratch,
                            Task *task) PER_ISA(rasterize_with_cutouts);

/* A sample can be covered while the pixel's centre, where shading happens, is outside the face. */
INLINE float slack_for_samples(int samples) { return samples == 1 ? 1.0f / 64 : 4; }
