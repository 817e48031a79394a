/* Reads the (name, array) pairs that a render fills. */
#include "binding/binding.h"

/* A layered buffer has an image for each light or for each pass. */
typedef enum { ONE_IMAGE, BASE_PASS_ONLY, BY_LIGHT, BY_PASS } Layers;

typedef struct {
    const char *name;
    OutputKind kind;
    int channels;
    uint32_t terms;
    Layers layers;
    Lobes lobes;
} Buffer;

static const Buffer BUFFERS[] = {
    {"color", OUTPUT_COLOR, 3, TERMS_ALL},
    {"rgba", OUTPUT_RGBA, 4, TERMS_ALL},
    {"alpha", OUTPUT_ALPHA, 1},
    {"depth", OUTPUT_DEPTH, 1},
    {"normal", OUTPUT_NORMAL, 3},
    {"position", OUTPUT_POSITION, 3},
    {"barycentrics", OUTPUT_BARYCENTRICS, 3},
    {"uv", OUTPUT_UV, 2},
    {"albedo", OUTPUT_ALBEDO, 3},
    {"object_id", OUTPUT_OBJECT_ID, 1},
    {"face_id", OUTPUT_FACE_ID, 1},
    {"add_passes", OUTPUT_ADD_PASSES, 1},
    {"background", OUTPUT_COLOR, 3, TERM_BACKGROUND},
    {"emission", OUTPUT_COLOR, 3, TERM_EMISSION},
    {"ambient", OUTPUT_COLOR, 3, TERM_AMBIENT},
    {"light_probe", OUTPUT_COLOR, 3, TERM_LIGHT_PROBE},
    {"lightmap", OUTPUT_COLOR, 3, TERM_LIGHTMAP},
    {"reflection", OUTPUT_COLOR, 3, TERM_REFLECTION},
    {"main", OUTPUT_COLOR, 3, TERM_MAIN},
    {"add", OUTPUT_COLOR, 3, TERM_ADD},
    {"vertex", OUTPUT_COLOR, 3, TERM_VERTEX},
    {"sh", OUTPUT_COLOR, 3, TERM_SH},
    {"unlit", OUTPUT_COLOR, 3, TERMS_ALL & ~TERMS_OF_LIGHTS},
    {"diffuse", OUTPUT_COLOR, 3, TERMS_OF_DIFFUSE, .lobes = LOBE_DIFFUSE},
    {"specular", OUTPUT_COLOR, 3, TERMS_OF_SPECULAR, .lobes = LOBE_SPECULAR},
    {"unsplit", OUTPUT_COLOR, 3, TERMS_OF_DIFFUSE | TERMS_OF_SPECULAR, .lobes = LOBES_UNSPLIT},
    {"lights", OUTPUT_COLOR, 3, TERMS_OF_LIGHTS, BY_LIGHT},
    {"passes", OUTPUT_COLOR, 3, TERMS_ALL & ~TERM_BACKGROUND, BY_PASS},
    {"depth_complexity", OUTPUT_DEPTH_COMPLEXITY, 1, .layers = BASE_PASS_ONLY},
    {"overdraw", OUTPUT_FRAGMENTS, 1, .layers = BASE_PASS_ONLY},
    {"fragments", OUTPUT_FRAGMENTS, 1},
    {"pass_fragments", OUTPUT_FRAGMENTS, 1, .layers = BY_PASS},
    {"lights_reaching", OUTPUT_LIGHTS_REACHING, 1},
};

/* A buffer's first image, and how many there are. */
typedef struct {
    Output output;
    Layers layers;
    size_t layer_count, image_size;
} Request;

static const Buffer *find_buffer(const char *name) {
    for (size_t k = 0; k < COUNT_OF(BUFFERS); k++)
        if (strcmp(BUFFERS[k].name, name) == 0)
            return &BUFFERS[k];
    PyErr_Format(PyExc_ValueError, "there is no buffer named '%s'", name);
    return NULL;
}

static bool read_array(PyObject *value, bool has_gpu, OutputArray *out) {
    if (has_gpu && PyCapsule_CheckExact(value))
        return read_tensor(value, out);
    if (!PyArray_Check(value)) {
        PyErr_Format(PyExc_TypeError, "an output must be an array, got %R",
                     (PyObject *)Py_TYPE(value));
        return false;
    }
    PyArrayObject *array = (PyArrayObject *)value;
    *out = (OutputArray){PyArray_DATA(array), (size_t)PyArray_NBYTES(array), PyArray_TYPE(array),
                         PyArray_ISCARRAY(array)};
    return true;
}

static bool read_request(PyObject *pair, const Frames *frames, bool has_gpu, Request *request) {
    const char *name;
    PyObject *value;
    OutputArray array;
    const Buffer *buffer;
    if (!check_tuple("an output", pair) || !PyArg_ParseTuple(pair, "sO", &name, &value) ||
        !read_array(value, has_gpu, &array) || !(buffer = find_buffer(name)))
        return false;
    const Camera *camera = &frames->scenes->camera;
    Output output = {
        buffer->kind,
        {buffer->terms, EVERY, buffer->layers == BASE_PASS_ONLY ? 0 : EVERY, buffer->lobes},
        buffer->channels,
        .is_uint8 = buffer->kind <= OUTPUT_RGBA && array.type == NPY_UINT8,
        .is_on_device = array.is_on_device,
        .pixels = array.data};
    size_t image_size =
        (size_t)camera->width * camera->height * output.channels * (output.is_uint8 ? 1 : 4);
    const size_t size = array.size;
    size_t layer_count =
        buffer->layers < BY_LIGHT ? 1 : MIN(size / image_size / frames->count, MAX_LIGHTS + 1);
    output.scene_step = layer_count * image_size;
    *request = (Request){output, buffer->layers, layer_count, image_size};

    int type = output.is_uint8                  ? NPY_UINT8
               : output_holds_integers(&output) ? NPY_INT32
                                                : NPY_FLOAT32;
    bool fits = array.type != NPY_NOTYPE && PyArray_EquivTypenums(array.type, type) &&
                array.is_packed && size % frames->count == 0 &&
                size / frames->count == output.scene_step;
    if (!fits)
        PyErr_Format(PyExc_ValueError, "the array for '%s' has the wrong type, size or layout",
                     name);
    return fits;
}

/* Costs are counted on the CPU, so an array on the GPU has a stand-in until they are done. */
typedef struct Transfer {
    struct Transfer *next;
    char *host, *device;
    size_t size;
} Transfer;

static bool plan_transfer(Output *output, const Frames *frames, Outputs *outputs, Arena *arena) {
    if (!output_is_cost(output) || !output->is_on_device)
        return true;
    const size_t size = output->scene_step * frames->count;
    Transfer *transfer = allocate_or_raise(arena, sizeof *transfer);
    char *host = transfer ? allocate_or_raise(arena, size) : NULL;
    if (!host)
        return false;
    *transfer = (Transfer){outputs->transfers, host, output->pixels, size};
    outputs->transfers = transfer;
    output->pixels = host;
    output->is_on_device = false;
    return true;
}

static void run_transfers(Team team, void *context) {
    const Outputs *outputs = context;
    if (!gpu_begin(outputs->gpu, team.task))
        return;
    const Transfer *transfer = outputs->transfers;
    while (transfer && gpu_write(outputs->gpu, transfer->device, transfer->host, transfer->size))
        transfer = transfer->next;
    gpu_end(outputs->gpu);
}

bool transfer_costs(Outputs *outputs) {
    return !outputs->transfers || call_core(0, run_transfers, outputs);
}

/* Diffuse and specular light alone would show a custom or shader material as black. */
static bool check_lobes(const Request *requests, size_t count, const Frames *frames) {
    uint32_t lobes = 0;
    for (size_t k = 0; k < count; k++)
        lobes |= 1u << requests[k].output.selection.lobes;
    if (!(lobes & (1u << LOBE_DIFFUSE | 1u << LOBE_SPECULAR)) || lobes & 1u << LOBES_UNSPLIT)
        return true;
    for (size_t k = 0; k < (frames->variations ? 1 : frames->count); k++) {
        if (frames->scenes[k].objects->has_programs) {
            PyErr_SetString(PyExc_ValueError,
                            "a custom or shader material does not say which of its light is "
                            "'diffuse' or 'specular'; also capture 'unsplit', which holds it");
            return false;
        }
    }
    return true;
}

/* Appends an output for each image of the requests that are costs, or of those that are not. */
static void list_outputs(const Request *requests, size_t count, bool costs, Outputs *outputs) {
    for (const Request *request = requests; request < requests + count; request++) {
        if (output_is_cost(&request->output) != costs)
            continue;
        for (size_t layer = 0; layer < request->layer_count; layer++) {
            Output *output = &outputs->items[outputs->count++];
            *output = request->output;
            output->pixels += layer * request->image_size;
            if (request->layers == BY_LIGHT)
                output->selection.light = (int)layer;
            else if (request->layers == BY_PASS)
                output->selection.pass = (int)layer;
        }
    }
}

bool read_outputs(PyObject *pairs, const Frames *frames, Outputs *outputs, Arena *arena) {
    const Py_ssize_t count = PyTuple_Size(pairs);
    Request *requests = allocate_or_raise(arena, sizeof *requests * count);
    size_t total = 0;
    for (Py_ssize_t k = 0; requests && k < count; k++) {
        if (!read_request(PyTuple_GetItem(pairs, k), frames, outputs->gpu, &requests[k]) ||
            !plan_transfer(&requests[k].output, frames, outputs, arena))
            return false;
        total += requests[k].layer_count;
    }
    if (!requests || !check_lobes(requests, count, frames))
        return false;
    outputs->items = allocate_or_raise(arena, sizeof(Output) * total);
    if (!outputs->items)
        return false;
    list_outputs(requests, count, false, outputs);
    outputs->cost_count = total - outputs->count;
    list_outputs(requests, count, true, outputs);
    return true;
}
