/* The GPU's side of interpreter.h. A thread has one fragment, so a slot holds its value itself.
 * Nothing here points into the thread's own memory, which can thus all be registers. */
#pragma once

typedef struct {
    vfloat value;
} Operand;

/* A value of the vertex stage. Unless it varies, it is not interpolated, as on the CPU. */
typedef struct {
    vfloat at[3];
    bool varies;
} Corners;

typedef struct {
    const Scene *scene; /* that of a PreparedScene */
    const Screen *screens;
    uint32_t screen_count;
    const ProbeBlend *reflections; /* NULL for none at all */
    Uniforms uniforms;             /* only the ambient ones; the host has prepared the others */
    const float *object_uniforms, *light_uniforms;
    float light_share;

    const Mesh *mesh;
    float mesh_origin[3];
    int vectors[STAGE_COUNT];
    vint vertices[CORNER_VECTORS];
    vfloat2 barycentrics[QUAD_PIXELS];

    const Program *program;
    Operand slots[INPUT_COUNT];
    Corners registers[MAX_REGISTERS]; /* what the setup leaves for the lights */
    vfloat results[RESULT_COUNT];
} Interpreter;

INLINE Operand operand_at(const vfloat *first, size_t step) {
    return (void)step, (Operand){*first};
}
INLINE Operand zeros(void) { return (Operand){0}; }
INLINE Operand ones(void) { return (Operand){1}; }
INLINE bool may_vary(Operand operand) { return (void)operand, true; }
INLINE vfloat take(Operand *operand) { return operand->value; }

INLINE Operand interpreter_result(const Interpreter *vm, int result) {
    return (Operand){vm->results[result]};
}

INLINE const PreparedScene *prepared_scene(const Interpreter *vm) {
    return (const PreparedScene *)vm->scene;
}

INLINE void interpreter_set_scene(Interpreter *vm, const Scene *scene, Task *task) {
    (void)task;
    vm->scene = scene;
}

INLINE void interpreter_set_object(Interpreter *vm, const Object *object) {
    vm->object_uniforms = ((const PreparedObject *)object)->uniforms;
}

INLINE void interpreter_set_light(Interpreter *vm, const Light *light, float share) {
    vm->light_uniforms =
        light ? ((const PreparedLight *)light)->uniforms : prepared_scene(vm)->uniforms.light_place;
    vm->light_share = share;
}

INLINE void interpreter_set_barycentrics(Interpreter *vm, int neighbour, const vfloat2 *values) {
    vm->barycentrics[neighbour] = *values;
}
