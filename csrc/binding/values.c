/* Handles, and small values that several files convert. */
#include "binding/binding.h"

#include <math.h>

PyObject *handle_create(void *pointer, const char *kind, PyCapsule_Destructor destructor,
                        PyObject *owners) {
    PyObject *handle = PyCapsule_New(pointer, kind, destructor);
    if (handle)
        PyCapsule_SetContext(handle, Py_XNewRef(owners));
    return handle;
}

void *handle_release(PyObject *handle) {
    Py_XDECREF((PyObject *)PyCapsule_GetContext(handle));
    return PyCapsule_GetPointer(handle, PyCapsule_GetName(handle));
}

void handle_free(PyObject *handle) { memory_free(handle_release(handle)); }

void *handle_pointer(PyObject *handle, const char *kind) {
    if (PyCapsule_IsValid(handle, kind))
        return PyCapsule_GetPointer(handle, kind);
    PyErr_Format(PyExc_TypeError, "expected a %s handle, got %R", kind,
                 (PyObject *)Py_TYPE(handle));
    return NULL;
}

int read_flag(PyObject *value, void *flag) {
    int truth = PyObject_IsTrue(value);
    *(bool *)flag = truth > 0;
    return truth >= 0;
}

int read_int(PyObject *value, void *number) { return PyArg_Parse(value, "i", number); }

int read_float(PyObject *value, void *number) { return PyArg_Parse(value, "f", number); }

int read_object(PyObject *value, void *pointer) {
    *(PyObject **)pointer = value;
    return 1;
}

int read_vector(PyObject *value, void *three_floats) {
    float *out = three_floats;
    return PyArg_Parse(value, "(fff)", &out[0], &out[1], &out[2]);
}

int read_point(PyObject *value, void *three_doubles) {
    double *point = three_doubles;
    return PyArg_Parse(value, "(ddd)", &point[0], &point[1], &point[2]);
}

bool convert_affine(const void *matrix, Affine *affine) {
    memcpy(affine, matrix, sizeof *affine);
    bool is_valid = true;
    for (int k = 0; k < 12; k++)
        is_valid &= fabs(affine->m[k / 4][k % 4]) <= 1e30;
    return is_valid;
}

bool refuse_affine(void) {
    PyErr_SetString(PyExc_ValueError, "expected a finite 4x4 float64 matrix");
    return false;
}

int read_affine(PyObject *matrix, void *affine) {
    size_t count;
    const void *rows = array_rows(matrix, NPY_FLOAT64, sizeof(Matrix), &count);
    return rows && ((count == 1 && convert_affine(rows, affine)) || refuse_affine());
}

bool check_tuple(const char *name, PyObject *value) {
    if (!PyTuple_Check(value))
        PyErr_Format(PyExc_TypeError, "%s must be a tuple, got %R", name,
                     (PyObject *)Py_TYPE(value));
    return PyTuple_Check(value);
}

bool check_choice(const char *name, int value, int count) {
    if (value < 0 || value >= count)
        PyErr_Format(PyExc_ValueError, "%s must be from 0 to %d, got %d", name, count - 1, value);
    return 0 <= value && value < count;
}

void *array_rows(PyObject *value, int type, size_t row_size, size_t *count) {
    PyArrayObject *array = (PyArrayObject *)value;
    if (!PyArray_Check(value) || PyArray_TYPE(array) != type || !PyArray_ISCARRAY_RO(array) ||
        (size_t)PyArray_NBYTES(array) % row_size) {
        PyErr_Format(PyExc_ValueError, "expected a packed array of type %d, in rows of %zu bytes",
                     type, row_size);
        return NULL;
    }
    *count = (size_t)PyArray_NBYTES(array) / row_size;
    return PyArray_DATA(array);
}

PyObject *new_rows(size_t count, size_t width, int type) {
    return PyArray_SimpleNew(2, ((npy_intp[]){(npy_intp)count, (npy_intp)width}), type);
}

PyObject *copied_rows(const void *data, size_t count, size_t width, int type) {
    PyObject *array = new_rows(count, width, type);
    if (array && count)
        memcpy(array_data(array), data, (size_t)PyArray_NBYTES((PyArrayObject *)array));
    return array;
}

PyObject *box_to_python(const Box *box) {
    const Box shown = box_is_empty(box) ? (Box){0} : *box;
    return Py_BuildValue("(ddd)(ddd)", shown.low[0], shown.low[1], shown.low[2], shown.high[0],
                         shown.high[1], shown.high[2]);
}

void *allocate_or_raise(Arena *arena, size_t size) {
    void *memory = arena ? arena_allocate(arena, size) : memory_allocate(size);
    return memory ? memory : PyErr_NoMemory();
}
