/* Diffuse light is summed in `diffuse` and meets the albedo once; highlights go straight to
 * `color`. */
#include "materials/models.h"
#include "shade/phong.h"

/* r.v equals l.mirror(v), so one reflection serves every light. */
static void find_lobes(Shading *restrict s) {
    const Fragments *f = &s->fragments;
    const Highlight highlight = s->material->highlight;
    EACH_VECTOR (v, f) {
        vfloat3 to_eye = toward_eye(f->viewpoint, f->position[v]);
        s->phong.lobe_axis[v] =
            highlight == HIGHLIGHT_PHONG ? mirror(to_eye, f->normal[v]) : to_eye;
    }
    s->phong.has_lobes = true;
}

/* A reflection turns with the eye, and twice as far as the normal or the halfway vector does. */
static void find_cones(Shading *s, const BatchBounds *bounds) {
    const Fragments *f = &s->fragments;
    vfloat3 normal = f->normal[0];
    float normal_spread = 0;
    if (!f->is_flat) {
        const BatchBounds normals = batch_bounds(f->normal, vector_count(f));
        normal = normalize(splat3(normals.center));
        normal_spread = angular_radius(&normals);
    }
    const float eye_spread = is_orthographic(f->viewpoint) ? 0 : angular_radius(bounds);
    float least = s->material->least_highlight;
    if (s->material->highlight != HIGHLIGHT_PHONG && least > 0)
        least = 2 * least * least - 1;
    s->phong.lit = widened_cone(normal, 0, normal_spread);
    s->phong.shining =
        widened_cone(mirror(toward_eye(f->viewpoint, splat3(bounds->center)), normal), least,
                     eye_spread + 2 * normal_spread);
}

INLINE bool shows_highlights(const Shading *s) {
    return s->material->highlight != HIGHLIGHT_NONE && shows_lobe(s, LOBE_SPECULAR);
}

void phong_base_pass(Shading *s, const BatchBounds *bounds) {
    s->phong.has_lobes = false;
    if (phong_culls_terms(s))
        find_cones(s, bounds);
    else if (s->plan->pixel_light_count > 0 && shows_highlights(s))
        find_lobes(s);
}

uint32_t phong_cull_lights(const Shading *s, const LightSpheres *lights, const BatchBounds *bounds,
                           uint32_t *near) {
    uint32_t shining = shows_highlights(s) ? *near : 0;
    if (!phong_culls_terms(s))
        return shining;
    shining &= ~mask_bits(lights_are_outside(lights, &s->phong.shining, bounds));
    if (!s->material->half_lambert)
        *near &= shining | ~mask_bits(lights_are_outside(lights, &s->phong.lit, bounds));
    return shining;
}

/* Returns the vectors that have a highlight, most having none. */
INLINE VectorSet add_diffuse(Shading *restrict s, PixelLight light, Highlight highlight,
                             bool wraps) {
    const Fragments *f = &s->fragments;
    const vfloat least_highlight = splat(s->material->least_highlight);
    VectorSet shining = 0;
    find_inverse_distances(&light, f->position, vector_count(f), s->phong.inverse_distance);
    EACH_VECTOR (v, f) {
        Incident in = incident_from(&light, f->position, v, s->phong.inverse_distance[v]);
        vfloat height = dot(f->normal[v], in.offset);
        vfloat received = wraps ? half_lambert(height * in.inverse_distance) * in.attenuation
                                : lambert(height) * in.per_distance;
        s->diffuse[v] = mad3(in.color, received, s->diffuse[v]);
        if (highlight == HIGHLIGHT_NONE)
            continue;
        vfloat3 axis = s->phong.lobe_axis[v];
        vfloat cosine = highlight == HIGHLIGHT_PHONG
                            ? dot(axis, in.offset) * in.inverse_distance
                            : halfway_cosine(f->normal[v], incident_direction(&in), axis);
        if (!any(less(least_highlight, cosine) & less(splat(0), in.per_distance)))
            continue;
        s->phong.cosine[v] = cosine;
        s->phong.attenuation[v] = in.per_distance / in.inverse_distance;
        shining |= (VectorSet)1 << v;
    }
    return shining;
}

INLINE void add_highlights(Shading *restrict s, const PixelLight *light, VectorSet shining) {
    const float shininess = s->material->shininess;
    const vfloat least_highlight = splat(s->material->least_highlight);
    const vfloat3 color = mul3(splat3(light->color), splat3(s->material->specular_color));
    vfloat exponents[BATCH_VECTORS];
    EACH_VECTOR_IN (v, shining)
        exponents[v] = highlight_log2(s->phong.cosine[v], shininess);
    EACH_VECTOR_IN (v, shining) {
        vfloat cosine = s->phong.cosine[v];
        vfloat attenuation = s->phong.attenuation[v];
        vfloat strength =
            choose(less(least_highlight, cosine), vexp2(exponents[v]) * attenuation, splat(0));
        vfloat3 tinted = light->has_cookie ? mul3(color, xyz(light->masks->cookie[v])) : color;
        s->fragments.color[v] = mad3(tinted, strength, s->fragments.color[v]);
    }
}

/* The usual kinds of light get loops of their own. */
INLINE VectorSet add_diffuse_as(Shading *s, const PixelLight *light, Highlight highlight) {
    const bool wraps = s->material->half_lambert,
               is_plain = !IS_ONE_FRAGMENT && !wraps && !has_masks(light);
    if (is_plain && light->is_directional)
        return add_diffuse(s, plain_light(light, true, FALLOFF_LINEAR), highlight, false);
    if (is_plain && light->falloff == FALLOFF_LINEAR)
        return add_diffuse(s, plain_light(light, false, FALLOFF_LINEAR), highlight, false);
    return add_diffuse(s, *light, highlight, wraps);
}

void phong_add_light(Shading *s, const PixelLight *light, bool may_shine) {
    if (!may_shine) {
        add_diffuse_as(s, light, HIGHLIGHT_NONE);
        return;
    }
    if (!IS_ONE_FRAGMENT && !s->phong.has_lobes)
        find_lobes(s);
    const Highlight highlight = s->material->highlight;
    add_highlights(s, light,
                   highlight == HIGHLIGHT_PHONG
                       ? add_diffuse_as(s, light, HIGHLIGHT_PHONG)
                       : add_diffuse(s, *light, highlight, s->material->half_lambert));
}

void phong_finish(Shading *restrict s) {
    Fragments *f = &s->fragments;
    if (!shows_lobe(s, LOBE_DIFFUSE))
        return;
    if (f->albedo_mask) {
        EACH_VECTOR (v, f)
            f->color[v] = fma3(scattering_albedo(s, v), s->diffuse[v], f->color[v]);
        return;
    }
    const vfloat3 albedo = scattering_albedo(s, 0);
    EACH_VECTOR (v, f)
        f->color[v] = fma3(albedo, s->diffuse[v], f->color[v]);
}
