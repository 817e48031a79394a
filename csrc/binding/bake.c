/* The steps of a bake, which python/lightpass/_bake puts in order. */
#include "binding/binding.h"

#include "bake/paths.h"

#define WORLD_HANDLE "lightpass.world"

enum { MOST_PATHS = 1 << 20 };

/* bake_world(scene, sky) -> (handle, vertices, triangles) */

typedef struct {
    World world;
    Scene scene;
    Panorama sky;
    Arena arena;
} OwnedWorld;

static void free_world(OwnedWorld *owned) {
    arena_free(&owned->arena);
    memory_free(owned);
}

static void destroy_world(PyObject *handle) { free_world(handle_release(handle)); }

static void build_world(Team team, void *context) {
    OwnedWorld *owned = context;
    world_build(team.task, &owned->arena, &owned->scene, owned->sky.pixels ? &owned->sky : NULL,
                &owned->world);
}

PyObject *py_bake_world(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *packed, *sky, *handle = NULL;
    OwnedWorld *owned;
    if (!PyArg_ParseTuple(args, "OO", &packed, &sky) ||
        !(owned = allocate_or_raise(NULL, sizeof *owned)))
        return NULL;
    *owned = (OwnedWorld){0};
    if ((sky == Py_None || read_panorama(sky, &owned->sky)) &&
        read_scene(packed, &owned->scene, &owned->arena) && call_core(1, build_world, owned))
        handle = handle_create(owned, WORLD_HANDLE, destroy_world, packed);
    if (!handle) {
        free_world(owned);
        return NULL;
    }
    const World *world = &owned->world;
    PyObject *vertices = copied_rows(world->vertices, world->vertex_count, 3, NPY_FLOAT32);
    PyObject *triangles =
        vertices ? copied_rows(world->triangles, world->triangle_count, 3, NPY_INT32) : NULL;
    return Py_BuildValue("NNN", handle, vertices, triangles);
}

/* lightmap_sites(mesh, width, height) -> (sites, overlap)
 * resolve_lightmap(sites, samples, width, height, threads) -> image */

typedef struct {
    const Mesh *mesh;
    int width, height;
    TexelSite *sites;
    const TexelSample *samples;
    float (*image)[3];
    double overlap;
} Lightmap;

static bool check_size(const Lightmap *map) {
    return check_choice("width - 1", MAX(map->width, 0) - 1, MAX_LIGHTMAP_SIZE) &&
           check_choice("height - 1", MAX(map->height, 0) - 1, MAX_LIGHTMAP_SIZE);
}

static size_t site_count(const Lightmap *map) {
    return (size_t)map->width * map->height * SITES_PER_TEXEL;
}

static void place_sites(Team team, void *context) {
    Lightmap *map = context;
    map->overlap = lightmap_place_sites(team.task, map->mesh, map->width, map->height, map->sites);
}

PyObject *py_lightmap_sites(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *mesh;
    Lightmap map = {0};
    if (!PyArg_ParseTuple(args, "Oii", &mesh, &map.width, &map.height) || !check_size(&map) ||
        !(map.mesh = handle_pointer(mesh, MESH_HANDLE)))
        return NULL;
    if (!map.mesh->attributes[ATTRIBUTE_UV2])
        return PyErr_Format(PyExc_ValueError, "a lightmap needs a mesh with uvs2");
    PyObject *sites = new_rows(site_count(&map), sizeof(TexelSite) / sizeof(int32_t), NPY_INT32);
    map.sites = sites ? array_data(sites) : NULL;
    if (sites && !call_core(1, place_sites, &map))
        Py_CLEAR(sites);
    return Py_BuildValue("Nd", sites, map.overlap);
}

static void resolve(Team team, void *context) {
    const Lightmap *map = context;
    lightmap_resolve(team, map->sites, map->samples, map->width, map->height, map->image);
}

PyObject *py_resolve_lightmap(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *sites, *samples;
    Lightmap map = {0};
    size_t counts[2];
    int threads;
    if (!PyArg_ParseTuple(args, "OOiii", &sites, &samples, &map.width, &map.height, &threads) ||
        !check_size(&map) ||
        !(map.sites = array_rows(sites, NPY_INT32, sizeof *map.sites, &counts[0])) ||
        !(map.samples = array_rows(samples, NPY_FLOAT32, sizeof *map.samples, &counts[1])))
        return NULL;
    if (counts[0] != site_count(&map) || counts[1] != site_count(&map))
        return PyErr_Format(PyExc_ValueError, "expected %zu sites and samples", site_count(&map));
    PyObject *image = PyArray_SimpleNew(3, ((npy_intp[]){map.height, map.width, 3}), NPY_FLOAT32);
    map.image = image ? array_data(image) : NULL;
    if (image && !call_core(threads, resolve, &map))
        Py_CLEAR(image);
    return image;
}

/* trace_paths(world, object, sites, (first, count), (samples, bounces, seed), least_room,
 *             find_hits) -> means
 *
 * `sites` are a lightmap's or, if `object` is -1, the positions of light probes. */

typedef struct {
    Paths paths;
    int object;
    const void *sites;
    Py_ssize_t first, count;
    const int32_t *hits;
} Tracing;

static void start_paths(Team team, void *context) {
    Tracing *t = context;
    if (t->object < 0)
        paths_from_probes(team.task, &t->paths, t->sites, t->first, t->count);
    else
        paths_from_texels(team.task, &t->paths, t->object, t->sites, t->first, t->count);
}

static void advance_paths(Team team, void *context) {
    Tracing *tracing = context;
    paths_advance(team.task, &tracing->paths, tracing->hits);
}

static PyObject *call_find_hits(PyObject *find_hits, const Paths *paths) {
    PyObject *origins = new_rows(paths->ray_count, 3, NPY_FLOAT32);
    PyObject *directions = origins ? new_rows(paths->ray_count, 3, NPY_FLOAT32) : NULL;
    if (directions) {
        float *from = array_data(origins), *along = array_data(directions);
        for (size_t k = 0; k < paths->ray_count; k++) {
            float3_store(from + 3 * k, paths->rays[k].origin);
            float3_store(along + 3 * k, paths->rays[k].direction);
        }
    }
    return PyObject_CallFunction(find_hits, "NN", origins, directions);
}

static bool trace_wave(Tracing *tracing, PyObject *find_hits) {
    PyObject *hits = call_find_hits(find_hits, &tracing->paths);
    size_t count = 0;
    tracing->hits = hits ? array_rows(hits, NPY_INT32, sizeof(int32_t), &count) : NULL;
    if (tracing->hits && count != tracing->paths.ray_count)
        PyErr_SetString(PyExc_ValueError, "expected a hit for each ray");
    bool is_running = !PyErr_Occurred() && call_core(1, advance_paths, tracing);
    Py_XDECREF(hits);
    return is_running;
}

static bool read_sites(PyObject *sites, Tracing *t) {
    size_t count = 0;
    t->sites = t->object < 0 ? array_rows(sites, NPY_FLOAT64, sizeof(double[3]), &count)
                             : array_rows(sites, NPY_INT32, sizeof(TexelSite), &count);
    if (!t->sites)
        return false;
    count *= t->object < 0 ? SITES_PER_PROBE : 1;
    const uint32_t samples = t->paths.settings.samples_per_site;
    bool is_valid = t->object < (int64_t)t->paths.world->scene->objects->count && samples > 0 &&
                    (size_t)t->count <= MIN(MOST_PATHS / samples, count) &&
                    (size_t)t->first <= count - t->count;
    if (!is_valid)
        PyErr_SetString(PyExc_ValueError, "the object, sites or samples are out of range");
    return is_valid;
}

PyObject *py_trace_paths(PyObject *module, PyObject *args) {
    (void)module;
    Tracing tracing = {.paths.settings.choose_lights = kernels->choose_lights};
    PathSettings *settings = &tracing.paths.settings;
    PyObject *handle, *sites, *find_hits;
    const OwnedWorld *owned;
    if (!PyArg_ParseTuple(args, "OiO(nn)(III)fO", &handle, &tracing.object, &sites, &tracing.first,
                          &tracing.count, &settings->samples_per_site, &settings->bounces,
                          &settings->seed, &settings->least_room, &find_hits) ||
        !(owned = handle_pointer(handle, WORLD_HANDLE)))
        return NULL;
    tracing.paths.world = &owned->world;
    bool is_running = read_sites(sites, &tracing) && call_core(1, start_paths, &tracing);
    while (is_running && tracing.paths.ray_count)
        is_running = trace_wave(&tracing, find_hits);
    PyObject *means = is_running ? copied_rows(tracing.paths.sites, tracing.count,
                                               sizeof(SiteLight) / sizeof(double), NPY_FLOAT64)
                                 : NULL;
    paths_free(&tracing.paths);
    return means;
}
