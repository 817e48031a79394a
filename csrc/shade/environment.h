/* Looks up prefiltered environments. */
#pragma once

#include "scene/indirect.h"
#include "shade/fragments.h"

/* Replaces each of at most BATCH_VECTORS rays, of any length, by the radiance that it sees, blurred
 * for its roughness. With no `roughness` nothing is blurred. */
void environment_look_up(const Environment *environment, const vfloat *roughness, int count,
                         vfloat3 *restrict rays) PER_ISA(environment_look_up);
