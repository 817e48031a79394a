/* Unity's Standard shader, in its metallic and specular workflows. */
#include "lights/reflections.h"
#include "materials/models.h"
#include "shade/finish.h"
#include "shade/sampling.h"

static void set_up_surface(Shading *restrict s) {
    Fragments *f = &s->fragments;
    StandardScratch *surface = &s->standard;
    const Material *material = s->material;
    const Sampler *map = material_map(material, MAP_METALLIC_ROUGHNESS);
    vfloat4 texels[BATCH_VECTORS];
    if (map)
        sample_map(f, map, texels);
    EACH_VECTOR (v, f) {
        const Finish finish = surface_finish(material, map ? &texels[v] : NULL, albedo_at(f, v),
                                             s->lighting->scene->gamma);
        const vfloat scattered = finish.scattered, roughness = finish.roughness;
        surface->diffuse_color[v] = scale3(scattering_albedo(s, v), scattered);
        surface->reflectance[v] = finish.reflectance;
        surface->grazing[v] = saturate(2.0f - roughness - scattered);
        surface->roughness[v] = roughness;
        surface->to_eye[v] = toward_eye(f->viewpoint, f->position[v]);
        vfloat n_dot_v = vabs(dot(f->normal[v], surface->to_eye[v]));
        surface->view_weight[v] = schlick_weight(n_dot_v);
        surface->microfacets[v] = microfacets(n_dot_v, ggx_alpha(roughness));
        f->color[v] = fma3(surface->diffuse_color[v], s->diffuse[v], f->color[v]);
        if (is_premultiplied(material))
            s->opacity[v] = glass_opacity(s->opacity[v], scattered);
    }
}

static void add_reflections(Shading *restrict s) {
    Fragments *f = &s->fragments;
    const StandardScratch *surface = &s->standard;
    const Scene *scene = s->lighting->scene;
    vfloat3 environment[BATCH_VECTORS];
    if (!sample_reflections(scene, &s->plan->indirect.reflections, f, surface->to_eye,
                            surface->roughness, environment))
        return;
    EACH_VECTOR (v, f) {
        vfloat strength = surface_reduction(surface->roughness[v], ggx_alpha(surface->roughness[v]),
                                            scene->gamma);
        if (material_map(s->material, MAP_OCCLUSION))
            strength *= s->occlusion[v];
        vfloat3 fresnel =
            mix3(surface->reflectance[v], same3(surface->grazing[v]), surface->view_weight[v]);
        f->color[v] = fma3(scale3(environment[v], strength), fresnel, f->color[v]);
    }
}

void standard_base_pass(Shading *s) {
    set_up_surface(s);
    if (s->plan->terms & TERM_REFLECTION)
        add_reflections(s);
    if (!shows_lobe(s, LOBE_DIFFUSE))
        fill3(&s->fragments, s->standard.diffuse_color, same3(splat(0)));
    if (!shows_lobe(s, LOBE_SPECULAR)) /* a black reflectance has no highlight */
        fill3(&s->fragments, s->standard.reflectance, same3(splat(0)));
}

/* Each loop of add_light hands the next a few numbers, for each vector that the light reaches. */
typedef struct {
    vfloat n_dot_l, attenuation;
    vfloat normal_part, square; /* of the halfway vector, before it is normalised */
} Directions;

typedef struct {
    vfloat n_dot_h, l_dot_h;
} HalfAngles;

typedef struct {
    vfloat diffuse, specular;
} Strengths;

INLINE VectorSet find_directions(const Shading *s, PixelLight light, Directions *restrict out) {
    const Fragments *f = &s->fragments;
    vfloat inverse_distances[BATCH_VECTORS];
    find_inverse_distances(&light, f->position, vector_count(f), inverse_distances);
    VectorSet reached = 0;
    EACH_VECTOR (v, f) {
        Incident in = incident_from(&light, f->position, v,
                                    light.is_directional ? splat(1) : inverse_distances[v]);
        vfloat n_dot_l = positive_part(dot(f->normal[v], in.offset) * in.inverse_distance);
        vfloat3 halfway = mad3(in.offset, in.inverse_distance, s->standard.to_eye[v]);
        out[v] = (Directions){n_dot_l, in.attenuation, dot(f->normal[v], halfway),
                              dot(halfway, halfway)};
        reached |= (VectorSet)any(less(splat(0), n_dot_l) & less(splat(0), in.attenuation)) << v;
    }
    return reached;
}

/* The usual kinds of light get loops of their own. */
INLINE VectorSet find_directions_as(const Shading *s, const PixelLight *light, Directions *out) {
    const bool is_plain = !IS_ONE_FRAGMENT && !has_masks(light);
    if (is_plain && light->is_directional)
        return find_directions(s, plain_light(light, true, FALLOFF_LINEAR), out);
    if (is_plain && light->falloff == FALLOFF_LINEAR)
        return find_directions(s, plain_light(light, false, FALLOFF_LINEAR), out);
    return find_directions(s, *light, out);
}

INLINE HalfAngles half_angles(const Directions *d) {
    const vfloat inverse_length = inverse_sqrt(vmax(d->square, splat(0.001f)));
    /* For unit l and v, l.(l + v) is half of |l + v|^2. */
    return (HalfAngles){saturate(d->normal_part * inverse_length),
                        0.5f * d->square * inverse_length};
}

INLINE Strengths strengths(const StandardScratch *surface, int v, const Directions *d, HalfAngles h,
                           bool gamma) {
    const vfloat diffuse =
        disney_diffuse(d->n_dot_l, surface->view_weight[v], h.l_dot_h, surface->roughness[v]);
    vfloat specular = ggx_specular(&surface->microfacets[v], d->n_dot_l, h.n_dot_h);
    if (gamma)
        specular = vsqrt(vmax(specular, splat(1e-4f)));
    return (Strengths){diffuse * d->attenuation, specular * (d->n_dot_l * d->attenuation)};
}

INLINE vfloat3 reflected_light(const StandardScratch *surface, int v, Strengths of, vfloat l_dot_h,
                               bool may_be_black) {
    const vfloat3 reflectance = surface->reflectance[v];
    if (may_be_black) /* Unity gives a black metal no highlight, even at grazing angles */
        of.specular = choose(equal(dot(reflectance, reflectance), splat(0)), splat(0), of.specular);
    const vfloat white = of.specular * schlick_weight(l_dot_h);
    return mad3(surface->diffuse_color[v], of.diffuse,
                mad3(reflectance, of.specular - white, same3(white)));
}

void standard_add_light(Shading *restrict s, const PixelLight *light) {
    Directions directions[BATCH_VECTORS];
    const VectorSet reached = find_directions_as(s, light, directions);
    HalfAngles angles[BATCH_VECTORS];
    EACH_VECTOR_IN (v, reached)
        angles[v] = half_angles(&directions[v]);
    const bool gamma = s->lighting->scene->gamma, may_be_black = s->material->metallic == 1 ||
                                                                 s->material->specular_workflow ||
                                                                 !shows_lobe(s, LOBE_SPECULAR);
    Strengths lobes[BATCH_VECTORS];
    EACH_VECTOR_IN (v, reached)
        lobes[v] = strengths(&s->standard, v, &directions[v], angles[v], gamma);
    const vfloat3 color = splat3(light->color);
    const vfloat4 *cookie = light->masks->cookie;
    const bool has_cookie = light->has_cookie;
    EACH_VECTOR_IN (v, reached) {
        vfloat3 sum = reflected_light(&s->standard, v, lobes[v], angles[v].l_dot_h, may_be_black);
        s->fragments.color[v] =
            fma3(has_cookie ? mul3(color, xyz(cookie[v])) : color, sum, s->fragments.color[v]);
    }
}
