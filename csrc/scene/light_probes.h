/* Light probes: SH at scattered points, interpolated over the cells between them. */
#pragma once

#include <stdint.h>

#include "scene/geometry.h"

typedef struct {
    uint32_t cell_count; /* at least one */
    double (*positions)[3];
    float (*sh)[9][3];
    /* Tetrahedra of valid probe indices. Probes in a plane or a line repeat the last corner.
     * Searches are quickest if halving this list again and again also halves space. */
    int32_t (*cells)[4];
    Box *boxes; /* of those halves, in depth-first order */
} LightProbes;

/* Returns probes to be freed with memory_free, or NULL. The caller fills the positions, SH and
 * cells, and then calls light_probes_finish. */
LightProbes *light_probes_create(uint32_t probe_count, uint32_t cell_count);
void light_probes_finish(LightProbes *probes);

/* A point outside every cell takes the light of the nearest point that is inside one. */
void light_probes_interpolate(const LightProbes *probes, const double point[3], float sh[9][3]);
