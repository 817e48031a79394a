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

/* What the later loops of add_light need of a vector that the light reaches. */
typedef struct {
    vfloat3 halfway;
    vfloat n_dot_l, n_dot_h, l_dot_h, attenuation;
} Angles;

INLINE VectorSet find_directions(const Shading *s, PixelLight light, Angles *restrict angles) {
    const Fragments *f = &s->fragments;
    VectorSet reached = 0;
    EACH_VECTOR (v, f) {
        Incident in = incident_light(&light, f->position, v);
        vfloat n_dot_l = dot(f->normal[v], in.offset) * in.inverse_distance;
        angles[v].halfway = mad3(in.offset, in.inverse_distance, s->standard.to_eye[v]);
        angles[v].n_dot_l = positive_part(n_dot_l);
        angles[v].attenuation = in.attenuation;
        reached |= (VectorSet)any(less(splat(0), n_dot_l) & less(splat(0), in.attenuation)) << v;
    }
    return reached;
}

INLINE void find_half_angles(const Fragments *f, VectorSet reached, Angles *restrict angles) {
    for (; reached; reached &= reached - 1) {
        const int v = first_vector(reached);
        vfloat3 halfway = angles[v].halfway;
        vfloat square = dot(halfway, halfway),
               inverse_length = inverse_sqrt(vmax(square, splat(0.001f)));
        angles[v].n_dot_h = saturate(dot(f->normal[v], halfway) * inverse_length);
        /* For unit l and v, l.(l + v) is half of |l + v|^2. */
        angles[v].l_dot_h = 0.5f * square * inverse_length;
    }
}

void standard_add_light(Shading *restrict s, const PixelLight *light) {
    Angles angles[BATCH_VECTORS];
    VectorSet reached = find_directions(s, *light, angles);
    find_half_angles(&s->fragments, reached, angles);
    const StandardScratch *surface = &s->standard;
    const bool gamma = s->lighting->scene->gamma, may_be_black = s->material->metallic == 1 ||
                                                                 s->material->specular_workflow ||
                                                                 !shows_lobe(s, LOBE_SPECULAR);
    const vfloat3 color = splat3(light->color);
    for (; reached; reached &= reached - 1) {
        const int v = first_vector(reached);
        const Angles a = angles[v];
        vfloat3 reflectance = surface->reflectance[v];
        vfloat diffuse =
            disney_diffuse(a.n_dot_l, surface->view_weight[v], a.l_dot_h, surface->roughness[v]) *
            a.attenuation;
        vfloat specular = ggx_specular(&surface->microfacets[v], a.n_dot_l, a.n_dot_h);
        if (gamma)
            specular = vsqrt(vmax(specular, splat(1e-4f)));
        specular *= a.n_dot_l * a.attenuation;
        if (may_be_black) /* Unity gives a black metal no highlight, even at grazing angles */
            specular = choose(equal(dot(reflectance, reflectance), splat(0)), splat(0), specular);
        vfloat white = specular * schlick_weight(a.l_dot_h);
        vfloat3 sum = mad3(surface->diffuse_color[v], diffuse,
                           mad3(reflectance, specular - white, same3(white)));
        vfloat3 tinted = light->has_cookie ? mul3(color, xyz(light->masks->cookie[v])) : color;
        s->fragments.color[v] = fma3(tinted, sum, s->fragments.color[v]);
    }
}
