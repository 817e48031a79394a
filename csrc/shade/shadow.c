#include "shade/shadow.h"

/* Where a filter's taps start in a map, and what they are compared with. */
typedef struct {
    vint first;
    vfloat across, down, receiver;
    vmask held;
} Taps;

INLINE vfloat is_lit(vfloat caster, vfloat receiver) {
    return choose(less(receiver, caster), splat(0), splat(1));
}

/* Percentage-closer filtering (Reeves, Salesin and Cook, 1987), with a box 1 or 3 texels wide. */
INLINE vfloat filter_map(const ShadowMap *map, const Taps *taps, bool soft) {
    const int count = soft ? 4 : 2;
    vfloat rows[4], receiver = taps->receiver;
    UNROLLED for (int k = 0; k < count; k++) {
        vfloat4 casters = gather4(map->closeness + (size_t)k * map->width, &taps->first, 1);
        rows[k] = mix(is_lit(casters.x, receiver), is_lit(soft ? casters.w : casters.y, receiver),
                      taps->across);
        if (soft)
            rows[k] += is_lit(casters.y, receiver) + is_lit(casters.z, receiver);
    }
    vfloat ends = mix(rows[0], rows[count - 1], taps->down);
    return soft ? (ends + rows[1] + rows[2]) * (1.0f / 9) : ends;
}

INLINE vmask within_margin(vfloat coordinate, vfloat w, int size) {
    return less_equal(w * (SHADOW_MARGIN - 1), coordinate) &
           less_equal(coordinate, w * (float)(size - SHADOW_MARGIN));
}

/* The receiver moves off its face until no tap of the filter can fall on the face itself. Unlike
 * a bias in depth, that is a few texels at any slope, so shadows stay attached to their casters. */
INLINE Taps place_taps(const ShadowMap *map, vfloat3 place, vfloat3 face_normal, vmask held,
                       bool soft) {
    vfloat texel = map->orthographic ? splat(map->texel_size) : place.z * map->texel_size;
    vfloat offset = scale_add(texel, soft ? 3.0f : 1.5f, map->depth_error);
    place = along3(transform_direction(map->map_from_eye, face_normal), offset, place);
    vfloat depth = vfma(vabs(place.z), splat(-0x1p-19f), place.z);
    vfloat scale = map->orthographic ? splat(1) : 1.0f / depth;
    const int count = soft ? 4 : 2;
    vfloat x = clamp(vfma(place.x, scale, splat(soft ? -1 : 0)), 0, (float)(map->width - count));
    vfloat y = clamp(vfma(place.y, scale, splat(soft ? -1 : 0)), 0, (float)(map->height - count));
    vint column = to_int(x), row = to_int(y);
    return (Taps){row * map->width + column, x - to_float(column), y - to_float(row),
                  map->orthographic ? -depth : scale, held};
}

INLINE void look_up(const Shadow *shadow, const ShadowMap *map, const Fragments *f,
                    vmask *restrict open, vfloat *restrict out, bool soft) {
    Taps taps[BATCH_VECTORS];
    VectorSet inside = 0;
    EACH_VECTOR (v, f) {
        vfloat3 place = transform_point(map->map_from_eye, f->position[v]);
        vfloat w = map->orthographic ? splat(1) : place.z;
        vmask held = open[v] & within_margin(place.x, w, map->width) &
                     within_margin(place.y, w, map->height);
        if (!any(held))
            continue;
        taps[v] = place_taps(map, place, f->face_normal[v], held, soft);
        open[v] ^= held;
        inside |= (VectorSet)1 << v;
    }
    for (; inside; inside &= inside - 1) {
        const int v = first_vector(inside);
        vfloat lit = filter_map(map, &taps[v], soft);
        out[v] = choose(taps[v].held, scale_add(lit - 1.0f, shadow->strength, 1), out[v]);
    }
}

void shadow_visibility(const Shadow *shadow, const Fragments *f, const vfloat *cone, vfloat *out) {
    vmask open[BATCH_VECTORS];
    EACH_VECTOR (v, f) {
        open[v] = cone ? less(splat(0), cone[v]) : first_lanes(LANES);
        out[v] = splat(1);
    }
    for (const ShadowMap *map = shadow->maps; map < shadow->maps + shadow->map_count; map++) {
        if (shadow->soft)
            look_up(shadow, map, f, open, out, true);
        else
            look_up(shadow, map, f, open, out, false);
    }
}
