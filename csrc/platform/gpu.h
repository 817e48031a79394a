/* One CUDA device: its streams and its memory. One call uses it at a time, from one thread.
 *
 * Work is only queued. Functions that return false or NULL have stopped the task. */
#pragma once

#include "platform/cuda_driver.h"
#include "platform/gpu_copies.h"
#include "platform/task.h"

/* The host may run this many uploads ahead of the GPU. */
enum { STAGING_BUFFERS = 4 };

/* Device memory that is reused from piece to piece and from call to call. */
/* NOLINTNEXTLINE(readability-enum-initial-value) */
typedef enum {
    SCRATCH_QUEUE,
    SCRATCH_VISIBILITY,
    SCRATCH_SHADOW_MAPS,
    SCRATCH_SUMS,
    SCRATCH_CANVAS,
    SCRATCH_LIST_HEADS,
    SCRATCH_LAYERS,
    SCRATCH_DEPTH_TEXTURES,
    SCRATCH_GRABS,
    SCRATCH_IMAGES, /* two, so that one is drawn while the other is copied out */
    SCRATCH_OTHER_IMAGES,
    SCRATCH_UPLOADS, /* one for each staging buffer */
    SCRATCH_COUNT = SCRATCH_UPLOADS + STAGING_BUFFERS
} Scratch;

typedef struct {
    char *memory;
    size_t capacity;
    void *is_free; /* an event, reached once its contents have been used */
} GpuBuffer;

/* What the size of a GPU decides. Tests make these small. */
typedef struct {
    uint32_t piece_samples; /* in the frames that are drawn at once, unless one has more */
    uint32_t queued_triangles, queued_regions;
    uint32_t warps; /* that keep it busy */
} GpuSizes;

typedef struct Gpu {
    CudaDriver driver;
    void *context, *stream; /* all drawing is queued on that stream */
    GpuSizes sizes;
    /* Compiles a kernel if need be. Returns NULL if the task must stop. */
    void *(*find_kernel)(struct Gpu *gpu, int kernel, uint32_t features);

    unsigned forks; /* that this process had been through when it was opened */
    atomic_bool is_busy;
    Task *task;
    char failure[200];

    bool has_started;
    void *upload_stream, *download_stream, *cancel_stream, *is_sent, *is_drawn;
    uint32_t *is_cancelled;     /* on the device; kernels return at once while it is set */
    uint32_t *has_endless_loop; /* pinned; a kernel sets this, and that, to fail the task */
    GpuBuffer scratch[SCRATCH_COUNT], staging[STAGING_BUFFERS], answer;
    unsigned uploads, downloads;
    size_t usual_upload; /* so that a new upload seldom has to be written twice */

    struct ListedProgram *programs; /* of the piece in hand; gpu_end frees them */
    size_t program_count;

    GpuCopy *copies;
    atomic_bool copies_are_locked;
    uint64_t piece; /* counts up; a copy that this piece uses is not evicted */
} Gpu;

/* Call once the fields up to `find_kernel` are set and the rest are zero. A Gpu lasts as long as
 * the process. */
void gpu_open(Gpu *gpu);

/* CUDA cannot be used in the child of a process that has used it. */
bool gpu_is_inherited(const Gpu *gpu);

/* Brackets all the calls below. gpu_end waits for the work, or abandons it if the task has stopped.
 */
bool gpu_begin(Gpu *gpu, Task *task);
void gpu_end(Gpu *gpu);

/* Takes a driver's error code. */
bool gpu_check(Gpu *gpu, int error);

/* Evicts copies if it must. */
void *gpu_allocate(Gpu *gpu, size_t size);

/* Growing a buffer loses its contents. */
char *gpu_scratch(Gpu *gpu, Scratch which, size_t size);

/* Pinned memory to write an upload in, and where on the device it will go. */
typedef struct {
    char *host, *device;
    size_t capacity;
} Staging;

/* All work on the last upload must have been queued by now. */
bool gpu_stage(Gpu *gpu, size_t size, Staging *staging);
bool gpu_send(Gpu *gpu, const Staging *staging, size_t size);

/* From pageable memory, which CUDA has read by the time that this returns. */
bool gpu_write(Gpu *gpu, void *to, const void *from, size_t size);

bool gpu_fill(Gpu *gpu, void *memory, uint32_t word, size_t count);

/* Unlike the rest, this waits for the work that is queued. */
bool gpu_read(Gpu *gpu, const uint64_t *word, uint64_t *value);

/* Returns memory for `count` images, which gpu_download then copies out, `step` bytes apart. */
char *gpu_images(Gpu *gpu, size_t count, size_t size);
bool gpu_download(Gpu *gpu, char *to, size_t step, size_t count, size_t size);

/* `threads` and `block` count threads along x, y and z, and along x and y. */
bool gpu_launch(Gpu *gpu, int kernel, uint32_t features, const uint32_t threads[3],
                const uint32_t block[2], void *job);
