/* What NVRTC compiles: the kernel that KERNEL names, for the features in FEATURES. */
#include "platform/nvrtc.h"

/* CUDA has its own any, all and saturate. */
namespace lightpass {
#include "device/kernels.h"
}

using lightpass::Thread;

template <typename Job> Job job_of(void (*kernel)(const Job *, Thread));

/* A grid constant is not copied to the stack when a call takes its address. */
#if __CUDA_ARCH__ >= 700
#define GRID_CONSTANT __grid_constant__
#else
#define GRID_CONSTANT
#endif

extern "C" __global__ void __launch_bounds__(lightpass::BLOCK_THREADS, BLOCKS)
    KERNEL(const GRID_CONSTANT decltype(job_of(lightpass::KERNEL)) job) {
    if (!*job.is_cancelled)
        lightpass::KERNEL(&job, Thread{blockIdx.x * blockDim.x + threadIdx.x,
                                       blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z});
}
