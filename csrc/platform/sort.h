/* Sorting, in a time that is proportional to the count. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value;
} SortItem;

/* Sorts by rising key. `items` has room for twice `count`; the half that holds the result is
 * returned. */
SortItem *radix_sort(SortItem *items, size_t count);
