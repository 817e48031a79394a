#include "frame/staging.h"

#include <string.h>

#include "frame/draw_order.h"
#include "materials/posing.h"
#include "scene/shader.h"

typedef struct {
    StagedScene *staged;
    Objects *objects;
    StagingPurpose purpose;
    int first_ordered_queue; /* whatever comes later may depend on what such a draw leaves */
    Task *task;
    Arena *arena;
} Staging;

static bool has_own_order(const Material *material) {
    return material->shader && material->shader->is_ordered;
}

static int first_ordered_queue(const Objects *objects) {
    int first = INT32_MAX;
    for (const Object *object = objects->items; object < objects->items + objects->count; object++)
        if (has_own_order(object->material))
            first = MIN(object_queue(object), first);
    return first;
}

/* Built-in materials that blend are already drawn in order, and sort their own fragments. */
static bool takes_ordered_path(const Staging *work, const Object *object) {
    if (work->purpose == STAGED_FOR_COSTS)
        return true;
    return work->purpose == STAGED_FOR_COLOR &&
           (has_own_order(object->material) ||
            (object->blend_mode < BLEND_FADE && object_queue(object) > work->first_ordered_queue));
}

static void take_pass(const Staging *work, Object *object, ShaderPass *pass) {
    Material *material = task_allocate(work->task, work->arena, sizeof *material);
    if (!material)
        return;
    *material = *object->material;
    material_take_pass(material, pass);
    object->material = material;
    object->blend_mode = material->blend_mode;
}

/* `pass` is NULL to keep the material as it is. */
static void add_shown(Staging *work, const Object *source, uint32_t index, ShaderPass *pass) {
    Objects *objects = work->objects;
    work->staged->sources[objects->count] = index;
    Object *object = &objects->items[objects->count++];
    *object = *source;
    object->casts_shadows = false;
    if (pass)
        take_pass(work, object, pass);
    object->is_ordered = takes_ordered_path(work, source);
    if (object->is_ordered) { /* its faces are then listed in order, and nowhere else */
        object->blend_mode = BLEND_FADE;
        object->may_be_solid = false;
    }
}

static void add_passes(Staging *work, const Object *source, uint32_t index) {
    Shader *shader = source->material->shader;
    const bool is_ordered = takes_ordered_path(work, source);
    if (!shader) {
        add_shown(work, source, index, NULL);
        return;
    }
    for (ShaderPass *pass = shader->passes; pass < shader->passes + shader->pass_count; pass++) {
        const bool shows = pass->kind == PASS_BASE && pass->state.color_mask > MASK_ALPHA;
        if (is_ordered ? pass->kind != PASS_CASTER : shows)
            add_shown(work, source, index, pass);
    }
}

static void stage_object(Staging *work, const Object *source, uint32_t index) {
    Object *own = &work->objects->items[index];
    Shader *shader = source->material->shader;
    ShaderPass *caster = shader ? shader_first_pass(shader, PASS_CASTER) : NULL;
    if (work->purpose == STAGED_FOR_DEPTH) {
        own->only_casts = object_queue(source) > QUEUE_GEOMETRY_LAST || (shader && !caster);
    } else if (takes_ordered_path(work, source) || material_needs_staging(source->material)) {
        own->only_casts = true;
        add_passes(work, source, index);
    }
    if (caster && (own->only_casts || work->purpose == STAGED_FOR_DEPTH))
        take_pass(work, own, caster);
    own->casts_shadows &= work->purpose == STAGED_FOR_COLOR;
}

/* Passes are as large as their source, and so may overflow the numbering of triangles. */
static bool number_triangles(Objects *objects, Task *task) {
    int64_t triangles = 0;
    objects->first_triangle[0] = 0;
    for (uint32_t k = 0; k < objects->count; k++) {
        triangles += objects->items[k].mesh->face_count;
        if (triangles >= NO_TRIANGLE) {
            task_fail(task, TASK_OUT_OF_MEMORY);
            return false;
        }
        objects->first_triangle[k + 1] = (int32_t)triangles;
    }
    return true;
}

bool stage_scene(StagedScene *staged, const Scene *scene, StagingPurpose purpose, Team team,
                 Arena *arena) {
    const Objects *given = scene->objects;
    size_t most = 0;
    for (const Object *object = given->items; object < given->items + given->count; object++)
        most += 1 + (object->material->shader ? object->material->shader->pass_count : 1);
    Objects *objects = task_allocate(team.task, arena, sizeof *objects);
    Object *items = task_allocate(team.task, arena, sizeof *items * most);
    int32_t *first_triangle = task_allocate(team.task, arena, sizeof(int32_t) * (most + 1));
    *staged = (StagedScene){*scene, task_allocate(team.task, arena, sizeof(uint32_t) * most)};
    if (!objects || !items || !first_triangle || !staged->sources)
        return false;
    *objects = *given;
    objects->items = memcpy(items, given->items, sizeof *items * given->count);
    objects->first_triangle = first_triangle;
    staged->scene.objects = objects;

    Staging work = {staged, objects, purpose, first_ordered_queue(given), team.task, arena};
    for (uint32_t k = 0; k < given->count; k++) {
        staged->sources[k] = k;
        stage_object(&work, &given->items[k], k);
    }
    return !task_stopped(team.task) && pose_objects(objects, scene, team, arena) &&
           number_triangles(objects, team.task);
}
