#include "frame/patch.h"

#include <string.h>

/* Backward, so that a patch can spread out where it lies. */
void move_patch(Patch *patch, int samples, vfloat3 *colors, vfloat *alphas) {
    const Patch from = *patch;
    if (from.samples == samples && !from.is_flat) {
        if (from.colors != colors)
            memmove(colors, from.colors, sizeof *colors * PATCH_VECTORS * samples);
        if (from.alphas && from.alphas != alphas)
            memmove(alphas, from.alphas, sizeof *alphas * PATCH_VECTORS * samples);
    } else {
        for (int v = PATCH_VECTORS; v-- > 0;) {
            for (int at = v * samples; at < (v + 1) * samples; at++) {
                colors[at] = from.colors[from.is_flat ? 0 : v];
                if (from.alphas)
                    alphas[at] = from.alphas[from.is_flat ? 0 : v];
            }
        }
    }
    patch->colors = colors;
    patch->alphas = patch->alphas ? alphas : NULL;
    patch->samples = samples;
    patch->is_flat = false;
}
