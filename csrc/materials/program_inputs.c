#include "materials/program_inputs.h"

#include "materials/models.h"
#include "shade/interpolate.h"
#include "shade/surface.h"

void programs_begin_frame(ProgramScratch *p, const Scene *scene, Task *task) {
    interpreter_set_scene(&p->vm, scene, task);
    p->vm.reflections = NULL;
    programs_begin_pass(p, NULL);
}

void programs_begin_batch(Fragments *f) {
    ProgramScratch *p = f->programs;
    Interpreter *vm = &p->vm;
    p->inputs_bound = p->neighbours_found = 0;
    interpreter_set_mesh(vm, f->object, f->mesh);
    vm->vectors[STAGE_FRAGMENT] = f->vectors;
    vm->vectors[STAGE_VERTEX] = 3 * f->facets.vectors;
}

static void list_corners(const Fragments *f, Interpreter *vm) {
    const int facets = IS_ONE_FRAGMENT ? 1 : f->facets.vectors;
    UNROLLED for (int corner = 0; corner < 3; corner++) {
        EACH_FACET_VECTOR (k, f)
            vm->vertices[corner * facets + k] = f->facets.corners[k][corner];
    }
}

/* Counted from the bottom, as OpenGL forms its quads. */
INLINE vint rows_up(const Interpreter *vm, vint pixels) {
    return vm->scene->camera.height - 1 - (pixels >> 16);
}

/* One pixel to the right or down if the coordinate is even, and otherwise back. */
INLINE vfloat step_in_quad(vint coordinate) { return to_float(1 - 2 * (coordinate & 1)); }

static void find_neighbours(Fragments *f, const Interpreter *vm, uint32_t neighbour, vfloat2 *out) {
    vfloat2 steps[BATCH_VECTORS];
    EACH_VECTOR (v, f) {
        const vint pixels = fragment_pixels(f, v);
        steps[v] = (vfloat2){neighbour & NEIGHBOUR_ACROSS ? step_in_quad(pixels) : splat(0),
                             neighbour & NEIGHBOUR_UP_OR_DOWN ? -step_in_quad(rows_up(vm, pixels))
                                                              : splat(0)};
    }
    interpolate_beside(f, steps, out);
}

/* A vertex that a program has put at another depth than its w was slid along its ray. */
static void correct_perspective(const Fragments *f, const vfloat2 *slid, vfloat2 *out) {
    FacetColumn weights[3];
    EACH_FACET_VECTOR (k, f)
        UNROLLED for (int corner = 0; corner < 3; corner++) weights[corner][k] =
            gather(f->mesh->perspective_weights, f->facets.corners[k][corner]);
    vfloat3 w = {0};
    EACH_VECTOR (v, f) {
        if (has_new_faces(f, v))
            w = pick3(f, weights, v);
        const vfloat a = slid[v].u * w.y, b = slid[v].v * w.z;
        const vfloat total = vfma(1.0f - slid[v].u - slid[v].v, w.x, a + b);
        out[v] = (vfloat2){a / total, b / total};
    }
}

INLINE void find_barycentrics(Fragments *f, ProgramScratch *p, int neighbour) {
    vfloat2 *own = p->barycentrics[neighbour];
    const vfloat2 *found = neighbour ? own : f->barycentrics;
    if (neighbour)
        find_neighbours(f, &p->vm, neighbour, own);
    interpreter_set_barycentrics(&p->vm, neighbour, found);
    if (f->mesh->perspective_weights) {
        correct_perspective(f, found, own);
        interpreter_set_barycentrics(&p->vm, neighbour, own);
    }
}

/* A unit tangent. Where the mesh gives no direction, it runs around the y axis. */
INLINE vfloat3 square_to(vfloat3 normal, vfloat3 tangent) {
    const vfloat zero = splat(0), least = splat(0x1p-20f);
    vfloat3 square = mad3(normal, -dot(normal, tangent), tangent);
    vfloat3 around = {normal.z, zero, -normal.x};
    around = choose3(less(zero, dot(around, around)), around, (vfloat3){splat(1), zero, zero});
    return normalize(choose3(less(least, dot(square, square)), square, around));
}

static void bind_tangents(Fragments *f, ProgramScratch *p) {
    vfloat4 tangents[BATCH_VECTORS];
    surface_tangents(f, tangents);
    EACH_VECTOR (v, f) {
        p->tangent[v] = square_to(f->normal[v], xyz(tangents[v]));
        p->bitangent[v] = scale3(cross(f->normal[v], p->tangent[v]), tangents[v].w);
    }
    bind_input(&p->vm, INPUT_TANGENT, p->tangent, 3, sizeof(vfloat3));
    bind_input(&p->vm, INPUT_BITANGENT, p->bitangent, 3, sizeof(vfloat3));
}

/* Says whether an input is to be bound now, which it is only once for a batch. */
INLINE bool is_due(ProgramScratch *p, const Program *program, Input input, int components) {
    const uint64_t bits = input_bits(input, components);
    const bool due = program->inputs_read & ~p->inputs_bound & bits;
    p->inputs_bound |= due ? bits : 0;
    return due;
}

/* A shader gets its inputs in Unity's space. */
INLINE float z_sign(const Fragments *f) {
    return f->object->material->model == MODEL_SHADER ? -1 : 1;
}
INLINE vfloat3 with_z_sign(vfloat3 v, float sign) { return (vfloat3){v.x, v.y, v.z * sign}; }

static void bind_normal(const Fragments *restrict f, ProgramScratch *restrict p) {
    bind_input(&p->vm, INPUT_NORMAL, f->normal, 3, f->is_flat ? 0 : sizeof(vfloat3));
    if (z_sign(f) > 0)
        return;
    EACH_VECTOR (v, f)
        p->normal_z[v] = -f->normal[v].z;
    bind_input(&p->vm, INPUT_NORMAL_LAST, p->normal_z, 1, f->is_flat ? 0 : sizeof(vfloat));
}

/* Shaders look toward the camera's position, even if it has no perspective. */
static void bind_view_direction(const Fragments *restrict f, ProgramScratch *restrict p) {
    if (z_sign(f) > 0)
        EACH_VECTOR (v, f)
            p->to_eye[v] = toward_eye(f->viewpoint, f->position[v]);
    else
        EACH_VECTOR (v, f)
            p->to_eye[v] = with_z_sign(negate3(normalize(f->position[v])), -1);
    bind_input(&p->vm, INPUT_VIEW_DIRECTION, p->to_eye, 3, sizeof(vfloat3));
}

static void bind_place(Fragments *restrict f, ProgramScratch *restrict p, const Program *program) {
    Interpreter *vm = &p->vm;
    if (is_due(p, program, INPUT_POSITION, 3)) {
        const vfloat3 origin = eye_position(f->viewpoint);
        const float sign = z_sign(f);
        EACH_VECTOR (v, f)
            p->position[v] = with_z_sign(add3(f->position[v], origin), sign);
        bind_input(vm, INPUT_POSITION, p->position, 3, sizeof(vfloat3));
    }
    if (is_due(p, program, INPUT_FACING, 1))
        bind_mask(vm, INPUT_FACING, f->side, f->object->material->double_sided);
    if (is_due(p, program, INPUT_PIXEL, 2)) {
        EACH_VECTOR (v, f) {
            const vint pixels = fragment_pixels(f, v);
            p->pixel[v] =
                (vfloat2){to_float(pixels & 0xFFFF) + 0.5f, to_float(rows_up(vm, pixels)) + 0.5f};
        }
        bind_input(vm, INPUT_PIXEL, p->pixel, 2, sizeof(vfloat2));
    }
}

static void bind_surface(Fragments *restrict f, ProgramScratch *restrict p,
                         const Program *program) {
    Interpreter *vm = &p->vm;
    if (is_due(p, program, INPUT_NORMAL, 3))
        bind_normal(f, p);
    if (is_due(p, program, INPUT_COLOR, 3))
        bind_input(vm, INPUT_COLOR, f->albedo, 3, f->albedo_mask ? sizeof(vfloat4) : 0);
    if (is_due(p, program, INPUT_ALPHA, 1))
        bind_input(vm, INPUT_ALPHA, &f->albedo->w, 1, f->albedo_mask ? sizeof(vfloat4) : 0);
    if (is_due(p, program, INPUT_VIEW_DIRECTION, 3))
        bind_view_direction(f, p);
    if (is_due(p, program, INPUT_UV, 2)) {
        interpolate_uv(f, 0);
        memcpy(p->uv, f->uv, sizeof(vfloat2) * vector_count(f)); /* a map may replace those */
        bind_input(vm, INPUT_UV, p->uv, 2, sizeof(vfloat2));
    }
    if (is_due(p, program, INPUT_TANGENT, 6))
        bind_tangents(f, p);
}

void programs_set_up(Fragments *f, const Program *program, Site site) {
    ProgramScratch *p = f->programs;
    if (IS_ONE_FRAGMENT || program->reads_uniforms)
        interpreter_set_object(&p->vm, f->object);
    if (IS_ONE_FRAGMENT || program->reads_vertices)
        list_corners(f, &p->vm);
    const uint32_t due = program->neighbours_read & ~p->neighbours_found;
    UNROLLED for (int neighbour = 0; neighbour < QUAD_PIXELS; neighbour++) {
        if (due >> neighbour & 1)
            find_barycentrics(f, p, neighbour);
    }
    p->neighbours_found |= due;
    bind_place(f, p, program);
    bind_surface(f, p, program);
    interpreter_set_up(&p->vm, f, program, site);
}

void programs_replace_alpha(Fragments *f) {
    ProgramScratch *p = f->programs;
    programs_begin_batch(f);
    programs_set_up(f, f->object->material->alpha_program, SITE_ALPHA);
    interpreter_run_light(&p->vm, f, SITE_ALPHA);
    Operand alpha = interpreter_result(&p->vm, RESULT_ALPHA);
    EACH_VECTOR (v, f)
        p->alpha[v] = saturate(take(&alpha));
    for (int v = vector_count(f); v-- > 0;) {
        const vfloat3 color = albedo_at(f, v);
        f->albedo[v] = (vfloat4){color.x, color.y, color.z, p->alpha[v]};
    }
    f->albedo_mask = ~0;
}

void programs_cutout_alpha(Fragments *f) {
    const Material *material = f->object->material;
    interpolate_geometry(f, surface_needs(f->object) | program_needs(material->alpha_program) |
                                NEED_SIDE);
    f->albedo_mask = 0;
    f->albedo[0] = (vfloat4){0};
    if (material->model != MODEL_SHADER)
        surface_albedo(f);
    programs_replace_alpha(f);
}
