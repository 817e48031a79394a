/* Puts a tile's faces roughly in order from far to near. That changes no pixel, but it spares a
 * deep pile of large faces, such as a cloud of particles, most of the sorting of its fragments. */
#pragma once

#include "frame/draw_order.h"
#include "frame/room.h"

/* One worker's scratch. Zeroed, it is empty. */
typedef struct {
    Room sort_items, entries;
} FaceSorter;

size_t count_faces(TileFaces faces) PER_ISA(count_faces);

/* Returns the faces by the depths of their centres, valid until the next call. Returns none if the
 * task stops. */
TileFaces sort_faces(FaceSorter *sorter, TileFaces faces, const Draw *draws, Task *task,
                     Arena *arena) PER_ISA(sort_faces);
