/* What the Standard shader's two workflows make of a material and its map. */
#pragma once

#include "scene/material.h"
#include "shade/brdf.h"

typedef struct {
    vfloat3 reflectance; /* at normal incidence */
    vfloat scattered;    /* the share of light that enters: Unity's oneMinusReflectivity */
    vfloat roughness;
} Finish;

/* In each of these, `texel` is NULL if the material has no such map. */
INLINE vfloat surface_roughness(const Material *material, const vfloat4 *texel) {
    if (!texel)
        return splat(material->roughness);
    return saturate(material->specular_workflow ? scale_add(texel->w, material->roughness - 1, 1)
                                                : material->roughness * texel->y);
}

INLINE Finish metallic_finish(const Material *material, const vfloat4 *texel, vfloat3 albedo,
                              bool gamma) {
    const float dielectric = dielectric_reflectance(gamma);
    const vfloat metallic =
        texel ? saturate(material->metallic * texel->z) : splat(material->metallic);
    return (Finish){mix3(same3(splat(dielectric)), albedo, metallic),
                    (1 - dielectric) * (1.0f - metallic), surface_roughness(material, texel)};
}

INLINE Finish specular_finish(const Material *material, const vfloat4 *texel) {
    vfloat3 reflectance = splat3(material->specular_color);
    if (texel)
        reflectance = mul3(reflectance, xyz(*texel));
    vfloat strongest = vmax(reflectance.x, vmax(reflectance.y, reflectance.z));
    return (Finish){reflectance, saturate(1.0f - strongest), surface_roughness(material, texel)};
}

INLINE Finish surface_finish(const Material *material, const vfloat4 *texel, vfloat3 albedo,
                             bool gamma) {
    return material->specular_workflow ? specular_finish(material, texel)
                                       : metallic_finish(material, texel, albedo, gamma);
}
