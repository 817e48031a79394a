#include "cuda/schedule.h"

static void schedule_grab(Schedule *schedule, int name) {
    const int64_t place = screen_to_fill(schedule->names, schedule->name_count, name);
    if (place == NO_SCREEN)
        return;
    schedule->names[place].name = name;
    schedule->name_count += place == schedule->name_count;
    schedule->stages[schedule->grab_count++].fills = (uint32_t)place;
    schedule->stages[schedule->grab_count].name_count = schedule->name_count;
}

bool schedule_turns(Schedule *schedule, const Scene *scene, const Draw *draws, Task *task,
                    Arena *arena) {
    const DrawOrder *order = &schedule->order;
    if (!order_draws(&schedule->order, scene, draws, draw_is_blended, task, arena))
        return false;
    schedule->turn_count = order->turns[order->count - 1] + 1;
    schedule->turns = task_allocate(task, arena, sizeof(Turn) * schedule->turn_count);
    schedule->stages = task_allocate(task, arena, sizeof(StagePlan) * (schedule->turn_count + 1));
    schedule->names = task_allocate(task, arena, sizeof(Screen) * schedule->turn_count);
    if (task_stopped(task))
        return false;
    schedule->stages[0] = (StagePlan){0};
    bool may_have_receded = false; /* the depths, from those of the visibility buffer */
    for (uint32_t rank = 0; rank < order->count; rank++) {
        const Object *object = &scene->objects->items[order->objects[rank]];
        const PassState pass = pass_state(object->material);
        if (is_grab(object))
            schedule_grab(schedule, object->material->pass->screen);
        const bool needs_hidden = object->is_ordered && !needs_only_nearer(&pass.state);
        schedule->turns[order->turns[rank]] = (Turn){schedule->grab_count, object->is_ordered,
                                                     !may_have_receded && !needs_hidden, pass};
        may_have_receded |=
            needs_hidden && pass.state.writes_depth && passes_when_behind(&pass.state);
    }
    return true;
}
