/* Unity's Standard shader, in its metallic and specular workflows. */
#include "lights/reflections.h"
#include "materials/models.h"
#include "shade/finish.h"
#include "shade/mirror_ray.h"
#include "shade/sampling.h"

/* `texels` may be NULL, and so may `reflections` if all of them are `ambient`. */
INLINE void shade_base(Shading *restrict s, const Material *material, bool gamma,
                       const vfloat4 *texels, const vfloat3 *reflections, vfloat3 ambient) {
    Fragments *f = &s->fragments;
    EACH_VECTOR (v, f) {
        const vfloat3 albedo = albedo_at(f, v);
        const Finish finish = surface_finish(material, texels ? &texels[v] : NULL, albedo, gamma);
        const vfloat n_dot_v = dot(f->normal[v], s->standard.to_eye[v]);
        const vfloat alpha = ggx_alpha(finish.roughness);
        const StandardSurface surface = {.diffuse_color =
                                             scale3(albedo, is_premultiplied(material)
                                                                ? finish.scattered * s->opacity[v]
                                                                : finish.scattered),
                                         .reflectance = finish.reflectance,
                                         .n_dot_v = n_dot_v,
                                         .view_weight = schlick_weight(vabs(n_dot_v)),
                                         .half_roughness = 0.5f * finish.roughness,
                                         .microfacets = microfacets(vabs(n_dot_v), alpha)};
        s->standard.surfaces[v] = surface;

        vfloat strength = surface_reduction(finish.roughness, alpha, gamma);
        if (material_map(material, MAP_OCCLUSION))
            strength *= s->occlusion[v];
        const vfloat grazing = saturate(2.0f - finish.roughness - finish.scattered);
        f->color[v] = fma3(scale3(reflections ? reflections[v] : ambient, strength),
                           mix3(finish.reflectance, same3(grazing), surface.view_weight),
                           fma3(surface.diffuse_color, s->diffuse[v], f->color[v]));
        if (is_premultiplied(material))
            s->opacity[v] = glass_opacity(s->opacity[v], finish.scattered);
    }
}

/* The usual material gets a loop of its own, from which the compiler hoists most of the work. */
INLINE void shade_base_as(Shading *s, const vfloat4 *texels, const vfloat3 *reflections,
                          vfloat3 ambient) {
    const Material *material = s->material;
    const bool gamma = s->lighting->scene->gamma;
    if (IS_ONE_FRAGMENT || gamma || texels || material->specular_workflow ||
        is_premultiplied(material) || material_map(material, MAP_OCCLUSION)) {
        shade_base(s, material, gamma, texels, reflections, ambient);
        return;
    }
    const Material plain = {.metallic = material->metallic, .roughness = material->roughness};
    shade_base(s, &plain, false, NULL, reflections, ambient);
}

static void sample_reflections(Shading *s, const vfloat4 *texels, vfloat3 *restrict out) {
    const Fragments *f = &s->fragments;
    vfloat *roughness = s->standard.roughness;
    EACH_VECTOR (v, f) {
        roughness[v] = surface_roughness(s->material, texels ? &texels[v] : NULL);
        out[v] = mirror_ray(f, v, s->standard.to_eye[v]);
    }
    reflections_along(s->lighting->scene, &s->plan->indirect.reflections, f, roughness,
                      vector_count(f), out);
}

void standard_base_pass(Shading *s) {
    Fragments *f = &s->fragments;
    const Scene *scene = s->lighting->scene;
    EACH_VECTOR (v, f)
        s->standard.to_eye[v] = toward_eye(f->viewpoint, f->position[v]);
    const Sampler *map = material_map(s->material, MAP_METALLIC_ROUGHNESS);
    vfloat4 texels[BATCH_VECTORS];
    if (map)
        sample_map(f, map, texels);
    vfloat3 reflections[BATCH_VECTORS], ambient = same3(splat(0));
    const bool reflects = s->plan->terms & TERM_REFLECTION;
    const bool varies = reflects && !reflections_are_flat(scene, &s->plan->indirect.reflections);
    if (varies)
        sample_reflections(s, map ? texels : NULL, reflections);
    else if (reflects)
        ambient = splat3(scene->ambient);
    shade_base_as(s, map ? texels : NULL, varies ? reflections : NULL, ambient);

    if (!shows_lobe(s, LOBE_DIFFUSE))
        EACH_VECTOR (v, f)
            s->standard.surfaces[v].diffuse_color = same3(splat(0));
    if (!shows_lobe(s, LOBE_SPECULAR)) /* a black reflectance has no highlight */
        EACH_VECTOR (v, f)
            s->standard.surfaces[v].reflectance = same3(splat(0));
}

/* All that the BRDF needs of a light. The halfway vector is l + v, and is never normalised. */
typedef struct {
    vfloat n_dot_l, h_dot_h;
    vfloat irradiance; /* n.l times the attenuation */
} Arrival;

INLINE void find_arrivals(const Shading *s, PixelLight light, Arrival *restrict out) {
    const Fragments *f = &s->fragments;
    vfloat inverse_distances[BATCH_VECTORS];
    find_inverse_distances(&light, f->position, vector_count(f), inverse_distances);
    EACH_VECTOR (v, f) {
        const Incident in = incident_from(&light, f->position, v,
                                          light.is_directional ? splat(1) : inverse_distances[v]);
        const vfloat height = positive_part(dot(f->normal[v], in.offset));
        const vfloat3 halfway = mad3(in.offset, in.inverse_distance, s->standard.to_eye[v]);
        out[v] = (Arrival){height * in.inverse_distance, dot(halfway, halfway),
                           height * in.per_distance};
    }
}

/* The usual kinds of light get loops of their own. */
INLINE void find_arrivals_as(const Shading *s, const PixelLight *light, Arrival *out) {
    const bool is_plain = !IS_ONE_FRAGMENT && !has_masks(light);
    if (is_plain && light->is_directional)
        find_arrivals(s, plain_light(light, true, FALLOFF_LINEAR), out);
    else if (is_plain && light->falloff == FALLOFF_LINEAR)
        find_arrivals(s, plain_light(light, false, FALLOFF_LINEAR), out);
    else
        find_arrivals(s, *light, out);
}

INLINE vfloat3 reflected_light(const StandardSurface *surface, const Arrival *light, bool gamma,
                               bool may_be_black) {
    const vfloat n_dot_h = positive_part(light->n_dot_l + surface->n_dot_v);
    vfloat specular = ggx_specular(&surface->microfacets, light->n_dot_l, n_dot_h,
                                   vmax(light->h_dot_h, splat(0.001f)));
    specular = light->irradiance * (gamma ? vsqrt(vmax(specular, splat(1e-4f))) : specular);
    const vfloat3 reflectance = surface->reflectance;
    if (may_be_black) /* Unity gives a black metal no highlight, even at grazing angles */
        specular = choose(equal(dot(reflectance, reflectance), splat(0)), splat(0), specular);

    /* The cosine between l and the halfway vector is half of that vector's length. */
    const vfloat white = specular * schlick_weight(0.5f * vsqrt(light->h_dot_h));
    const vfloat grazing_gain = vfma(light->h_dot_h, surface->half_roughness, splat(-0.5f));
    const vfloat diffuse =
        light->irradiance * disney_scattering(light->n_dot_l, surface->view_weight, grazing_gain);
    return mad3(surface->diffuse_color, diffuse, mad3(reflectance, specular - white, same3(white)));
}

INLINE void add_reflected(Shading *restrict s, const PixelLight *light, const Arrival *arrivals,
                          bool gamma, bool may_be_black, bool has_cookie) {
    Fragments *f = &s->fragments;
    const vfloat3 color = splat3(light->color);
    EACH_VECTOR (v, f) {
        if (!any(less(splat(0), arrivals[v].irradiance)))
            continue;
        const vfloat3 tint = has_cookie ? mul3(color, xyz(light->masks->cookie[v])) : color;
        f->color[v] =
            fma3(tint, reflected_light(&s->standard.surfaces[v], &arrivals[v], gamma, may_be_black),
                 f->color[v]);
    }
}

void standard_add_light(Shading *restrict s, const PixelLight *light) {
    Arrival arrivals[BATCH_VECTORS];
    find_arrivals_as(s, light, arrivals);
    const bool gamma = s->lighting->scene->gamma;
    const bool may_be_black = s->material->metallic == 1 || s->material->specular_workflow ||
                              !shows_lobe(s, LOBE_SPECULAR);
    if (!IS_ONE_FRAGMENT && !gamma && !may_be_black && !light->has_cookie)
        add_reflected(s, light, arrivals, false, false, false);
    else
        add_reflected(s, light, arrivals, gamma, may_be_black, light->has_cookie);
}
