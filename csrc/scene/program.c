#include "scene/program.h"

#include <string.h>

#include "platform/compiler.h"
#include "platform/memory.h"

_Static_assert(INPUT_COUNT <= 32, "each input slot is a bit of a uint32_t");
_Static_assert(SLOT_COUNT <= UINT16_MAX, "slots are uint16_t");

#define SOURCE_COUNT(constant, name, source_count) source_count,
static const int SOURCE_COUNTS[OP_COUNT] = {PROGRAM_OPERATIONS(SOURCE_COUNT)};

Program *program_create(uint32_t instruction_count, uint32_t constant_count) {
    size_t size = sizeof(Program) + constant_count * sizeof(Constant) +
                  instruction_count * sizeof(Instruction);
    Program *program = memory_allocate(size);
    if (!program)
        return NULL;
    memset(program, 0, size);
    program->instruction_count = instruction_count;
    program->constant_count = constant_count;
    program->instructions = (Instruction *)(program->constants + constant_count);
    return program;
}

typedef enum {
    REGISTER_EMPTY,
    REGISTER_FROM_SETUP,
    REGISTER_KEPT, /* the loop has read what the setup left, and will for the next light too */
    REGISTER_FROM_LOOP,
} RegisterState;

typedef struct {
    Program *program;
    Role role;
    bool in_loop;
    RegisterState registers[MAX_REGISTERS];
} Validation;

static bool has_input(const Validation *validation, uint32_t slot) {
    Role owner = slot < INPUT_LIGHT_DIRECTION ? ROLE_BASE : ROLE_LIGHTING;
    return slot < INPUT_INDIRECT || (validation->in_loop && validation->role == owner);
}

static const char *check_read(Validation *validation, uint32_t slot) {
    Program *program = validation->program;
    if (slot >= FIRST_CONSTANT)
        return slot - FIRST_CONSTANT < program->constant_count ? NULL
                                                               : "it reads a missing constant";
    if (slot < FIRST_REGISTER) {
        program->inputs_read |= 1u << slot;
        return has_input(validation, slot) ? NULL : "it reads an input that it does not have";
    }
    RegisterState *state = &validation->registers[slot - FIRST_REGISTER];
    if (*state == REGISTER_FROM_SETUP && validation->in_loop)
        *state = REGISTER_KEPT;
    return *state != REGISTER_EMPTY ? NULL : "it reads a register before writing it";
}

static const char *check_write(Validation *validation, uint32_t slot) {
    if (slot < FIRST_REGISTER || slot >= FIRST_CONSTANT)
        return "it writes outside the registers";
    RegisterState *state = &validation->registers[slot - FIRST_REGISTER];
    if (*state == REGISTER_KEPT)
        return "it overwrites what the next light needs";
    *state = validation->in_loop ? REGISTER_FROM_LOOP : REGISTER_FROM_SETUP;
    return NULL;
}

static const char *check_instruction(Validation *validation, const Instruction *instruction) {
    Program *program = validation->program;
    if (instruction->operation >= OP_COUNT)
        return "it has an unknown operation";
    bool samples = instruction->operation >= OP_SAMPLE;
    if (samples && (instruction->sampler >= program->sampler_count ||
                    !program->samplers[instruction->sampler].texture))
        return "it samples a missing texture";
    program->samples_maps |= instruction->operation == OP_SAMPLE_MAP;

    const char *fault = NULL;
    for (int k = 0; !fault && k < SOURCE_COUNTS[instruction->operation]; k++)
        fault = check_read(validation, instruction->sources[k]);
    for (int k = 0; !fault && k < (samples ? 4 : 1); k++)
        fault = check_write(validation, instruction->targets[k]);
    return fault;
}

static const char *check_lobe(Validation *validation, Lobe lobe) {
    const char *fault = check_read(validation, lobe.weight);
    for (int k = 0; !fault && k < 3; k++)
        fault = check_read(validation, lobe.color[k]);
    return fault;
}

const char *program_validate(Program *program, Role role) {
    if (program->setup_count > program->instruction_count)
        return "its setup is longer than its code";
    Validation validation = {.program = program, .role = role};
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < program->instruction_count; i++) {
        validation.in_loop = i >= program->setup_count;
        fault = check_instruction(&validation, &program->instructions[i]);
    }
    validation.in_loop = true;
    for (uint32_t k = 0; !fault && k < program->lobe_count; k++)
        fault = check_lobe(&validation, program->lobes[k]);
    return fault ? fault : check_lobe(&validation, program->common);
}
