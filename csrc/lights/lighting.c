#include "lights/lighting.h"

#include <float.h>

#include "scene/shader.h"
#include "shade/surface.h"

enum {
    LIGHT_VECTORS_PER_JOB = 2048,
    OBJECT_OVERHEAD = 32, /* what an object costs to plan, in vectors of lights */
    VERTICES_PER_JOB = 4096,
    MOST_STORED_VERTICES = 1 << 22,
};

bool lighting_begin(Lighting *lighting, const Scene *scene, Task *task, Arena *arena) {
    *lighting = (Lighting){.scene = scene,
                           .task = task,
                           .frame_arena = arena,
                           .viewpoint = viewpoint_from_camera(&scene->camera),
                           .stores_vertex_colors = true};
    lighting->lights = task_allocate(task, arena, sizeof(PlacedLight) * scene->light_count);
    if (!lighting->lights)
        return false;
    for (size_t k = 0; k < scene->light_count; k++)
        lighting->lights[k] = place_light(scene, &scene->lights[k], lighting->viewpoint.eye);
    return light_table_build(&lighting->table, scene, task, arena);
}

/* What no selection changes of an object's lights. */
typedef struct Classified {
    Tiers tiers;
    DemotedLights demoted;
} Classified;

typedef struct {
    Lighting *lighting;
    bool is_classified; /* by an earlier plan */
    const Draw *draws;
    Task *task;
    Arena *arena;
    size_t *stored_vertices; /* for each object */
    struct {
        _Alignas(CACHE_LINE) Classified scratch;
        Slab slab;
    } *workers;
    Slab *slab; /* of the worker in hand */
} Planning;

static void *allocate(const Planning *work, size_t size) {
    void *memory = slab_allocate(work->slab, work->arena, size);
    if (!memory)
        task_fail(work->task, TASK_OUT_OF_MEMORY);
    return memory;
}

/* Whether some of a box may be out of the light's reach. */
static bool may_miss_part(const Light *light, const Box *box) {
    if (light->type != LIGHT_POINT)
        return light->type == LIGHT_SPOT;
    double farthest[3];
    for (int axis = 0; axis < 3; axis++)
        farthest[axis] =
            MAX(light->position[axis] - box->low[axis], box->high[axis] - light->position[axis]);
    return dot_product(farthest, farthest) > (double)light->range * light->range;
}

static void add_pixel_light(const Lighting *lighting, const Box *bounds, ObjectLighting *plan,
                            uint32_t light, int pass, float share) {
    const Selection selection = lighting->selection;
    const PlacedLight *placed = &lighting->lights[light];
    if (!(selection.terms & (pass ? TERM_ADD : TERM_MAIN)) || !selects_pass(selection, pass) ||
        placed->shadow_group != lighting->shadow_group)
        return;
    LightSpheres *spheres = &plan->pixel_lights[plan->pixel_light_count / LANES];
    const uint32_t lane = plan->pixel_light_count++ % LANES;
    if (lane == 0)
        *spheres = (LightSpheres){0};
    const Light *source = placed->source;
    if (source->type == LIGHT_DIRECTIONAL) {
        const float toward[3] = {-source->forward[0], -source->forward[1], -source->forward[2]};
        set_lane(&spheres->center, lane, toward);
        spheres->radius_squared[lane] = INFINITY;
    } else { /* widened by more than the falloff's rounding */
        set_lane(&spheres->center, lane, placed->position);
        spheres->radius_squared[lane] = MIN(source->range * source->range * 1.0001f, FLT_MAX);
    }
    spheres->index[lane] = (int32_t)light;
    plan->last_share = share;
    plan->culls_lights = plan->culls_lights || may_miss_part(source, bounds);
    plan->needs |= placed->shadow ? NEED_FACE_NORMAL | NEED_ANCHORS : 0;
}

/* `only` is the standing of the one light that is selected, if one is. */
static void plan_pixel_lights(const Planning *work, const Object *object, const Tiers *tiers,
                              Standing only, ObjectLighting *plan) {
    const Selection selection = work->lighting->selection;
    const bool takes_all = selection.light == EVERY && selection.pass == EVERY;
    const int first = takes_all ? 0 : selection.light == EVERY ? selection.pass : only.pass;
    const int last = takes_all ? (int)tiers->add_count : MIN(first, (int)tiers->add_count);
    if (first < 0 || last < first)
        return;
    plan->pixel_lights = allocate(work, sizeof(LightSpheres) * ((last - first) / LANES + 1));
    if (!plan->pixel_lights)
        return;
    if (first == 0 && tiers->main != NO_LIGHT)
        add_pixel_light(work->lighting, &object->bounds, plan, (uint32_t)tiers->main, 0, 1);
    for (int pass = MAX(first, 1); pass <= last; pass++)
        add_pixel_light(work->lighting, &object->bounds, plan, ranked_light(tiers, pass - 1), pass,
                        add_share(tiers, pass - 1));
}

static void plan_demoted_lights(const Planning *work, size_t index, const Classified *classified,
                                Standing only, ObjectLighting *plan) {
    const Lighting *lighting = work->lighting;
    const DemotedLights *all = &classified->demoted;
    const uint32_t both = TERM_VERTEX | TERM_SH;
    if (!(plan->terms & both) || (all->vertex_count == 0 && !all->has_sh))
        return;
    Demoted *demoted = plan->demoted = allocate(work, sizeof *demoted);
    if (!demoted)
        return;
    *demoted = (Demoted){*all};
    if ((plan->terms & both) != both || lighting->selection.light != EVERY) {
        DemotedLights *part = allocate(work, sizeof *part);
        if (part)
            demoted_select(&lighting->table, &classified->tiers, all, lighting->selection,
                           only.sh_share, part);
        demoted->part = part;
    }
    /* Lighting every vertex pays unless there are more of them than the fragments have corners. */
    const Draw *draw = &work->draws[index];
    const Material *material = lighting->scene->objects->items[index].material;
    if (lighting->stores_vertex_colors && !demoted->part && !material->double_sided &&
        material->model != MODEL_SHADER && (float)draw->mesh->vertex_count < 2 * draw->screen_area)
        work->stored_vertices[index] = draw->mesh->vertex_count;
    else
        plan->needs |= NEED_SIDE;
}

static void plan_whole_indirect(Planning work, size_t index, const Classified *classified,
                                ObjectLighting *plan) {
    Lighting lighting = *work.lighting;
    bool is_whole =
        (plan->terms | TERM_BACKGROUND) == TERMS_ALL && lighting.selection.light == EVERY;
    ObjectLighting *whole = is_whole ? NULL : allocate(&work, sizeof *whole);
    if (!whole)
        return;
    lighting.selection = WHOLE_IMAGE;
    work.lighting = &lighting;
    *whole = (ObjectLighting){.terms = TERMS_ALL, .indirect_scale = 1, .indirect = plan->indirect};
    plan_demoted_lights(&work, index, classified, NO_STANDING, whole);
    work.stored_vertices[index] = 0;
    plan->needs |= whole->needs | NEED_SIDE;
    plan->whole = whole;
}

static float indirect_scale(const Lighting *lighting, const Material *material,
                            const ObjectLighting *plan) {
    const Selection selection = lighting->selection;
    uint32_t passes = material->ambient_per_pass ? 1 + plan->add_passes : 1;
    if (!(selection.terms & plan->indirect.term) || lighting->shadow_group != 0)
        return 0;
    return (float)(selection.pass == EVERY ? passes : (uint32_t)selection.pass < passes);
}

/* The set of Need that an object's own passes have. */
static uint32_t object_needs(const Scene *scene, const Object *object) {
    const Material *material = object->material;
    if (material->model == MODEL_SHADER)
        return (object->lightmap.texture ? surface_needs(object) : 0) |
               (material->double_sided ? NEED_SIDE : 0);
    return surface_needs(object) | (scene->fog.mode ? NEED_DEPTH : 0) |
           (material->model == MODEL_UNLIT ? 0 : NEED_NORMAL) |
           (object->is_ordered ? NEED_SIDE : 0) | program_needs(material->lighting) |
           program_needs(material->base) | program_needs(material->alpha_program);
}

/* Returns NULL if the task stops. */
static const Classified *classify_object(const Planning *work, size_t index, Term indirect,
                                         Classified *scratch) {
    const Lighting *lighting = work->lighting;
    Classified *kept = lighting->kept ? &lighting->kept[index] : NULL;
    if (work->is_classified)
        return kept;
    Tiers *tiers = &scratch->tiers;
    if (!tiers->reason && !tiers_allocate(tiers, &lighting->table, work->task, work->arena))
        return NULL;
    const Object *object = &lighting->scene->objects->items[index];
    classify(&lighting->table, object, indirect, tiers);
    /* A custom base function needs all of its light to find the part of any. */
    if (kept || object->material->base || lighting->selection.terms & (TERM_VERTEX | TERM_SH))
        demoted_collect(&lighting->table, tiers, &lighting->viewpoint,
                        kept ? &kept->demoted : &scratch->demoted);
    if (!kept)
        return scratch;
    return tiers_keep(tiers, &kept->tiers, work->task, lighting->frame_arena) ? kept : NULL;
}

/* Returns false if the task stops. */
static bool plan_object(const Planning *work, size_t index, Classified *scratch) {
    const Lighting *lighting = work->lighting;
    const Scene *scene = lighting->scene;
    const Selection selection = lighting->selection;
    const Object *object = &scene->objects->items[index];
    ObjectLighting *plan = &lighting->objects[index];
    const bool is_selected = selects_material(selection, !material_has_programs(object->material));
    const bool has_base = is_selected && selects_pass(selection, 0) && lighting->shadow_group == 0;
    *plan = (ObjectLighting){
        .terms = has_base ? selection.terms : 0,
        .needs = object_needs(scene, object),
        .indirect = indirect_for_object(scene, object),
    };
    const Classified *classified = classify_object(work, index, plan->indirect.term, scratch);
    if (!classified)
        return false;
    const Tiers *tiers = &classified->tiers;
    /* The light may be one that only another scene of the batch has. */
    const Standing only = selection.light != EVERY && (uint32_t)selection.light < scene->light_count
                              ? standing_of(&lighting->table, object, plan->indirect.term, tiers,
                                            (uint32_t)selection.light)
                              : NO_STANDING;
    plan->add_passes = tiers->add_count;
    plan->main_light = tiers->main;
    if (!is_selected)
        return true;
    plan->indirect_scale = indirect_scale(lighting, object->material, plan);
    plan_pixel_lights(work, object, tiers, only, plan);
    plan_demoted_lights(work, index, classified, only, plan);
    if (object->material->base)
        plan_whole_indirect(*work, index, classified, plan);
    return true;
}

static void plan_objects(void *context, size_t begin, size_t end, int worker) {
    Planning work = *(const Planning *)context;
    work.slab = &work.workers[worker].slab;
    for (size_t index = begin; index < end; index++) {
        work.stored_vertices[index] = 0;
        if (work.draws[index].mesh && !plan_object(&work, index, &work.workers[worker].scratch))
            return;
    }
}

static void light_vertices(void *context, size_t index, uint32_t begin, uint32_t end, int worker) {
    (void)worker;
    const Planning *work = context;
    const Lighting *lighting = work->lighting;
    demoted_light_vertices(lighting->objects[index].demoted, &lighting->viewpoint,
                           &lighting->scene->objects->items[index], work->draws[index].mesh, begin,
                           end);
}

static bool store_vertex_colors(Planning *work, Team team) {
    const uint32_t count = work->lighting->scene->objects->count;
    size_t total = 0;
    for (uint32_t k = 0; k < count; k++) {
        ObjectLighting *plan = &work->lighting->objects[k];
        size_t *vertices = &work->stored_vertices[k];
        if (total + *vertices > MOST_STORED_VERTICES) {
            *vertices = 0;
            plan->needs |= NEED_SIDE;
        }
        total += *vertices;
        if (*vertices)
            plan->demoted->vertex_colors =
                task_allocate(team.task, work->arena, sizeof(float[3]) * *vertices);
    }
    return parallel_pieces(team, work->stored_vertices, count, VERTICES_PER_JOB, light_vertices,
                           work);
}

bool lighting_plan(Lighting *lighting, const Draw *draws, Selection selection, int shadow_group,
                   Team team, Arena *arena) {
    const uint32_t count = lighting->scene->objects->count;
    lighting->selection = selection;
    lighting->shadow_group = shadow_group;
    lighting->objects = task_allocate(team.task, arena, sizeof(ObjectLighting) * count);
    Planning work = {lighting, lighting->kept != NULL,
                     draws,    team.task,
                     arena,    task_allocate(team.task, arena, sizeof(size_t) * count)};
    work.workers = task_allocate(team.task, arena, sizeof *work.workers * team.threads);
    if (!lighting->kept && (lighting->keeps_tiers || selection.light != EVERY))
        lighting->kept =
            task_allocate(team.task, lighting->frame_arena, sizeof(Classified) * count);
    lighting->keeps_tiers = true;
    if (task_stopped(team.task))
        return false;
    memset(work.workers, 0, sizeof *work.workers * team.threads);
    size_t objects_per_job =
        ceil_divide(LIGHT_VECTORS_PER_JOB,
                    (work.is_classified ? 0 : lighting->table.vectors) + OBJECT_OVERHEAD);
    return parallel_ranges(team, count, objects_per_job, plan_objects, &work) &&
           store_vertex_colors(&work, team);
}
