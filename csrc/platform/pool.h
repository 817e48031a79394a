/* The one parallel primitive. Its threads start on first use, and start afresh after a fork. */
#pragma once

#include "platform/task.h"

enum { MAX_THREADS = 256 };

/* A task, and the most threads that it may use. */
typedef struct {
    Task *task;
    int threads;
} Team;

/* Limits a team so that each thread has at least `grain` of `work`. */
Team team_for(Team team, size_t work, size_t grain);

/* `worker` is below the team's thread count, and no two jobs run with the same one at once. */
typedef void Job(void *context, size_t index, int worker);

/* Runs job 0 to count - 1, in no fixed order, and returns whether the task is still running.
 * The caller works too; if the pool is busy with another call, it works alone. */
bool parallel_for(Team team, size_t count, Job *job, void *context);

typedef void RangeJob(void *context, size_t begin, size_t end, int worker);

/* Runs a job on each piece of [0, size). Pieces start at multiples of `grain`. */
bool parallel_ranges(Team team, size_t size, size_t grain, RangeJob *job, void *context);

typedef void PieceJob(void *context, size_t item, uint32_t begin, uint32_t end, int worker);

/* Likewise for `count` items of the given sizes. Overwrites `sizes`. */
bool parallel_pieces(Team team, size_t *sizes, size_t count, uint32_t grain, PieceJob *job,
                     void *context);
