#include "frame/face_sort.h"

#include "frame/depth_key.h"
#include "platform/sort.h"

size_t count_faces(TileFaces faces) {
    size_t count = 0;
    for (size_t k = 0; k < faces.count; k++)
        count += bit_count(faces.entries[k].faces);
    return count;
}

static double center_depth(const Draw *draw, size_t face) {
    const float *row = draw->screen_from_object[2],
                *positions = draw->mesh->attributes[ATTRIBUTE_POSITION];
    double sum = 0;
    for (size_t corner = 3 * face; corner < 3 * face + 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            sum += (double)row[axis] * positions[(size_t)3 * draw->mesh->faces[corner] + axis];
    return sum / 3 + row[3];
}

TileFaces sort_faces(FaceSorter *sorter, TileFaces faces, const Draw *draws, Task *task,
                     Arena *arena) {
    const size_t count = count_faces(faces);
    SortItem *items = room_for(&sorter->sort_items, sizeof(SortItem[2]) * count, task, arena),
             *next = items;
    BinEntry *entries = room_for(&sorter->entries, sizeof *entries * count, task, arena);
    if (!items || !entries)
        return (TileFaces){0};
    for (const BinEntry *entry = faces.entries; entry < faces.entries + faces.count; entry++) {
        for (uint32_t left = entry->faces; left; left &= left - 1) {
            const uint32_t face = entry->first_face + first_bit(left);
            *next++ = (SortItem){depth_key((float)-center_depth(&draws[entry->object], face)),
                                 (uint64_t)entry->object << 32 | face};
        }
    }
    items = radix_sort(items, count);
    for (size_t k = 0; k < count; k++)
        entries[k] = (BinEntry){(uint32_t)(items[k].value >> 32), (uint32_t)items[k].value, 1};
    return (TileFaces){entries, count};
}
