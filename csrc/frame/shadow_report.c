#include "frame/shadow_report.h"

#include "frame/staging.h"
#include "frame/workspace.h"

typedef struct {
    ShadowReport *report;
    const Scene *scene;
    Workspace *workspace;
    Team team;
    Lighting lighting;
    ShadowPlan plan;
    Draw *draws; /* of one map */
} Reporting;

/* Only counts them, if the report has no room for calls yet. */
static void list_map(const Reporting *work, ShadowCall call, Casters casters,
                     const ShadowWindow *window) {
    ShadowReport *report = work->report;
    const View view = view_from_camera(&window->camera, 1);
    place_casters(work->scene->objects, casters, window, &view, work->draws);
    for (uint32_t k = 0; k < casters.count; k++) {
        call.object = (int32_t)casters.objects[k];
        if (!work->draws[call.object].mesh)
            continue;
        if (report->calls)
            report->calls[report->call_count] = call;
        report->call_count++;
    }
}

static bool list_calls(const Reporting *work) {
    const ShadowPlan *plan = &work->plan;
    ShadowCall call = {0};
    work->report->call_count = 0;
    for (uint32_t k = 0; k < plan->count && !task_stopped(work->team.task); k++) {
        const ShadowedLight *shadowed = &plan->lights[k];
        const Light *light = shadowed->light->source;
        const Casters casters = find_casters(&plan->stage, light, plan->caster_room);
        call.light = (int32_t)(light - work->scene->lights);
        for (int window = 0; window < shadowed->shadow.map_count; window++, call.map++)
            list_map(work, call, casters, &shadowed->windows[window]);
    }
    return !task_stopped(work->team.task);
}

static Casters wanted_casters(const Reporting *work) {
    const ShadowReport *report = work->report;
    Casters casters = {0, work->plan.caster_room};
    for (size_t k = 0; k < report->call_count; k++) {
        const ShadowCall call = report->calls[k];
        if (call.map == report->map && call.object >= report->first_object &&
            call.object <= report->last_object)
            casters.objects[casters.count++] = (uint32_t)call.object;
    }
    return casters;
}

static const ShadowWindow *find_window(const ShadowPlan *plan, int map) {
    for (uint32_t k = 0; k < plan->count && map >= 0; map -= plan->lights[k++].shadow.map_count)
        if (map < plan->lights[k].shadow.map_count)
            return &plan->lights[k].windows[map];
    return NULL;
}

static bool draw_wanted_map(const Reporting *work) {
    ShadowReport *report = work->report;
    const ShadowWindow *window = find_window(&work->plan, report->map);
    if (!window)
        return true;
    const Camera *camera = &window->camera;
    Painter *painters = workspace_painters(work->workspace, work->scene, work->team);
    float *depths = task_allocate(work->team.task, report->arena, map_bytes(camera));
    if (!painters || !depths ||
        !shadow_map_draw(work->scene->objects, wanted_casters(work), window, depths, painters,
                         work->team, &work->workspace->shadows.arena))
        return false;
    for (size_t k = 0; k < (size_t)camera->width * camera->height; k++)
        depths[k] = camera->orthographic ? -depths[k] : 1 / depths[k];
    report->depths = depths;
    report->width = camera->width;
    report->height = camera->height;
    return true;
}

static bool plan_shadows(Reporting *work) {
    const Objects *objects = work->scene->objects;
    Arena *arena = &work->workspace->frame_arena;
    Visibility *visibility = &work->workspace->visibility;
    work->draws = task_allocate(work->team.task, arena, sizeof(Draw) * objects->count);
    return work->draws && visibility_prepare(visibility, work->scene, work->team) &&
           lighting_begin(&work->lighting, work->scene, work->team.task, arena) &&
           shadows_plan(&work->plan, &work->lighting, visibility->draws, work->team, arena);
}

static bool fill_report(Reporting *work) {
    ShadowReport *report = work->report;
    if (!plan_shadows(work) || !list_calls(work))
        return false;
    report->calls =
        task_allocate(work->team.task, report->arena, sizeof(ShadowCall) * report->call_count);
    return report->calls && list_calls(work) && draw_wanted_map(work);
}

bool report_shadows(Team team, const Scene *scene, ShadowReport *report) {
    Workspace *workspace = workspace_take(team.task);
    if (!workspace)
        return false;
    arena_reset(&workspace->frame_arena);
    StagedScene staged = {*scene}; /* in which a caster keeps its index */
    Reporting work = {report, &staged.scene, workspace, team};
    const bool done = (!scene->objects->needs_staging ||
                       stage_scene(&staged, scene, STAGED_FOR_COLOR, team, report->arena)) &&
                      fill_report(&work);
    workspace_give_back(workspace);
    return done;
}
