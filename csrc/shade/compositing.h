/* What see-through surfaces do to a sample, and to a pixel's alpha. */
#pragma once

#include "scene/output.h"
#include "shade/encode.h"

/* Porter and Duff's "over", for premultiplied colour. */
INLINE vfloat3 color_over(vfloat3 color, vfloat opacity, vfloat3 behind) {
    return mad3(behind, 1.0f - opacity, color);
}

INLINE vfloat opacity_over(vfloat opacity, vfloat behind) {
    return vfma(behind, 1.0f - opacity, opacity);
}

/* Straight alpha cannot hold a colour that is brighter than its pixel is opaque. So a pixel with no
 * opaque sample is made as opaque as it is bright, which keeps a highlight on glass. */
INLINE bool has_straight_alpha(const Output *output) {
    return output->is_uint8 && output->channels == 4;
}

INLINE vmask has_no_opaque_sample(const vfloat *alphas, int samples) {
    vfloat most = splat(0);
    for (int s = 0; s < samples; s++)
        most = vmax(alphas[s], most);
    return less(most, splat(SOLID_OPACITY));
}

INLINE vfloat alpha_for_highlight(Encoding encoding, vfloat3 color, vfloat alpha) {
    const vfloat exposed = vmax(vmax(color.x, color.y), color.z) * encoding.exposure;
    return vmax(saturate(vmin(tone_map(exposed, encoding.tone_mapping), exposed)), alpha);
}
