/* Builds and sorts the lists of fragments that lie over a visibility buffer. */
#pragma once

#include "device/atomics.h"
#include "device/jobs.h"
#include "frame/depth_key.h"

INLINE uint32_t *list_head(const LayerLists *lists, Thread pixel) {
    const Scissor *scissor = &lists->scissor;
    const size_t row =
        (size_t)(pixel.z - scissor->first[2]) * scissor->size[1] + (pixel.y - scissor->first[1]);
    return &lists->heads[row * scissor->size[0] + (pixel.x - scissor->first[0])];
}

INLINE uint32_t *layer_depths(const LayerLists *lists, int sample) {
    return lists->depths + (size_t)sample * lists->capacity;
}

/* Returns the new fragment, whose other fields the caller sets, or 0 if there is no room. */
INLINE uint32_t add_layer(const LayerLists *lists, Thread pixel) {
    const uint64_t layer = shared_count(lists->count) + 1;
    if (layer >= lists->capacity)
        return 0;
    lists->next[layer] = shared_swap(list_head(lists, pixel), (uint32_t)layer);
    return (uint32_t)layer;
}

/* A listing that has long since overflowed stops, or it could run for minutes. */
INLINE bool is_given_up(const LayerLists *lists) {
    return USES(FEATURE_LAYERS) && *(volatile uint64_t *)lists->count > lists->most_counted;
}

/* One pixel can be thousands of layers deep, so its thread counts its steps, and listens for
 * Ctrl-C now and then. */
INLINE bool is_abandoned(const PixelJob *job, uint32_t *steps) {
    return ++*steps % 64 == 0 && *(const volatile uint32_t *)job->is_cancelled;
}

/* Lists are sorted by one of their arrays, and then by triangle. */
typedef struct {
    uint32_t *next;
    const uint32_t *keys;
    const int32_t *triangles;
} LayerOrder;

INLINE LayerOrder order_by(const LayerLists *lists, const uint32_t *keys) {
    return (LayerOrder){lists->next, keys, lists->triangles};
}

INLINE uint64_t place_in_order(LayerOrder order, uint32_t layer) {
    return (uint64_t)order.keys[layer] << 32 | (uint32_t)order.triangles[layer];
}

/* Neither list may be empty. */
INLINE uint32_t merge_layers(LayerOrder order, uint32_t a, uint32_t b) {
    uint32_t head = 0, last = 0;
    while (a && b) {
        const bool takes_a = place_in_order(order, a) < place_in_order(order, b);
        const uint32_t taken = takes_a ? a : b;
        if (last)
            order.next[last] = taken;
        head = last ? head : taken;
        last = taken;
        b = takes_a ? b : a;
        a = order.next[taken];
    }
    order.next[last] = b;
    return head;
}

/* A merge sort, in which runs[k] waits with 2^k fragments while bit k of the count is set. It
 * returns an empty list if it is abandoned. */
static OUT_OF_LINE uint32_t sort_layers(const PixelJob *job, const uint32_t *keys, uint32_t list) {
    const LayerOrder order = order_by(&job->lists, keys);
    uint32_t runs[32], count = 0;
    while (list) {
        uint32_t run = list, level = 0;
        list = order.next[run];
        order.next[run] = 0;
        for (; count >> level & 1; level++)
            run = merge_layers(order, runs[level], run);
        runs[level] = run;
        if (is_abandoned(job, &count))
            return 0;
    }
    for (; count; count &= count - 1)
        list = list ? merge_layers(order, runs[first_bit(count)], list) : runs[first_bit(count)];
    return list;
}
