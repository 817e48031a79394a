#include "frame/grabs.h"

#include "frame/screens.h"

static const Grab *find_grab(const GrabList *list, int name) {
    for (const Grab *grab = list->items; grab < list->items + list->count; grab++)
        if (grab->name == name)
            return grab;
    return NULL;
}

bool list_grabs(GrabList *list, const Objects *objects, const DrawOrder *order, Task *task,
                Arena *arena) {
    *list = (GrabList){.items = task_allocate(task, arena, sizeof(Grab) * order->count)};
    for (uint32_t rank = 0; list->items && rank < order->count; rank++) {
        const Object *object = &objects->items[order->objects[rank]];
        if (!is_grab(object))
            continue;
        const int name = object->material->pass->screen;
        const Grab *earlier = find_grab(list, name);
        if (!earlier || name == SCREEN_LATEST)
            list->items[list->count++] =
                (Grab){rank, name, earlier ? earlier->slot : list->slot_count++};
    }
    return list->items;
}

static bool is_whole(Selection selection) {
    const Selection whole = WHOLE_IMAGE;
    return SAME_BYTES(selection, whole);
}

/* A grab that sums several groups is needed by every group's pass for the next. */
static bool take_ahead(const Grabber *grabber, Output output) {
    const uint32_t step = grabber->has_shadow_groups ? 1 : grabber->grab_count;
    output.selection = WHOLE_IMAGE;
    for (uint32_t first = 0; first < grabber->grab_count; first += step)
        if (!grabber->draw(grabber->context, &output,
                           (GrabRange){first, first + step, .is_ahead = true, .is_kept = true}))
            return false;
    return true;
}

bool draw_with_grabs(Grabber *grabber, const Output *output) {
    if (is_whole(output->selection) && !grabber->has_shadow_groups) {
        grabber->kept = KEPT_NONE;
        return grabber->draw(grabber->context, output, (GrabRange){0, grabber->grab_count});
    }
    const KeptGrabs wanted =
        output->kind == OUTPUT_COLOR ? KEPT_WITH_BACKGROUND : KEPT_WITHOUT_BACKGROUND;
    if (grabber->kept != wanted && !take_ahead(grabber, *output))
        return false;
    grabber->kept = wanted;
    return grabber->draw(grabber->context, output, (GrabRange){.is_kept = true});
}
