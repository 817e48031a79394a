#include "lights/pixel_light.h"

#include "shade/sampling.h"

BatchBounds batch_bounds(const vfloat3 *points, int vectors) {
    vfloat3 low = same3(splat(INFINITY)), high = negate3(low);
    for (int v = 0; v < vectors; v++) {
        low = min3(points[v], low);
        high = max3(points[v], high);
    }
    const float from[3] = {lowest(low.x), lowest(low.y), lowest(low.z)};
    const float to[3] = {highest(high.x), highest(high.y), highest(high.z)};
    BatchBounds bounds;
    for (int axis = 0; axis < 3; axis++) {
        bounds.center[axis] = (from[axis] + to[axis]) / 2;
        /* Widened by more than the rounding here and in the falloff. */
        bounds.extent[axis] =
            (to[axis] - from[axis]) * 0.5001f + fabsf(bounds.center[axis]) * 0x1p-21f;
    }
    return bounds;
}

BatchBounds fragment_bounds(const Fragments *f) {
    if (IS_ONE_FRAGMENT || !f->has_corners)
        return batch_bounds(f->position, vector_count(f));
    BatchBounds bounds = batch_bounds(&f->corner_positions, 1);
    const float farthest =
        sqrtf(squared_length(bounds.center)) + sqrtf(squared_length(bounds.extent));
    for (int axis = 0; axis < 3; axis++)
        bounds.extent[axis] += farthest * CORNER_ERROR;
    return bounds;
}

/* Against the sphere around the bounds. A cookie fills the square around the cone. */
static bool spot_misses(const PlacedLight *placed, const BatchBounds *bounds) {
    const Light *light = placed->source;
    const float *axis = light->forward;
    const Cone cone = {
        {axis[0], axis[1], axis[2]}, 1, light->cone_tangent * (placed->cookie ? 1.42f : 1.001f)};
    return all(cone_misses(&cone, sub3(splat3(bounds->center), splat3(placed->position)),
                           splat(squared_length(bounds->extent))));
}

/* A point in the light's own frame: right, up and forward. */
INLINE vfloat3 seen_from(const PlacedLight *placed, vfloat3 position) {
    const Light *light = placed->source;
    vfloat3 offset = sub3(position, splat3(placed->position));
    return (vfloat3){dot(offset, splat3(light->right)), dot(offset, splat3(light->up)),
                     dot(offset, splat3(light->forward))};
}

INLINE vfloat cone_strength(const PlacedLight *placed, vfloat3 p) {
    const Light *light = placed->source;
    vfloat rim = p.z * light->cone_tangent, strength;
    if (placed->cookie)
        strength = choose(less_equal(vmax(vabs(p.x), vabs(p.y)), rim), splat(1), splat(0));
    else if (light->cone_sharpness > 0)
        strength = gltf_cone(p, light);
    else
        strength = unity_cone(vsqrt(vfma(p.x, p.x, p.y * p.y)) / rim);
    return choose(less(splat(0), p.z), strength, splat(0));
}

/* Where a cookie ends, its opposite edge must not be filtered in. */
INLINE vfloat within_edges(vfloat t, float texels) {
    return clamp(t, 0.5f / texels, 1 - 0.5f / texels);
}

INLINE vfloat2 cookie_place(const PlacedLight *placed, vfloat3 p) {
    const Light *light = placed->source;
    const float width = placed->cookie->texture->level_size[0][0],
                height = placed->cookie->texture->level_size[1][0];
    if (light->type == LIGHT_POINT) {
        vfloat level = vsqrt(vfma(p.x, p.x, p.z * p.z));
        return (vfloat2){scale_add(vatan2(p.x, p.z), 0.5f / PI_FLOAT, 0.5f),
                         within_edges(vatan2(level, p.y) * (1 / PI_FLOAT), height)};
    }
    const bool is_spot = light->type == LIGHT_SPOT;
    vfloat per_size =
        1.0f / (is_spot ? p.z * (2 * light->cone_tangent) : splat(light->cookie_size));
    vfloat2 place = {vfma(p.x, per_size, splat(0.5f)), vfma(-p.y, per_size, splat(0.5f))};
    return is_spot ? (vfloat2){within_edges(place.u, width), within_edges(place.v, height)} : place;
}

static void project_cookie(const PlacedLight *placed, const vfloat3 *positions, int vectors,
                           vfloat4 *out) {
    vfloat2 places[BATCH_VECTORS];
    for (int v = 0; v < MAX(vectors, 1); v++)
        places[v] = cookie_place(placed, seen_from(placed, positions[v]));
    sample_texture(placed->cookie, places, vectors, out);
    for (int v = 0; v < vectors; v++) {
        vfloat4 texel = out[v];
        out[v] = (vfloat4){texel.x * texel.w, texel.y * texel.w, texel.z * texel.w, texel.w};
    }
}

bool pixel_light_prepare(const PlacedLight *placed, float share, const vfloat3 *positions,
                         int vectors, const BatchBounds *bounds, LightMasks *masks,
                         PixelLight *light) {
    const Light *source = placed->source;
    *light = (PixelLight){.is_directional = source->type == LIGHT_DIRECTIONAL,
                          .falloff = source->falloff,
                          .inverse_range = placed->inverse_range,
                          .source = source,
                          .share = share,
                          .masks = masks};
    for (int axis = 0; axis < 3; axis++) {
        light->place[axis] =
            light->is_directional ? -source->forward[axis] : placed->position[axis];
        light->color[axis] = source->color[axis] * share;
    }
    if (USES(FEATURE_SPOT_LIGHTS) && source->type == LIGHT_SPOT) {
        if (spot_misses(placed, bounds))
            return false;
        for (int v = 0; v < vectors; v++)
            masks->cone[v] = cone_strength(placed, seen_from(placed, positions[v]));
        light->has_cone = true;
    }
    if (USES(FEATURE_TEXTURES) && placed->cookie) {
        project_cookie(placed, positions, vectors, masks->cookie);
        light->has_cookie = true;
    }
    return true;
}
