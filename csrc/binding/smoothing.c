/* crease_normals(positions, corners, groups): split at creases
 * shared_normals(positions and normals, corners): shared where the rows are equal
 * shared_tangents(positions, normals and UVs, corners): the same, with mirrored faces in odd rows
 *
 * Each returns (sums, each corner's index into them). The arguments are bytes, which no other
 * thread can change once they are checked.
 *
 * follow_normals(mesh, resting vertices) -> the normals for the mesh's positions */
#include "binding/binding.h"

#include "scene/creases.h"

typedef struct {
    Surface surface;
    const int32_t *groups;
    int32_t *fans, fan_count;
    double (*sums)[3];
} Smoothing;

typedef void Step(Team team, void *context);

static bool refuse_unless(bool is_valid, const char *message) {
    if (!is_valid)
        PyErr_SetString(PyExc_ValueError, message);
    return is_valid;
}

static bool read_surface(PyObject *rows, int width, PyObject *corners, Surface *surface) {
    size_t vertices = (size_t)PyBytes_Size(rows) / sizeof(float) / (size_t)width;
    size_t faces = (size_t)PyBytes_Size(corners) / sizeof(int32_t[3]);
    if (vertices > MAX_VERTICES || faces > MAX_TRIANGLES) {
        PyErr_Format(PyExc_ValueError, "a mesh may have %d vertices and %d triangles at most",
                     MAX_VERTICES, MAX_TRIANGLES);
        return false;
    }
    *surface = (Surface){
        .vertices = (const float *)PyBytes_AsString(rows),
        .width = width,
        .corners = (const int32_t *)PyBytes_AsString(corners),
        .vertex_count = (int32_t)vertices,
        .corner_count = (int32_t)(3 * faces),
    };
    bool is_valid = true;
    for (int32_t k = 0; k < surface->corner_count; k++)
        is_valid &= (uint32_t)surface->corners[k] < vertices;
    return refuse_unless(is_valid, "each face needs vertices that exist");
}

static Surface *surface_of(Smoothing *job, Team team) {
    job->surface.task = team.task;
    return &job->surface;
}

static void find_creases(Team team, void *context) {
    Smoothing *job = context;
    job->fan_count = creases_find_fans(surface_of(job, team), job->groups, job->fans);
    if (job->fan_count < 0)
        task_fail(team.task, TASK_OUT_OF_MEMORY);
}

static void weld_corners(Team team, void *context) {
    Smoothing *job = context;
    const Surface *surface = surface_of(job, team);
    int32_t *same = memory_allocate(sizeof *same * (size_t)surface->vertex_count);
    if (same && surface_weld(surface, same))
        for (int32_t corner = 0; surface_goes_on(surface, corner, surface->corner_count); corner++)
            job->fans[corner] = same[surface->corners[corner]];
    else
        task_fail(team.task, TASK_OUT_OF_MEMORY);
    memory_free(same);
}

static void sum_normals(Team team, void *context) {
    Smoothing *job = context;
    surface_sum_normals(surface_of(job, team), job->fans, job->sums);
}

static void sum_tangents(Team team, void *context) {
    Smoothing *job = context;
    surface_sum_tangents(surface_of(job, team), job->fans, job->sums);
}

static PyObject *smooth(Smoothing *job, Step *find_fans, Step *sum) {
    PyObject *sums = NULL, *result = NULL;
    PyObject *fans = new_rows(job->surface.corner_count / 3, 3, NPY_INT32);
    if (!fans)
        return NULL;
    job->fans = PyArray_DATA((PyArrayObject *)fans);
    if (call_core(1, find_fans, job))
        sums = PyArray_ZEROS(2, ((npy_intp[]){job->fan_count, 3}), NPY_FLOAT64, 0);
    if (sums) {
        job->sums = PyArray_DATA((PyArrayObject *)sums);
        if (call_core(1, sum, job))
            result = PyTuple_Pack(2, sums, fans);
    }
    Py_XDECREF(sums);
    Py_DECREF(fans);
    return result;
}

PyObject *py_crease_normals(PyObject *module, PyObject *args) {
    (void)module;
    Smoothing job = {0};
    PyObject *rows, *corners, *groups;
    if (!PyArg_ParseTuple(args, "SSS", &rows, &corners, &groups) ||
        !read_surface(rows, WIDTH_TO_POSITION, corners, &job.surface))
        return NULL;
    const size_t bytes = (size_t)PyBytes_Size(groups), faces = (size_t)job.surface.corner_count / 3;
    if (!refuse_unless(!bytes || bytes == faces * sizeof(int32_t), "each face needs one group"))
        return NULL;
    job.groups = bytes ? (const int32_t *)PyBytes_AsString(groups) : NULL;
    return smooth(&job, find_creases, sum_normals);
}

static PyObject *smooth_where_equal(PyObject *args, int width, int fans_per_vertex, Step *sum) {
    Smoothing job = {0};
    PyObject *rows, *corners;
    if (!PyArg_ParseTuple(args, "SS", &rows, &corners) ||
        !read_surface(rows, width, corners, &job.surface))
        return NULL;
    job.fan_count = fans_per_vertex * job.surface.vertex_count;
    return smooth(&job, weld_corners, sum);
}

PyObject *py_shared_normals(PyObject *module, PyObject *args) {
    (void)module;
    return smooth_where_equal(args, WIDTH_TO_NORMAL, 1, sum_normals);
}

PyObject *py_shared_tangents(PyObject *module, PyObject *args) {
    (void)module;
    return smooth_where_equal(args, WIDTH_TO_UV, 2, sum_tangents);
}

const RestingVertex *view_resting_vertices(PyObject *bytes, const Mesh *mesh) {
    const void *data = PyBytes_AsString(bytes);
    if (!data)
        return NULL;
    const RestingVertex *resting = data;
    bool is_valid = (size_t)PyBytes_Size(bytes) == sizeof *resting * mesh->vertex_count;
    for (uint32_t k = 0; is_valid && k < mesh->vertex_count; k++)
        is_valid = (uint32_t)resting[k].fan < mesh->vertex_count;
    return refuse_unless(is_valid, "each vertex needs a fan that exists") ? resting : NULL;
}

typedef struct {
    const Mesh *mesh;
    const RestingVertex *resting;
    float (*normals)[3];
} Following;

static void follow(Team team, void *context) {
    const Following *job = context;
    const Surface surface =
        surface_of_mesh(job->mesh, job->mesh->attributes[ATTRIBUTE_POSITION], team.task);
    double (*sums)[3] = memory_allocate(sizeof *sums * job->mesh->vertex_count);
    if (sums)
        surface_follow(&surface, job->resting, sums, job->normals);
    else
        task_fail(team.task, TASK_OUT_OF_MEMORY);
    memory_free(sums);
}

PyObject *py_follow_normals(PyObject *module, PyObject *args) {
    (void)module;
    Following job;
    PyObject *handle, *resting;
    if (!PyArg_ParseTuple(args, "OS", &handle, &resting) ||
        !(job.mesh = handle_pointer(handle, MESH_HANDLE)) ||
        !(job.resting = view_resting_vertices(resting, job.mesh)))
        return NULL;
    PyObject *normals = new_rows(job.mesh->vertex_count, 3, NPY_FLOAT32);
    if (!normals)
        return NULL;
    job.normals = PyArray_DATA((PyArrayObject *)normals);
    if (!call_core(1, follow, &job))
        Py_CLEAR(normals);
    return normals;
}
