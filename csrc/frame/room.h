/* An array that one worker uses again and again, at whatever size it then needs. */
#pragma once

#include "platform/compiler.h"
#include "platform/task.h"

/* Zeroed, it is empty. */
typedef struct {
    void *memory;
    size_t size;
} Room;

/* Growing loses the contents, and at least doubles the size, since an arena takes nothing back.
 * Returns the memory, or NULL if the task stops. */
static inline void *room_for(Room *room, size_t size, Task *task, Arena *arena) {
    if (!room->memory || size > room->size) {
        room->size = MAX(size, 2 * room->size);
        room->memory = task_allocate(task, arena, room->size);
    }
    return room->memory;
}
