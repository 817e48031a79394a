/* The order in which Unity draws objects: by queue, and within one by distance. */
#pragma once

#include "raster/bins.h"
#include "scene/scene.h"

int object_queue(const Object *object) PER_ISA(object_queue);

typedef struct {
    uint32_t count;
    uint32_t *objects; /* in the order drawn */
    uint32_t *rank;    /* the inverse, for those that are listed */
    /* For each rank. An ordered object has a turn to itself. Built-in blended objects that follow
     * one another share one, in which their fragments are sorted. */
    uint32_t *turns;
} DrawOrder;

/* Lists the objects whose draws are wanted. Returns false if the task stops. */
bool order_draws(DrawOrder *order, const Scene *scene, const Draw *draws,
                 bool (*is_wanted)(const Draw *), Task *task, Arena *arena) PER_ISA(order_draws);

/* One worker's list of a tile's faces. Zeroed, it is empty. */
typedef struct {
    BinEntry *entries;
    size_t count, capacity;
    bool has_solid_parts; /* some object of the whole list may */
} TileFaces;

/* Lists the faces of the tile at `x` and `y`: objects in `order`, and each one's faces in the order
 * of its mesh, which must not be clustered. Lists none if the task stops. */
void order_tile_faces(TileFaces *faces, const Bins *bins, const DrawOrder *order, int x, int y,
                      Task *task, Arena *arena) PER_ISA(order_tile_faces);
