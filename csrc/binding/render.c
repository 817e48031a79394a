/* render(scenes, variations, outputs, gpu), frame_bounds(scenes, variations) and classify(scene) */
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

static bool render_once(Team team, Gpu *gpu, const Batch *batch) {
    return gpu ? kernels->render_on_gpu(team, gpu, batch) : kernels->render(team, batch);
}

/* Only drawing tells which variants of a shader are needed, so the first time takes two goes. */
static bool render_with_variants(Team team, Gpu *gpu, Batch *batch) {
    bool done = render_once(team, gpu, batch);
    while (done && atomic_exchange(&team.task->lacks_variants, false))
        done =
            call_python(team.task, compile_wanted_variants, batch) && render_once(team, gpu, batch);
    return done;
}

/* The one place that calls a driver. Costs depend on the order of every face, and are counted on
 * the CPU for any device. The outputs then move on to the next chunk's images. */
static bool render_chunk(Team team, const Scene *scenes, size_t first, size_t count,
                         void *context) {
    (void)first;
    const Outputs *outputs = context;
    Batch batch = {scenes, count, outputs->items, outputs->count - outputs->cost_count};
    const Batch costs = {scenes, count, batch.outputs + batch.output_count, outputs->cost_count};
    bool done = !costs.output_count || kernels->render(team, &costs);
    if (done && batch.output_count)
        done = render_with_variants(team, outputs->gpu, &batch);
    for (Output *output = outputs->items; output < outputs->items + outputs->count; output++)
        output->pixels += output->scene_step * count;
    return done;
}

PyObject *py_render(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *scenes, *variations, *pairs;
    Arena *arena;
    Outputs outputs = {0};
    if (!PyArg_ParseTuple(args, "O!OO!O&", &PyTuple_Type, &scenes, &variations, &PyTuple_Type,
                          &pairs, read_gpu, &outputs.gpu) ||
        !(arena = take_arena()))
        return NULL;
    Frames frames;
    bool done = read_frames(scenes, variations, &frames, arena) &&
                read_outputs(pairs, &frames, &outputs, arena) &&
                for_each_chunk(&frames, render_chunk, &outputs, arena) && transfer_costs(&outputs);
    give_back_arena(arena);
    return done ? Py_NewRef(Py_None) : NULL;
}

static bool note_bounds(Team team, const Scene *scenes, size_t first, size_t count, void *boxes) {
    (void)team;
    for (size_t k = 0; k < count; k++) {
        const Box *bounds = &scenes[k].objects->bounds;
        ((Box *)boxes)[first + k] = box_is_empty(bounds) ? (Box){0} : *bounds;
    }
    return true;
}

PyObject *py_frame_bounds(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *scenes, *variations, *boxes = NULL;
    Arena *arena;
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &scenes, &variations) ||
        !(arena = take_arena()))
        return NULL;
    Frames frames;
    if (read_frames(scenes, variations, &frames, arena))
        boxes = PyArray_SimpleNew(3, ((npy_intp[]){(npy_intp)frames.count, 2, 3}), NPY_FLOAT64);
    if (boxes && !for_each_chunk(&frames, note_bounds, array_data(boxes), arena))
        Py_CLEAR(boxes);
    give_back_arena(arena);
    return boxes;
}

typedef struct {
    Scene scene;
    TierReport report;
} Classifying;

static PyObject *new_report(Classifying *work) {
    static const struct {
        int dimensions, type;
    } ARRAYS[] = {{3, NPY_FLOAT32}, {2, NPY_FLOAT32}, {2, NPY_INT32},
                  {2, NPY_UINT8},   {1, NPY_INT32},   {1, NPY_UINT8}};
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
        work->report = (TierReport){data[0], data[1], data[2], data[3], data[4], data[5]};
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
