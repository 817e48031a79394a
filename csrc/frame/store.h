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

/* Starts fetching the memory that a patch will be stored to, which is in no nearby cache. */
void prefetch_patch(const Target *target, const Patch *patch) PER_ISA(prefetch_patch);

/* The patch must have one sample. What lies outside the image is dropped. */
void store_patch(const Target *target, const Patch *patch) PER_ISA(store_patch);
