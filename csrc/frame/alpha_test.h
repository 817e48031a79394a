/* Where a surface with holes, or one that blends, is there to hide others and to be labelled. */
#pragma once

#include "materials/program_inputs.h"
#include "shade/finish.h"
#include "shade/sampling.h"
#include "shade/surface.h"

/* Turns the albedo's alpha into the opacity that the Standard shader gives to glass. */
INLINE void add_reflectivity(Fragments *f, bool gamma) {
    const Material *material = f->object->material;
    const Sampler *map = material_map(material, MAP_METALLIC_ROUGHNESS);
    vfloat4 texels[BATCH_VECTORS];
    if (map)
        sample_map(f, map, texels);
    for (int v = vector_count(f); v-- > 0;) { /* backward, since the first may stand for all */
        const vfloat3 albedo = albedo_at(f, v);
        const Finish finish = map ? surface_finish(material, &texels[v], albedo, gamma)
                                  : surface_finish(material, NULL, albedo, gamma);
        f->albedo[v].w = glass_opacity(saturate(alpha_at(f, v)), finish.scattered);
    }
    f->albedo_mask = ~0;
}

/* Interpolates the fragments, and leaves what is to be tested in the alpha of their `albedo`. */
INLINE void find_tested_alpha(Fragments *f, bool is_shadow, bool gamma) {
    const Material *material = f->object->material;
    if (USES(FEATURE_ALPHA_PROGRAMS) && material->alpha_program)
        programs_cutout_alpha(f);
    else
        surface_cutout_alpha(f, is_shadow);
    if (USES(FEATURE_BLENDING) && material_is_standard_glass(material))
        add_reflectivity(f, gamma);
}

/* A blended surface passes where it is solid or, for labels, where it is half opaque. */
INLINE vmask is_opaque_enough(const Fragments *f, int v, bool is_for_labels) {
    if (!material_is_blended(f->object->material))
        return passes_alpha_test(f, v);
    return less_equal(splat(is_for_labels ? LABELLED_OPACITY : SOLID_OPACITY), alpha_at(f, v));
}
