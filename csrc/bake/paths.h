/* A path tracer that leaves the search for hits to its caller.
 *
 * A batch of paths advances in waves: the caller traces `rays` against the world's triangles and
 * hands back what each one hit, until none are left. A path's random numbers depend only on its
 * site and the seed, so neither the size of batches nor their order affects what it finds. */
#pragma once

#include "bake/lightmap.h"
#include "bake/surface.h"
#include "lights/light_choice.h"

/* A site is where paths start. Those of one texel or probe share a sequence of random numbers. */
enum { SITES_PER_PROBE = 128 };

typedef struct {
    uint32_t samples_per_site, bounces, seed;
    float least_room; /* a first hit that is nearer than this counts as a back */
    ChooseLights *choose_lights;
} PathSettings;

/* Means over a site's paths. */
typedef struct {
    double light[9][3]; /* SH at a probe; only the first row is used on a surface */
    double backs_seen;  /* the share of paths whose first hit was the back of a triangle */
} SiteLight;

typedef struct {
    uint32_t site, sample, seed;
    uint32_t depth;  /* bounces so far */
    float3 weight;   /* what the site gets of the light carried */
    float3 approach; /* the direction from the site */
} Path;

typedef enum {
    RAY_BOUNCE,
    RAY_TO_LIGHT, /* blocked by shadow casters */
    RAY_TO_GLOW,  /* toward an emitter or the sky, and blocked by everything */
} RayKind;

typedef struct {
    Path path;
    float3 origin, direction;
    RayKind kind;
    float reach;    /* how far a hit blocks it */
    float traveled; /* before passing through something */
    float density;  /* of a bounce's direction, per steradian */
    uint32_t passes;
} Ray;

typedef struct {
    Path path;
    Departure departure;
    uint32_t layers;
    bool is_shadowed;
} Vertex;

typedef struct {
    const World *world;
    PathSettings settings;
    bool at_probes;
    SiteLight *sites;
    size_t site_count;

    Ray *rays;
    size_t ray_count;
    Vertex *vertices; /* of the current wave */
    LightQuery *queries;
    size_t vertex_count;
    Arena storage, waves[2];
    int wave;
} Paths;

/* These start zeroed Paths on `count` sites, numbered from `first` among those of a lightmap or
 * of all the probes. They return false if the task stops. */
bool paths_from_texels(Task *task, Paths *paths, uint32_t object, const TexelSite *sites,
                       size_t first, size_t count);
bool paths_from_probes(Task *task, Paths *paths, const double (*positions)[3], size_t first,
                       size_t count);

/* `hits` holds a triangle for each ray; any number that is not a triangle's is a miss. */
bool paths_advance(Task *task, Paths *paths, const int32_t *hits);
void paths_free(Paths *paths);
