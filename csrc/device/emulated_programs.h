/* The emulator has no compiler, so it takes the steps that a program's text would, one by one. */
#pragma once

#include "device/steps.h"

static Corners read_slot(const Interpreter *vm, uint32_t slot) {
    if (slot >= FIRST_CONSTANT)
        return at_all_corners(vm->program->constants[slot - FIRST_CONSTANT]);
    return slot < FIRST_REGISTER ? at_all_corners(vm->slots[slot].value)
                                 : vm->registers[slot - FIRST_REGISTER];
}

static void emulate_fetch(Interpreter *vm, Fragments *f, const Instruction *instruction,
                          const CornerSources *sources) {
    const Operation operation = instruction->operation;
    Corners4 out;
    if (instruction->stage == STAGE_VERTEX) {
        out = fetch_at_corners(vm, f, operation, instruction->argument, *sources);
    } else {
        const vfloat4 v = fetch(vm, f, operation, instruction->argument, at_corner(sources, 0));
        out = (Corners4){at_all_corners(v.x), at_all_corners(v.y), at_all_corners(v.z),
                         at_all_corners(v.w)};
    }
    const Corners channels[4] = {out.x, out.y, out.z, out.w};
    for (int k = 0; k < 4; k++)
        vm->registers[instruction->targets[k] - FIRST_REGISTER] = channels[k];
}

static NOINLINE vfloat emulate_arithmetic(Operation operation, Sources sources) {
    return apply(operation, sources);
}

static Corners emulate_step(const Interpreter *vm, const Instruction *instruction,
                            const CornerSources *sources) {
    const Operation operation = instruction->operation;
    const Corners *x = sources->x;
    if (operation == OP_UNIFORM)
        return at_all_corners(uniform(vm, instruction->argument));
    if (operation == OP_INTERPOLATE)
        return at_all_corners(interpolate_corners(vm, x[0], instruction->argument));
    if (operation == OP_FLAT)
        return at_all_corners(x[0].at[0]);
    if (instruction->stage == STAGE_VERTEX) {
        Corners out = {.varies = any_varies(sources)};
        for (int corner = 0; corner < 3; corner++)
            out.at[corner] = emulate_arithmetic(operation, at_corner(sources, corner));
        return out;
    }
    return at_all_corners(operation == OP_POWER && instruction->sources[1] >= FIRST_CONSTANT
                              ? raise_to_constant(x[0].at[0], x[1].at[0])
                              : emulate_arithmetic(operation, at_corner(sources, 0)));
}

static void emulate_program(Interpreter *vm, Fragments *f, bool is_setup) {
    const Program *program = vm->program;
    const uint32_t end = is_setup ? program->setup_count : program->counts.instructions;
    Trips trips = {0};
    for (uint32_t next = is_setup ? 0 : program->setup_count; next < end;) {
        const Instruction *instruction = &program->instructions[next++];
        CornerSources sources = {0};
        for (int k = 0; k < source_count(instruction->operation); k++)
            sources.x[k] = read_slot(vm, instruction->sources[k]);
        if (instruction->operation >= OP_SAMPLE)
            emulate_fetch(vm, f, instruction, &sources);
        else if (instruction->operation != OP_REPEAT)
            vm->registers[instruction->targets[0] - FIRST_REGISTER] =
                emulate_step(vm, instruction, &sources);
        else if (instruction->stage == STAGE_VERTEX ? repeats_at_corners(vm, sources.x[0], &trips)
                                                    : repeats(vm, sources.x[0].at[0], &trips))
            next = instruction->argument;
    }
    for (int k = is_setup ? RESULT_STEADY : 0; k < (is_setup ? RESULT_COUNT : RESULT_STEADY); k++)
        vm->results[k] = read_slot(vm, program->results[k]).at[0];
}
