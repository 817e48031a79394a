/* Everything that runs on the GPU, as one unit: the CPU's own source, one lane wide, under the
 * GPU's scheduling. The includer defines FEATURES. */
#pragma once

#define ISA_SCALAR
#define ISA_NAME scalar

/* NOLINTBEGIN(bugprone-suspicious-include): a kernel must see all of its code to inline it */
#include "lights/pixel_light.c"
#include "lights/reflections.c"
#include "lights/vertex_lighting.c"
#include "materials/ambient_uniforms.c"
#include "materials/custom_passes.c"
#include "materials/fetches.c"
#include "materials/forward.c"
#include "materials/geometry_buffers.c"
#include "materials/lobes.c"
#include "materials/phong_passes.c"
#include "materials/program_inputs.c"
#include "materials/shader_passes.c"
#include "materials/standard_passes.c"
#include "raster/clip.c"
#include "shade/attributes.c"
#include "shade/environment.c"
#include "shade/facets.c"
#include "shade/footprints.c"
#include "shade/interpolate.c"
#include "shade/sampling.c"
#include "shade/shadow.c"
#include "shade/strokes.c"
#include "shade/surface.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include "device/blend.h"
#include "device/pixels.h"
#include "device/programs.h"
#include "device/rasterize.h"
#include "device/screen_copies.h"
