/* Runs a validated program over a batch of fragments, each instruction over the whole batch. */
#pragma once

#include "scene/program.h"
#include "shade/fragments.h"

/* Where a slot's vectors lie, and the bytes from each to the next. With a step of 0, one vector
 * stands for the batch, so work on parameters and on a light's colour is not done per fragment. */
typedef struct {
    const char *at;
    size_t step;
} Operand;

typedef struct {
    vfloat uniform; /* apart, so that it may be read while `varying` is written */
    vfloat varying[BATCH_VECTORS];
} Register;

typedef struct {
    const Program *program;
    Fragments *fragments;
    Operand slots[SLOT_COUNT];
    Register registers[MAX_REGISTERS];
} Interpreter;

/* Each of these needs the inputs that its part of the program reads to be bound. */
void interpreter_set_up(Interpreter *vm, const Program *program, Fragments *f)
    PER_ISA(interpreter_set_up);
/* Runs the loop, and adds `share` of its result to `sums` wherever `reach` is positive. A sum may
 * become infinite, but never NaN. */
void interpreter_add_light(Interpreter *vm, float share, Operand reach, vfloat3 *sums)
    PER_ISA(interpreter_add_light);

/* Points an input's slots at `components` neighbouring vectors. */
INLINE void bind_input(Interpreter *vm, Input input, const void *first, int components,
                       size_t step) {
    UNROLLED for (int k = 0; k < components; k++) vm->slots[input + k] =
        (Operand){(const char *)first + k * sizeof(vfloat), step};
}

/* Returns the operand's vector, and moves on to the next. */
INLINE vfloat take(Operand *operand) {
    vfloat value = *(const vfloat *)operand->at;
    operand->at += operand->step;
    return value;
}
