#include "frame/tier_report.h"

#include "frame/draw_order.h"
#include "lights/classify.h"

enum { TIER_BASE, TIER_ADD, TIER_VERTEX, TIER_SH };
enum { PAIRS_PER_JOB = 1 << 15 };

/* An add pass with less of its light than this is hard to see. */
#define FAINT_SHARE 0.05f
/* Two importances that differ by no more than this part of the greater count as tied. */
#define TIED_WITHIN 0.01f

typedef struct {
    const TierReport *report;
    View view;
    LightTable table;
    Task *task;
    Arena arena;
    Tiers *tiers; /* one per worker */
    Draw *draws;  /* one per object */
} Reporting;

/* For a light that reaches the object and has no place in a higher tier. */
static Reason reason_for_last_tier(const Light *light, const Tiers *tiers) {
    if (!tiers->takes_demoted)
        return REASON_ONLY_PIXEL_LIGHTS;
    return light->type == LIGHT_DIRECTIONAL ? REASON_DIRECTIONAL_SH : REASON_BEYOND_VERTEX;
}

/* For the last add light, if it fades. Its share is its lead over the light below, as a part of the
 * lead that the light above has. */
static Reason reason_for_fading(const Scene *scene, const Tiers *tiers) {
    const uint32_t last = tiers->add_count - 1;
    if (tiers->last_add_share >= FAINT_SHARE)
        return REASON_LAST_PIXEL;
    const float own = tiers->importance[ranked_light(tiers, last)],
                below = tiers->importance[ranked_light(tiers, last + 1)];
    if (own - below <= TIED_WITHIN * __builtin_fabsf(own))
        return REASON_FAINT_TIED;
    const Light *above =
        &scene->lights[last ? (int32_t)ranked_light(tiers, last - 1) : tiers->main];
    return above->type == LIGHT_DIRECTIONAL && above->shadows != SHADOWS_NONE
               ? REASON_FAINT_SHADOWED_SUN
               : REASON_FAINT_SLIGHT_LEAD;
}

static void report_object(const Scene *scene, const Tiers *tiers, TierReport row) {
    for (uint32_t k = 0; k < scene->light_count; k++) {
        bool reaches = tiers->reason[k] >= REASON_MAIN;
        row.reasons[k] = (uint8_t)(reaches ? reason_for_last_tier(&scene->lights[k], tiers)
                                           : (Reason)tiers->reason[k]);
        row.weights[k][TIER_SH] = tiers->takes_demoted ? tiers->sh_share[k] : 0;
        row.importance[k] = tiers->importance[k];
        row.pass_index[k] = -1;
    }
    for (int slot = 0; slot < tiers->vertex_count; slot++) {
        uint32_t k = tiers->vertex[slot];
        bool is_auto = scene->lights[k].mode == MODE_AUTO;
        row.weights[k][TIER_VERTEX] = tiers->vertex_share[slot];
        row.reasons[k] = tiers->sh_share[k] > 0 ? REASON_LAST_VERTEX
                         : is_auto              ? REASON_BEYOND_COUNT
                                                : REASON_NOT_IMPORTANT;
    }
    for (uint32_t place = 0; place < tiers->add_count; place++) {
        uint32_t k = ranked_light(tiers, place);
        bool is_auto = scene->lights[k].mode == MODE_AUTO;
        float share = row.weights[k][TIER_ADD] = add_share(tiers, place);
        row.reasons[k] = share < 1 ? reason_for_fading(scene, tiers)
                         : is_auto ? REASON_WITHIN_COUNT
                                   : REASON_IMPORTANT;
        row.pass_index[k] = (int32_t)place + 1;
    }
    if (tiers->main != NO_LIGHT) {
        row.weights[tiers->main][TIER_BASE] = 1;
        row.reasons[tiers->main] = REASON_MAIN;
        row.pass_index[tiers->main] = 0;
    }
}

static void report_objects(void *context, size_t begin, size_t end, int worker) {
    Reporting *work = context;
    const Scene *scene = work->table.scene;
    const TierReport *report = work->report;
    Tiers tiers = work->tiers[worker];
    if (!tiers.reason && !tiers_allocate(&tiers, &work->table, work->task, &work->arena))
        return;
    work->tiers[worker] = tiers;
    for (size_t index = begin; index < end; index++) {
        const Object *object = &scene->objects->items[index];
        classify(&work->table, object, indirect_for_object(scene, object).term, &tiers);
        size_t first = index * scene->light_count;
        report_object(scene, &tiers,
                      (TierReport){report->weights + first, report->importance + first,
                                   report->pass_index + first, report->reasons + first, NULL});
        report->solidity[index] = object->blend_mode < BLEND_FADE ? 2 : object->may_be_solid;
        work->draws[index] = view_place(&work->view, object, false);
    }
}

static bool is_in_view(const Draw *draw) { return draw->mesh; }

static void report_order(Reporting *work, const Scene *scene) {
    DrawOrder order;
    if (order_draws(&order, scene, work->draws, is_in_view, work->task, &work->arena))
        for (uint32_t k = 0; k < scene->objects->count; k++)
            work->report->draw_rank[k] = is_in_view(&work->draws[k]) ? (int32_t)order.rank[k] : -1;
}

bool report_tiers(Team team, const Scene *scene, const TierReport *report) {
    Reporting work = {report, view_from_camera(&scene->camera, 1), .task = team.task};
    work.tiers = task_allocate(team.task, &work.arena, sizeof(Tiers) * team.threads);
    work.draws = task_allocate(team.task, &work.arena, sizeof(Draw) * scene->objects->count);
    if (work.tiers && work.draws && light_table_build(&work.table, scene, team.task, &work.arena)) {
        memset(work.tiers, 0, sizeof(Tiers) * team.threads);
        size_t objects_per_job = ceil_divide(PAIRS_PER_JOB, (size_t)scene->light_count + 64);
        if (parallel_ranges(team, scene->objects->count, objects_per_job, report_objects, &work))
            report_order(&work, scene);
    }
    arena_free(&work.arena);
    return !task_stopped(team.task);
}
