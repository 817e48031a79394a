/* Each lit material model is three steps over a batch: its base pass, one step for each per-pixel
 * light, and a last that brings the sums together in the fragments' `color`. */
#pragma once

#include "lights/lighting.h"
#include "shade/brdf.h"

typedef struct {
    vfloat3 lobe_axis[BATCH_VECTORS]; /* the mirrored view direction; for Blinn-Phong, unmirrored */
    vfloat cosine[BATCH_VECTORS], attenuation[BATCH_VECTORS], inverse_distance[BATCH_VECTORS];
    bool has_lobes;    /* `lobe_axis` is filled in, as the first highlight needs */
    Cone lit, shining; /* where a light must lie, to add diffuse light or a highlight anywhere */
} PhongScratch;

/* All of the Standard BRDF that is the same for every light. */
typedef struct {
    vfloat3 diffuse_color, reflectance;
    vfloat n_dot_v, view_weight, half_roughness;
    Microfacets microfacets;
} StandardSurface;

typedef struct {
    vfloat3 to_eye[BATCH_VECTORS];
    StandardSurface surfaces[BATCH_VECTORS];
    vfloat roughness[BATCH_VECTORS]; /* only for looking up reflections */
} StandardScratch;

/* One worker's state while it shades a batch. */
typedef struct {
    const Lighting *lighting;
    const ObjectLighting *plan;
    const Material *material;
    uint32_t lights_since_poll;
    Fragments fragments; /* its `color` starts as the emission */
    /* Starts as the indirect, vertex and SH light, times the occlusion. */
    vfloat3 diffuse[BATCH_VECTORS];
    vfloat opacity[BATCH_VECTORS + 1]; /* of a blended surface */
    vfloat occlusion[BATCH_VECTORS];   /* if the material has the map */
    union {
        PhongScratch phong;
        StandardScratch standard;
    };
    LightMasks masks;
} Shading;

/* Bounding a batch pays if it is more than one fragment. Then the passes need `bounds`. */
INLINE bool phong_culls_terms(const Shading *s) {
    return !IS_ONE_FRAGMENT && s->plan->pixel_light_count > 0;
}
void phong_base_pass(Shading *s, const BatchBounds *bounds) PER_ISA(phong_base_pass);
/* Drops from `near` the lights that add nothing, and returns those that may add a highlight. */
uint32_t phong_cull_lights(const Shading *s, const LightSpheres *lights, const BatchBounds *bounds,
                           uint32_t *near) PER_ISA(phong_cull_lights);
void phong_add_light(Shading *s, const PixelLight *light, bool may_shine) PER_ISA(phong_add_light);
void phong_finish(Shading *s) PER_ISA(phong_finish);

void standard_base_pass(Shading *s) PER_ISA(standard_base_pass);
void standard_add_light(Shading *s, const PixelLight *light) PER_ISA(standard_add_light);

/* Gives the fragments' `albedo` the alpha that their material's program finds. */
void programs_replace_alpha(Fragments *f) PER_ISA(programs_replace_alpha);

/* The base pass and all add passes of a Unity shader that is not ordered. */
void shader_shade(Shading *s) PER_ISA(shader_shade);

void custom_base_pass(Shading *s) PER_ISA(custom_base_pass);
void custom_add_light(Shading *s, const PixelLight *light) PER_ISA(custom_add_light);
void custom_finish(Shading *s) PER_ISA(custom_finish);

enum { LIGHTS_PER_POLL = 32 };

/* Under many lights or a long formula, one tile can take seconds. Once true, this stays true. */
INLINE bool shading_is_abandoned(Shading *s) {
    if (!USES(FEATURE_POLLING) || ++s->lights_since_poll < LIGHTS_PER_POLL)
        return false;
    bool stopped = task_stopped(s->lighting->task);
    s->lights_since_poll = stopped ? LIGHTS_PER_POLL : 0;
    return stopped;
}

/* A capture may ask for the diffuse or the specular light alone. */
INLINE bool shows_lobe(const Shading *s, Lobes lobe) {
    return s->lighting->selection.lobes == LOBES_ALL || s->lighting->selection.lobes == lobe;
}

INLINE bool is_premultiplied(const Material *material) {
    return USES(FEATURE_BLENDING) && material->blend_mode == BLEND_PREMULTIPLIED;
}

/* The albedo that scatters light. On a premultiplied surface, only this fades with alpha. */
INLINE vfloat3 scattering_albedo(const Shading *s, int v) {
    vfloat3 albedo = albedo_at(&s->fragments, v);
    return is_premultiplied(s->material) ? scale3(albedo, s->opacity[v]) : albedo;
}
