/* Writes a painted patch into an output image. */
#pragma once

#include "frame/patch.h"
#include "scene/output.h"
#include "shade/encode.h"

/* One scene's image of one output. */
typedef struct {
    const Output *output;
    char *pixels;
    int width, height;
    Encoding encoding;
} Target;

/* Averages the samples of each pixel, in place. */
void resolve_patch(Patch *patch) PER_ISA(resolve_patch);

/* For straight alpha, as shade/compositing.h explains: one before resolving, and one after. */
void find_clear_pixels(const Patch *patch, vmask *is_clear) PER_ISA(find_clear_pixels);
void keep_highlights(Patch *patch, const vmask *is_clear, Encoding encoding)
    PER_ISA(keep_highlights);

/* Starts fetching the memory that a patch will be stored to, which is in no nearby cache. */
void prefetch_patch(const Target *target, const Patch *patch) PER_ISA(prefetch_patch);

/* The patch must have one sample. What lies outside the image is dropped. */
void store_patch(const Target *target, const Patch *patch) PER_ISA(store_patch);
