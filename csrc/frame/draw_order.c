#include "frame/draw_order.h"

#include <stdlib.h>
#include <string.h>

#include "scene/shader.h"

typedef struct {
    int queue;
    double distance; /* negated in a queue that is drawn from far to near */
    uint32_t object;
} SortKey;

int object_queue(const Object *object) {
    if (object->material->shader)
        return object->material->shader->queue;
    if (material_is_blended(object->material))
        return QUEUE_TRANSPARENT;
    return object->material->blend_mode == BLEND_CUTOUT ? QUEUE_ALPHA_TEST : QUEUE_GEOMETRY;
}

/* Grows with the distance of the bounds' centre or, if orthographic, with its depth. */
static double sorting_distance(const Camera *camera, const Box *bounds) {
    double center[3], seen[3];
    for (int axis = 0; axis < 3; axis++)
        center[axis] = (bounds->low[axis] + bounds->high[axis]) / 2;
    affine_apply(&camera->view_from_world, center, seen);
    return camera->orthographic ? seen[2] : dot_product(seen, seen);
}

static SortKey sort_key(const Scene *scene, uint32_t index) {
    const Object *object = &scene->objects->items[index];
    const int queue = object_queue(object);
    const double distance = sorting_distance(&scene->camera, &object->bounds);
    return (SortKey){queue, queue > QUEUE_GEOMETRY_LAST ? -distance : distance, index};
}

static int compare_keys(const void *first, const void *second) {
    const SortKey *a = first, *b = second;
    if (a->queue != b->queue)
        return a->queue < b->queue ? -1 : 1;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->object < b->object ? -1 : 1;
}

static void number_turns(const DrawOrder *order, const Object *objects) {
    order->turns[0] = 0;
    for (uint32_t rank = 1; rank < order->count; rank++)
        order->turns[rank] =
            order->turns[rank - 1] + (objects[order->objects[rank]].is_ordered ||
                                      objects[order->objects[rank - 1]].is_ordered);
}

bool order_draws(DrawOrder *order, const Scene *scene, const Draw *draws,
                 bool (*is_wanted)(const Draw *), Task *task, Arena *arena) {
    const uint32_t objects = scene->objects->count;
    *order = (DrawOrder){0};
    for (uint32_t k = 0; k < objects; k++)
        order->count += is_wanted(&draws[k]);
    if (order->count == 0)
        return true;
    SortKey *keys = task_allocate(task, arena, sizeof *keys * order->count);
    order->objects = task_allocate(task, arena, sizeof(uint32_t) * order->count);
    order->rank = task_allocate(task, arena, sizeof(uint32_t) * objects);
    order->turns = task_allocate(task, arena, sizeof(uint32_t) * order->count);
    if (task_stopped(task))
        return false;
    for (uint32_t k = 0, next = 0; k < objects; k++)
        if (is_wanted(&draws[k]))
            keys[next++] = sort_key(scene, k);
    qsort(keys, order->count, sizeof *keys, compare_keys);
    for (uint32_t rank = 0; rank < order->count; rank++) {
        order->objects[rank] = keys[rank].object;
        order->rank[keys[rank].object] = rank;
    }
    number_turns(order, scene->objects->items);
    return true;
}

static bool grow(TileFaces *faces, Task *task, Arena *arena) {
    size_t capacity = MAX(2 * faces->capacity, 256);
    BinEntry *entries = task_allocate(task, arena, sizeof *entries * capacity);
    if (!entries)
        return false;
    if (faces->capacity)
        memcpy(entries, faces->entries, sizeof *entries * faces->capacity);
    faces->entries = entries;
    faces->capacity = capacity;
    return true;
}

static int compare_entries(const void *first, const void *second) {
    const BinEntry *a = first, *b = second;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return (a->first_face > b->first_face) - (a->first_face < b->first_face);
}

void order_tile_faces(TileFaces *faces, const Bins *bins, const DrawOrder *order, int x, int y,
                      Task *task, Arena *arena) {
    BinReader reader = {.bins = bins, .x = x, .y = y};
    size_t count = 0, merged = 0;
    faces->count = 0;
    faces->has_solid_parts = false;
    for (const BinEntry *entry; (entry = bins_next(&reader)); count++) {
        if (count == faces->capacity && !grow(faces, task, arena))
            return;
        /* Entries can interleave, so each is moved to a common grid, where they merge. */
        uint32_t offset = entry->first_face % CLUSTER_FACES;
        faces->entries[count] = (BinEntry){.object = order->rank[entry->object],
                                           .first_face = entry->first_face - offset,
                                           .faces = entry->faces << offset};
    }
    BinEntry *entries = faces->entries;
    if (count > 1)
        qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t k = 0; k < count; k++) {
        entries[k].object = order->objects[entries[k].object];
        faces->has_solid_parts |= bins->objects->items[entries[k].object].may_be_solid;
        if (merged && compare_entries(&entries[merged - 1], &entries[k]) == 0)
            entries[merged - 1].faces |= entries[k].faces;
        else
            entries[merged++] = entries[k];
    }
    faces->count = merged;
}
