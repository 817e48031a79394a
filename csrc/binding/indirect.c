/* Environments and probes: making them, and reading the tuple of Scene._packed_indirect. */
#include "binding/binding.h"

#define CUBE_HANDLE "lightpass.cube"
#define LIGHT_PROBES_HANDLE "lightpass.light_probes"

int read_panorama(PyObject *value, void *panorama) {
    size_t count;
    const float *pixels = array_rows(value, NPY_FLOAT32, sizeof(float[3]), &count);
    if (!pixels)
        return 0;
    const int dimensions = PyArray_NDIM((PyArrayObject *)value);
    const npy_intp *shape = PyArray_DIMS((PyArrayObject *)value);
    const bool is_cube = dimensions == 4 && shape[0] == CUBE_FACES && shape[1] == shape[2];
    shape += is_cube;
    if ((!is_cube && dimensions != 3) || shape[2] != 3 || count == 0 ||
        MAX(shape[0], shape[1]) > MAX_TEXTURE_SIZE) {
        PyErr_SetString(PyExc_ValueError,
                        "expected (H, W, 3) or (6, S, S, 3), within the size limit");
        return 0;
    }
    *(Panorama *)panorama = (Panorama){pixels, (int)shape[1], (int)shape[0], is_cube};
    return 1;
}

typedef struct {
    Panorama panorama;
    void *result;
} Deriving;

static void project(Team team, void *context) {
    Deriving *work = context;
    panorama_to_sh(team.task, &work->panorama, work->result);
}

PyObject *py_project_environment(PyObject *module, PyObject *image) {
    (void)module;
    Deriving work;
    PyObject *sh = read_panorama(image, &work.panorama) ? new_rows(9, 3, NPY_FLOAT64) : NULL;
    work.result = sh ? array_data(sh) : NULL;
    if (sh && !call_core(1, project, &work))
        Py_CLEAR(sh);
    return sh;
}

static void prefilter(Team team, void *context) {
    Deriving *work = context;
    work->result = kernels->prefilter_environment(team, &work->panorama);
}

static void resample(Team team, void *context) {
    Deriving *work = context;
    work->result = panorama_to_cube(team, &work->panorama, false);
}

static void destroy_cube(PyObject *handle) { cube_destroy(handle_release(handle)); }

static PyObject *cube_handle(PyObject *image, void (*make)(Team, void *)) {
    Deriving work = {0};
    if (!read_panorama(image, &work.panorama))
        return NULL;
    PyObject *handle = call_core(0, make, &work)
                           ? handle_create(work.result, CUBE_HANDLE, destroy_cube, NULL)
                           : NULL;
    if (!handle)
        cube_destroy(work.result);
    return handle;
}

PyObject *py_prefilter_environment(PyObject *module, PyObject *image) {
    (void)module;
    return cube_handle(image, prefilter);
}

PyObject *py_resample_environment(PyObject *module, PyObject *image) {
    (void)module;
    return cube_handle(image, resample);
}

static bool cells_are_valid(const LightProbes *probes, size_t probe_count) {
    for (size_t cell = 0; cell < probes->cell_count; cell++)
        for (int k = 0; k < 4; k++)
            if (!check_choice("a probe's index", probes->cells[cell][k], (int)probe_count))
                return false;
    return true;
}

PyObject *py_light_probes(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *arrays[3];
    size_t count, sh_count, cell_count;
    if (!PyArg_ParseTuple(args, "OOO", &arrays[0], &arrays[1], &arrays[2]) ||
        !array_rows(arrays[0], NPY_FLOAT64, sizeof(double[3]), &count) ||
        !array_rows(arrays[1], NPY_FLOAT32, sizeof(float[9][3]), &sh_count) ||
        !array_rows(arrays[2], NPY_INT32, sizeof(int32_t[4]), &cell_count))
        return NULL;
    if (count != sh_count || cell_count == 0 || MAX(count, cell_count) > INT32_MAX)
        return PyErr_Format(PyExc_ValueError, "expected SH for each position, and some cells");
    LightProbes *probes = light_probes_create((uint32_t)count, (uint32_t)cell_count);
    if (!probes)
        return PyErr_NoMemory();
    memcpy(probes->positions, array_data(arrays[0]), sizeof *probes->positions * count);
    memcpy(probes->sh, array_data(arrays[1]), sizeof *probes->sh * count);
    memcpy(probes->cells, array_data(arrays[2]), sizeof *probes->cells * cell_count);
    PyObject *handle = NULL;
    if (cells_are_valid(probes, count)) {
        light_probes_finish(probes);
        handle = handle_create(probes, LIGHT_PROBES_HANDLE, handle_free, NULL);
    }
    if (!handle)
        memory_free(probes);
    return handle;
}

typedef struct {
    const LightProbes *probes;
    const double (*points)[3];
    size_t count;
    float (*sh)[9][3];
} Interpolating;

static void interpolate(Team team, void *context) {
    const Interpolating *work = context;
    for (size_t k = 0; k < work->count && !task_stopped(team.task); k++)
        light_probes_interpolate(work->probes, work->points[k], work->sh[k]);
}

PyObject *py_interpolate_probes(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *handle, *points;
    Interpolating work;
    if (!PyArg_ParseTuple(args, "OO", &handle, &points) ||
        !(work.probes = handle_pointer(handle, LIGHT_PROBES_HANDLE)) ||
        !(work.points = array_rows(points, NPY_FLOAT64, sizeof *work.points, &work.count)))
        return NULL;
    PyObject *sh = PyArray_SimpleNew(3, ((npy_intp[]){(npy_intp)work.count, 9, 3}), NPY_FLOAT32);
    work.sh = sh ? array_data(sh) : NULL;
    if (sh && !call_core(1, interpolate, &work))
        Py_CLEAR(sh);
    return sh;
}

int read_environment(PyObject *packed, void *out) {
    Environment *environment = out;
    PyObject *cube = Py_None;
    *environment = (Environment){0};
    if (packed != Py_None && (!check_tuple("an environment", packed) ||
                              !PyArg_ParseTuple(packed, "Offf", &cube, &environment->intensity,
                                                &environment->sine, &environment->cosine)))
        return 0;
    return cube == Py_None || (environment->cube = handle_pointer(cube, CUBE_HANDLE));
}

static bool read_reflection_probe(PyObject *packed, ReflectionProbe *probe) {
    int box_projection;
    if (!check_tuple("a reflection probe", packed) ||
        !PyArg_ParseTuple(packed, "O&O&O&O&ip", read_environment, &probe->environment, read_point,
                          probe->position, read_point, probe->low, read_point, probe->high,
                          &probe->importance, &box_projection))
        return false;
    probe->box_projection = box_projection;
    if (!probe->environment.cube)
        PyErr_SetString(PyExc_ValueError, "a reflection probe needs a cube map");
    return probe->environment.cube;
}

static bool read_ambient_sh(PyObject *array, IndirectSources *sources) {
    size_t count;
    const double *sh = array_rows(array, NPY_FLOAT64, sizeof(double[9][3]), &count);
    sources->has_ambient_sh = sh && count > 0;
    for (int k = 0; sources->has_ambient_sh && k < 9 * 3; k++)
        sources->ambient_sh[k / 3][k % 3] = (float)sh[k];
    return sh;
}

bool read_indirect(PyObject *packed, IndirectSources *sources, Arena *arena) {
    PyObject *sh, *light_probes, *reflections;
    if (packed == Py_None)
        return true;
    if (!check_tuple("indirect light", packed) ||
        !PyArg_ParseTuple(packed, "OO&O&OO!", &sh, read_environment, &sources->ambient,
                          read_environment, &sources->skybox, &light_probes, &PyTuple_Type,
                          &reflections) ||
        (sh != Py_None && !read_ambient_sh(sh, sources)) ||
        (light_probes != Py_None &&
         !(sources->light_probes = handle_pointer(light_probes, LIGHT_PROBES_HANDLE))))
        return false;
    const uint32_t count = sources->reflection_probe_count = (uint32_t)PyTuple_Size(reflections);
    ReflectionProbe *probes = allocate_or_raise(arena, sizeof *probes * count);
    sources->reflection_probes = probes;
    for (uint32_t k = 0; probes && k < count; k++)
        if (!read_reflection_probe(PyTuple_GetItem(reflections, k), &probes[k]))
            return false;
    return probes;
}
