/* A tile's colour, depth and stencil. */
#pragma once

#include "frame/output_merger.h"
#include "frame/patch.h"

/* Each array holds every sample of a tile, patch by patch, as HeldSamples describes. */
typedef struct {
    SamplePlane *planes; /* their triangles stay those of the visibility buffer */
    vfloat3 *colors;
    vfloat *coverage, *alphas;
    vint *stencil;
} Framebuffer;

/* Returns false if the task stops. */
bool framebuffer_allocate(Framebuffer *buffer, int samples, Task *task, Arena *arena)
    PER_ISA(framebuffer_allocate);

/* Copies `planes`. The colours and coverage are left for the caller to paint. */
void framebuffer_begin(const Framebuffer *buffer, const SamplePlane *planes, int samples)
    PER_ISA(framebuffer_begin);

/* Tests and blends. `vector` counts within the tile. */
void framebuffer_merge(const Framebuffer *buffer, const RenderState *state, int vector, int sample,
                       int samples, const Incoming *in) PER_ISA(framebuffer_merge);
