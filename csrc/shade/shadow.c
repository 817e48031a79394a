#include "shade/shadow.h"

INLINE vfloat is_lit(vfloat caster, vfloat receiver) {
    return choose(less(receiver, caster), splat(0), splat(1));
}

/* Percentage-closer filtering (Reeves, Salesin and Cook, 1987), with a box 1 or 3 texels wide. */
INLINE vfloat filter_map(const ShadowMap *map, vfloat x, vfloat y, vfloat receiver, bool soft) {
    const int taps = soft ? 4 : 2;
    const float lead = soft ? 1 : 0;
    x = clamp(x - lead, 0, (float)(map->width - taps));
    y = clamp(y - lead, 0, (float)(map->height - taps));
    vint column = to_int(x), row = to_int(y), first = row * map->width + column;
    vfloat across = x - to_float(column), down = y - to_float(row), rows[4];
    UNROLLED for (int k = 0; k < taps; k++) {
        vfloat4 casters = gather4(map->closeness + (size_t)k * map->width, first);
        rows[k] = mix(is_lit(casters.x, receiver), is_lit(soft ? casters.w : casters.y, receiver),
                      across);
        if (soft)
            rows[k] += is_lit(casters.y, receiver) + is_lit(casters.z, receiver);
    }
    vfloat ends = mix(rows[0], rows[taps - 1], down);
    return soft ? (ends + rows[1] + rows[2]) * (1.0f / 9) : ends;
}

INLINE vmask within_margin(vfloat coordinate, vfloat w, int size) {
    return less_equal(w * (SHADOW_MARGIN - 1), coordinate) &
           less_equal(coordinate, w * (float)(size - SHADOW_MARGIN));
}

/* The receiver moves off its face until no tap of the filter can fall on the face itself. Unlike
 * a bias in depth, that is a few texels at any slope, so shadows stay attached to their casters. */
INLINE vfloat look_up(const ShadowMap *map, vfloat3 place, vfloat3 face_normal, bool soft) {
    vfloat texel = map->orthographic ? splat(map->texel_size) : place.z * map->texel_size;
    vfloat offset = scale_add(texel, soft ? 3.0f : 1.5f, map->depth_error);
    place = along3(transform_direction(map->map_from_eye, face_normal), offset, place);
    vfloat depth = vfma(vabs(place.z), splat(-0x1p-19f), place.z);
    if (map->orthographic)
        return filter_map(map, place.x, place.y, -depth, soft);
    vfloat closeness = 1.0f / depth;
    return filter_map(map, place.x * closeness, place.y * closeness, closeness, soft);
}

vfloat shadow_visibility(const Shadow *shadow, const Fragments *f, int v, vmask active) {
    vfloat visibility = splat(1);
    for (int k = 0; k < shadow->map_count && any(active); k++) {
        const ShadowMap *map = &shadow->maps[k];
        vfloat3 place = transform_point(map->map_from_eye, f->position[v]);
        vfloat w = map->orthographic ? splat(1) : place.z;
        vmask held =
            active & within_margin(place.x, w, map->width) & within_margin(place.y, w, map->height);
        if (!any(held))
            continue;
        vfloat lit = shadow->soft ? look_up(map, place, f->face_normal[v], true)
                                  : look_up(map, place, f->face_normal[v], false);
        visibility = choose(held, scale_add(lit - 1.0f, shadow->strength, 1), visibility);
        active ^= held;
    }
    return visibility;
}
