/* Per-pixel lights: which reach a batch of fragments, and what arrives at each fragment. */
#pragma once

#include "lights/bounds.h"
#include "lights/falloff.h"
#include "scene/scene.h"
#include "shade/shadow.h"

/* A light as one frame sees it. */
typedef struct {
    const Light *source;
    float position[3]; /* from the eye */
    float inverse_range;
    const Sampler *cookie; /* or NULL */
    const Shadow *shadow;  /* or NULL */
    int shadow_group;      /* lights are shaded in groups, so that their maps fit in memory */
} PlacedLight;

INLINE PlacedLight place_light(const Scene *scene, const Light *light, const double eye[3]) {
    PlacedLight placed = {.source = light,
                          .inverse_range = 1 / light->range,
                          .cookie = light->cookie < 0 ? NULL : &scene->cookies[light->cookie]};
    for (int axis = 0; axis < 3; axis++)
        placed.position[axis] = (float)(light->position[axis] - eye[axis]);
    if (placed.cookie && light->type == LIGHT_DIRECTIONAL)
        light_cookie_center(light, placed.cookie, eye, placed.position);
    return placed;
}

typedef struct {
    vfloat cone[BATCH_VECTORS], shadow[BATCH_VECTORS];
    vfloat4 cookie[BATCH_VECTORS];
} LightMasks;

/* One light on one batch. */
typedef struct {
    bool is_directional;
    Falloff falloff;
    float place[3]; /* the position or, if directional, the unit direction toward it */
    float inverse_range;
    float color[3]; /* its colour times its `share` in this tier */
    const Light *source;
    float share;
    bool has_cone, has_shadow, has_cookie; /* which of the masks are filled in */
    const LightMasks *masks;
} PixelLight;

/* Around the fragments' positions. */
BatchBounds fragment_bounds(const Fragments *f) PER_ISA(fragment_bounds);

/* Lights, one per lane, as the spheres that they can reach. Only a directional one has an infinite
 * radius, and its centre is the direction toward it. */
typedef struct {
    vfloat3 center;
    vfloat radius_squared;
    vint index;
} LightSpheres;

INLINE vmask spheres_reach(const LightSpheres *spheres, const BatchBounds *bounds) {
    vfloat3 gap = positive_part3(
        sub3(abs3(sub3(spheres->center, splat3(bounds->center))), splat3(bounds->extent)));
    return less_equal(dot(gap, gap), spheres->radius_squared);
}

/* Whether the direction toward each lies outside a cone, from everywhere within the bounds. */
INLINE vmask lights_are_outside(const LightSpheres *lights, const Cone *cone,
                                const BatchBounds *bounds) {
    const vmask is_near = less(lights->radius_squared, splat(INFINITY));
    const vfloat3 offset =
        choose3(is_near, sub3(lights->center, splat3(bounds->center)), lights->center);
    return cone_misses(cone, offset,
                       choose(is_near, splat(squared_length(bounds->extent)), splat(0)));
}

/* Works out the light's cone and cookie at some points. Returns false if it adds nothing there. */
bool pixel_light_prepare(const PlacedLight *placed, float share, const vfloat3 *positions,
                         int vectors, const BatchBounds *bounds, LightMasks *masks,
                         PixelLight *light) PER_ISA(pixel_light_prepare);

typedef struct {
    vfloat3 offset;          /* toward the light */
    vfloat inverse_distance; /* makes `offset` a unit vector */
    vfloat reach;            /* falloff and cone: exactly zero wherever the light may be culled */
    vfloat attenuation;      /* and shadow */
    vfloat per_distance;     /* attenuation * inverse_distance, which is often cheaper */
    vfloat3 color;           /* times the cookie */
} Incident;

/* For a caller that has found the light's inverse distance already. A directional one has none. */
INLINE Incident incident_from(const PixelLight *light, const vfloat3 *positions, int v,
                              vfloat inverse_distance) {
    Incident in = {splat3(light->place), splat(1), splat(1), splat(0), splat(0),
                   splat3(light->color)};
    if (!light->is_directional) {
        in.offset = sub3(in.offset, positions[v]);
        Distance d = {dot(in.offset, in.offset), inverse_distance};
        in.inverse_distance = d.inverse;
        in.reach = pixel_falloff(light->falloff, d, splat(light->inverse_range));
    }
    if (light->has_cone)
        in.reach *= light->masks->cone[v];
    in.attenuation = light->has_shadow ? in.reach * light->masks->shadow[v] : in.reach;
    in.per_distance = in.attenuation * in.inverse_distance;
    if (!light->is_directional && light->falloff == FALLOFF_LINEAR && !light->has_cone &&
        !light->has_shadow)
        in.per_distance = positive_part(in.inverse_distance - light->inverse_range);
    if (light->has_cookie)
        in.color = mul3(in.color, xyz(light->masks->cookie[v]));
    return in;
}

INLINE vfloat inverse_distance_to(const PixelLight *light, vfloat3 position) {
    return light->is_directional ? splat(1)
                                 : distance_along(sub3(splat3(light->place), position)).inverse;
}

/* For incident_from. In a loop of its own, this long chain of steps holds up nothing else. */
INLINE void find_inverse_distances(const PixelLight *light, const vfloat3 *positions, int vectors,
                                   vfloat *restrict out) {
    for (int v = 0; !light->is_directional && v < vectors; v++)
        out[v] = inverse_distance_to(light, positions[v]);
}

INLINE Incident incident_light(const PixelLight *light, const vfloat3 *positions, int v) {
    return incident_from(light, positions, v, inverse_distance_to(light, positions[v]));
}

INLINE vfloat3 incident_direction(const Incident *in) {
    return scale3(in->offset, in->inverse_distance);
}

INLINE bool has_masks(const PixelLight *light) {
    return light->has_cone || light->has_shadow || light->has_cookie;
}

/* A copy whose kind the compiler knows, so that a loop over it has no branches. */
INLINE PixelLight plain_light(const PixelLight *light, bool is_directional, Falloff falloff) {
    PixelLight plain = *light;
    plain.is_directional = is_directional;
    plain.falloff = falloff;
    plain.has_cone = plain.has_shadow = plain.has_cookie = false;
    return plain;
}
