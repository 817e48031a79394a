/* mesh(vertices, faces, normals, uvs, uvs2, colors, tangents[, topology, stroke width])
 * -> (handle, the same seven arrays) */
#include "binding/binding.h"

/* The arguments are the attributes in order, with the faces after the first. */
enum { FACES = 1, ARGUMENTS = ATTRIBUTE_COUNT + 1 };
static const char *const NAMES[ARGUMENTS] = {"vertices", "faces",  "normals", "uvs",
                                             "uvs2",     "colors", "tangents"};

static int attribute_of(int argument) { return argument - (argument > FACES); }
static int width_of(int argument) {
    return argument == FACES ? 3 : ATTRIBUTE_WIDTH[attribute_of(argument)];
}

static bool refuse_shape(int argument, PyObject *array, npy_intp rows) {
    PyObject *shape = PyObject_GetAttrString(array, "shape");
    if (shape && rows < 0)
        PyErr_Format(PyExc_ValueError, "%s must have shape (N, %d), got %R", NAMES[argument],
                     width_of(argument), shape);
    else if (shape)
        PyErr_Format(PyExc_ValueError,
                     "%s must have shape (%zd, %d), a row for each vertex, got %R", NAMES[argument],
                     (Py_ssize_t)rows, width_of(argument), shape);
    Py_XDECREF(shape);
    return false;
}

/* `rows` is the number required, or -1, and becomes the number found. */
static bool check_shape(int argument, PyObject *value, npy_intp *rows) {
    if (!PyArray_Check(value)) {
        PyErr_Format(PyExc_TypeError, "%s must be an array, got %R", NAMES[argument],
                     (PyObject *)Py_TYPE(value));
        return false;
    }
    PyArrayObject *array = (PyArrayObject *)value;
    bool is_empty_list = PyArray_NDIM(array) == 1 && PyArray_SIZE(array) == 0;
    if (!is_empty_list && (PyArray_NDIM(array) != 2 || PyArray_DIM(array, 1) != width_of(argument)))
        return refuse_shape(argument, value, *rows);
    if (*rows >= 0 && PyArray_DIM(array, 0) != *rows)
        return refuse_shape(argument, value, *rows);
    *rows = PyArray_DIM(array, 0);
    int limit = argument == FACES ? MAX_TRIANGLES : MAX_VERTICES;
    if (*rows > limit)
        PyErr_Format(PyExc_ValueError, "%s must have at most %d rows, got %zd", NAMES[argument],
                     limit, (Py_ssize_t)*rows);
    return *rows <= limit;
}

/* Indices may come as floats, as from a text file, provided that they are whole. */
static PyObject *whole_numbers(PyObject *floats) {
    PyObject *wide = PyArray_FROM_OTF(
        floats, NPY_FLOAT64, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST | NPY_ARRAY_ENSUREARRAY);
    for (npy_intp k = 0; wide && k < PyArray_Size(wide); k++) {
        double index = ((const double *)PyArray_DATA((PyArrayObject *)wide))[k];
        if (!(-0x1p53 < index && index < 0x1p53 && index == (double)(int64_t)index)) {
            PyErr_SetString(PyExc_ValueError, "faces must hold whole numbers, got others");
            Py_CLEAR(wide);
        }
    }
    PyObject *whole = wide ? PyArray_FROM_OTF(wide, NPY_INT64, NPY_ARRAY_FORCECAST) : NULL;
    Py_XDECREF(wide);
    return whole;
}

/* Copies only if the core cannot read the array as it is. */
static PyArrayObject *packed_array(int argument, PyObject *value) {
    PyArrayObject *array = (PyArrayObject *)value;
    if (argument == FACES && PyArray_ISFLOAT(array))
        return (PyArrayObject *)whole_numbers(value);
    bool is_wide = PyArray_ITEMSIZE(array) >= 8;
    int type = argument == FACES ? (is_wide ? NPY_INT64 : NPY_INT32)
                                 : (is_wide ? NPY_FLOAT64 : NPY_FLOAT32);
    return (PyArrayObject *)PyArray_FROM_OTF(
        value, type, NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST | NPY_ARRAY_ENSUREARRAY);
}

typedef struct {
    PyArrayObject *arrays[ARGUMENTS];
    npy_intp vertex_count, face_count;
    uint32_t attributes;
    Topology topology;
    float stroke_width;
    MeshSource source;
    Mesh *mesh;
} Reading;

static bool read_arrays(PyObject *const given[ARGUMENTS], Reading *reading) {
    for (int k = 0; k < ARGUMENTS; k++) {
        npy_intp *rows = k == FACES ? &reading->face_count : &reading->vertex_count;
        if (k > 0 && given[k] == Py_None)
            continue;
        /* The copy is checked too: converting it may have run other threads. */
        if (!check_shape(k, given[k], rows) || !(reading->arrays[k] = packed_array(k, given[k])) ||
            !check_shape(k, (PyObject *)reading->arrays[k], rows))
            return false;
        SourceArray *source =
            k == FACES ? &reading->source.faces : &reading->source.attributes[attribute_of(k)];
        *source = (SourceArray){PyArray_DATA(reading->arrays[k]),
                                PyArray_ITEMSIZE(reading->arrays[k]) == 8};
        reading->attributes |= k == FACES ? 0 : 1u << attribute_of(k);
    }
    if (reading->face_count >= 0)
        return true;
    const int each = VERTICES_PER_FACE[reading->topology];
    reading->face_count = reading->vertex_count / each;
    if (reading->vertex_count % each)
        PyErr_Format(PyExc_ValueError, "without faces, vertices must come in %s, got %zd",
                     each == 3 ? "threes" : "pairs", (Py_ssize_t)reading->vertex_count);
    return reading->vertex_count % each == 0;
}

static bool fits_topology(const Reading *reading, PyObject *faces) {
    const float most = reading->topology == TOPOLOGY_TRIANGLES ? 0 : MAX_STROKE_WIDTH;
    if (!(0 <= reading->stroke_width && reading->stroke_width <= most))
        return PyErr_Format(PyExc_ValueError, "expected a stroke width from 0 to %d", (int)most);
    if (reading->topology == TOPOLOGY_POINTS && faces != Py_None)
        return PyErr_Format(PyExc_ValueError, "points take no faces");
    return true;
}

static void import_arrays(Team team, void *context) {
    Reading *reading = context;
    Mesh *mesh = reading->mesh =
        mesh_create((uint32_t)reading->vertex_count, (uint32_t)reading->face_count,
                    reading->attributes | 1u << ATTRIBUTE_NORMAL);
    if (!mesh) {
        task_fail(team.task, TASK_OUT_OF_MEMORY);
        return;
    }
    mesh->topology = reading->topology;
    mesh->stroke_width = reading->stroke_width;
    mesh->lacks_normals = mesh_has_strokes(mesh) && !(reading->attributes >> ATTRIBUTE_NORMAL & 1);
    kernels->import_mesh(team, &reading->source, mesh);
}

static bool check_values(const Reading *reading) {
    for (int k = 0; k < ARGUMENTS; k++) {
        if (k != FACES && reading->source.not_finite >> attribute_of(k) & 1) {
            PyErr_Format(PyExc_ValueError, "%s must be finite in float32, got NaN or infinity",
                         NAMES[k]);
            return false;
        }
    }
    if (!reading->source.has_bad_index)
        return true;
    PyObject *least = PyArray_Min(reading->arrays[FACES], NPY_RAVEL_AXIS, NULL);
    PyObject *most = least ? PyArray_Max(reading->arrays[FACES], NPY_RAVEL_AXIS, NULL) : NULL;
    if (most)
        PyErr_Format(PyExc_ValueError,
                     "faces must index the %zd vertices, got indices from %S to %S",
                     (Py_ssize_t)reading->vertex_count, least, most);
    Py_XDECREF(least);
    Py_XDECREF(most);
    return false;
}

static PyObject *read_only_view(PyObject *handle, const Mesh *mesh, int argument) {
    void *data = argument == FACES ? (void *)mesh->faces : mesh->attributes[attribute_of(argument)];
    if (!data)
        Py_RETURN_NONE;
    npy_intp shape[] = {argument == FACES ? mesh->face_count : mesh->vertex_count,
                        width_of(argument)};
    PyObject *view =
        PyArray_New(&PyArray_Type, 2, shape, argument == FACES ? NPY_INT32 : NPY_FLOAT32, NULL,
                    data, 0, NPY_ARRAY_CARRAY_RO, NULL);
    if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef(handle)) < 0)
        Py_CLEAR(view);
    return view;
}

static PyObject *with_views(PyObject *handle, const Mesh *mesh) {
    PyObject *result = PyTuple_New(1 + ARGUMENTS);
    for (int k = 0; result && k <= ARGUMENTS; k++) {
        PyObject *item = k ? read_only_view(handle, mesh, k - 1) : Py_NewRef(handle);
        if (!item || PyTuple_SetItem(result, k, item) < 0)
            Py_CLEAR(result);
    }
    Py_DECREF(handle);
    return result;
}

static void destroy(PyObject *handle) { mesh_destroy(handle_release(handle)); }

PyObject *py_mesh(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *given[ARGUMENTS], *handle = NULL;
    Reading reading = {.vertex_count = -1, .face_count = -1};
    if (!PyArg_ParseTuple(args, "OOOOOOO|O&f", &given[0], &given[1], &given[2], &given[3],
                          &given[4], &given[5], &given[6], read_topology, &reading.topology,
                          &reading.stroke_width) ||
        !fits_topology(&reading, given[FACES]))
        return NULL;
    if (read_arrays(given, &reading) && call_core(0, import_arrays, &reading) &&
        check_values(&reading))
        handle = handle_create(reading.mesh, MESH_HANDLE, destroy, NULL);
    for (int k = 0; k < ARGUMENTS; k++)
        Py_XDECREF((PyObject *)reading.arrays[k]);
    if (handle)
        return with_views(handle, reading.mesh);
    mesh_destroy(reading.mesh);
    return NULL;
}

PyObject *py_mesh_bounds(PyObject *module, PyObject *handle) {
    (void)module;
    const Mesh *mesh = handle_pointer(handle, MESH_HANDLE);
    return mesh ? box_to_python(&mesh->bounds) : NULL;
}
