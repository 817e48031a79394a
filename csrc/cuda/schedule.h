/* How a staged frame's layers take turns, and where its grabs come between them. */
#pragma once

#include "device/jobs.h"
#include "frame/draw_order.h"

/* The draws between two grabs. */
typedef struct {
    uint32_t name_count; /* of the grabs before it */
    uint32_t fills;      /* which name's texture is filled after it */
} StagePlan;

typedef struct {
    DrawOrder order;
    uint32_t turn_count, grab_count, name_count;
    Turn *turns;
    StagePlan *stages; /* one more than there are grabs */
    Screen *names;     /* of the grabs; they have no textures */
} Schedule;

/* Fills a zeroed schedule, for draws of which some are layers. Returns false if the task stops. */
bool schedule_turns(Schedule *schedule, const Scene *scene, const Draw *draws, Task *task,
                    Arena *arena) PER_ISA(schedule_turns);
