#include "device/emulator.h"

/* A kernel's handle is the address of this, so a thread launches the kernel that it found last. */
static _Thread_local EmulatedKernel launched;

/* A kernel that is launched without a feature must do without it here too. */
#define FEATURES (launched.features & ~FEATURE_POLLING)

#include "device/kernels.h"

#include "device/emulated_programs.h"

void *emulated_kernel(EmulatedKernel kernel) { return launched = kernel, &launched; }

typedef void CompiledText(Interpreter *vm, Fragments *f, Site site, bool is_setup);

static void run_program(Interpreter *vm, Fragments *f, Site site, bool is_setup) {
    if (launched.compiled_text)
        ((CompiledText *)launched.compiled_text)(vm, f, site, is_setup);
    else
        emulate_program(vm, f, is_setup);
}

static atomic_size_t memory_size = SIZE_MAX, memory_used;

size_t emulator_set_memory(size_t size) {
    memory_size = size;
    return memory_used;
}

/* Each allocation starts with its size. The rest is filled, so that reading it early shows. */
static int allocate(void **memory, size_t size) {
    size_t *header = memory_used + size <= memory_size ? memory_allocate(CACHE_LINE + size) : NULL;
    if (!header)
        return CUDA_OUT_OF_MEMORY;
    memory_used += *header = size;
    *memory = memset((char *)header + CACHE_LINE, 0x7E, size);
    return CUDA_SUCCESS;
}

static int release(void *memory) {
    size_t *header = (size_t *)((char *)memory - CACHE_LINE);
    memory_used -= *header;
    memory_free(header);
    return CUDA_SUCCESS;
}

static int allocate_host(void **memory, size_t size) {
    return (*memory = memory_allocate(size)) ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY;
}

static int release_host(void *memory) {
    memory_free(memory);
    return CUDA_SUCCESS;
}

static int copy(void *to, const void *from, size_t size, void *stream) {
    (void)stream;
    memcpy(to, from, size);
    return CUDA_SUCCESS;
}

static int fill(void *memory, unsigned word, size_t count, void *stream) {
    (void)stream;
    for (size_t k = 0; k < count; k++)
        ((uint32_t *)memory)[k] = word;
    return CUDA_SUCCESS;
}

#define RUN_KERNEL(constant, function, job)                                                        \
    case constant:                                                                                 \
        function(argument, thread);                                                                \
        break;

static void run_thread(DeviceKernel kernel, const void *argument, Thread thread) {
    switch (kernel) {
        DEVICE_KERNELS(RUN_KERNEL)
    default:
        break;
    }
}

/* Threads run last to first, so that an answer which leans on the order of faces comes out wrong.
 */
static int launch(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                  unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,
                  void **arguments, void **extra) {
    (void)block_z, (void)shared_bytes, (void)stream, (void)extra;
    const DeviceKernel which = ((const EmulatedKernel *)kernel)->kernel;
    for (uint32_t z = grid_z; z-- > 0;)
        for (uint32_t y = grid_y * block_y; y-- > 0;)
            for (uint32_t x = grid_x * block_x; x-- > 0;)
                run_thread(which, arguments[0], (Thread){x, y, z});
    return CUDA_SUCCESS;
}

/* Work is done as it is asked for, so contexts, streams and events have nothing to do. */
static int use_handle(void *handle) { return (void)handle, CUDA_SUCCESS; }
static int get_handle(void **handle) { return *handle = &memory_used, CUDA_SUCCESS; }
static int create_handle(void **handle, unsigned flags) { return (void)flags, get_handle(handle); }
static int record(void *event, void *stream) { return (void)stream, use_handle(event); }
static int await(void *stream, void *event, unsigned flags) {
    return (void)flags, record(event, stream);
}
static int explain(int error, const char **text) {
    return (void)error, *text = "emulated", CUDA_SUCCESS;
}

const CudaDriver EMULATED_DRIVER = {
    .cuGetErrorString = explain,
    .cuCtxPushCurrent = use_handle,
    .cuCtxPopCurrent = get_handle,
    .cuMemAlloc = allocate,
    .cuMemFree = release,
    .cuMemAllocHost = allocate_host,
    .cuMemFreeHost = release_host,
    .cuMemcpyHtoDAsync = copy,
    .cuMemcpyDtoHAsync = copy,
    .cuMemsetD32Async = fill,
    .cuStreamCreate = create_handle,
    .cuStreamWaitEvent = await,
    .cuStreamQuery = use_handle,
    .cuStreamSynchronize = use_handle,
    .cuEventCreate = create_handle,
    .cuEventRecord = record,
    .cuEventQuery = use_handle,
    .cuLaunchKernel = launch,
};
