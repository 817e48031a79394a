/* Diffuse light is summed in `diffuse` and meets the albedo once; highlights go straight to
 * `color`. */
#include "materials/models.h"
#include "shade/phong.h"

void phong_base_pass(Shading *restrict s) {
    const Fragments *f = &s->fragments;
    const Highlight highlight = s->material->highlight;
    if (highlight == HIGHLIGHT_NONE || s->plan->pixel_light_count == 0)
        return;
    /* r.v equals l.mirror(v), so one reflection serves every light. */
    EACH_VECTOR (v, f) {
        vfloat3 to_eye = toward_eye(f->viewpoint, f->position[v]);
        s->phong.lobe_axis[v] =
            highlight == HIGHLIGHT_PHONG ? mirror(to_eye, f->normal[v]) : to_eye;
    }
}

/* Returns the vectors that have a highlight, most having none. */
INLINE VectorSet add_diffuse(Shading *restrict s, PixelLight light, Highlight highlight,
                             bool wraps) {
    const Fragments *f = &s->fragments;
    const vfloat least_highlight = splat(s->material->least_highlight);
    VectorSet shining = 0;
    if (!light.is_directional)
        EACH_VECTOR (v, f)
            s->phong.inverse_distance[v] = inverse_distance_to(&light, f->position[v]);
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
    for (; shining; shining &= shining - 1) {
        const int v = first_vector(shining);
        vfloat cosine = s->phong.cosine[v];
        vfloat attenuation = s->phong.attenuation[v];
        vfloat strength = choose(less(least_highlight, cosine),
                                 highlight_power(cosine, shininess) * attenuation, splat(0));
        vfloat3 tinted = light->has_cookie ? mul3(color, xyz(light->masks->cookie[v])) : color;
        s->fragments.color[v] = mad3(tinted, strength, s->fragments.color[v]);
    }
}

void phong_add_light(Shading *s, const PixelLight *light) {
    const Material *material = s->material;
    bool is_usual =
        material->highlight == HIGHLIGHT_PHONG && !material->half_lambert && !has_masks(light);
    VectorSet shining;
    if (is_usual && light->is_directional)
        shining = add_diffuse(s, plain_light(light, true, FALLOFF_LINEAR), HIGHLIGHT_PHONG, false);
    else if (is_usual && light->falloff == FALLOFF_LINEAR)
        shining = add_diffuse(s, plain_light(light, false, FALLOFF_LINEAR), HIGHLIGHT_PHONG, false);
    else
        shining = add_diffuse(s, *light, material->highlight, material->half_lambert);
    if (shows_lobe(s, LOBE_SPECULAR))
        add_highlights(s, light, shining);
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
