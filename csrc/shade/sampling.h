/* Texture filtering, as OpenGL defines it. */
#pragma once

#include "shade/fragments.h"

/* Filters the full-size level at `count` vectors of coordinates, before the sampler's transform. */
void sample_texture(const Sampler *sampler, const vfloat2 *uv, int count, vfloat4 *out)
    PER_ISA(sample_texture);

/* Likewise, at the mipmap levels that `derivatives` call for, if that is not NULL. */
void sample_mipmaps(const Sampler *sampler, const vfloat2 *uv, const Derivatives *derivatives,
                    int count, vfloat4 *out) PER_ISA(sample_mipmaps);

/* Samples a map at the fragments' own coordinates. Needs the derivatives. */
void sample_map(Fragments *f, const Sampler *sampler, vfloat4 *out) PER_ISA(sample_map);
void sample_red_and_green(Fragments *f, const Sampler *sampler, vfloat4 *out)
    PER_ISA(sample_red_and_green);
void sample_lightmap(Fragments *f, vfloat4 *out) PER_ISA(sample_lightmap);
