#include "frame/backlog.h"

#include "frame/depth_key.h"
#include "frame/layer_stack.h"
#include "platform/sort.h"

/* Up to this depth, a sorting network that takes all lanes at once is the quicker way. */
enum { MOST_STACKED = 128 };

bool backlog_begin(Backlog *backlog, const ABuffer *buffer, const PatchList *list, Task *task,
                   Arena *arena) {
    Waiting *next = room_for(&backlog->waiting, sizeof *next * list->vector_count, task, arena);
    if (!next)
        return false;
    size_t depths[PATCH_VECTORS] = {0};
    for (size_t index = list->first_run; index != NO_RUN; index = buffer->runs[index].next)
        for (size_t k = buffer->runs[index].first; k < buffer->runs[index].end; k++)
            depths[tile_to_patch(buffer->vectors[k].vector)]++;
    for (int v = 0; v < PATCH_VECTORS; next += depths[v++])
        backlog->piles[v] = (Pile){next, next};
    return true;
}

INLINE vfloat depth_at(const ABuffer *buffer, const Waiting *waiting, int sample) {
    return buffer->inverse_depth[(waiting->covered - buffer->vectors) * buffer->samples + sample];
}

static void blend_shallow(Pile pile, const ABuffer *buffer, Patch patch, int vector, int sample) {
    Layer layers[MOST_STACKED];
    uint16_t filled[MOST_STACKED];
    LayerStack stack = {0, layers, filled};
    for (const Waiting *w = pile.first; w < pile.end; w++) {
        const Layer layer = {depth_at(buffer, w, sample), splat_int(w->triangle), w->color,
                             w->opacity};
        if (w->covered->covered[sample])
            stack_push(&stack, &layer, w->covered->covered[sample]);
    }
    stack_sort(&stack);
    for (const Layer *layer = layers; layer < layers + stack.count; layer++)
        blend_over(&patch, vector * patch.samples + sample, layer->color, layer->opacity);
}

/* An item's value is its place in the pile, above its lanes. Lanes at one depth, as all of a
 * point's are, share an item. Returns how many there are. */
static size_t list_items(Pile pile, const ABuffer *buffer, int sample, SortItem *items) {
    size_t count = 0;
    for (const Waiting *w = pile.first; w < pile.end; w++) {
        const vfloat depths = depth_at(buffer, w, sample) + 0.0f;
        for (uint32_t left = w->covered->covered[sample], lanes; left; left ^= lanes) {
            const float depth = LANE(depths, first_bit(left));
            lanes = left & mask_bits(int_equal(as_int(depths), as_int(splat(depth))));
            items[count++] = (SortItem){(uint64_t)depth_key(depth) << 32 | (uint32_t)w->triangle,
                                        (uint64_t)(w - pile.first) << LANES | lanes};
        }
    }
    return count;
}

static void blend_deep(Pile pile, const ABuffer *buffer, Patch patch, int vector, int sample,
                       SortItem *room) {
    enum { LOOK_AHEAD = 8 };
    const size_t count = list_items(pile, buffer, sample, room);
    const SortItem *items = radix_sort(room, count);
    for (size_t k = 0; k < count; k++) {
        const Waiting *w = &pile.first[items[k].value >> LANES],
                      *soon = &pile.first[items[MIN(k + LOOK_AHEAD, count - 1)].value >> LANES];
        prefetch(&soon->color.x), prefetch(&soon->color.z), prefetch(&soon->opacity);
        blend_lanes(&patch, vector * patch.samples + sample, items[k].value & ALL_LANES, w->color,
                    w->opacity);
    }
}

static size_t count_fragments(Pile pile) {
    size_t count = 0;
    for (const Waiting *w = pile.first; w < pile.end; w++)
        count += bit_count(w->covered->lanes);
    return count;
}

void backlog_blend(Backlog *backlog, const ABuffer *buffer, const Patch *patch, Task *task,
                   Arena *arena) {
    for (int v = 0; v < PATCH_VECTORS; v++) {
        const Pile pile = backlog->piles[v];
        if (pile.end - pile.first <= MOST_STACKED) {
            for (int s = 0; pile.first < pile.end && s < patch->samples; s++)
                blend_shallow(pile, buffer, *patch, v, s);
            continue;
        }
        SortItem *room = room_for(&backlog->sort_items, sizeof(SortItem[2]) * count_fragments(pile),
                                  task, arena);
        for (int s = 0; s < patch->samples && !task_stopped(task); s++)
            blend_deep(pile, buffer, *patch, v, s, room);
    }
}
