/* interpolate_vertices(object_ids, face_ids, barycentrics, objects, background, results)
 *
 * `results` is (frames, pixels, channels). Each object is None or (faces, values): `values` is
 * (1 or frames, V, channels). */
#include "binding/binding.h"

#include "scene/vertex_values.h"

static bool refuse(const char *what) {
    PyErr_Format(PyExc_ValueError, "the array of %s has the wrong type, size or layout", what);
    return false;
}

static bool is_packed(PyObject *value, int type, int dimensions) {
    PyArrayObject *array = (PyArrayObject *)value;
    return PyArray_Check(value) && PyArray_EquivTypenums(PyArray_TYPE(array), type) &&
           PyArray_ISCARRAY_RO(array) && PyArray_NDIM(array) == dimensions;
}

static size_t length(PyObject *array, int axis) {
    return (size_t)PyArray_DIM((PyArrayObject *)array, axis);
}

static bool read_values(PyObject *pair, const Interpolation *work, VertexValues *object) {
    PyObject *faces, *values;
    *object = (VertexValues){0};
    if (pair == Py_None)
        return true;
    if (!check_tuple("an object", pair) || !PyArg_ParseTuple(pair, "OO", &faces, &values))
        return false;
    if (!is_packed(values, work->is_wide ? NPY_FLOAT64 : NPY_FLOAT32, 3) ||
        length(values, 2) != work->channels ||
        (length(values, 0) != 1 && length(values, 0) != work->frame_count))
        return refuse("values");
    object->values = array_data(values);
    object->vertex_count = length(values, 1);
    if (length(values, 0) > 1)
        object->frame_step = (size_t)PyArray_NBYTES((PyArrayObject *)values) / work->frame_count;
    object->faces = array_rows(faces, NPY_INT32, sizeof *object->faces, &object->face_count);
    return object->faces;
}

static bool read_results(PyObject *results, Interpolation *work) {
    work->is_wide = is_packed(results, NPY_FLOAT64, 3);
    if (!(work->is_wide || is_packed(results, NPY_FLOAT32, 3)) ||
        !PyArray_ISWRITEABLE((PyArrayObject *)results))
        return refuse("results");
    work->results = array_data(results);
    work->frame_count = length(results, 0);
    work->frame_pixels = length(results, 1);
    work->channels = length(results, 2);
    return true;
}

static const void *read_labels(PyObject *array, int type, size_t size, const Interpolation *work) {
    size_t count;
    const void *labels = array_rows(array, type, size, &count);
    if (!labels || count == work->frame_count * work->frame_pixels)
        return labels;
    refuse("labels");
    return NULL;
}

static void interpolate(Team team, void *context) { interpolate_vertex_values(team, context); }

PyObject *py_interpolate_vertices(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *object_ids, *face_ids, *barycentrics, *pairs, *results;
    Interpolation work = {0};
    if (!PyArg_ParseTuple(args, "OOOO!dO", &object_ids, &face_ids, &barycentrics, &PyTuple_Type,
                          &pairs, &work.background, &results) ||
        !read_results(results, &work) ||
        !(work.object_ids = read_labels(object_ids, NPY_INT32, sizeof(int32_t), &work)) ||
        !(work.face_ids = read_labels(face_ids, NPY_INT32, sizeof(int32_t), &work)) ||
        !(work.barycentrics = read_labels(barycentrics, NPY_FLOAT32, sizeof(float[3]), &work)))
        return NULL;
    work.object_count = (size_t)PyTuple_Size(pairs);
    VertexValues *objects = allocate_or_raise(NULL, sizeof *objects * (work.object_count + 1));
    bool done = objects;
    for (size_t k = 0; done && k < work.object_count; k++)
        done = read_values(PyTuple_GetItem(pairs, (Py_ssize_t)k), &work, &objects[k]);
    work.objects = objects;
    done = done && call_core(0, interpolate, &work);
    memory_free(objects);
    return done ? Py_NewRef(Py_None) : NULL;
}
