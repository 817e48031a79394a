/* objects(((mesh, material, matrix, layer, casts, receives, lightmap), ...)) -> handle */
#include "binding/binding.h"

static bool read_object(PyObject *packed, Object *object) {
    PyObject *mesh, *material;
    int casts, receives;
    if (!check_tuple("an object", packed) ||
        !PyArg_ParseTuple(packed, "OOO&ippO&", &mesh, &material, read_affine,
                          &object->world_from_object, &object->layer, &casts, &receives,
                          read_sampler, &object->lightmap))
        return false;
    object->casts_shadows = casts;
    object->receives_shadows = receives;
    return check_choice("layer", object->layer, 32) &&
           (object->mesh = handle_pointer(mesh, MESH_HANDLE)) &&
           (object->material = handle_pointer(material, MATERIAL_HANDLE));
}

/* Farther out, the squares of distances overflow float32, and depths and colours become NaN. */
static bool check_reach(const Objects *objects) {
    for (uint32_t k = 0; k < objects->count; k++) {
        const Box *box = &objects->items[k].bounds;
        for (int axis = 0; axis < 3; axis++) {
            if (box->low[axis] < -1e18 || box->high[axis] > 1e18) {
                PyErr_Format(PyExc_ValueError,
                             "objects must lie within 1e18 of the origin, but object %u has "
                             "vertices beyond",
                             k);
                return false;
            }
        }
    }
    return true;
}

static bool read_objects(PyObject *packed, Objects *objects) {
    for (uint32_t k = 0; k < objects->count; k++)
        if (!read_object(PyTuple_GetItem(packed, k), &objects->items[k]))
            return false;
    if (objects_finish(objects))
        return check_reach(objects);
    PyErr_Format(PyExc_ValueError, "objects must have fewer than %d triangles in all, got more",
                 NO_TRIANGLE);
    return false;
}

static void destroy(PyObject *handle) { memory_free(handle_release(handle)); }

PyObject *py_objects(PyObject *module, PyObject *packed) {
    (void)module;
    if (!check_tuple("objects", packed))
        return NULL;
    Objects *objects =
        PyTuple_Size(packed) < NO_TRIANGLE ? objects_create((uint32_t)PyTuple_Size(packed)) : NULL;
    if (!objects)
        return PyErr_NoMemory();
    PyObject *handle = read_objects(packed, objects)
                           ? handle_create(objects, OBJECTS_HANDLE, destroy, packed)
                           : NULL;
    if (!handle)
        memory_free(objects);
    return handle;
}

PyObject *py_objects_bounds(PyObject *module, PyObject *handle) {
    (void)module;
    const Objects *objects = handle_pointer(handle, OBJECTS_HANDLE);
    return objects ? box_to_python(&objects->bounds) : NULL;
}
