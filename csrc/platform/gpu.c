#include "platform/gpu.h"

#include <stdio.h>
#include <string.h>

#include "platform/compiler.h"
#include "platform/cpu.h"
#include "platform/system.h"

enum {
    LEAST_BUFFER = 1 << 16,
    MOST_BYTES_KEPT = 1 << 28,  /* in one buffer, between calls */
    LEAST_SENT_ASIDE = 1 << 17, /* on a stream of its own, while kernels run */
    MOST_USUAL_UPLOAD = 1 << 24,
    SPINS_BEFORE_YIELDING = 1 << 12,
};

static unsigned forks;

static void count_fork(void) { forks++; }

void gpu_open(Gpu *gpu) {
    static atomic_bool counts_forks;
    if (!atomic_exchange(&counts_forks, true))
        system_on_fork_child(count_fork);
    gpu->forks = forks;
}

bool gpu_is_inherited(const Gpu *gpu) { return gpu->forks != forks; }

bool gpu_check(Gpu *gpu, int error) {
    if (error == CUDA_SUCCESS)
        return true;
    if (error == CUDA_OUT_OF_MEMORY)
        return task_fail_because(gpu->task, TASK_OUT_OF_MEMORY,
                                 "the GPU has too little free memory for this frame");
    const char *text = "unknown error";
    gpu->driver.cuGetErrorString(error, &text);
    if (gpu->task->status == TASK_OK)
        (void)snprintf(gpu->failure, sizeof gpu->failure, "CUDA failed with error %d: %s", error,
                       text);
    return task_fail_because(gpu->task, TASK_DEVICE_FAILED, gpu->failure);
}

/* Polls, where the driver would block, so that Ctrl-C is heard. */
static bool wait_for(Gpu *gpu, int (*query)(void *), void *handle) {
    int state;
    for (unsigned spins = 0; (state = query(handle)) == CUDA_NOT_READY; spins++) {
        if (task_stopped(gpu->task))
            return false;
        (spins < SPINS_BEFORE_YIELDING ? cpu_relax : system_yield)();
    }
    if (gpu->has_started && *(volatile uint32_t *)gpu->has_endless_loop)
        return task_fail_because(gpu->task, TASK_ENDLESS_LOOP, NULL);
    return gpu_check(gpu, state);
}

static bool finish_work(Gpu *gpu) {
    return wait_for(gpu, gpu->driver.cuStreamQuery, gpu->stream) &&
           wait_for(gpu, gpu->driver.cuStreamQuery, gpu->download_stream);
}

void *gpu_allocate(Gpu *gpu, size_t size) {
    void *memory = NULL;
    int error = gpu->driver.cuMemAlloc(&memory, size);
    if (error == CUDA_OUT_OF_MEMORY && finish_work(gpu)) {
        gpu_evict_copies(gpu);
        error = gpu->driver.cuMemAlloc(&memory, size);
    }
    return gpu_check(gpu, error) ? memory : NULL;
}

/* These leave alone what an earlier try has made. */
static bool make_stream(Gpu *gpu, void **stream) {
    return *stream || gpu_check(gpu, gpu->driver.cuStreamCreate(stream, CUDA_STREAM_NON_BLOCKING));
}

static bool make_event(Gpu *gpu, void **event) {
    return *event || gpu_check(gpu, gpu->driver.cuEventCreate(event, CUDA_EVENT_DISABLE_TIMING));
}

static bool make_flag(Gpu *gpu, uint32_t **flag) {
    void *memory = *flag;
    if (!memory && !gpu_check(gpu, gpu->driver.cuMemAllocHost(&memory, sizeof **flag)))
        return false;
    *flag = memset(memory, 0, sizeof **flag);
    return true;
}

static bool start(Gpu *gpu) {
    bool is_ready = make_stream(gpu, &gpu->upload_stream) && make_event(gpu, &gpu->is_sent) &&
                    make_stream(gpu, &gpu->download_stream) &&
                    make_stream(gpu, &gpu->cancel_stream) && make_event(gpu, &gpu->is_drawn);
    for (int k = 0; k < STAGING_BUFFERS; k++)
        is_ready = is_ready && make_event(gpu, &gpu->staging[k].is_free);
    for (int k = SCRATCH_IMAGES; k <= SCRATCH_OTHER_IMAGES; k++)
        is_ready = is_ready && make_event(gpu, &gpu->scratch[k].is_free);
    is_ready = is_ready && make_flag(gpu, &gpu->has_endless_loop);
    if (is_ready && !gpu->is_cancelled)
        gpu->is_cancelled = gpu_allocate(gpu, sizeof *gpu->is_cancelled);
    return gpu->has_started = gpu->is_cancelled && gpu_fill(gpu, gpu->is_cancelled, 0, 1);
}

static void leave(Gpu *gpu) {
    void *context;
    gpu->driver.cuCtxPopCurrent(&context);
    gpu->is_busy = false;
}

bool gpu_begin(Gpu *gpu, Task *task) {
    if (gpu_is_inherited(gpu))
        return task_fail_because(task, TASK_DEVICE_FAILED, "CUDA cannot be used after a fork");
    if (atomic_exchange(&gpu->is_busy, true))
        return task_fail_because(task, TASK_DEVICE_FAILED,
                                 "this thread is already drawing on the GPU");
    gpu->task = task;
    if (!gpu_check(gpu, gpu->driver.cuCtxPushCurrent(gpu->context))) {
        gpu->is_busy = false;
        return false;
    }
    if (gpu->has_started || start(gpu))
        return true;
    leave(gpu);
    return false;
}

/* The outputs may be freed once the call returns, so even abandoned work is waited for. */
static void abandon_work(Gpu *gpu) {
    const CudaDriver *driver = &gpu->driver;
    driver->cuMemsetD32Async(gpu->is_cancelled, 1, 1, gpu->cancel_stream);
    driver->cuStreamSynchronize(gpu->cancel_stream);
    driver->cuStreamSynchronize(gpu->upload_stream);
    driver->cuStreamSynchronize(gpu->stream);
    driver->cuStreamSynchronize(gpu->download_stream);
    driver->cuMemsetD32Async(gpu->is_cancelled, 0, 1, gpu->stream);
    *gpu->has_endless_loop = 0;
}

static void empty(GpuBuffer *buffer, int (*release)(void *)) {
    if (buffer->memory)
        release(buffer->memory);
    buffer->memory = NULL;
    buffer->capacity = 0;
}

void gpu_end(Gpu *gpu) {
    if (task_stopped(gpu->task) || !finish_work(gpu))
        abandon_work(gpu);
    const size_t most = gpu->task->status == TASK_OUT_OF_MEMORY ? 0 : MOST_BYTES_KEPT;
    gpu->usual_upload = MIN(gpu->usual_upload, most);
    for (int k = 0; k < SCRATCH_COUNT; k++)
        if (gpu->scratch[k].capacity > most)
            empty(&gpu->scratch[k], gpu->driver.cuMemFree);
    for (int k = 0; k < STAGING_BUFFERS; k++)
        if (gpu->staging[k].capacity > most)
            empty(&gpu->staging[k], gpu->driver.cuMemFreeHost);
    memory_free(gpu->programs);
    gpu->programs = NULL;
    gpu->program_count = 0;
    leave(gpu);
}

/* Room to grow, since the next frame is seldom exactly as large. */
static size_t capacity_for(size_t size) {
    return size > MOST_BYTES_KEPT / 2 ? size : MAX(size + size / 4, LEAST_BUFFER);
}

char *gpu_scratch(Gpu *gpu, Scratch which, size_t size) {
    GpuBuffer *buffer = &gpu->scratch[which];
    if (buffer->memory && size <= buffer->capacity)
        return buffer->memory;
    if (!finish_work(gpu))
        return NULL;
    empty(buffer, gpu->driver.cuMemFree);
    buffer->memory = gpu_allocate(gpu, capacity_for(size));
    buffer->capacity = buffer->memory ? capacity_for(size) : 0;
    return buffer->memory;
}

static bool grow_pinned(Gpu *gpu, GpuBuffer *buffer, size_t size) {
    if (buffer->memory && size <= buffer->capacity)
        return true;
    empty(buffer, gpu->driver.cuMemFreeHost);
    void *memory;
    if (!gpu_check(gpu, gpu->driver.cuMemAllocHost(&memory, capacity_for(size))))
        return false;
    buffer->memory = memory;
    buffer->capacity = capacity_for(size);
    return true;
}

bool gpu_stage(Gpu *gpu, size_t size, Staging *staging) {
    const unsigned turn = gpu->uploads % STAGING_BUFFERS;
    const Scratch which = (Scratch)(SCRATCH_UPLOADS + turn);
    GpuBuffer *pinned = &gpu->staging[turn],
              *last = &gpu->staging[(gpu->uploads - 1) % STAGING_BUFFERS];
    size = MAX(size, gpu->usual_upload);
    if (!gpu_check(gpu, gpu->driver.cuEventRecord(last->is_free, gpu->stream)) ||
        !wait_for(gpu, gpu->driver.cuEventQuery, pinned->is_free) ||
        !grow_pinned(gpu, pinned, size) || !gpu_scratch(gpu, which, size))
        return false;
    *staging = (Staging){pinned->memory, gpu->scratch[which].memory,
                         MIN(pinned->capacity, gpu->scratch[which].capacity)};
    return true;
}

bool gpu_send(Gpu *gpu, const Staging *staging, size_t size) {
    const CudaDriver *driver = &gpu->driver;
    void *stream = size < LEAST_SENT_ASIDE ? gpu->stream : gpu->upload_stream;
    gpu->uploads++;
    gpu->usual_upload = MIN(MAX(gpu->usual_upload, size), MOST_USUAL_UPLOAD);
    return gpu_check(gpu,
                     driver->cuMemcpyHtoDAsync(staging->device, staging->host, size, stream)) &&
           (stream == gpu->stream ||
            (gpu_check(gpu, driver->cuEventRecord(gpu->is_sent, stream)) &&
             gpu_check(gpu, driver->cuStreamWaitEvent(gpu->stream, gpu->is_sent, 0))));
}

bool gpu_write(Gpu *gpu, void *to, const void *from, size_t size) {
    return size == 0 || gpu_check(gpu, gpu->driver.cuMemcpyHtoDAsync(to, from, size, gpu->stream));
}

bool gpu_fill(Gpu *gpu, void *memory, uint32_t word, size_t count) {
    return gpu_check(gpu, gpu->driver.cuMemsetD32Async(memory, word, count, gpu->stream));
}

bool gpu_read(Gpu *gpu, const uint64_t *word, uint64_t *value) {
    const CudaDriver *driver = &gpu->driver;
    if (!grow_pinned(gpu, &gpu->answer, sizeof *word) ||
        !gpu_check(
            gpu, driver->cuMemcpyDtoHAsync(gpu->answer.memory, word, sizeof *word, gpu->stream)) ||
        !wait_for(gpu, driver->cuStreamQuery, gpu->stream))
        return false;
    memcpy(value, gpu->answer.memory, sizeof *value);
    return true;
}

static Scratch next_images(const Gpu *gpu) {
    return (Scratch)(SCRATCH_IMAGES + gpu->downloads % 2);
}

char *gpu_images(Gpu *gpu, size_t count, size_t size) {
    void *is_free = gpu->scratch[next_images(gpu)].is_free;
    return gpu_check(gpu, gpu->driver.cuStreamWaitEvent(gpu->stream, is_free, 0))
               ? gpu_scratch(gpu, next_images(gpu), count * size)
               : NULL;
}

bool gpu_download(Gpu *gpu, char *to, size_t step, size_t count, size_t size) {
    const CudaDriver *driver = &gpu->driver;
    const GpuBuffer *images = &gpu->scratch[next_images(gpu)];
    void *stream = gpu->download_stream;
    gpu->downloads++;
    if (step == size)
        size *= count, count = 1;
    bool is_queued = gpu_check(gpu, driver->cuEventRecord(gpu->is_drawn, gpu->stream)) &&
                     gpu_check(gpu, driver->cuStreamWaitEvent(stream, gpu->is_drawn, 0));
    for (size_t k = 0; is_queued && k < count; k++)
        is_queued = gpu_check(
            gpu, driver->cuMemcpyDtoHAsync(to + k * step, images->memory + k * size, size, stream));
    return is_queued && gpu_check(gpu, driver->cuEventRecord(images->is_free, stream));
}

bool gpu_launch(Gpu *gpu, int kernel, uint32_t features, const uint32_t threads[3],
                const uint32_t block[2], void *job) {
    if (gpu->task->lacks_variants) /* all will be drawn again, with other kernels */
        return !task_stopped(gpu->task);
    void *function = task_stopped(gpu->task) ? NULL : gpu->find_kernel(gpu, kernel, features);
    if (!function)
        return task_fail_because(gpu->task, TASK_INTERRUPTED, NULL);
    return gpu_check(gpu,
                     gpu->driver.cuLaunchKernel(function, ceil_divide(threads[0], block[0]),
                                                ceil_divide(threads[1], block[1]), threads[2],
                                                block[0], block[1], 1, 0, gpu->stream, &job, NULL));
}
