/* Keeps a few reusable things between calls. It takes no locks, so it is safe across a fork. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "platform/compiler.h"

/* A zeroed Shelf is empty. */
typedef struct {
    _Atomic(void *) places[64];
} Shelf;

/* Returns NULL if the shelf is empty. */
static inline void *shelf_take(Shelf *shelf) {
    for (size_t k = 0; k < COUNT_OF(shelf->places); k++) {
        void *item = shelf->places[k] ? atomic_exchange(&shelf->places[k], NULL) : NULL;
        if (item)
            return item;
    }
    return NULL;
}

/* Returns false if the shelf is full. */
static inline bool shelf_put(Shelf *shelf, void *item) {
    for (size_t k = 0; k < COUNT_OF(shelf->places); k++) {
        void *empty = NULL;
        if (atomic_compare_exchange_strong(&shelf->places[k], &empty, item))
            return true;
    }
    return false;
}
