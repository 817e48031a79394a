#include "platform/sort.h"

enum { DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS };

static void sort_by_digit(const SortItem *restrict from, SortItem *restrict to, size_t count,
                          int shift) {
    size_t places[RADIX + 1] = {0};
    for (size_t k = 0; k < count; k++)
        places[(from[k].key >> shift) % RADIX + 1]++;
    for (int digit = 1; digit < RADIX; digit++)
        places[digit] += places[digit - 1];
    for (size_t k = 0; k < count; k++)
        to[places[(from[k].key >> shift) % RADIX]++] = from[k];
}

SortItem *radix_sort(SortItem *items, size_t count) {
    uint64_t varying_bits = 0;
    for (size_t k = 1; k < count; k++)
        varying_bits |= items[k].key ^ items->key;
    SortItem *spare = items + count;
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying_bits >> shift) % RADIX == 0)
            continue;
        SortItem *sorted = spare;
        sort_by_digit(items, sorted, count, shift);
        spare = items;
        items = sorted;
    }
    return items;
}
