/* The CPU's side of interpreter.h, where a slot points to a vector for each part of the batch. */
#pragma once

/* Where a slot's vectors lie, and the bytes from each to the next. With a step of 0, one vector
 * stands for the batch, so work on parameters and on a light's colour is not done per fragment. */
typedef struct {
    const char *at;
    size_t step;
} Operand;

typedef struct {
    vfloat uniform; /* apart, so that it may be read while `varying` is written */
    vfloat varying[CORNER_VECTORS + 2]; /* the padding staggers registers over the cache's sets */
} Register;

typedef struct {
    const Scene *scene;
    Task *task;
    const Screen *screens;
    uint32_t screen_count;
    const ProbeBlend *reflections; /* NULL for none at all */
    Uniforms uniforms;
    const Object *object; /* whose uniforms those are */

    const Mesh *mesh;
    float mesh_origin[3];
    int vectors[STAGE_COUNT];
    vint vertices[CORNER_VECTORS]; /* all first corners, then all second, then all third */
    const vfloat2 *barycentrics[QUAD_PIXELS];

    const Program *program;
    Operand slots[SLOT_COUNT];
    Register registers[MAX_REGISTERS];
    vfloat trips[STAGE_COUNT][CORNER_VECTORS]; /* round loops, in this run */
} Interpreter;

INLINE Operand operand_at(const vfloat *first, size_t step) {
    return (Operand){(const char *)first, step};
}

INLINE Operand zeros(void) {
    static const Constant ZEROS = {{0}};
    return (Operand){(const char *)&ZEROS, 0};
}

INLINE Operand ones(void) {
    static const Constant ONES = {{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}};
    return (Operand){(const char *)&ONES, 0};
}

INLINE bool may_vary(Operand operand) { return operand.step; }

/* Returns the operand's vector, and moves on to the next. */
INLINE vfloat take(Operand *operand) {
    vfloat value = *(const vfloat *)operand->at;
    operand->at += operand->step;
    return value;
}

/* `result` is a Result, or lies within one. */
INLINE Operand interpreter_result(const Interpreter *vm, int result) {
    return vm->slots[vm->program->results[result]];
}

INLINE void interpreter_set_scene(Interpreter *vm, const Scene *scene, Task *task) {
    vm->scene = scene;
    vm->task = task;
    vm->object = NULL;
    uniforms_set_frame(&vm->uniforms, scene);
}

INLINE void interpreter_set_object(Interpreter *vm, const Object *object) {
    if (vm->object != object)
        uniforms_set_object(&vm->uniforms, object);
    vm->object = object;
}

/* `light` is NULL for a base pass without a main light. */
INLINE void interpreter_set_light(Interpreter *vm, const Light *light, float share) {
    uniforms_set_light(&vm->uniforms, light, share);
}

INLINE void interpreter_set_barycentrics(Interpreter *vm, int neighbour, const vfloat2 *values) {
    vm->barycentrics[neighbour] = values;
}
