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

/* log2 of the longer of a pixel's two steps, in texels. */
INLINE vfloat level_of_detail(const Sampler *sampler, const Steps *steps) {
    const Texture *texture = sampler->texture;
    float to_texels[2][3] = {0};
    for (int axis = 0; axis < 2; axis++)
        for (int k = 0; k < 2; k++)
            to_texels[axis][k] = sampler->transform[axis][k] * texture->level_size[axis][0];
    vfloat2 a = turned(to_texels, steps->per_x, false), b = turned(to_texels, steps->per_y, false);
    vfloat square = vmax(vfma(a.u, a.u, a.v * a.v), vfma(b.u, b.u, b.v * b.v));
    return vmin(0.5f * vlog2(clamp(square, 1, 0x1p40f)), splat((float)(texture->level_count - 1)));
}

INLINE vfloat4 mix4(vfloat4 a, vfloat4 b, vfloat t) {
    return (vfloat4){mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), mix(a.w, b.w, t)};
}

INLINE vfloat4 unpack_texel(vfloat red_green, vfloat blue_alpha) {
    vuint low = (vuint)red_green, high = (vuint)blue_alpha;
    return (vfloat4){to_float((vint)(low & 0xFFFF)), to_float((vint)(low >> 16)),
                     to_float((vint)(high & 0xFFFF)), to_float((vint)(high >> 16))};
}

/* Between a texel and its right-hand neighbour. */
INLINE vfloat4 filter_row(const Texture *texture, vuint texel, vfloat across, bool is_float) {
    if (is_float)
        return mix4(gather4(texture->texels, (vint)(texel * 4)),
                    gather4(texture->texels + 4, (vint)(texel * 4)), across);
    vfloat4 pair = gather4(texture->texels, (vint)(texel * 2));
    return mix4(unpack_texel(pair.x, pair.y), unpack_texel(pair.z, pair.w), across);
}

INLINE vfloat4 filter_level(const Texture *texture, vfloat2 uv, vint level, bool nearest,
                            bool is_float) {
    vfloat width = lookup16(texture->level_size[0], level),
           height = lookup16(texture->level_size[1], level);
    /* The border makes texel centres fall at 1, 2 and so on. */
    vfloat x = nearest ? vmin(vfloor(uv.u * width) + 1.0f, width) : vfma(uv.u, width, splat(0.5f));
    vfloat y =
        nearest ? vmin(vfloor(uv.v * height) + 1.0f, height) : vfma(uv.v, height, splat(0.5f));
    vint column = to_int(x), row = to_int(y);
    vuint stride = (vuint)to_int(width) + 2;
    vuint texel =
        (vuint)lookup16(texture->level_start_bits, level) + (vuint)row * stride + (vuint)column;
    vfloat across = x - to_float(column);
    vfloat4 upper = filter_row(texture, texel, across, is_float);
    if (nearest)
        return upper;
    return mix4(upper, filter_row(texture, texel + stride, across, is_float), y - to_float(row));
}

INLINE vfloat4 as_fractions(vfloat4 texel, bool is_float) {
    const float scale = is_float ? 1 : 1.0f / 65535;
    return (vfloat4){texel.x * scale, texel.y * scale, texel.z * scale, texel.w * scale};
}

/* The two levels have a loop each, which keeps more of their loads in flight. */
INLINE void sample_as(const Sampler *sampler, const vfloat2 *uv, const Steps *steps, int count,
                      vfloat4 *restrict out, bool nearest, bool is_float) {
    const Texture *texture = sampler->texture;
    vfloat2 places[BATCH_VECTORS];
    vfloat details[BATCH_VECTORS];
    for (int v = 0; v < count; v++) {
        vfloat2 place = turned(sampler->transform, uv[v], true);
        places[v] =
            (vfloat2){wrapped(place.u, texture->wrap[0]), wrapped(place.v, texture->wrap[1])};
        details[v] = steps ? level_of_detail(sampler, &steps[v]) : splat(0);
    }
    for (int v = 0; v < count; v++)
        out[v] = as_fractions(
            filter_level(texture, places[v], to_int(details[v]), nearest, is_float), is_float);
    for (int v = 0; steps && v < count; v++) {
        vfloat share = details[v] - vfloor(details[v]);
        if (all(equal(share, splat(0))))
            continue;
        vint next = imin(to_int(details[v]) + 1, splat_int(texture->level_count - 1));
        out[v] = mix4(
            out[v], as_fractions(filter_level(texture, places[v], next, false, is_float), is_float),
            share);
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
