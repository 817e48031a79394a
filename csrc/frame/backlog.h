/* A patch's shaded fragments that did not arrive from far to near. They wait here until all have
 * been shaded, and are then sorted and blended. */
#pragma once

#include "frame/a_buffer.h"
#include "frame/room.h"

/* One vector of fragments. */
typedef struct {
    vfloat3 color;
    vfloat opacity;
    const Covered *covered; /* in the A-buffer */
    int32_t triangle;
} Waiting;

/* Those over one vector of pixels. */
typedef struct {
    Waiting *first, *end;
} Pile;

/* One worker's. Zeroed, it is empty. */
typedef struct {
    Pile piles[PATCH_VECTORS];
    Room waiting, sort_items;
} Backlog;

/* Makes room for the unsorted vectors of a list. Returns false if the task stops. */
bool backlog_begin(Backlog *backlog, const ABuffer *buffer, const PatchList *list, Task *task,
                   Arena *arena) PER_ISA(backlog_begin);

INLINE void backlog_add(Backlog *backlog, Waiting waiting) {
    *backlog->piles[tile_to_patch(waiting.covered->vector)].end++ = waiting;
}

/* The patch must have all of its samples. */
void backlog_blend(Backlog *backlog, const ABuffer *buffer, const Patch *patch, Task *task,
                   Arena *arena) PER_ISA(backlog_blend);
