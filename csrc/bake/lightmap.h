/* From a mesh's second UV set to the points that its lightmap is lit at, and back to texels. */
#pragma once

#include "platform/pool.h"
#include "scene/mesh.h"

enum { SITES_PER_TEXEL = 8, MAX_LIGHTMAP_SIZE = 2048 };

/* A point is inside something if more than this much of its view is the backs of triangles. */
enum { BURIED_PERCENT = 75 };

#define NO_FACE UINT32_MAX

typedef struct {
    uint32_t face; /* or NO_FACE */
    float u, v;    /* the weights of its second and third corners */
    float gap;     /* the squared distance, in texels, that it was moved to lie on the face */
    int32_t is_on_back;
} TexelSite;

/* What was found at a site. */
typedef struct {
    float light[3], backs_seen;
} TexelSample;

/* Fills SITES_PER_TEXEL sites a texel, row by row. Every face that has an area gets some,
 * however thin. Returns the share of the covered sites that lie within two different faces. */
double lightmap_place_sites(Task *task, const Mesh *mesh, int width, int height, TexelSite *sites);

/* Averages, smooths and extends the samples into `width` by `height` RGB texels. */
bool lightmap_resolve(Team team, const TexelSite *sites, const TexelSample *samples, int width,
                      int height, float (*image)[3]);
