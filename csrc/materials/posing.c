#include "materials/posing.h"

#include "materials/program_inputs.h"
#include "platform/lane_functions.h"
#include "scene/mesh_lanes.h"
#include "scene/shader.h"

enum { VERTICES_PER_JOB = 4 * BATCH_SIZE };

typedef struct {
    Objects *objects;
    ProgramScratch *scratch; /* one per worker */
    Mesh **posed;            /* for each object, or NULL */
} Posing;

/* A vertex too far away to square its distance becomes NaN, and its faces are not drawn. */
INLINE vfloat within_reach(vfloat v) { return choose(less(vabs(v), splat(1e17f)), v, V_NAN); }

static void store_vertices(const Interpreter *vm, Mesh *mesh, uint32_t first, uint32_t end) {
    Operand position[3], normal[3], weight = interpreter_result(vm, RESULT_COMMON + LOBE_WEIGHT);
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = interpreter_result(vm, RESULT_COMMON + axis);
        normal[axis] = interpreter_result(vm, RESULT_LOBES + axis);
    }
    for (size_t at = first; at < end; at += LANES) {
        const uint32_t count = end - (uint32_t)at;
        const vfloat3 p = sub3(take3(position), splat3(vm->mesh_origin));
        store_rows3(mesh->attributes[ATTRIBUTE_POSITION] + 3 * at,
                    (vfloat3){within_reach(p.x), within_reach(p.y), within_reach(p.z)}, count);
        const vfloat weights = take(&weight);
        memcpy(mesh->perspective_weights + at, &weights, sizeof(float) * MIN(count, LANES));
        if (vm->program->traits & TRAIT_BENDS_NORMALS) {
            const vfloat3 n = normalize(take3(normal));
            store_rows3(mesh->attributes[ATTRIBUTE_NORMAL] + 3 * at,
                        choose3(less(dot(n, n), splat(2)), n, same3(splat(0))), count);
        }
    }
}

static void move_vertices(void *context, size_t index, uint32_t begin, uint32_t end, int worker) {
    const Posing *work = context;
    const Object *object = &work->objects->items[index];
    Interpreter *vm = &work->scratch[worker].vm;
    interpreter_set_object(vm, object);
    interpreter_set_mesh(vm, object, object->mesh);
    for (uint32_t first = begin; first < end && !task_stopped(vm->task); first += BATCH_SIZE) {
        const uint32_t stop = MIN(first + BATCH_SIZE, end);
        const int vectors = (int)ceil_divide(stop - first, LANES);
        vm->vectors[STAGE_VERTEX] = vm->vectors[STAGE_FRAGMENT] = vectors;
        for (int v = 0; v < vectors; v++)
            vm->vertices[v] = run_of(first + v * LANES, stop);
        interpreter_set_up(vm, NULL, object->material->position_program, SITE_POSITION);
        interpreter_run_light(vm, NULL, SITE_POSITION);
        store_vertices(vm, work->posed[index], first, stop);
    }
}

static void finish_mesh(void *context, size_t index, int worker) {
    (void)worker;
    const Posing *work = context;
    Mesh *mesh = work->posed[index];
    if (!mesh)
        return;
    bool is_slid = false;
    mesh->bounds = EMPTY_BOX;
    for (size_t k = 0; k < mesh->vertex_count; k++) {
        const float *p = mesh->attributes[ATTRIBUTE_POSITION] + 3 * k;
        if (!__builtin_isnan(p[0] + p[1] + p[2]))
            box_add_point(&mesh->bounds, (double[]){p[0], p[1], p[2]});
        is_slid |= mesh->perspective_weights[k] != 1;
    }
    if (!is_slid)
        mesh->perspective_weights = NULL;
    if (box_is_empty(&mesh->bounds))
        return;
    Object *object = &work->objects->items[index];
    object->mesh = mesh;
    if (object->only_casts) /* shadow maps are fitted to these */
        object->bounds = box_transformed(&mesh->bounds, &object->world_from_object);
}

static Mesh *mesh_to_pose(const Object *object, Task *task, Arena *arena) {
    const Mesh *rest = object->mesh;
    Mesh *mesh = task_allocate(task, arena, sizeof *mesh);
    if (!mesh)
        return NULL;
    const size_t floats = sizeof(float) * rest->vertex_count;
    mesh_borrow(rest, mesh);
    mesh->at_rest = rest;
    mesh->attributes[ATTRIBUTE_POSITION] = task_allocate(task, arena, 3 * floats);
    mesh->perspective_weights = task_allocate(task, arena, floats);
    if (object->material->position_program->traits & TRAIT_BENDS_NORMALS)
        mesh->attributes[ATTRIBUTE_NORMAL] = task_allocate(task, arena, 3 * floats);
    return mesh;
}

static bool is_add_pass(const Object *object) {
    return object->is_ordered && object->material->pass && object->material->pass->kind == PASS_ADD;
}

static bool is_posed(const Object *object) {
    return object->material->position_program && !is_add_pass(object) &&
           (!object->only_casts || object_casts_shadows(object));
}

/* An add pass lies on the pass before it. An object with no vertex left is drawn nowhere. */
static void share_meshes(const Posing *work) {
    for (uint32_t k = 0; k < work->objects->count; k++) {
        Object *object = &work->objects->items[k];
        if (work->posed[k] && object->mesh != work->posed[k]) {
            object->only_casts = true;
            object->casts_shadows = false;
        }
        if (is_add_pass(object) && object[-1].material->shader == object->material->shader &&
            object->material->pass > object[-1].material->pass && object[-1].is_ordered) {
            object->mesh = object[-1].mesh;
            object->only_casts = object[-1].only_casts;
        }
    }
}

bool pose_objects(Objects *objects, const Scene *scene, Team team, Arena *arena) {
    size_t *sizes = task_allocate(team.task, arena, sizeof *sizes * objects->count), total = 0;
    Posing work = {objects, .posed = (Mesh **)task_allocate(team.task, arena,
                                                            sizeof(Mesh *) * objects->count)};
    if (!sizes || !work.posed)
        return false;
    for (uint32_t k = 0; k < objects->count; k++) {
        const Object *object = &objects->items[k];
        work.posed[k] = is_posed(object) ? mesh_to_pose(object, team.task, arena) : NULL;
        total += sizes[k] = work.posed[k] ? object->mesh->vertex_count : 0;
    }
    team = team_for(team, total, VERTICES_PER_JOB);
    if (total == 0 ||
        !(work.scratch = task_allocate(team.task, arena, sizeof *work.scratch * team.threads)) ||
        task_stopped(team.task))
        return !task_stopped(team.task);
    for (int k = 0; k < team.threads; k++)
        programs_begin_frame(&work.scratch[k], scene, team.task);
    if (!parallel_pieces(team, sizes, objects->count, VERTICES_PER_JOB, move_vertices, &work) ||
        !parallel_for(team, objects->count, finish_mesh, &work))
        return false;
    share_meshes(&work);
    return true;
}
