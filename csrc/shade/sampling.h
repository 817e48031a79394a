/* Texture filtering, as OpenGL defines it. */
#pragma once

#include "shade/fragments.h"

/* Filters `count` vectors of coordinates, after the sampler's transform. `steps` chooses the
 * mipmap levels; without it the full-size level is used. */
void sample_texture(const Sampler *sampler, const vfloat2 *uv, const Steps *steps, int count,
                    vfloat4 *out) PER_ISA(sample_texture);

/* Samples a map at the fragments' own coordinates, into `texels`. */
void sample_map(Fragments *f, const Sampler *sampler) PER_ISA(sample_map);
