/* A custom material: binds the fragments and each light to its programs, and adds their results. */
#include "materials/forward.h"
#include "materials/program_inputs.h"

static void begin_custom_batch(Shading *restrict s) {
    Fragments *f = &s->fragments;
    ProgramScratch *p = f->programs;
    programs_begin_batch(f);
    p->vm.reflections = &s->plan->indirect.reflections;
    if (!is_premultiplied(s->material))
        return;
    EACH_VECTOR (v, f)
        p->albedo[v] = scattering_albedo(s, v);
    bind_input(&p->vm, INPUT_COLOR, p->albedo, 3, sizeof(vfloat3));
    p->inputs_bound |= input_bits(INPUT_COLOR, 3);
}

static void add_base(Shading *s, const vfloat3 *indirect, size_t step, vfloat3 *sums) {
    ProgramScratch *p = s->fragments.programs;
    bind_input(&p->vm, INPUT_INDIRECT, indirect, 3, step);
    interpreter_run_light(&p->vm, &s->fragments, SITE_BASE);
    interpreter_add_color(&p->vm, &s->fragments, 1, ones(), sums);
    keep_finite(&s->fragments, sums);
}

INLINE vfloat ratio_or(vfloat part, vfloat whole, vfloat otherwise) {
    return choose(equal(whole, splat(0)), otherwise, part / whole);
}

INLINE vfloat3 shares_of(vfloat3 part, vfloat3 whole) {
    vfloat overall = ratio_or(part.x + part.y + part.z, whole.x + whole.y + whole.z, splat(0));
    return (vfloat3){ratio_or(part.x, whole.x, overall), ratio_or(part.y, whole.y, overall),
                     ratio_or(part.z, whole.z, overall)};
}

/* For a capture of some terms. What the function gives in the dark counts as emission. The rest is
 * shared among the sources of indirect light, so the terms add up even if it is not linear. */
static NOINLINE void add_part_of_base(Shading *s) {
    Fragments *f = &s->fragments;
    const ObjectLighting *plan = s->plan;
    const vfloat3 black = same3(splat(0));
    vfloat3 part[BATCH_VECTORS], dark[BATCH_VECTORS] = {0}, lit[BATCH_VECTORS] = {0};
    memcpy(part, s->diffuse, sizeof(vfloat3) * vector_count(f));
    s->plan = plan->whole;
    forward_gather_indirect(s);
    s->plan = plan;
    add_base(s, &black, 0, dark);
    add_base(s, s->diffuse, sizeof(vfloat3), lit);
    EACH_VECTOR (v, f) {
        vfloat3 start = plan->terms & TERM_EMISSION ? add3(f->color[v], dark[v]) : f->color[v];
        f->color[v] = fma3(sub3(lit[v], dark[v]), shares_of(part[v], s->diffuse[v]), start);
    }
}

void custom_base_pass(Shading *s) {
    Fragments *f = &s->fragments;
    Interpreter *vm = &f->programs->vm;
    begin_custom_batch(s);
    if (!s->material->base) {
        EACH_VECTOR (v, f)
            f->color[v] = fma3(scattering_albedo(s, v), s->diffuse[v], f->color[v]);
    } else if (s->plan->terms) {
        programs_set_up(f, s->material->base, SITE_BASE);
        if (USES(FEATURE_PARTS_OF_BASE) && s->plan->whole)
            add_part_of_base(s);
        else
            add_base(s, s->diffuse, sizeof(vfloat3), f->color);
    }
    /* The first light that arrives sets up its own. A warp's threads had better do it together. */
    vm->program = NULL;
    if (IS_ONE_FRAGMENT && s->plan->pixel_light_count)
        programs_set_up(f, s->material->lighting, SITE_LIGHTING);
}

/* Returns whether the light reaches any fragment. */
INLINE bool find_incidence(Shading *restrict s, PixelLight light, int vectors) {
    ProgramScratch *c = s->fragments.programs;
    vfloat most = splat(0);
    vfloat inverse_distances[BATCH_VECTORS];
    find_inverse_distances(&light, s->fragments.position, vectors, inverse_distances);
    for (int v = 0; v < vectors; v++) {
        Incident in = incident_from(&light, s->fragments.position, v,
                                    light.is_directional ? splat(1) : inverse_distances[v]);
        c->to_light[v] = incident_direction(&in);
        c->reach[v] = in.reach;
        most = vmax(in.reach, most);
        if (IS_ONE_FRAGMENT || light.has_shadow)
            c->attenuation[v] = in.attenuation;
    }
    return any(less(splat(0), most));
}

static void bind_light_color(Shading *restrict s, const PixelLight *light) {
    ProgramScratch *c = s->fragments.programs;
    const vfloat3 color = splat3(light->source->color);
    c->light_color[0] = color;
    if (light->has_cookie)
        EACH_VECTOR (v, &s->fragments)
            c->light_color[v] = mul3(color, xyz(light->masks->cookie[v]));
    bind_input(&c->vm, INPUT_LIGHT_COLOR, c->light_color, 3,
               light->has_cookie ? sizeof(vfloat3) : 0);
}

void custom_add_light(Shading *s, const PixelLight *light) {
    Fragments *f = &s->fragments;
    ProgramScratch *c = f->programs;
    const bool varies = !light->is_directional || light->has_shadow;
    const int vectors = varies ? vector_count(f) : 1;
    const bool is_usual = !IS_ONE_FRAGMENT && !light->is_directional &&
                          light->falloff == FALLOFF_LINEAR && !has_masks(light);
    if (!(is_usual ? find_incidence(s, plain_light(light, false, FALLOFF_LINEAR), vectors)
                   : find_incidence(s, *light, vectors)))
        return;
    if (!IS_ONE_FRAGMENT && !c->vm.program)
        programs_set_up(f, s->material->lighting, SITE_LIGHTING);
    const size_t step = varies ? sizeof(vfloat) : 0;
    bind_input(&c->vm, INPUT_LIGHT_DIRECTION, c->to_light, 3,
               light->is_directional ? 0 : sizeof(vfloat3));
    bind_input(&c->vm, INPUT_LIGHT_ATTENUATION,
               IS_ONE_FRAGMENT || light->has_shadow ? c->attenuation : c->reach, 1, step);
    bind_light_color(s, light);
    bind_mask(&c->vm, INPUT_LIGHT_SHADOW, light->masks->shadow, light->has_shadow);
    if (IS_ONE_FRAGMENT || s->material->lighting->reads_uniforms)
        interpreter_set_light(&c->vm, light->source, 1);
    interpreter_run_light(&c->vm, f, SITE_LIGHTING);
    interpreter_add_color(&c->vm, f, light->share, operand_at(c->reach, step), f->color);
}

void custom_finish(Shading *s) { keep_finite(&s->fragments, s->fragments.color); }
