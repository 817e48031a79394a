/* open_gpu(driver, context, stream, sizes, find_kernel) -> handle, and what Python needs to supply
 * those. */
#include "binding/binding.h"

#include "device/emulator.h"
#include "device/program_list.h"
#include "platform/cpu.h"
#include "platform/hash.h"

#define GPU_HANDLE "lightpass.gpu"
#define EACH_NAME(name, parameters) #name " "
#define KERNEL_NAME(constant, function, job) #function,
#define SITE_NAME(constant) #constant,

typedef struct {
    uint64_t key;
    void *address;
} FoundKernel;

typedef struct {
    Gpu gpu;
    PyObject *find_kernel;    /* (name, features, programs) -> (address, whether it is new) */
    FoundKernel recent[1024]; /* so that a launch seldom needs Python */
} OpenGpu;

/* Returns a list of (site, fingerprint, code, setup_count, results), or NULL. */
static PyObject *describe_programs(const Gpu *gpu, int kernel, uint32_t features) {
    static const char *const SITES[SITE_COUNT] = {PROGRAM_SITES(SITE_NAME)};
    PyObject *list = PyList_New(0);
    for (size_t k = 0; list && k < gpu->program_count; k++) {
        if (!kernel_holds(kernel, features, gpu->programs, k))
            continue;
        const Program *program = gpu->programs[k].program;
        PyObject *item = Py_BuildValue(
            "sKy#Iy#", SITES[gpu->programs[k].site], (unsigned long long)program->fingerprint,
            program->instructions, (Py_ssize_t)(sizeof(Instruction) * program->counts.instructions),
            program->setup_count, program->results, (Py_ssize_t)sizeof program->results);
        if (!item || PyList_Append(list, item) < 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

static uint64_t kernel_key(const Gpu *gpu, int kernel, uint32_t features) {
    uint64_t key = hash_word(0, (uint64_t)kernel << 32 | features);
    for (size_t k = 0; features & FEATURE_PROGRAMS && k < gpu->program_count; k++)
        if (kernel_holds(kernel, features, gpu->programs, k))
            key = hash_word(hash_word(key, gpu->programs[k].site), gpu->programs[k].fingerprint);
    return key;
}

static void *find_compiled_kernel(Gpu *gpu, int kernel, uint32_t features) {
    static const char *const NAMES[KERNEL_COUNT] = {DEVICE_KERNELS(KERNEL_NAME)};
    OpenGpu *open = (OpenGpu *)gpu;
    const uint64_t key = kernel_key(gpu, kernel, features);
    FoundKernel *found = &open->recent[key % COUNT_OF(open->recent)];
    if (found->address && found->key == key)
        return found->address;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *answer = PyObject_CallFunction(open->find_kernel, "sIN", NAMES[kernel], features,
                                             describe_programs(gpu, kernel, features));
    unsigned long long address = 0;
    int is_new = true;
    const bool is_found = answer && PyArg_Parse(answer, "(Kp)", &address, &is_new);
    if (is_new) /* another may have been unloaded to make way */
        memset(open->recent, 0, sizeof open->recent);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): Python has it as a number */
    *found = (FoundKernel){key, is_found ? (void *)(uintptr_t)address : NULL};
    Py_XDECREF(answer);
    PyGILState_Release(state);
    cpu_standard_floats();
    return found->address;
}

/* The emulator's `find_kernel`, if it has one, compiles only the programs' text, for the host. */
static void *find_emulated_kernel(Gpu *gpu, int kernel, uint32_t features) {
    const bool has_text = ((OpenGpu *)gpu)->find_kernel && features & FEATURE_PROGRAMS;
    void *text = has_text ? find_compiled_kernel(gpu, kernel, features) : NULL;
    return text || !has_text ? emulated_kernel((EmulatedKernel){kernel, features, text}) : NULL;
}

static int read_sizes(PyObject *value, void *out) {
    GpuSizes *sizes = out;
    if (!PyArg_Parse(value, "(IIII)", &sizes->piece_samples, &sizes->queued_triangles,
                     &sizes->queued_regions, &sizes->warps))
        return 0;
    const uint32_t block_warps = BLOCK_THREADS / WARP_SIZE;
    sizes->warps =
        (uint32_t)ceil_divide(MIN(MAX(sizes->warps, 1), 1u << 20), block_warps) * block_warps;
    return check_choice("queued_triangles", (int)sizes->queued_triangles, 1 << 23) &&
           check_choice("queued_regions", (int)sizes->queued_regions, 1 << 30);
}

/* The values that have copies on a GPU point to it, so it is never freed. */
static PyObject *keep_open(const Gpu *gpu, PyObject *find_kernel) {
    OpenGpu *open = allocate_or_raise(NULL, sizeof *open);
    PyObject *handle = open ? handle_create(open, GPU_HANDLE, NULL, NULL) : NULL;
    if (!handle) {
        memory_free(open);
        return NULL;
    }
    *open = (OpenGpu){*gpu, Py_XNewRef(find_kernel)};
    gpu_open(&open->gpu);
    return handle;
}

/* `driver` holds the addresses of the functions that CUDA_FUNCTIONS names, which must be real. */
PyObject *py_open_gpu(PyObject *module, PyObject *args) {
    (void)module;
    Gpu gpu = {.find_kernel = find_compiled_kernel};
    const char *driver;
    Py_ssize_t size;
    PyObject *context, *stream, *find_kernel;
    if (!PyArg_ParseTuple(args, "y#OOO&O", &driver, &size, &context, &stream, read_sizes,
                          &gpu.sizes, &find_kernel))
        return NULL;
    if (size != sizeof gpu.driver)
        return PyErr_Format(PyExc_ValueError, "expected an address for each of CUDA_FUNCTIONS");
    memcpy(&gpu.driver, driver, sizeof gpu.driver);
    gpu.context = PyLong_AsVoidPtr(context);
    gpu.stream = PyLong_AsVoidPtr(stream);
    return PyErr_Occurred() ? NULL : keep_open(&gpu, find_kernel);
}

/* open_emulator(sizes[, find_kernel]) -> handle */
PyObject *py_open_emulator(PyObject *module, PyObject *args) {
    (void)module;
    Gpu gpu = {EMULATED_DRIVER, .find_kernel = find_emulated_kernel};
    PyObject *find_kernel = NULL;
    return PyArg_ParseTuple(args, "O&|O", read_sizes, &gpu.sizes, &find_kernel)
               ? keep_open(&gpu, find_kernel)
               : NULL;
}

PyObject *py_set_emulated_memory(PyObject *module, PyObject *argument) {
    (void)module;
    const size_t size = PyLong_AsSize_t(argument);
    return PyErr_Occurred() ? NULL : PyLong_FromSize_t(emulator_set_memory(size));
}

int read_gpu(PyObject *handle, void *gpu) {
    *(Gpu **)gpu = NULL;
    return handle == Py_None || (*(Gpu **)gpu = handle_pointer(handle, GPU_HANDLE));
}

/* setup.py writes these: each file's name and then its text, all ended by zeros. */
extern const unsigned char DEVICE_SOURCES[];
extern const size_t DEVICE_SOURCES_SIZE;

/* cuda_needs() -> ("cuMemAlloc ...", the kernels' sources) */
PyObject *py_cuda_needs(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return Py_BuildValue("sy#", CUDA_FUNCTIONS(EACH_NAME), DEVICE_SOURCES,
                         (Py_ssize_t)DEVICE_SOURCES_SIZE);
}
