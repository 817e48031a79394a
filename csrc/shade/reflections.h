/* The environment that the Standard BRDF mirrors. */
#pragma once

#include "scene/scene.h"
#include "shade/fragments.h"

/* Fills `out`, or returns false if it would be black. */
bool sample_reflections(const Scene *scene, const Fragments *f, const vfloat3 *to_eye,
                        const vfloat *roughness, vfloat3 *out) PER_ISA(sample_reflections);
