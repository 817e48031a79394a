/* Recovers points and lines from the visibility buffer. A fragment is shaded at the point itself,
 * or at the place on the line that its pixel lies beside, so nothing varies across a stroke. */
#pragma once

#include "shade/facets.h"

/* These stand in for interpolate_geometry and interpolate_beside. */
void locate_on_strokes(Fragments *f, uint32_t needs) PER_ISA(locate_on_strokes);
void locate_beside_strokes(Fragments *f, const vfloat2 *steps, vfloat2 *out)
    PER_ISA(locate_beside_strokes);
