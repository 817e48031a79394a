/* Unity's Standard shader, in its metallic workflow. */
#include "lights/models.h"
#include "lights/reflections.h"
#include "shade/brdf.h"
#include "shade/sampling.h"

static void set_up_surface(Shading *restrict s) {
    Fragments *f = &s->fragments;
    StandardScratch *surface = &s->standard;
    const Material *material = s->material;
    const Sampler *map = &material->maps[MAP_METALLIC_ROUGHNESS];
    const float dielectric = dielectric_reflectance(s->lighting->scene->gamma);
    if (map->texture)
        sample_map(f, map);
    EACH_VECTOR (v, f) {
        vfloat metallic = splat(material->metallic), roughness = splat(material->roughness);
        if (map->texture) {
            metallic = saturate(metallic * f->texels[v].z);
            roughness = saturate(roughness * f->texels[v].y);
        }
        vfloat scattered = (1 - dielectric) * (1.0f - metallic);
        surface->diffuse_color[v] = scale3(scattering_albedo(s, v), scattered);
        surface->reflectance[v] = mix3(same3(splat(dielectric)), albedo_at(f, v), metallic);
        surface->grazing[v] = saturate(2.0f - roughness - scattered);
        surface->roughness[v] = roughness;
        surface->to_eye[v] = toward_eye(f->viewpoint, f->position[v]);
        surface->n_dot_v[v] = vabs(dot(f->normal[v], surface->to_eye[v]));
        surface->view_weight[v] = schlick_weight(surface->n_dot_v[v]);
        f->color[v] = fma3(surface->diffuse_color[v], s->diffuse[v], f->color[v]);
        if (material->blend_mode == BLEND_PREMULTIPLIED)
            s->opacity[v] = vfma(s->opacity[v], scattered, 1.0f - scattered);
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
        if (s->material->maps[MAP_OCCLUSION].texture)
            strength *= s->occlusion[v];
        vfloat3 fresnel =
            mix3(surface->reflectance[v], same3(surface->grazing[v]), surface->view_weight[v]);
        f->color[v] = fma3(scale3(environment[v], strength), fresnel, f->color[v]);
    }
}

static void begin(Shading *s) {
    set_up_surface(s);
    if (s->plan->terms & TERM_REFLECTION)
        add_reflections(s);
}

/* What the second loop of add_light needs of a vector that the light reaches. */
typedef struct {
    vfloat n_dot_l, n_dot_h, l_dot_h, attenuation;
} Angles;

INLINE VectorSet find_angles(const Shading *s, PixelLight light, Angles *restrict angles) {
    const Fragments *f = &s->fragments;
    VectorSet reached = 0;
    EACH_VECTOR (v, f) {
        Incident in = incident_light(&light, f, v);
        vfloat3 to_light = incident_direction(&in), halfway = add3(to_light, s->standard.to_eye[v]);
        vfloat square = dot(halfway, halfway),
               inverse_length = inverse_sqrt(vmax(square, splat(0.001f)));
        vfloat n_dot_l = saturate(dot(f->normal[v], to_light));
        /* For unit l and v, l.(l + v) is half of |l + v|^2. */
        angles[v] = (Angles){n_dot_l, saturate(dot(f->normal[v], halfway) * inverse_length),
                                 0.5f * square * inverse_length, in.attenuation};
        reached |= (VectorSet)any(less(splat(0), n_dot_l) & less(splat(0), in.attenuation)) << v;
    }
    return reached;
}

static void add_light(Shading *restrict s, const PixelLight *light) {
    Angles angles[BATCH_VECTORS];
    VectorSet reached = find_angles(s, *light, angles);
    const StandardScratch *surface = &s->standard;
    const bool gamma = s->lighting->scene->gamma, may_be_black = s->material->metallic == 1;
    const vfloat3 color = splat3(light->color);
    for (; reached; reached &= reached - 1) {
        const int v = first_vector(reached);
        const Angles a = angles[v];
        vfloat3 reflectance = surface->reflectance[v];
        vfloat diffuse =
            disney_diffuse(a.n_dot_l, surface->view_weight[v], a.l_dot_h, surface->roughness[v]) *
            a.attenuation;
        vfloat specular = ggx_specular(a.n_dot_l, surface->n_dot_v[v], a.n_dot_h,
                                       ggx_alpha(surface->roughness[v]));
        if (gamma)
            specular = vsqrt(vmax(specular, splat(1e-4f)));
        specular *= a.n_dot_l * a.attenuation;
        if (may_be_black) /* Unity gives a black metal no highlight, even at grazing angles */
            specular = choose(equal(dot(reflectance, reflectance), splat(0)), splat(0), specular);
        vfloat white = specular * schlick_weight(a.l_dot_h);
        vfloat3 sum = along3(surface->diffuse_color[v], diffuse,
                             along3(reflectance, specular - white, same3(white)));
        vfloat3 tinted = light->cookie ? mul3(color, xyz(light->cookie[v])) : color;
        s->fragments.color[v] = fma3(tinted, sum, s->fragments.color[v]);
    }
}

const ModelPasses STANDARD_PASSES = {begin, add_light, NULL};
