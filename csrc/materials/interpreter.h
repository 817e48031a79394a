/* Runs a validated program on a batch of fragments.
 *
 * The CPU interprets it, each instruction over the whole batch. A GPU's thread runs it as CUDA text
 * that is compiled into the kernel. Each has its own Interpreter, with an Operand for where a value
 * is, and the rest of the core uses both alike. */
#pragma once

#include "lights/reflections.h"
#include "materials/uniforms.h"
#include "scene/program.h"

/* A picture of the frame itself: its depth, or what a GrabPass saw. */
typedef struct {
    int name;
    Sampler sampler;
} Screen;

/* Every fragment of a batch may have a triangle of its own. */
enum { CORNER_VECTORS = 3 * BATCH_VECTORS };

#if LANES == 1
#include "materials/interpreter_thread.h"
#else
#include "materials/interpreter_batch.h"
#endif

/* Each of these needs the inputs that its part of the program reads to be bound. `f` is NULL if the
 * vertices are not the corners of fragments' triangles. If a loop goes on for too long, they stop
 * the task. */
void interpreter_set_up(Interpreter *vm, Fragments *f, const Program *program, Site site)
    PER_ISA(interpreter_set_up);
void interpreter_run_light(Interpreter *vm, Fragments *f, Site site) PER_ISA(interpreter_run_light);

/* Adds `share` of the last run's colour to `sums`, wherever `reach` is positive. A sum may become
 * infinite, but never NaN. */
void interpreter_add_color(const Interpreter *vm, const Fragments *f, float share, Operand reach,
                           vfloat3 *sums) PER_ISA(interpreter_add_color);

/* One of FETCH_OPERATIONS on at most BATCH_VECTORS vectors, from `first`. */
typedef struct {
    Stage stage;
    uint32_t argument;
    int first, count;
    Operand sources[6];
    vfloat4 out[BATCH_VECTORS];
} Fetch;

/* The operation is an argument so that NVRTC drops the others as soon as it inlines this. */
void interpreter_fetch(const Interpreter *vm, Fragments *f, Operation operation, Fetch *fetch)
    PER_ISA(interpreter_fetch);

/* Whether its results differ from lane to lane even if its sources do not. */
INLINE bool fetch_always_varies(Operation operation) {
    return operation == OP_SAMPLE_MAP || operation == OP_SAMPLE_REFLECTION ||
           operation == OP_LOAD_ATTRIBUTE;
}

INLINE void interpreter_set_mesh(Interpreter *vm, const Object *object, const Mesh *mesh) {
    vm->mesh = mesh;
    UNROLLED for (int axis = 0; axis < 3; axis++) vm->mesh_origin[axis] =
        (float)object->mesh_origin[axis];
}

/* Gives an input's slots `components` neighbouring vectors, which must be filled in already. */
INLINE void bind_input(Interpreter *vm, Input input, const void *first, int components,
                       size_t step) {
    UNROLLED for (int k = 0; k < components; k++) vm->slots[input + k] =
        operand_at((const vfloat *)first + k, step);
}

/* An input that is 1 unless it has values. */
INLINE void bind_mask(Interpreter *vm, Input input, const vfloat *values, bool has_values) {
    vm->slots[input] = ones();
    if (has_values)
        bind_input(vm, input, values, 1, sizeof(vfloat));
}

INLINE vfloat3 take3(Operand operands[3]) {
    return (vfloat3){take(&operands[0]), take(&operands[1]), take(&operands[2])};
}
