#include "cuda/schedule.h"

bool schedule_turns(Schedule *schedule, const Scene *scene, const Draw *draws, Task *task,
                    Arena *arena) {
    const DrawOrder *order = &schedule->order;
    if (!order_draws(&schedule->order, scene, draws, draw_is_blended, task, arena))
        return false;
    schedule->turn_count = order->turns[order->count - 1] + 1;
    schedule->turns = task_allocate(task, arena, sizeof(Turn) * schedule->turn_count);
    const GrabList *grabs = &schedule->grabs;
    if (!schedule->turns || !list_grabs(&schedule->grabs, scene->objects, order, task, arena))
        return false;
    bool may_have_receded = false; /* the depths, from those of the visibility buffer */
    for (uint32_t rank = 0, stage = 0; rank < order->count; rank++) {
        const Object *object = &scene->objects->items[order->objects[rank]];
        const PassState pass = pass_state(object->material);
        stage += stage < grabs->count && grabs->items[stage].rank == rank;
        const bool needs_hidden = object->is_ordered && !needs_only_nearer(&pass.state);
        schedule->turns[order->turns[rank]] =
            (Turn){stage, object->is_ordered, !may_have_receded && !needs_hidden, pass};
        may_have_receded |=
            needs_hidden && pass.state.writes_depth && passes_when_behind(&pass.state);
    }
    return true;
}
