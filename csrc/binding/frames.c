/* Reads the frames of a call. */
#include "binding/variations.h"

static bool read_scenes(PyObject *packed, Frames *frames, Arena *arena) {
    frames->count = (size_t)PyTuple_Size(packed);
    Scene *scenes = allocate_or_raise(arena, sizeof *scenes * frames->count);
    frames->scenes = scenes;
    bool is_uniform = frames->count > 0;
    for (size_t k = 0; scenes && k < frames->count; k++) {
        if (PyErr_CheckSignals() < 0 ||
            !read_scene(PyTuple_GetItem(packed, (Py_ssize_t)k), &scenes[k], arena))
            return false;
        is_uniform &= scenes[k].camera.width == scenes[0].camera.width &&
                      scenes[k].camera.height == scenes[0].camera.height;
    }
    if (scenes && !is_uniform)
        PyErr_SetString(PyExc_ValueError, "expected one or more scenes of one size");
    return scenes && is_uniform;
}

/* The data of an array that has `size` bytes for each frame. */
static const void *view_frames(PyObject *array, int type, size_t size, const Frames *frames) {
    size_t total;
    const void *data = array_rows(array, type, 1, &total);
    if (!data || (total % frames->count == 0 && total / frames->count == size))
        return data;
    return PyErr_Format(PyExc_ValueError, "expected %zu bytes for each frame", size);
}

static bool read_shapes(PyObject *packed, const Frames *frames, Shapes *shapes) {
    const Objects *objects = frames->scenes->objects;
    int object;
    PyObject *unsplit, *vertices, *origins, *resting;
    if (!check_tuple("vertices", packed) ||
        !PyArg_ParseTuple(packed, "iOOOpOO&", &object, &unsplit, &vertices, &origins,
                          &shapes->keeps_normals, &resting, read_affine, &shapes->transform) ||
        !check_choice("object", object, (int)objects->count))
        return false;
    shapes->object = (uint32_t)object;
    const Mesh *drawn = objects->items[object].mesh;
    shapes->is_split = unsplit != Py_None;
    if (!(shapes->mesh = shapes->is_split ? handle_pointer(unsplit, MESH_HANDLE) : drawn))
        return false;
    if (shapes->is_split && drawn->vertex_count != 3 * shapes->mesh->face_count) {
        PyErr_SetString(PyExc_ValueError, "expected a vertex for each corner");
        return false;
    }
    shapes->resting = NULL;
    if (resting != Py_None && !(shapes->resting = view_resting_vertices(resting, shapes->mesh)))
        return false;
    shapes->frame_bytes = sizeof(float[3]) * shapes->mesh->vertex_count;
    return (shapes->vertices = view_frames(vertices, NPY_FLOAT32, shapes->frame_bytes, frames)) &&
           (shapes->origins = view_frames(origins, NPY_FLOAT64, sizeof *shapes->origins, frames));
}

static bool read_variations(PyObject *packed, Frames *frames, Arena *arena) {
    PyObject *cameras, *lights, *transforms, *vertices;
    Py_ssize_t count;
    if (!check_tuple("variations", packed) ||
        !PyArg_ParseTuple(packed, "nOOOO!", &count, &cameras, &lights, &transforms, &PyTuple_Type,
                          &vertices))
        return false;
    if (count < 1) {
        PyErr_SetString(PyExc_ValueError, "expected one or more frames");
        return false;
    }
    Variations *v = frames->variations = allocate_or_raise(arena, sizeof *v);
    if (!v)
        return false;
    *v = (Variations){.shapes_count = (size_t)PyTuple_Size(vertices)};
    frames->count = (size_t)count;
    if (!(v->shapes = allocate_or_raise(arena, sizeof *v->shapes * v->shapes_count)))
        return false;
    for (size_t k = 0; k < v->shapes_count; k++)
        if (!read_shapes(PyTuple_GetItem(vertices, (Py_ssize_t)k), frames, &v->shapes[k]))
            return false;
    const size_t pose_bytes = sizeof(Matrix) * frames->scenes->objects->count;
    return (cameras == Py_None || view_camera_rows(cameras, frames->count, &v->cameras)) &&
           (lights == Py_None || view_light_rows(lights, frames->count, &v->lights)) &&
           (transforms == Py_None ||
            (v->transforms = view_frames(transforms, NPY_FLOAT64, pose_bytes, frames)));
}

bool read_frames(PyObject *scenes, PyObject *variations, Frames *frames, Arena *arena) {
    *frames = (Frames){0};
    return read_scenes(scenes, frames, arena) &&
           (variations == Py_None || read_variations(variations, frames, arena));
}
