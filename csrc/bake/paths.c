#include "bake/paths.h"

#include <string.h>

#include "scene/harmonics.h"

enum { RAYS_PER_VERTEX = 4, MOST_PASSES = 256 };
typedef enum { FOR_BOUNCE, FOR_EMITTER, FOR_CHOICES, FOR_SURVIVAL, PURPOSE_COUNT } Purpose;

/* Below this weight a path plays Russian roulette. */
static const float ROULETTE_WEIGHT = 0.5f;

/* The SH of a light overshoots to 17/16 where a surface faces it. Unity scales that peak to 1. */
static const float PROBE_LIGHT_SCALE = 16.0f / 17;

static Sample random_for(const Path *path, Purpose purpose) {
    return sobol_sample(path->sample, hash_pair(path->seed, path->depth * PURPOSE_COUNT + purpose));
}

static void deposit(Paths *paths, const Path *path, float3 light) {
    double (*sum)[3] = paths->sites[path->site].light;
    light /= (float)paths->settings.samples_per_site;
    if (paths->at_probes) {
        float direction[3], color[3];
        float3_store(direction, path->approach);
        float3_store(color, light);
        harmonics_add(sum, direction, color);
    } else {
        for (int c = 0; c < 3; c++)
            sum[0][c] += light[c];
    }
}

/* Leaving a vertex. */

static bool is_probe(const Paths *paths, const Vertex *vertex) {
    return paths->at_probes && vertex->path.depth == 0;
}

/* How much light the vertex takes in from a direction, and how likely a bounce is to go there. */
static float reception(const Paths *paths, const Vertex *vertex, float3 direction) {
    return is_probe(paths, vertex) ? 1 : MAX(float3_dot(vertex->departure.normal, direction), 0);
}

static float bounce_density(const Paths *paths, const Vertex *vertex, float3 direction) {
    return (is_probe(paths, vertex) ? 0.25f : reception(paths, vertex, direction)) / PI_FLOAT;
}

static Path carrying(const Vertex *vertex, float3 direction, float3 factor) {
    Path path = vertex->path;
    path.weight *= factor;
    if (path.depth == 0)
        path.approach = direction;
    return path;
}

static void cast(Paths *paths, const Vertex *vertex, RayKind kind, float3 direction, float reach,
                 float3 factor) {
    if (float3_dot(factor, factor) > 0)
        paths->rays[paths->ray_count++] =
            (Ray){.path = carrying(vertex, direction, factor),
                  .origin = vertex->departure.origin,
                  .direction = direction,
                  .kind = kind,
                  .reach = reach,
                  .density = bounce_density(paths, vertex, direction)};
}

static void cast_bounce(Paths *paths, const Vertex *vertex) {
    const Sample sample = random_for(&vertex->path, FOR_BOUNCE);
    if (is_probe(paths, vertex)) {
        cast(paths, vertex, RAY_BOUNCE, uniform_direction(sample), INFINITY, (float3){4, 4, 4});
        return;
    }
    /* A smooth normal can aim below the facet. Mirroring such a ray loses no light. */
    float3 direction = cosine_direction(sample, vertex->departure.normal);
    float3 flat = vertex->departure.flat_normal;
    direction -= flat * (2 * MIN(float3_dot(direction, flat), 0));
    cast(paths, vertex, RAY_BOUNCE, direction, INFINITY, (float3){1, 1, 1});
}

/* The chance, per steradian, that cast_to_emitter aims at a point at this distance and slant. */
static float emitter_density(const World *world, const Facet *facet, float distance, float cosine) {
    double per_area =
        emitter_weight(facet->object->material) / world->emitter_totals[world->emitter_count];
    return (float)(per_area * distance * distance / MAX(fabsf(cosine), 1e-6f));
}

/* Veach's power heuristic: an emitter can be found by a bounce or by aiming, and counts once. */
static float strategy_share(float own_density, float other_density) {
    float ratio = other_density > 0 ? other_density / own_density : 0;
    return 1 / (1 + ratio * ratio);
}

static void cast_to_emitter(Paths *paths, const Vertex *vertex) {
    const World *world = paths->world;
    Sample sample = random_for(&vertex->path, FOR_EMITTER);
    size_t picked = pick_weighted(world->emitter_totals, world->emitter_count, &sample.u);
    const Facet facet = facet_of(world, world->emitters[picked]);
    const float3 weights = uniform_barycentrics(sample);
    float3 offset = facet_point(&facet, weights) - vertex->departure.origin;
    float distance = float3_length(offset);
    float3 direction = offset / distance;
    float facing = -float3_dot(direction, facet.normal),
          taken = reception(paths, vertex, direction);
    if (!(taken > 0 && distance > 0) || (facing <= 0 && !emits_from_back(facet.object->material)))
        return;
    const Paint paint = facet_paint(&facet, weights);
    float density = emitter_density(world, &facet, distance, facing);
    float share = strategy_share(density, bounce_density(paths, vertex, direction));
    if (!paint.is_cut_out)
        cast(paths, vertex, RAY_TO_GLOW, direction,
             distance - facet.clearance / MAX(fabsf(facing), 0.01f),
             paint.emission * (share * taken / (PI_FLOAT * density)));
}

static void cast_to_sky(Paths *paths, const Vertex *vertex) {
    SkyLight light = sky_pick_light(&paths->world->sky, random_for(&vertex->path, FOR_CHOICES).v);
    cast(paths, vertex, RAY_TO_GLOW, light.direction, INFINITY,
         light.power * (reception(paths, vertex, light.direction) / PI_FLOAT));
}

static void cast_to_lights(Paths *paths) {
    const World *world = paths->world;
    for (size_t k = 0; k < paths->vertex_count; k++) {
        const Vertex *vertex = &paths->vertices[k];
        LightQuery *query = &paths->queries[k];
        *query = (LightQuery){.layers = vertex->layers,
                              .takes_mixed = vertex->path.depth > 0,
                              .random = random_for(&vertex->path, FOR_CHOICES).u};
        float3_store(query->position, vertex->departure.origin);
        float3_store(query->normal, vertex->departure.normal);
    }
    paths->settings.choose_lights(world->scene, world->origin, paths->queries, paths->vertex_count);
    for (size_t k = 0; k < paths->vertex_count; k++) {
        const Vertex *vertex = &paths->vertices[k];
        const LightQuery *query = &paths->queries[k];
        if (!query->light)
            continue;
        float3 direction = float3_load(query->direction), color = float3_load(query->color);
        if (is_probe(paths, vertex))
            color *= PROBE_LIGHT_SCALE;
        float shadow =
            query->light->shadows && vertex->is_shadowed ? query->light->shadow_strength : 0;
        Path unshadowed = carrying(vertex, direction, color * (1 - shadow));
        deposit(paths, &unshadowed, unshadowed.weight);
        cast(paths, vertex, RAY_TO_LIGHT, direction, query->distance, color * shadow);
    }
}

static void leave_vertices(Paths *paths) {
    const World *world = paths->world;
    if (world->scene->light_count)
        cast_to_lights(paths);
    for (const Vertex *vertex = paths->vertices; vertex < paths->vertices + paths->vertex_count;
         vertex++) {
        if (world->emitter_count)
            cast_to_emitter(paths, vertex);
        if (world->sky.light_count)
            cast_to_sky(paths, vertex);
        cast_bounce(paths, vertex);
    }
}

/* Arriving at a hit. */

static Vertex surface_vertex(const World *world, Path path, const Facet *facet, float3 weights,
                             float side) {
    return (Vertex){.path = path,
                    .departure = facet_departure(world, facet, weights, side),
                    .layers = 1u << facet->object->layer,
                    .is_shadowed = facet->object->receives_shadows};
}

static void bounce_off(Paths *paths, const Ray *ray, const Facet *facet, float3 weights,
                       const Paint *paint) {
    Path path = ray->path;
    const float facing = -float3_dot(ray->direction, facet->normal);
    if (path.depth == 0 && (facing <= 0 || ray->traveled < paths->settings.least_room))
        paths->sites[path.site].backs_seen += 1.0 / paths->settings.samples_per_site;
    if (facing == 0 || (facing < 0 && !facet->object->material->double_sided))
        return;
    const bool glows =
        paths->world->emitter_count && float3_dot(paint->emission, paint->emission) > 0;
    if (glows && (facing > 0 || emits_from_back(facet->object->material))) {
        float aimed = emitter_density(paths->world, facet, ray->traveled, facing);
        deposit(paths, &path, path.weight * paint->emission * strategy_share(ray->density, aimed));
    }
    if (path.depth++ == paths->settings.bounces)
        return;
    path.weight *= paint->albedo;
    float survival = float3_largest(path.weight) / ROULETTE_WEIGHT;
    if (survival < 1) {
        if (random_for(&path, FOR_SURVIVAL).u >= survival)
            return;
        path.weight /= survival;
    }
    paths->vertices[paths->vertex_count++] =
        surface_vertex(paths->world, path, facet, weights, copysignf(1, facing));
}

static void pass_through(Paths *paths, Ray ray, const Facet *facet, float3 weights) {
    float gap = copysignf(facet->clearance, float3_dot(ray.direction, facet->normal));
    ray.origin = facet_point(facet, weights) + facet->normal * gap;
    if (++ray.passes < MOST_PASSES)
        paths->rays[paths->ray_count++] = ray;
}

static void arrive(Paths *paths, Ray ray, int32_t hit) {
    const World *world = paths->world;
    if ((size_t)hit >= world->triangle_count) {
        float3 light = ray.path.weight;
        if (ray.kind == RAY_BOUNCE)
            light *= sky_dim_radiance(&world->sky, ray.direction);
        deposit(paths, &ray.path, light);
        return;
    }
    const Facet facet = facet_of(world, hit);
    float3 weights;
    ray.traveled += facet_intersect(&facet, ray.origin, ray.direction, &weights);
    if (ray.traveled >= ray.reach) {
        deposit(paths, &ray.path, ray.path.weight);
        return;
    }
    const Paint paint = facet_paint(&facet, weights);
    if (paint.is_cut_out || (ray.kind == RAY_TO_LIGHT && !facet.object->casts_shadows))
        pass_through(paths, ray, &facet, weights);
    else if (ray.kind == RAY_BOUNCE)
        bounce_off(paths, &ray, &facet, weights, &paint);
}

/* Waves. */

/* Makes room for what `sources` rays or paths can give rise to. The last wave's rays stay valid. */
static bool begin_wave(Task *task, Paths *paths, size_t sources) {
    Arena *arena = &paths->waves[paths->wave ^= 1];
    arena_reset(arena);
    paths->rays = task_allocate(task, arena, sizeof(Ray) * RAYS_PER_VERTEX * sources);
    paths->vertices = task_allocate(task, arena, sizeof(Vertex) * sources);
    paths->queries = task_allocate(task, arena, sizeof(LightQuery) * sources);
    paths->ray_count = paths->vertex_count = 0;
    return !task_stopped(task);
}

static bool begin_sites(Task *task, Paths *paths, size_t count) {
    paths->site_count = count;
    paths->sites = task_allocate(task, &paths->storage, sizeof(SiteLight) * count);
    if (paths->sites)
        memset(paths->sites, 0, sizeof(SiteLight) * count);
    return begin_wave(task, paths, count * paths->settings.samples_per_site);
}

static Path first_path(const Paths *paths, size_t first, size_t site, size_t group_size) {
    const size_t number = first + site;
    return (Path){.site = (uint32_t)site,
                  .sample = (uint32_t)(number % group_size) * paths->settings.samples_per_site,
                  .seed = hash_pair(paths->settings.seed, (uint32_t)(number / group_size)),
                  .weight = {1, 1, 1}};
}

static void start_samples(Paths *paths, Vertex vertex) {
    for (uint32_t k = 0; k < paths->settings.samples_per_site; k++, vertex.path.sample++)
        paths->vertices[paths->vertex_count++] = vertex;
}

bool paths_from_texels(Task *task, Paths *paths, uint32_t object, const TexelSite *sites,
                       size_t first, size_t count) {
    if (!begin_sites(task, paths, count))
        return false;
    const Objects *objects = paths->world->scene->objects;
    paths->settings.seed = hash_pair(paths->settings.seed, object);
    for (size_t k = 0; k < count; k++) {
        const TexelSite site = sites[first + k];
        if (site.face >= objects->items[object].mesh->face_count)
            continue;
        const Facet facet =
            facet_of(paths->world, objects->first_triangle[object] + (int32_t)site.face);
        const float3 weights = {1 - site.u - site.v, site.u, site.v};
        if (facet.area > 0)
            start_samples(paths,
                          surface_vertex(paths->world, first_path(paths, first, k, SITES_PER_TEXEL),
                                         &facet, weights, site.is_on_back ? -1 : 1));
    }
    leave_vertices(paths);
    return true;
}

bool paths_from_probes(Task *task, Paths *paths, const double (*positions)[3], size_t first,
                       size_t count) {
    paths->at_probes = true;
    if (!begin_sites(task, paths, count))
        return false;
    for (size_t k = 0; k < count; k++) {
        Vertex vertex = {.path = first_path(paths, first, k, SITES_PER_PROBE),
                         .layers = UINT32_MAX,
                         .is_shadowed = true};
        const double *position = positions[(first + k) / SITES_PER_PROBE];
        for (int axis = 0; axis < 3; axis++)
            vertex.departure.origin[axis] = (float)(position[axis] - paths->world->origin[axis]);
        start_samples(paths, vertex);
    }
    leave_vertices(paths);
    return true;
}

bool paths_advance(Task *task, Paths *paths, const int32_t *hits) {
    const Ray *rays = paths->rays;
    const size_t count = paths->ray_count;
    if (!begin_wave(task, paths, count))
        return false;
    for (size_t k = 0; k < count; k++)
        arrive(paths, rays[k], hits[k]);
    leave_vertices(paths);
    return true;
}

void paths_free(Paths *paths) {
    arena_free(&paths->storage);
    arena_free(&paths->waves[0]);
    arena_free(&paths->waves[1]);
}
