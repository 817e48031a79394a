/* Blurs an environment by the GGX lobe of each roughness. */
#pragma once

#include "platform/compiler.h"
#include "scene/panorama.h"

/* Returns a complete cube, or NULL if the task stops. */
Cube *prefilter_environment(Team team, const Panorama *panorama) PER_ISA(prefilter_environment);
