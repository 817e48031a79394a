#include "materials/variants.h"

enum { ADD_KEYS = 2 * VARIANT_SHADOWS, LIGHTS_PER_JOB = 8192, OBJECT_OVERHEAD = 16 };

typedef struct {
    const Lighting *lighting;
    const Draw *draws;
    Arena *arena;
} Choosing;

static const Program *find_variant(const Lighting *lighting, const Object *object, ShaderPass *pass,
                                   uint32_t key, ObjectLighting *plan) {
    key |= lighting->scene->fog.mode * VARIANT_FOG;
    const Program *program = atomic_load_explicit(&pass->variants[key], memory_order_acquire);
    if (!program) {
        pass->is_wanted[key] = true;
        object->material->shader->lacks_variants = true;
        lighting->task->lacks_variants = true;
    }
    plan->needs |= program_reads(program, INPUT_NORMAL, 3) ? NEED_NORMAL : 0;
    return program;
}

/* A base pass can be any function of its light. Switching its sources on one after another, a term
 * is the change that its source makes; so the terms add up, and a whole image is one run. */
static void list_runs(ShaderPlan *shader, uint32_t selected) {
    /* The zero at the end closes the last run. */
    static const uint32_t SOURCES[BASE_SOURCE_COUNT + 1] = {
        TERM_EMISSION,   TERM_AMBIENT, TERM_LIGHT_PROBE, TERM_LIGHTMAP,
        TERM_REFLECTION, TERM_MAIN,    TERM_VERTEX,      TERM_SH};
    if (!selected) /* its alpha is still needed */
        shader->runs[shader->run_count++] = (BaseRun){{0, 0}, 0};
    uint32_t below = 0, run = 0;
    for (size_t k = 0; k < COUNT_OF(SOURCES); k++) {
        if (SOURCES[k] & selected) {
            run |= SOURCES[k];
            continue;
        }
        if (run && below)
            shader->runs[shader->run_count++] = (BaseRun){{below, 0}, -1};
        if (run)
            shader->runs[shader->run_count++] = (BaseRun){{below, run}, 1};
        below |= run | SOURCES[k];
        run = 0;
    }
}

static void choose_base(const Lighting *lighting, const Object *object, ObjectLighting *plan,
                        ShaderPlan *shader) {
    const bool has_main = has_main_light(plan);
    const uint32_t key =
        (has_main ? shadow_key(object, &lighting->lights[plan->main_light]) : 0) |
        (plan->indirect.term == TERM_LIGHTMAP ? VARIANT_LIGHTMAP : 0) |
        (plan->demoted && plan->demoted->all.vertex_count ? VARIANT_VERTEX_LIGHTS : 0);
    shader->base = find_variant(lighting, object, object->material->pass, key, plan);
    uint32_t selected = plan->terms & ALL_BASE_SOURCES;
    if (plan->main_light != NO_LIGHT)
        selected = has_main ? selected | TERM_MAIN : selected & ~TERM_MAIN;
    list_runs(shader, selected);
}

static bool draws_add_pass(const Object *object, const ShaderPass *pass) {
    return pass->kind == PASS_ADD && (!object->is_ordered || pass == object->material->pass);
}

/* Returns NULL if memory runs out. */
static ShaderPlan *plan_shader(const Choosing *work, Slab *slab, const Object *object,
                               ObjectLighting *plan) {
    const Lighting *lighting = work->lighting;
    uint32_t counts[ADD_KEYS] = {0}, keys = 0;
    for (uint32_t place = has_main_light(plan); place < plan->pixel_light_count; place++) {
        const uint32_t key = add_key(object, &lighting->lights[pixel_light_at(plan, place)]);
        counts[key]++;
        keys |= 1u << key;
    }
    Shader *source = object->material->shader;
    ShaderPlan *shader =
        slab_allocate(slab, work->arena,
                      sizeof *shader + sizeof(AddGroup) * bit_count(keys) * source->pass_count);
    if (!shader)
        return NULL;
    *shader = (ShaderPlan){.groups = (AddGroup *)(shader + 1)};
    if (object->material->pass && object->material->pass->kind == PASS_BASE)
        choose_base(lighting, object, plan, shader);
    for (ShaderPass *pass = source->passes; pass < source->passes + source->pass_count; pass++) {
        for (uint32_t left = draws_add_pass(object, pass) ? keys : 0; left; left &= left - 1) {
            const uint32_t key = first_bit(left);
            const Program *program = find_variant(lighting, object, pass, key, plan);
            if (program)
                shader->groups[shader->group_count++] = (AddGroup){program, key, counts[key]};
        }
    }
    return shader;
}

static void plan_shaders(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Choosing *work = context;
    const Lighting *lighting = work->lighting;
    Slab slab = {0};
    for (size_t k = begin; k < end; k++) {
        const Object *object = &lighting->scene->objects->items[k];
        ObjectLighting *plan = &lighting->objects[k];
        if (work->draws[k].mesh && object->material->model == MODEL_SHADER &&
            !(plan->shader = plan_shader(work, &slab, object, plan)))
            task_fail(lighting->task, TASK_OUT_OF_MEMORY);
    }
}

bool choose_variants(const Lighting *lighting, const Draw *draws, Team team, Arena *arena) {
    const Scene *scene = lighting->scene;
    Choosing work = {lighting, draws, arena};
    return !scene->objects->has_programs ||
           parallel_ranges(team, scene->objects->count,
                           ceil_divide(LIGHTS_PER_JOB, scene->light_count + OBJECT_OVERHEAD),
                           plan_shaders, &work);
}
