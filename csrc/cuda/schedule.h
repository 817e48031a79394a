/* How a staged frame's layers take turns, and where its grabs come between them. */
#pragma once

#include "device/jobs.h"
#include "frame/grabs.h"

typedef struct {
    DrawOrder order;
    uint32_t turn_count;
    Turn *turns;
    GrabList grabs;
} Schedule;

/* Fills a zeroed schedule, for draws of which some are layers. Returns false if the task stops. */
bool schedule_turns(Schedule *schedule, const Scene *scene, const Draw *draws, Task *task,
                    Arena *arena) PER_ISA(schedule_turns);
