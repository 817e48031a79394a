/* Normals for models that have none: smooth over gentle edges, split at creases.
 *
 * A corner is one use of a vertex by a triangle, numbered 3 * face + k. A fan is the corners that
 * meet at one position with only smooth edges between them; they share a normal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "platform/task.h"

/* Faces of one positive group are smooth at any angle. Between groups, edges are hard. */
enum { SMOOTH_BY_ANGLE = -1, SMOOTH_NEVER = 0 };

typedef struct {
    const float (*positions)[3]; /* finite */
    const int32_t *corners;      /* the vertex of each corner, below vertex_count */
    const int32_t *groups;       /* one per face; NULL is SMOOTH_BY_ANGLE throughout */
    int32_t vertex_count, corner_count;
    Task *task; /* if it stops, the results are incomplete */
} Surface;

/* Numbers the fans from 0 and stores each corner's in `fans`. Returns how many there are, or -1 if
 * memory ran out. */
int32_t creases_find_fans(const Surface *surface, int32_t *fans);

/* Adds each corner's share to its fan's row of `normals`, which the caller has zeroed. The sums are
 * not of unit length. */
void creases_sum_normals(const Surface *surface, const int32_t *fans, double (*normals)[3]);
