/* crease_normals(positions, corners, groups) -> (normals, each corner's index into them)
 *
 * The arguments are bytes, which no other thread can change once they are checked. */
#include "binding/binding.h"

#include "scene/creases.h"

typedef struct {
    Surface surface;
    int32_t *fans, fan_count;
    double (*normals)[3];
} Creasing;

static bool read_surface(PyObject *args, Surface *surface) {
    PyObject *positions, *corners, *groups;
    if (!PyArg_ParseTuple(args, "SSS", &positions, &corners, &groups))
        return false;
    Py_ssize_t group_bytes = PyBytes_Size(groups);
    size_t vertices = (size_t)PyBytes_Size(positions) / sizeof(float[3]);
    size_t faces = (size_t)PyBytes_Size(corners) / sizeof(int32_t[3]);
    if (vertices > MAX_VERTICES || faces > MAX_TRIANGLES) {
        PyErr_Format(PyExc_ValueError, "a mesh may have %d vertices and %d triangles at most",
                     MAX_VERTICES, MAX_TRIANGLES);
        return false;
    }
    *surface = (Surface){
        .positions = (const float (*)[3])PyBytes_AsString(positions),
        .corners = (const int32_t *)PyBytes_AsString(corners),
        .groups = group_bytes ? (const int32_t *)PyBytes_AsString(groups) : NULL,
        .vertex_count = (int32_t)vertices,
        .corner_count = (int32_t)(3 * faces),
    };
    bool is_valid = !group_bytes || (size_t)group_bytes == faces * sizeof(int32_t);
    for (int32_t k = 0; k < surface->corner_count; k++)
        is_valid &= (uint32_t)surface->corners[k] < vertices;
    if (!is_valid)
        PyErr_SetString(PyExc_ValueError, "each face needs vertices that exist, and one group");
    return is_valid;
}

static void find_fans(Team team, void *context) {
    Creasing *job = context;
    job->surface.task = team.task;
    job->fan_count = creases_find_fans(&job->surface, job->fans);
    if (job->fan_count < 0)
        task_fail(team.task, TASK_OUT_OF_MEMORY);
}

static void sum_normals(Team team, void *context) {
    Creasing *job = context;
    job->surface.task = team.task;
    creases_sum_normals(&job->surface, job->fans, job->normals);
}

PyObject *py_crease_normals(PyObject *module, PyObject *args) {
    (void)module;
    Creasing job;
    if (!read_surface(args, &job.surface))
        return NULL;
    PyObject *normals = NULL, *result = NULL;
    PyObject *fans =
        PyArray_SimpleNew(2, ((npy_intp[]){job.surface.corner_count / 3, 3}), NPY_INT32);
    if (!fans)
        return NULL;
    job.fans = PyArray_DATA((PyArrayObject *)fans);
    if (call_core(1, find_fans, &job))
        normals = PyArray_ZEROS(2, ((npy_intp[]){job.fan_count, 3}), NPY_FLOAT64, 0);
    if (normals) {
        job.normals = PyArray_DATA((PyArrayObject *)normals);
        if (call_core(1, sum_normals, &job))
            result = PyTuple_Pack(2, normals, fans);
    }
    Py_XDECREF(normals);
    Py_DECREF(fans);
    return result;
}
