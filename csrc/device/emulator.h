/* A stand-in for CUDA's driver that runs the GPU's kernels on the host, one thread after another.
 * With it, the whole back end is tested where there is no GPU. It is far too slow to draw with. */
#pragma once

#include <stdint.h>

#include "platform/cuda_driver.h"

extern const CudaDriver EMULATED_DRIVER;

typedef struct {
    int kernel;        /* a DeviceKernel */
    uint32_t features; /* that it is as if compiled for */
    /* The run_program of its programs' text, if a test has compiled that for the host; or NULL. */
    void *compiled_text;
} EmulatedKernel;

/* What cuLaunchKernel takes for it. */
void *emulated_kernel(EmulatedKernel kernel);

/* Sets the bytes of memory that the emulated GPU has, and returns how many are in use. */
size_t emulator_set_memory(size_t size);
