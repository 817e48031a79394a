#include "materials/shader_passes.h"

#include <math.h>

#include "materials/program_inputs.h"
#include "shade/interpolate.h"
#include "shade/sampling.h"

/* The light that is not per-pixel. */
static void bind_ambient(Shading *s, AmbientTerms given) {
    ProgramScratch *p = s->fragments.programs;
    const ObjectLighting *plan = s->plan;
    const uint32_t below = given.below, chosen = given.chosen, terms = below | chosen;
    p->vm.reflections = terms & TERM_REFLECTION ? &plan->indirect.reflections : NULL;
    if (!IS_ONE_FRAGMENT && p->ambient_plan == plan && SAME_BYTES(p->ambient_terms, given))
        return;
    p->ambient_plan = plan;
    p->ambient_terms = given;
    const DemotedLights *all =
        USES(FEATURE_DEMOTED_LIGHTS) && plan->demoted ? &plan->demoted->all : NULL;
    const DemotedLights *part = all && plan->demoted->part ? plan->demoted->part : all;
    uniforms_set_ambient(&p->vm.uniforms, s->lighting,
                         terms & plan->indirect.term ? &plan->indirect : NULL,
                         below & TERM_VERTEX    ? all
                         : chosen & TERM_VERTEX ? part
                                                : NULL,
                         below & TERM_SH    ? all
                         : chosen & TERM_SH ? part
                                            : NULL);
}

static void set_up_pass(Shading *s, const Program *program, Site site, bool has_lightmap) {
    Fragments *f = &s->fragments;
    ProgramScratch *p = f->programs;
    UNROLLED for (int k = 0; k < 3; k++) p->vm.slots[INPUT_LIGHTMAP + k] = zeros();
    if (USES(FEATURE_TEXTURES) && has_lightmap && f->object->lightmap.texture &&
        program_reads(program, INPUT_LIGHTMAP, 3)) {
        sample_lightmap(f, p->lightmap);
        bind_input(&p->vm, INPUT_LIGHTMAP, p->lightmap, 3, sizeof(vfloat4));
    }
    programs_set_up(f, program, site);
}

static void bind_shadow(Shading *s, const Program *program, const PlacedLight *placed,
                        bool has_cone) {
    Fragments *f = &s->fragments;
    const bool has_shadow =
        placed && shadow_key(f->object, placed) && program_reads(program, INPUT_LIGHT_SHADOW, 1);
    if (has_shadow)
        shadow_visibility(placed->shadow, f, s->masks.cone, has_cone, s->masks.shadow);
    bind_mask(&f->programs->vm, INPUT_LIGHT_SHADOW, s->masks.shadow, has_shadow);
}

static void add_result(Fragments *f, Site site, float share) {
    Interpreter *vm = &f->programs->vm;
    interpreter_run_light(vm, f, site);
    interpreter_add_color(vm, f, share, interpreter_result(vm, RESULT_KEPT), f->color);
}

static void add_base_pass(Shading *s, bool is_whole) {
    const ObjectLighting *plan = s->plan;
    const ShaderPlan *shader = plan->shader;
    Interpreter *vm = &s->fragments.programs->vm;
    const PlacedLight *sun =
        plan->main_light == NO_LIGHT ? NULL : &s->lighting->lights[plan->main_light];
    bind_shadow(s, shader->base, has_main_light(plan) ? sun : NULL, false);
    vm->slots[INPUT_LIGHT_FALLOFF] = vm->slots[INPUT_LIGHT_CONE] = ones();
    const uint32_t count = is_whole ? 1 : shader->run_count;
    uint32_t k = 0;
    do {
        BaseRun run = {{0, ALL_BASE_SOURCES}, 1};
        if (!is_whole)
            run = shader->runs[k];
        const uint32_t terms = run.terms.below | run.terms.chosen;
        bind_ambient(s, run.terms);
        interpreter_set_light(vm, sun ? sun->source : NULL, terms & TERM_MAIN ? 1 : 0);
        set_up_pass(s, shader->base, SITE_BASE_PASS, terms & TERM_LIGHTMAP);
        add_result(&s->fragments, SITE_BASE_PASS, run.share);
    } while (++k < count);
}

static void bind_falloff(Shading *s, const Program *program, const PixelLight *light) {
    const Fragments *f = &s->fragments;
    ProgramScratch *p = f->programs;
    const bool varies = !light->is_directional && program_reads(program, INPUT_LIGHT_FALLOFF, 1);
    if (varies)
        EACH_VECTOR (v, f)
            p->reach[v] = pixel_falloff(light->falloff,
                                        distance_along(sub3(splat3(light->place), f->position[v])),
                                        splat(light->inverse_range));
    bind_mask(&p->vm, INPUT_LIGHT_FALLOFF, p->reach, varies);
}

/* Unity's cookies have no colour, so the strongest channel stands for one. */
static void bind_cone(Shading *s, const PixelLight *light) {
    ProgramScratch *p = s->fragments.programs;
    bind_mask(&p->vm, INPUT_LIGHT_CONE, s->masks.cone, light->has_cone);
    if (!light->has_cookie)
        return;
    EACH_VECTOR (v, &s->fragments) {
        const vfloat4 cookie = s->masks.cookie[v];
        p->attenuation[v] = vmax(vmax(cookie.x, cookie.y), cookie.z) *
                            (light->has_cone ? s->masks.cone[v] : splat(1));
    }
    bind_mask(&p->vm, INPUT_LIGHT_CONE, p->attenuation, true);
}

/* Returns whether the program, which must be set up, has run. A cone may miss the bounds. */
static bool add_light(Shading *s, const Program *program, uint32_t place,
                      const BatchBounds *bounds) {
    Fragments *f = &s->fragments;
    const PlacedLight *placed = &s->lighting->lights[pixel_light_at(s->plan, place)];
    const float share = place + 1 == s->plan->pixel_light_count ? s->plan->last_share : 1;
    PixelLight light;
    if (!pixel_light_prepare(placed, share, f->position, vector_count(f), bounds, &s->masks,
                             &light))
        return false;
    bind_falloff(s, program, &light);
    bind_cone(s, &light);
    bind_shadow(s, program, placed, light.has_cone);
    interpreter_set_light(&f->programs->vm, placed->source, share);
    add_result(f, SITE_ADD_PASS, 1);
    return true;
}

static void add_steady_part(Fragments *f, uint32_t lights) {
    UNROLLED for (int k = 0; k < 3; k++) {
        Operand steady = interpreter_result(&f->programs->vm, RESULT_STEADY + k);
        if (!may_vary(steady) && all(equal(take(&steady), splat(0))))
            continue;
        EACH_VECTOR (v, f) {
            vfloat *sum = &f->color[v].x + k;
            const vfloat more = vfma(take(&steady), splat((float)lights), *sum);
            *sum = choose(equal(more, more), more, *sum);
        }
    }
}

/* The plan's pixel lights from `begin` to `end`. */
typedef struct {
    uint32_t begin, end;
    bool may_cull;
    BatchBounds bounds;
} LightRange;

/* Returns whether any of them has run. */
static bool add_group(Shading *s, AddGroup group, const LightRange *range) {
    const ObjectLighting *plan = s->plan;
    const uint32_t traits = group.program->traits;
    const bool is_culled = range->may_cull && traits & TRAIT_ENDS_AT_RANGE;
    BatchBounds cone_bounds = {{0, 0, 0}, {1e18f, 1e18f, 1e18f}};
    if (is_culled && traits & TRAIT_ENDS_AT_CONE)
        cone_bounds = range->bounds;
    /* Otherwise the first light that is near sets it up. */
    bool is_set_up = IS_ONE_FRAGMENT || traits & TRAIT_HAS_STEADY_PART, has_run = false;
    if (is_set_up)
        set_up_pass(s, group.program, SITE_ADD_PASS, false);
    if (traits & TRAIT_HAS_STEADY_PART)
        add_steady_part(&s->fragments, MIN(group.light_count, range->end - range->begin));
    for (uint32_t first = range->begin / LANES * LANES; first < range->end; first += LANES) {
        vmask near = first_lanes(range->end - first);
        if (is_culled)
            near &= spheres_reach(&plan->pixel_lights[first / LANES], &range->bounds);
        for (uint32_t left = mask_bits(near); left && !shading_is_abandoned(s); left &= left - 1) {
            const uint32_t place = first + first_lane(left);
            const PlacedLight *placed = &s->lighting->lights[pixel_light_at(plan, place)];
            if (place < range->begin || add_key(s->fragments.object, placed) != group.key)
                continue;
            if (!IS_ONE_FRAGMENT && !is_set_up) {
                set_up_pass(s, group.program, SITE_ADD_PASS, false);
                is_set_up = true;
            }
            has_run |= add_light(s, group.program, place, &cone_bounds);
        }
    }
    return has_run;
}

/* A shader finds its distances from the world's origin, and so with more rounding than the core. */
static BatchBounds loose_bounds(const Fragments *f) {
    BatchBounds bounds = batch_bounds(f->position, vector_count(f));
    UNROLLED for (int axis = 0; axis < 3; axis++) bounds.extent[axis] +=
        fabsf((float)f->viewpoint->eye[axis]) * 0x1p-21f;
    return bounds;
}

/* Returns whether a program has run. */
static bool add_add_passes(Shading *s, int light) {
    const ObjectLighting *plan = s->plan;
    const ShaderPlan *shader = plan->shader;
    const uint32_t begin = has_main_light(plan) + MAX(light, 0);
    LightRange range = {begin, light == EVERY ? plan->pixel_light_count : begin + 1,
                        light == EVERY && plan->culls_lights};
    if (range.may_cull)
        range.bounds = loose_bounds(&s->fragments);
    bind_ambient(s, (AmbientTerms){0, ALL_BASE_SOURCES});
    bool has_run = false;
    for (const AddGroup *group = shader->groups; group < shader->groups + shader->group_count;
         group++)
        if (light == EVERY ||
            group->key ==
                add_key(s->fragments.object, &s->lighting->lights[pixel_light_at(plan, begin)]))
            has_run |= add_group(s, *group, &range);
    return has_run;
}

/* Returns whether the last run's results are those of the one draw that was asked for. */
static bool run_shader_passes(Shading *s, int light, bool is_whole) {
    Fragments *f = &s->fragments;
    const ShaderPlan *shader = s->plan->shader;
    interpolate_geometry(f, s->plan->needs);
    programs_begin_batch(f);
    fill3(f, f->color, same3(splat(0)));
    bool has_results = shader->base && !shading_is_abandoned(s);
    if (has_results)
        add_base_pass(s, is_whole);
    if (shader->group_count)
        has_results = add_add_passes(s, light) && light != EVERY;
    keep_finite(f, f->color);
    return has_results;
}

void shader_shade(Shading *s) { run_shader_passes(s, EVERY, false); }

void shader_shade_pass(Shading *s, int light, bool is_whole, vfloat *kept) {
    Fragments *f = &s->fragments;
    Operand alpha = ones(), is_kept = ones();
    if (run_shader_passes(s, light, is_whole)) {
        alpha = interpreter_result(&f->programs->vm, RESULT_ALPHA);
        is_kept = interpreter_result(&f->programs->vm, RESULT_KEPT);
    }
    EACH_VECTOR (v, f) {
        const vfloat a = take(&alpha);
        s->opacity[v] = choose(equal(a, a), clamp(a, -1e6f, 1e6f), splat(0));
        kept[v] = take(&is_kept);
    }
}
