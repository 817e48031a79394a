#include "shade/surface.h"

#include "shade/interpolate.h"
#include "shade/sampling.h"

uint32_t surface_needs(const Object *object) {
    const Material *material = object->material;
    bool has_maps = object->lightmap.texture;
    for (int slot = 0; slot < MAP_COUNT; slot++)
        has_maps |= material->maps[slot].texture != NULL;
    return (has_maps ? NEED_DERIVATIVES : 0) | (object->lightmap.texture ? NEED_ANCHORS : 0) |
           (material->maps[MAP_NORMAL].texture ? NEED_NORMAL | NEED_SIDE : 0);
}

INLINE vfloat4 tinted(vfloat4 a, vfloat4 b) {
    return (vfloat4){a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}

void surface_albedo(Fragments *f) {
    const Material *material = f->object->material;
    const float *rgb = material->color, *vertex_colors = f->mesh->attributes[ATTRIBUTE_COLOR];
    const vfloat4 color = {splat(rgb[0]), splat(rgb[1]), splat(rgb[2]), splat(material->alpha)};
    const Sampler *map = material_map(material, MAP_COLOR);
    f->albedo_mask = 0;
    f->albedo[0] = color;
    if (map) {
        sample_map(f, map, f->albedo);
        f->albedo_mask = ~0;
        if (rgb[0] != 1 || rgb[1] != 1 || rgb[2] != 1 || material->alpha != 1)
            EACH_VECTOR (v, f)
                f->albedo[v] = tinted(color, f->albedo[v]);
    }
    if (USES(FEATURE_TEXTURES) && vertex_colors) {
        vfloat4 tints[BATCH_VECTORS];
        interpolate_colors(f, vertex_colors, tints);
        EACH_VECTOR (v, f)
            f->albedo[v] = tinted(map ? f->albedo[v] : color, tints[v]);
        f->albedo_mask = ~0;
    }
}

void surface_cutout_alpha(Fragments *f, bool is_shadow) {
    /* A mipmap's mean alpha would erase a whole trellis. The shadow's own filter averages it. */
    interpolate_geometry(f, is_shadow ? 0 : surface_needs(f->object) & NEED_DERIVATIVES);
    surface_albedo(f);
}

INLINE vfloat sign_of(vfloat v) { return choose(less(v, splat(0)), splat(-1), splat(1)); }

void surface_tangents(const Fragments *f, vfloat4 *out) {
    const int distinct = interpolate_tangents(f, out);
    const float mirroring = f->object->is_mirrored ? -1 : 1;
    for (int v = 0; v < (IS_ONE_FRAGMENT ? 1 : distinct); v++) {
        vfloat3 t =
            scale3(normalize(transform_direction(f->eye_from_object, xyz(out[v]))), f->side[v]);
        out[v] = (vfloat4){t.x, t.y, t.z, sign_of(out[v].w) * f->side[v] * mirroring};
    }
    if (distinct == vector_count(f) || IS_ONE_FRAGMENT)
        return;
    const vfloat4 first = out[0];
    for (int v = distinct; v < vector_count(f); v++)
        out[v] = first;
}

void surface_apply_normal_map(Fragments *f) {
    const Material *material = f->object->material;
    const Sampler *map = material_map(material, MAP_NORMAL);
    if (!map)
        return;
    vfloat4 tangents[BATCH_VECTORS], texels[BATCH_VECTORS];
    surface_tangents(f, tangents);
    sample_red_and_green(f, map, texels);
    f->is_flat = false;
    const float scale = material->normal_scale, z_scale = material->normal_scale_for_z;
    EACH_VECTOR (v, f) {
        vfloat x = scale_add(texels[v].x, 2 * scale, -scale),
               y = scale_add(texels[v].y, 2 * scale, -scale);
        vfloat a = scale_add(texels[v].x, 2 * z_scale, -z_scale),
               b = scale_add(texels[v].y, 2 * z_scale, -z_scale);
        vfloat z = vsqrt(1.0f - saturate(vfma(a, a, b * b)));
        vfloat3 n = f->normal[v], t = xyz(tangents[v]);
        f->normal[v] = mad3(t, x, mad3(cross(n, t), y * tangents[v].w, scale3(n, z)));
    }
    EACH_VECTOR (v, f)
        f->normal[v] = normalize(f->normal[v]);
}

void surface_emit(Fragments *f) {
    const Material *material = f->object->material;
    const vfloat3 emission = splat3(material->emission);
    const Sampler *map = material_map(material, MAP_EMISSION);
    if (!map) {
        fill3(f, f->color, emission);
        return;
    }
    vfloat4 texels[BATCH_VECTORS];
    sample_map(f, map, texels);
    EACH_VECTOR (v, f)
        f->color[v] = mul3(xyz(texels[v]), emission);
}
