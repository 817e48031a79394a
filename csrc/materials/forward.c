#include "materials/forward.h"

#include "scene/program.h"
#include "shade/fog.h"
#include "shade/interpolate.h"
#include "shade/sampling.h"
#include "shade/surface.h"

INLINE bool is_phong(const Shading *s) {
    return USES(FEATURE_PHONG) && s->material->model == MODEL_PHONG;
}

INLINE bool is_standard(const Shading *s) {
    return USES(FEATURE_STANDARD) && s->material->model == MODEL_STANDARD;
}

INLINE bool is_custom(const Shading *s) {
    return USES(FEATURE_CUSTOM) && s->material->model == MODEL_CUSTOM;
}

static void start_with_indirect_light(Shading *restrict s) {
    Fragments *f = &s->fragments;
    const Indirect *indirect = &s->plan->indirect;
    const vfloat scale = splat(s->plan->indirect_scale);
    if (indirect->is_flat || s->plan->indirect_scale == 0) {
        fill3(f, s->diffuse, scale3(splat3(indirect->sh[0]), scale));
    } else if (USES(FEATURE_TEXTURES) && indirect->term == TERM_LIGHTMAP) {
        vfloat4 texels[BATCH_VECTORS];
        sample_lightmap(f, texels);
        EACH_VECTOR (v, f)
            s->diffuse[v] = scale3(xyz(texels[v]), scale);
    } else {
        EACH_VECTOR (v, f)
            s->diffuse[v] =
                f->is_flat && v > 0
                    ? s->diffuse[0]
                    : scale3(positive_part3(sh_evaluate(indirect->sh, f->normal[v])), scale);
    }
}

static void occlude(Shading *s) {
    Fragments *f = &s->fragments;
    vfloat4 texels[BATCH_VECTORS];
    sample_red_and_green(f, &s->material->maps[MAP_OCCLUSION], texels);
    EACH_VECTOR (v, f) {
        s->occlusion[v] = mix(splat(1), texels[v].x, splat(s->material->occlusion_strength));
        s->diffuse[v] = scale3(s->diffuse[v], s->occlusion[v]);
    }
}

void forward_gather_indirect(Shading *s) {
    start_with_indirect_light(s);
    if (USES(FEATURE_DEMOTED_LIGHTS) && s->plan->demoted)
        demoted_add(s->plan->demoted, &s->fragments, s->diffuse);
    if (material_map(s->material, MAP_OCCLUSION))
        occlude(s);
}

INLINE void add_pixel_light(Shading *s, const PlacedLight *placed, float share,
                            const BatchBounds *bounds, bool may_shine) {
    const Fragments *f = &s->fragments;
    PixelLight light;
    if (!pixel_light_prepare(placed, share, f->position, vector_count(f), bounds, &s->masks,
                             &light))
        return;
    if (USES(FEATURE_SHADOWS) && placed->shadow && f->object->receives_shadows) {
        shadow_visibility(placed->shadow, f, s->masks.cone, light.has_cone, s->masks.shadow);
        light.has_shadow = true;
    }
    if (is_phong(s))
        phong_add_light(s, &light, may_shine);
    else if (is_standard(s))
        standard_add_light(s, &light);
    else if (is_custom(s))
        custom_add_light(s, &light);
}

static void add_pixel_lights(Shading *s, const BatchBounds *bounds) {
    const ObjectLighting *plan = s->plan;
    const uint32_t count = plan->pixel_light_count;
    for (uint32_t first = 0; first < count; first += LANES) {
        const LightSpheres *lights = &plan->pixel_lights[first / LANES];
        uint32_t left = mask_bits(first_lanes(count - first));
        if (plan->culls_lights)
            left &= mask_bits(spheres_reach(lights, bounds));
        const uint32_t shining =
            left && is_phong(s) ? phong_cull_lights(s, lights, bounds, &left) : 0;
        for (; left; left &= left - 1) {
            if (UNLIKELY(shading_is_abandoned(s)))
                return;
            uint32_t place = first + first_lane(left);
            add_pixel_light(s, &s->lighting->lights[pixel_light_at(plan, place)],
                            place + 1 == count ? plan->last_share : 1, bounds,
                            shining >> first_lane(left) & 1);
        }
    }
}

static void light_surface(Shading *s) {
    Fragments *f = &s->fragments;
    assert(fragments_have(f, NEED_NORMAL));
    const bool is_bounded = s->plan->culls_lights || (is_phong(s) && phong_culls_terms(s));
    const BatchBounds bounds = is_bounded ? fragment_bounds(f) : (BatchBounds){0};
    surface_apply_normal_map(f);
    forward_gather_indirect(s);
    if (is_phong(s))
        phong_base_pass(s, &bounds);
    else if (is_standard(s))
        standard_base_pass(s);
    else if (is_custom(s))
        custom_base_pass(s);
    add_pixel_lights(s, &bounds);
    if (is_phong(s))
        phong_finish(s);
    else if (is_custom(s))
        custom_finish(s);
}

static void find_opacity(Shading *restrict s) {
    const Fragments *f = &s->fragments;
    const vfloat first = saturate(alpha_at(f, 0));
    EACH_VECTOR (v, f)
        s->opacity[v] = f->albedo_mask ? saturate(f->albedo[v].w) : first;
}

static void start_with_emission(Shading *s) {
    Fragments *f = &s->fragments;
    if (!(s->plan->terms & TERM_EMISSION))
        fill3(f, f->color, same3(splat(0)));
    else if (s->material->model == MODEL_UNLIT)
        EACH_VECTOR (v, f)
            f->color[v] = add3(scattering_albedo(s, v), splat3(s->material->emission));
    else
        surface_emit(f);
}

static void apply_fog(Shading *s) {
    Fragments *f = &s->fragments;
    const Fog *fog = &s->lighting->scene->fog;
    const vfloat3 color = shows_background(s->lighting) ? splat3(fog->color) : same3(splat(0));
    EACH_VECTOR (v, f) {
        vfloat clearness = fog_clearness(fog, f->depth[v]), haze = 1.0f - clearness;
        if (material_is_blended(s->material))
            haze *= s->opacity[v];
        f->color[v] = mad3(f->color[v], clearness, scale3(color, haze));
    }
}

INLINE bool program_interpolates(const Program *program) {
    return USES(FEATURE_CUSTOM) && program && program->neighbours_read;
}

/* Whether nothing but the position and the normal is interpolated. */
static bool is_bare(const Shading *s) {
    const Material *material = s->material;
    return s->plan->needs == NEED_NORMAL && !s->plan->demoted &&
           !s->fragments.mesh->attributes[ATTRIBUTE_COLOR] && !material->alpha_program &&
           !program_interpolates(material->base) && !program_interpolates(material->lighting);
}

void forward_shade_surface(Shading *s) {
    Fragments *f = &s->fragments;
    const Material *material = s->material;
    const uint32_t shortcut = !IS_ONE_FRAGMENT && is_bare(s) ? NEED_NO_BARYCENTRICS : 0;
    interpolate_geometry(f, s->plan->needs | shortcut);
    surface_albedo(f);
    if (USES(FEATURE_ALPHA_PROGRAMS) && material->alpha_program)
        programs_replace_alpha(f);
    if (material_is_blended(material))
        find_opacity(s);
    start_with_emission(s);
    if (USES(FEATURE_PHONG | FEATURE_STANDARD | FEATURE_CUSTOM) && material->model != MODEL_UNLIT)
        light_surface(s);
    if (USES(FEATURE_BLENDING) && material->blend_mode == BLEND_FADE)
        EACH_VECTOR (v, f)
            f->color[v] = scale3(f->color[v], s->opacity[v]);
    if (s->lighting->scene->fog.mode != FOG_NONE)
        apply_fog(s);
}

void forward_shade(Shading *s) {
    if (USES(FEATURE_SHADERS) && s->material->model == MODEL_SHADER)
        shader_shade(s);
    else
        forward_shade_surface(s);
}
