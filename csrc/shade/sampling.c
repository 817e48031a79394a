#include "shade/sampling.h"

#include "shade/interpolate.h"

/* Integer texels stay packed while they are filtered: red and green in x, blue and alpha in y.
 * Equal texels give exactly their value. */
INLINE vfloat mix_packed(vfloat a, vfloat b, vuint share) {
    return uint_as_float(as_uint(a) - scale_halves(as_uint(a), share) +
                         scale_halves(as_uint(b), share));
}

INLINE vfloat4 mix_texels(vfloat4 a, vfloat4 b, vuint share, bool is_float) {
    if (!is_float)
        return (vfloat4){mix_packed(a.x, b.x, share), mix_packed(a.y, b.y, share)};
    vfloat t = to_float((vint)(share % WHOLE)) * (1.0f / WHOLE);
    return (vfloat4){mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), mix(a.w, b.w, t)};
}

INLINE vfloat4 unpack_texels(vfloat4 packed) {
    const float scale = 1.0f / 65535;
    vuint low = as_uint(packed.x), high = as_uint(packed.y);
    return (vfloat4){to_float((vint)(low & 0xFFFF)) * scale, to_float((vint)(low >> 16)) * scale,
                     to_float((vint)(high & 0xFFFF)) * scale, to_float((vint)(high >> 16)) * scale};
}

INLINE vfloat4 filter_row(const float *texels, const vint *offsets, vuint across, bool is_float) {
    vfloat4 left = gather4(texels, offsets, 1);
    return mix_texels(left, is_float ? gather4(texels + 4, offsets, 1) : (vfloat4){left.z, left.w},
                      across, is_float);
}

INLINE vfloat4 filter_texels(const float *texels, const Footprint *at, bool nearest,
                             bool is_float) {
    vfloat4 upper = filter_row(texels, &at->upper, at->across, is_float);
    return nearest ? upper
                   : mix_texels(upper, filter_row(texels, &at->lower, at->across, is_float),
                                at->down, is_float);
}

INLINE void filter_as(const float *texels, const Footprints *at, int count, bool nearest,
                      bool is_float, int channels, vfloat4 *restrict out) {
    for (int v = 0; v < count; v++) {
        vfloat4 color = filter_texels(texels, &at->finer[v], nearest, is_float);
        if (!nearest && at->between_levels >> v & 1)
            color = mix_texels(color, filter_texels(texels, &at->coarser[v], false, is_float),
                               in_both_halves(at->details[v]), is_float);
        color = is_float ? color : unpack_texels(color);
        out[v].x = color.x, out[v].y = color.y;
        if (channels > 2)
            out[v].z = color.z, out[v].w = color.w;
    }
}

/* Filtering waits for a few texels at a time, and this for none. Lanes are neighbouring pixels, so
 * the first and the last name most of the cache lines. */
INLINE void prefetch_texels(const float *texels, const Footprint *at) {
    prefetch(texels + (uint32_t)LANE(at->upper, 0));
    prefetch(texels + (uint32_t)LANE(at->lower, 0));
    prefetch(texels + (uint32_t)LANE(at->upper, LANES - 1));
    prefetch(texels + (uint32_t)LANE(at->lower, LANES - 1));
}

/* Sets at least the first `channels`. */
static void filter_footprints(const Sampler *sampler, const Footprints *at, int count, int channels,
                              vfloat4 *out) {
    const Texture *texture = sampler->texture;
    for (int v = 0; v < count; v++)
        prefetch_texels(texture->texels, &at->finer[v]);
    EACH_VECTOR_IN (v, at->between_levels)
        prefetch_texels(texture->texels, &at->coarser[v]);
    if (sampler->filter == FILTER_NEAREST)
        filter_as(texture->texels, at, count, true, texture->is_float, 4, out);
    else if (texture->is_float)
        filter_as(texture->texels, at, count, false, true, 4, out);
    else if (channels <= 2)
        filter_as(texture->texels, at, count, false, false, 2, out);
    else
        filter_as(texture->texels, at, count, false, false, 4, out);
}

void sample_mipmaps(const Sampler *sampler, const vfloat2 *uv, const Derivatives *derivatives,
                    int count, vfloat4 *out) {
    Footprints at;
    find_footprints(sampler, uv, derivatives, count, &at);
    filter_footprints(sampler, &at, count, 4, out);
}

void sample_texture(const Sampler *sampler, const vfloat2 *uv, int count, vfloat4 *out) {
    sample_mipmaps(sampler, uv, NULL, count, out);
}

/* A copy of this for each of a material's maps would take NVRTC seconds. */
static OUT_OF_LINE vfloat4 sample_one(const Sampler *sampler, vfloat2 uv, Derivatives derivatives) {
    vfloat4 texel;
    sample_mipmaps(sampler, &uv, &derivatives, 1, &texel);
    return texel;
}

INLINE void sample_channels(Fragments *f, const Sampler *sampler, int channels, vfloat4 *out) {
    if (IS_ONE_FRAGMENT) {
        interpolate_uv(f, sampler->uv_set);
        *out = sample_one(sampler, f->uv[0], f->uv_derivatives[0]);
        return;
    }
    if (!f->footprints.sampler || !samplers_share_footprints(f->footprints.sampler, sampler)) {
        interpolate_uv(f, sampler->uv_set);
        find_footprints(sampler, f->uv, f->uv_derivatives, vector_count(f), &f->footprints);
    }
    filter_footprints(sampler, &f->footprints, vector_count(f), channels, out);
}

void sample_map(Fragments *f, const Sampler *sampler, vfloat4 *out) {
    sample_channels(f, sampler, 4, out);
}

void sample_red_and_green(Fragments *f, const Sampler *sampler, vfloat4 *out) {
    sample_channels(f, sampler, 2, out);
}

void sample_lightmap(Fragments *f, vfloat4 *out) {
    assert(fragments_have(f, NEED_DERIVATIVES));
    const Sampler *sampler = &f->object->lightmap;
    interpolate_anchored_uv(f, sampler->uv_set);
    find_footprints(sampler, f->uv, f->uv_derivatives, vector_count(f), &f->footprints);
    filter_footprints(sampler, &f->footprints, vector_count(f), 4, out);
    f->footprints.sampler = NULL; /* no other map is read at the anchors */
}
