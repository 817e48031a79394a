/* render(scenes, outputs) and classify(scene) */
#include "binding/binding.h"

#include "platform/shelf.h"

/* Even the arguments are read into memory that is reused. */
static Shelf spare_arenas;

static Arena *take_arena(void) {
    Arena *arena = shelf_take(&spare_arenas);
    if (!arena && (arena = allocate_or_raise(NULL, sizeof *arena)))
        *arena = (Arena){0};
    return arena;
}

static void give_back_arena(Arena *arena) {
    arena_trim(arena);
    if (shelf_put(&spare_arenas, arena))
        return;
    arena_free(arena);
    memory_free(arena);
}

static bool read_scenes(PyObject *packed, Batch *batch, Arena *arena) {
    batch->scene_count = (size_t)PyTuple_Size(packed);
    Scene *scenes = allocate_or_raise(arena, sizeof *scenes * batch->scene_count);
    batch->scenes = scenes;
    bool is_uniform = batch->scene_count > 0;
    for (size_t k = 0; scenes && k < batch->scene_count; k++) {
        if (!read_scene(PyTuple_GetItem(packed, (Py_ssize_t)k), &scenes[k], arena))
            return false;
        is_uniform &= scenes[k].camera.width == scenes[0].camera.width &&
                      scenes[k].camera.height == scenes[0].camera.height;
    }
    if (scenes && !is_uniform)
        PyErr_SetString(PyExc_ValueError, "expected one or more scenes of one size");
    return scenes && is_uniform;
}

static void render(Team team, void *batch) { kernels->render(team, batch); }

PyObject *py_render(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *scenes, *outputs;
    Arena *arena;
    if (!PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &scenes, &PyTuple_Type, &outputs) ||
        !(arena = take_arena()))
        return NULL;
    Batch batch = {0};
    bool done = read_scenes(scenes, &batch, arena) && read_outputs(outputs, &batch, arena) &&
                call_core(0, render, &batch);
    give_back_arena(arena);
    return done ? Py_NewRef(Py_None) : NULL;
}

typedef struct {
    Scene scene;
    TierReport report;
} Classifying;

static PyObject *new_report(Classifying *work) {
    static const struct {
        int dimensions, type;
    } ARRAYS[] = {
        {3, NPY_FLOAT32}, {2, NPY_FLOAT32}, {2, NPY_INT32}, {2, NPY_UINT8}, {1, NPY_BOOL}};
    npy_intp shape[] = {work->scene.objects->count, work->scene.light_count, 4};
    void *data[COUNT_OF(ARRAYS)];
    PyObject *arrays = PyTuple_New(COUNT_OF(ARRAYS));
    for (size_t k = 0; arrays && k < COUNT_OF(ARRAYS); k++) {
        PyObject *array = PyArray_ZEROS(ARRAYS[k].dimensions, shape, ARRAYS[k].type, 0);
        if (!array || PyTuple_SetItem(arrays, (Py_ssize_t)k, array) < 0)
            Py_CLEAR(arrays);
        else
            data[k] = PyArray_DATA((PyArrayObject *)array);
    }
    if (arrays)
        work->report = (TierReport){data[0], data[1], data[2], data[3], data[4]};
    return arrays;
}

static void classify(Team team, void *context) {
    const Classifying *work = context;
    kernels->report_tiers(team, &work->scene, &work->report);
}

PyObject *py_classify(PyObject *module, PyObject *packed) {
    (void)module;
    Arena *arena = take_arena();
    if (!arena)
        return NULL;
    Classifying work;
    PyObject *arrays = read_scene(packed, &work.scene, arena) ? new_report(&work) : NULL;
    if (arrays && !call_core(0, classify, &work))
        Py_CLEAR(arrays);
    give_back_arena(arena);
    return arrays;
}
