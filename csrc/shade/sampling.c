#include "shade/sampling.h"

#include "shade/interpolate.h"

/* Into [0, 1], whatever comes in. */
INLINE vfloat wrapped(vfloat t, Wrap wrap) {
    if (wrap == WRAP_REPEAT)
        t -= vfloor(t);
    else if (wrap == WRAP_MIRROR)
        t = vabs(vfma(vfloor(scale_add(t, 0.5f, 0.5f)), splat(-2), t));
    return saturate(t);
}

INLINE vfloat2 turned(const float m[2][3], vfloat2 p, bool is_point) {
    return (vfloat2){vfma(p.u, splat(m[0][0]), scale_add(p.v, m[0][1], is_point ? m[0][2] : 0)),
                     vfma(p.u, splat(m[1][0]), scale_add(p.v, m[1][1], is_point ? m[1][2] : 0))};
}

/* Positions in a texture, and levels of detail, are fixed point with 16 fractional bits. */
enum { FRACTION_BITS = 16, WHOLE = 1 << FRACTION_BITS };
_Static_assert((MAX_TEXTURE_SIZE + 1LL) * WHOLE < INT32_MAX, "texture positions overflow");

/* log2 of the longer of a pixel's two steps, in texels. */
INLINE vint level_of_detail(const Texture *texture, const float to_texels[2][3],
                            const Steps *steps) {
    vfloat2 a = turned(to_texels, steps->per_x, false), b = turned(to_texels, steps->per_y, false);
    vfloat square = vmax(vfma(a.u, a.u, a.v * a.v), vfma(b.u, b.u, b.v * b.v));
    if (!any(less(splat(1), square)))
        return splat_int(0);
    vint level = to_int(vlog2(clamp(square, 1, 0x1p40f)) * (0.5f * WHOLE));
    return imin(level, splat_int((texture->level_count - 1) * WHOLE));
}

/* Integer texels stay packed while they are filtered: red and green in x, blue and alpha in y.
 * Equal texels give exactly their value. */
INLINE vfloat mix_packed(vfloat a, vfloat b, vuint share) {
    return (vfloat)((vuint)a - scale_halves((vuint)a, share) + scale_halves((vuint)b, share));
}

/* By the fractional part of `position`. */
INLINE vfloat4 mix_texels(vfloat4 a, vfloat4 b, vint position, bool is_float) {
    vuint fraction = (vuint)position % WHOLE, in_both_halves = fraction | (vuint)position << 16;
    if (!is_float)
        return (vfloat4){mix_packed(a.x, b.x, in_both_halves),
                         mix_packed(a.y, b.y, in_both_halves)};
    vfloat t = to_float((vint)fraction) * (1.0f / WHOLE);
    return (vfloat4){mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), mix(a.w, b.w, t)};
}

INLINE vfloat4 unpack_texels(vfloat4 packed) {
    const float scale = 1.0f / 65535;
    vuint low = (vuint)packed.x, high = (vuint)packed.y;
    return (vfloat4){to_float((vint)(low & 0xFFFF)) * scale, to_float((vint)(low >> 16)) * scale,
                     to_float((vint)(high & 0xFFFF)) * scale, to_float((vint)(high >> 16)) * scale};
}

/* Four neighbouring texels, and a position whose fraction lies between them. */
typedef struct {
    vint upper, lower; /* the offsets of the two on the left */
    vint x, y;
} Footprint;

INLINE Footprint find_footprint(const Texture *texture, vfloat2 uv, vint level, bool nearest,
                                bool is_float) {
    vfloat width = lookup16(texture->level_size[0], level),
           height = lookup16(texture->level_size[1], level);
    /* The border makes texel centres fall at 1, 2 and so on. */
    vfloat x = nearest ? vmin(vfloor(uv.u * width) + 1.0f, width) : vfma(uv.u, width, splat(0.5f));
    vfloat y =
        nearest ? vmin(vfloor(uv.v * height) + 1.0f, height) : vfma(uv.v, height, splat(0.5f));
    Footprint at = {.x = to_int(x * (float)WHOLE), .y = to_int(y * (float)WHOLE)};
    const uint32_t floats = is_float ? 4 : 2;
    vuint stride = (vuint)to_int(width) + 2;
    vuint texel = (vuint)lookup16(texture->level_start_bits, level) + (vuint)at.y / WHOLE * stride +
                  (vuint)at.x / WHOLE;
    at.upper = (vint)(texel * floats);
    at.lower = (vint)((texel + stride) * floats);
    return at;
}

INLINE vfloat4 filter_row(const float *texels, vint offsets, vint x, bool is_float) {
    vfloat4 left = gather4(texels, offsets);
    return mix_texels(left, is_float ? gather4(texels + 4, offsets) : (vfloat4){left.z, left.w}, x,
                      is_float);
}

INLINE vfloat4 filter(const float *texels, const Footprint *at, bool nearest, bool is_float) {
    vfloat4 upper = filter_row(texels, at->upper, at->x, is_float);
    return nearest
               ? upper
               : mix_texels(upper, filter_row(texels, at->lower, at->x, is_float), at->y, is_float);
}

/* Addresses and fetches have a loop each, which keeps many more loads in flight. */
INLINE void sample_as(const Sampler *sampler, const vfloat2 *uv, const Steps *steps, int count,
                      vfloat4 *restrict out, bool nearest, bool is_float) {
    const Texture *texture = sampler->texture;
    float to_texels[2][3];
    for (int axis = 0; axis < 2; axis++)
        for (int k = 0; k < 3; k++)
            to_texels[axis][k] = sampler->transform[axis][k] * texture->level_size[axis][0];
    vint details[BATCH_VECTORS];
    VectorSet between_levels = 0;
    for (int v = 0; v < count; v++) {
        details[v] = steps ? level_of_detail(texture, to_texels, &steps[v]) : splat_int(0);
        between_levels |= (VectorSet)any(int_less(splat_int(0), details[v] & (WHOLE - 1))) << v;
    }

    Footprint finer[BATCH_VECTORS], coarser[BATCH_VECTORS];
    for (int v = 0; v < count; v++) {
        vfloat2 place = turned(sampler->transform, uv[v], true);
        place = (vfloat2){wrapped(place.u, texture->wrap[0]), wrapped(place.v, texture->wrap[1])};
        finer[v] = find_footprint(texture, place, details[v] >> FRACTION_BITS, nearest, is_float);
        if (between_levels >> v & 1)
            coarser[v] = find_footprint(texture, place, (details[v] + (WHOLE - 1)) >> FRACTION_BITS,
                                        false, is_float);
    }
    const float *texels = texture->texels;
    for (int v = 0; v < count; v++) {
        vfloat4 color = filter(texels, &finer[v], nearest, is_float);
        if (between_levels >> v & 1)
            color = mix_texels(color, filter(texels, &coarser[v], false, is_float), details[v],
                               is_float);
        out[v] = is_float ? color : unpack_texels(color);
    }
}

void sample_texture(const Sampler *sampler, const vfloat2 *uv, const Steps *steps, int count,
                    vfloat4 *out) {
    if (sampler->filter != FILTER_TRILINEAR)
        steps = NULL;
    if (sampler->filter == FILTER_NEAREST)
        sample_as(sampler, uv, NULL, count, out, true, sampler->texture->is_float);
    else if (sampler->texture->is_float)
        sample_as(sampler, uv, steps, count, out, false, true);
    else
        sample_as(sampler, uv, steps, count, out, false, false);
}

void sample_map(Fragments *f, const Sampler *sampler) {
    interpolate_uv(f, sampler->uv_set);
    sample_texture(sampler, f->uv, f->uv_steps, f->vectors, f->texels);
}
