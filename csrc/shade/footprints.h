/* Which texels a batch of texture coordinates reads, and in what shares. */
#pragma once

#include "scene/texture.h"
#include "shade/batch.h"

/* Positions in a texture, and levels of detail, are fixed point with 16 fractional bits. */
enum { FRACTION_BITS = 16, WHOLE = 1 << FRACTION_BITS };
_Static_assert((MAX_TEXTURE_SIZE + 1LL) * WHOLE < INT32_MAX, "texture positions overflow");

/* Four neighbouring texels, and the fractions of the way from the first to the others. */
typedef struct {
    vint upper, lower;  /* the offsets of the two on the left */
    vuint across, down; /* as in_both_halves gives them */
} Footprint;

/* The fractional part of a position, twice, since a lane holds two channels of a texel. */
INLINE vuint in_both_halves(vint position) {
    return (vuint)position % WHOLE | (vuint)position << FRACTION_BITS;
}

typedef struct {
    const Sampler *sampler; /* that they were found for */
    Footprint finer[BATCH_VECTORS];
    VectorSet between_levels; /* the vectors that also read the next level */
    Footprint coarser[BATCH_VECTORS];
    vint details[BATCH_VECTORS]; /* the levels of detail */
} Footprints;

/* For `count` vectors of coordinates, before the sampler's transform. `derivatives` chooses the
 * mipmap levels; without it the full-size level is used. */
void find_footprints(const Sampler *sampler, const vfloat2 *uv, const Derivatives *derivatives,
                     int count, Footprints *out) PER_ISA(find_footprints);

/* As the maps of one material usually do. */
bool samplers_share_footprints(const Sampler *a, const Sampler *b)
    PER_ISA(samplers_share_footprints);

/* Applies a sampler's transform to a point, or to a step between two. */
INLINE vfloat2 transform_uv(const float m[2][3], vfloat2 p, bool is_point) {
    return (vfloat2){vfma(p.u, splat(m[0][0]), scale_add(p.v, m[0][1], is_point ? m[0][2] : 0)),
                     vfma(p.u, splat(m[1][0]), scale_add(p.v, m[1][1], is_point ? m[1][2] : 0))};
}
