#include "shade/footprints.h"

/* Into [0, 1], whatever comes in. */
INLINE vfloat wrapped(vfloat t, Wrap wrap) {
    if (wrap == WRAP_REPEAT)
        t -= vfloor(t);
    else if (wrap == WRAP_MIRROR)
        t = vabs(vfma(vfloor(scale_add(t, 0.5f, 0.5f)), splat(-2), t));
    return saturate(t);
}

/* log2 of the longer of a pixel's two derivatives, in texels. */
INLINE vint level_of_detail(const Texture *texture, const float to_texels[2][3],
                            const Derivatives *derivatives) {
    vfloat2 a = transform_uv(to_texels, derivatives->ddx, false),
            b = transform_uv(to_texels, derivatives->ddy, false);
    vfloat square = vmax(vfma(a.u, a.u, a.v * a.v), vfma(b.u, b.u, b.v * b.v));
    if (!any(less(splat(1), square)))
        return splat_int(0);
    vint level = to_int(vlog2(clamp(square, 1, 0x1p40f)) * (0.5f * WHOLE));
    return imin(level, splat_int((texture->level_count - 1) * WHOLE));
}

typedef struct {
    vfloat width, height;
    vuint start;
} Level;

INLINE Level look_up_level(const Texture *texture, vint level) {
    return (Level){lookup16(texture->level_size[0], level), lookup16(texture->level_size[1], level),
                   as_uint(lookup16(texture->level_start_bits, level))};
}

INLINE Footprint find_footprint(Level level, vfloat2 uv, bool nearest, bool is_float) {
    const vfloat width = level.width, height = level.height;
    /* The border makes texel centres fall at 1, 2 and so on. */
    vfloat x = nearest ? vmin(vfloor(uv.u * width) + 1.0f, width) : vfma(uv.u, width, splat(0.5f));
    vfloat y =
        nearest ? vmin(vfloor(uv.v * height) + 1.0f, height) : vfma(uv.v, height, splat(0.5f));
    const vint column = to_int(x * (float)WHOLE), row = to_int(y * (float)WHOLE);
    const uint32_t floats = is_float ? 4 : 2;
    const vuint stride = (vuint)to_int(width) + 2;
    const vuint texel = level.start + (vuint)row / WHOLE * stride + (vuint)column / WHOLE;
    return (Footprint){(vint)(texel * floats), (vint)((texel + stride) * floats),
                       in_both_halves(column), in_both_halves(row)};
}

/* Returns whether any is past the full-size level. */
INLINE bool find_details(const Sampler *sampler, const Derivatives *derivatives, int count,
                         Footprints *restrict out) {
    const Texture *texture = sampler->texture;
    float to_texels[2][3];
    for (int axis = 0; axis < 2; axis++)
        for (int k = 0; k < 3; k++)
            to_texels[axis][k] = sampler->transform[axis][k] * texture->level_size[axis][0];
    const bool has_mipmaps = derivatives && sampler->filter == FILTER_TRILINEAR;
    VectorSet between_levels = 0;
    vint any_detail = splat_int(0);
    for (int v = 0; v < count; v++) {
        vint detail = out->details[v] =
            has_mipmaps ? level_of_detail(texture, to_texels, &derivatives[v]) : splat_int(0);
        between_levels |= (VectorSet)any(int_less(splat_int(0), detail & (WHOLE - 1))) << v;
        any_detail |= detail;
    }
    out->between_levels = between_levels;
    return any(int_less(splat_int(0), any_detail));
}

INLINE void find_texels(const Sampler *sampler, const vfloat2 *uv, int count, bool nearest,
                        bool is_float, bool is_minified, Footprints *restrict out) {
    const Texture *texture = sampler->texture;
    const Level full_size = look_up_level(texture, splat_int(0));
    for (int v = 0; v < count; v++) {
        vfloat2 place = transform_uv(sampler->transform, uv[v], true);
        place = (vfloat2){wrapped(place.u, texture->wrap[0]), wrapped(place.v, texture->wrap[1])};
        const Level finer =
            is_minified ? look_up_level(texture, out->details[v] >> FRACTION_BITS) : full_size;
        out->finer[v] = find_footprint(finer, place, nearest, is_float);
        if (is_minified && out->between_levels >> v & 1)
            out->coarser[v] = find_footprint(
                look_up_level(texture, (out->details[v] + (WHOLE - 1)) >> FRACTION_BITS), place,
                false, is_float);
    }
}

void find_footprints(const Sampler *sampler, const vfloat2 *uv, const Derivatives *derivatives,
                     int count, Footprints *out) {
    const bool nearest = sampler->filter == FILTER_NEAREST, is_float = sampler->texture->is_float;
    out->sampler = sampler;
    const bool is_minified = find_details(sampler, derivatives, count, out);
    const bool is_usual = !IS_ONE_FRAGMENT && !nearest && !is_float;
    if (is_minified && is_usual)
        find_texels(sampler, uv, count, false, false, true, out);
    else if (is_usual)
        find_texels(sampler, uv, count, false, false, false, out);
    else
        find_texels(sampler, uv, count, nearest, is_float, true, out);
}

bool samplers_share_footprints(const Sampler *a, const Sampler *b) {
    const Texture *p = a->texture, *q = b->texture;
    return a->filter == b->filter && a->uv_set == b->uv_set &&
           SAME_BYTES(a->transform, b->transform) && p->is_float == q->is_float &&
           SAME_BYTES(p->wrap, q->wrap) && p->level_count == q->level_count &&
           p->level_size[0][0] == q->level_size[0][0] && p->level_size[1][0] == q->level_size[1][0];
}
