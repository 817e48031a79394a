/* One call into the core: how it learns that it should stop, and why it did. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "platform/memory.h"

typedef enum {
    TASK_OK,
    TASK_OUT_OF_MEMORY,
    TASK_INTERRUPTED,
    TASK_ENDLESS_LOOP,
    TASK_DEVICE_FAILED
} TaskStatus;

typedef struct {
    atomic_int status;
    atomic_bool lacks_variants; /* of shaders, so the images must be drawn again */
    const char *reason;         /* for the user, or NULL */
    /* Asked every 25 ms or so, only on the thread that called task_begin. May be NULL. */
    bool (*is_interrupted)(void *context);
    void *context;
    uintptr_t caller;
    uint64_t next_poll;
} Task;

void task_begin(Task *task, bool (*is_interrupted)(void *context), void *context);
void task_fail(Task *task, TaskStatus status);

/* Always returns false. `reason` must outlive the task. */
bool task_fail_because(Task *task, TaskStatus status, const char *reason);

/* Long loops call this, from any thread, every few microseconds to milliseconds. Once it has
 * returned true, results are abandoned, so a stage may leave its output incomplete. */
bool task_stopped(Task *task);

/* Allocates from the arena, or from the heap if that is NULL. On failure it stops the task. */
void *task_allocate(Task *task, Arena *arena, size_t size);
