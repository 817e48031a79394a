/* objects(looks, matrices) -> handle. A look is the fields of an object, but for its transform. */
#include "binding/binding.h"

static int read_mesh(PyObject *handle, void *mesh) {
    return (*(Mesh **)mesh = handle_pointer(handle, MESH_HANDLE)) != NULL;
}

static int read_material(PyObject *handle, void *material) {
    return (*(const Material **)material = handle_pointer(handle, MATERIAL_HANDLE)) != NULL;
}

static const Field FIELDS[] = {
    FIELD("mesh", read_mesh, Object, mesh),
    FIELD("mesh_origin", read_point, Object, mesh_origin),
    FIELD("material", read_material, Object, material),
    FIELD("layer", read_int, Object, layer),
    FIELD("cast_shadows", read_flag, Object, casts_shadows),
    FIELD("receive_shadows", read_flag, Object, receives_shadows),
    FIELD("lightmap", read_sampler, Object, lightmap),
};

static bool read_look(PyObject *pairs, Object *object) {
    if (!read_fields(pairs, FIELDS, COUNT_OF(FIELDS), object))
        return false;
    if (!object->mesh || !object->material)
        PyErr_SetString(PyExc_TypeError, "an object needs a mesh and a material");
    return object->mesh && object->material && check_choice("layer", object->layer, 32);
}

static bool refuse_reach(uint32_t object) {
    PyErr_Format(PyExc_ValueError,
                 "objects must lie within 1e18 of the origin, but object %u has vertices beyond",
                 object);
    return false;
}

/* Instances come with the very same tuple, which is read once. */
static bool read_item(PyObject *looks, PyObject *matrices, uint32_t index, Object *object) {
    PyObject *look = PyTuple_GetItem(looks, index);
    Affine transform;
    if (index > 0 && look == PyTuple_GetItem(looks, index - 1))
        *object = object[-1];
    else if (!read_look(look, object))
        return false;
    if (!read_affine(PyTuple_GetItem(matrices, index), &transform))
        return false;
    object_place(object, &transform);
    return true;
}

static bool read_objects(PyObject *looks, PyObject *matrices, Objects *objects) {
    for (uint32_t k = 0; k < objects->count; k++)
        if (!read_item(looks, matrices, k, &objects->items[k]))
            return false;
    if (objects_finish(objects)) {
        uint32_t stray = objects_first_out_of_reach(objects);
        return stray == objects->count || refuse_reach(stray);
    }
    PyErr_Format(PyExc_ValueError, "objects must have fewer than %d triangles in all, got more",
                 NO_TRIANGLE);
    return false;
}

PyObject *py_objects(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *looks, *matrices;
    if (!PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &looks, &PyTuple_Type, &matrices))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(looks);
    if (PyTuple_Size(matrices) != count)
        return PyErr_Format(PyExc_ValueError, "expected a matrix for each object");
    Objects *objects = count < NO_TRIANGLE ? objects_create((uint32_t)count) : NULL;
    if (!objects)
        return PyErr_NoMemory();
    PyObject *handle = read_objects(looks, matrices, objects)
                           ? handle_create(objects, OBJECTS_HANDLE, handle_free, looks)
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
