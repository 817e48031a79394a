#include "scene/program.h"

#include <string.h>

#include "platform/compiler.h"
#include "platform/hash.h"
#include "platform/memory.h"
#include "scene/mesh.h"

_Static_assert(INPUT_COUNT <= 64, "each input slot is a bit of a uint64_t");
_Static_assert(MAX_INSTRUCTIONS <= UINT16_MAX, "a jump's argument is a uint16_t");
_Static_assert(SLOT_COUNT <= UINT16_MAX, "slots are uint16_t");

Program *program_create(ProgramCounts counts) {
    const size_t head = ceil_divide(sizeof(Program), sizeof(Constant)) * sizeof(Constant);
    const size_t size = head + counts.constants * (sizeof(Constant) + sizeof(float)) +
                        counts.samplers * sizeof(Sampler) + counts.cubes * sizeof(Environment) +
                        counts.instructions * sizeof(Instruction);
    Program *program = memory_allocate(size);
    if (!program)
        return NULL;
    memset(program, 0, size);
    program->counts = counts;
    program->wide_constants = (Constant *)((char *)program + head);
    program->samplers = (Sampler *)(program->wide_constants + counts.constants);
    program->cubes = (Environment *)(program->samplers + counts.samplers);
    program->constants = (float *)(program->cubes + counts.cubes);
    program->instructions = (Instruction *)(program->constants + counts.constants);
    return program;
}

typedef enum {
    REGISTER_EMPTY,
    REGISTER_FROM_SETUP,
    REGISTER_KEPT, /* one light's code has read what the setup left, and so will the next's */
    REGISTER_FROM_LIGHT,
} RegisterState;

typedef struct {
    Program *program;
    bool has_light; /* the setup is over */
    Stage stage;
    RegisterState registers[MAX_REGISTERS];
} Validation;

static bool has_input(const Validation *validation, uint32_t slot) {
    const Role role = validation->program->role;
    if (role == ROLE_POSITION || validation->stage == STAGE_VERTEX)
        return false;
    if (slot < INPUT_INDIRECT)
        return slot < INPUT_TANGENT || role != ROLE_PASS;
    if (slot >= INPUT_LIGHTMAP)
        return role == ROLE_PASS;
    const bool is_own =
        (role == ROLE_BASE && slot < INPUT_LIGHT_DIRECTION) ||
        (role == ROLE_LIGHTING && slot >= INPUT_LIGHT_DIRECTION && slot <= INPUT_LIGHT_SHADOW) ||
        (role == ROLE_PASS && slot >= INPUT_LIGHT_SHADOW);
    return is_own && validation->has_light;
}

static bool has_uniform(const Validation *validation, uint32_t index) {
    const Role role = validation->program->role;
    if (index < FIRST_LIGHT_UNIFORM)
        return index < FIRST_AMBIENT_UNIFORM || role == ROLE_PASS;
    return index < UNIFORM_COUNT && validation->has_light &&
           (role == ROLE_PASS || role == ROLE_LIGHTING);
}

static const char *check_read(Validation *validation, uint32_t slot) {
    Program *program = validation->program;
    if (slot >= FIRST_CONSTANT)
        return slot - FIRST_CONSTANT < program->counts.constants ? NULL
                                                                 : "it reads a missing constant";
    if (slot < FIRST_REGISTER) {
        program->inputs_read |= input_bits((Input)slot, 1);
        return has_input(validation, slot) ? NULL : "it reads an input that it does not have";
    }
    RegisterState *state = &validation->registers[slot - FIRST_REGISTER];
    if (*state == REGISTER_FROM_SETUP && validation->has_light)
        *state = REGISTER_KEPT;
    return *state != REGISTER_EMPTY ? NULL : "it reads a register before writing it";
}

static const char *check_reads(Validation *validation, const uint16_t *slots, size_t count) {
    const char *fault = NULL;
    for (size_t k = 0; !fault && k < count; k++)
        fault = check_read(validation, slots[k]);
    return fault;
}

static const char *check_write(Validation *validation, uint32_t slot) {
    if (slot < FIRST_REGISTER || slot >= FIRST_CONSTANT)
        return "it writes outside the registers";
    RegisterState *state = &validation->registers[slot - FIRST_REGISTER];
    if (*state == REGISTER_KEPT)
        return "it overwrites what the next light needs";
    *state = validation->has_light ? REGISTER_FROM_LIGHT : REGISTER_FROM_SETUP;
    return NULL;
}

static bool fits_stage(const Validation *validation, const Instruction *instruction) {
    const Role role = validation->program->role;
    const bool has_fragments = instruction->stage == STAGE_FRAGMENT && role != ROLE_POSITION;
    switch (instruction->operation) {
    case OP_LOAD_ATTRIBUTE:
        return instruction->stage == STAGE_VERTEX;
    case OP_INTERPOLATE:
    case OP_FLAT:
        return has_fragments && instruction->sources[0] >= FIRST_REGISTER;
    case OP_SAMPLE_MAP:
        return has_fragments && role != ROLE_PASS;
    case OP_SAMPLE_REFLECTION:
        return role != ROLE_POSITION && role != ROLE_ALPHA;
    default:
        return true;
    }
}

/* Also notes what the instruction needs to be made ready. */
static const char *check_argument(const Validation *validation, const Instruction *instruction) {
    Program *program = validation->program;
    const uint32_t argument = instruction->argument;
    switch (instruction->operation) {
    case OP_SAMPLE:
    case OP_SAMPLE_GRADIENTS:
    case OP_SAMPLE_MAP:
        program->samples_maps |= instruction->operation == OP_SAMPLE_MAP;
        return argument < program->counts.samplers && program->samplers[argument].texture
                   ? NULL
                   : "it samples a missing texture";
    case OP_SAMPLE_CUBE:
        return argument < program->counts.cubes && program->cubes[argument].cube
                   ? NULL
                   : "it samples a missing cube map";
    case OP_UNIFORM:
        program->reads_uniforms = true;
        return has_uniform(validation, argument) ? NULL
                                                 : "it reads a uniform that it does not have";
    case OP_LOAD_ATTRIBUTE:
        program->reads_vertices = true;
        return argument < ATTRIBUTE_COUNT ? NULL : "it reads an unknown attribute";
    case OP_INTERPOLATE:
        program->neighbours_read |= 1u << argument % QUAD_PIXELS;
        return argument < QUAD_PIXELS ? NULL : "it interpolates outside the quad";
    case OP_REPEAT:
        return argument <= instruction - program->instructions &&
                       (!validation->has_light || argument >= program->setup_count)
                   ? NULL
                   : "it jumps forward, or into its setup";
    default:
        return NULL;
    }
}

static const char *check_instruction(Validation *validation, const Instruction *instruction) {
    const uint32_t operation = instruction->operation;
    if (operation >= OP_COUNT)
        return "it has an unknown operation";
    if (instruction->stage >= STAGE_COUNT || !fits_stage(validation, instruction))
        return "it has an operation in the wrong stage";
    validation->stage = (Stage)instruction->stage;
    const char *fault = check_argument(validation, instruction);
    if (!fault)
        fault = check_reads(validation, instruction->sources, source_count(operation));
    const int targets = operation >= OP_SAMPLE ? 4 : operation != OP_REPEAT;
    for (int k = 0; !fault && k < targets; k++)
        fault = check_write(validation, instruction->targets[k]);
    return fault;
}

static const char *check_code(Validation *validation, uint32_t begin, uint32_t end) {
    const char *fault = NULL;
    for (uint32_t k = begin; !fault && k < end; k++)
        fault = check_instruction(validation, &validation->program->instructions[k]);
    validation->stage = STAGE_FRAGMENT;
    return fault;
}

static const char *validate(Program *program) {
    const uint32_t count = program->counts.instructions;
    if (program->setup_count > count)
        return "its setup is longer than its code";
    if (program->lobe_count < 1 || program->lobe_count > MAX_LOBES)
        return "it has the wrong number of lobes";
    Validation validation = {.program = program};
    const char *fault = check_code(&validation, 0, program->setup_count);
    if (!fault && program->traits & TRAIT_HAS_STEADY_PART)
        fault = check_reads(&validation, program->results + RESULT_STEADY, 3);
    validation.has_light = true;
    if (!fault)
        fault = check_code(&validation, program->setup_count, count);
    return fault ? fault : check_reads(&validation, program->results, RESULT_COUNT);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(size - at, sizeof word));
        hash = hash_word(hash, word);
    }
    return hash_word(hash, size);
}

const char *program_finish(Program *program) {
    const char *fault = validate(program);
    if (fault)
        return fault;
    for (uint32_t k = 0; k < program->counts.constants; k++)
        for (size_t lane = 0; lane < COUNT_OF(program->wide_constants->lanes); lane++)
            memcpy(&program->wide_constants[k].lanes[lane], &program->constants[k], sizeof(float));
    const uint64_t hash =
        hash_bytes(program->setup_count, program->results, sizeof program->results);
    program->fingerprint =
        hash_bytes(hash, program->instructions, sizeof(Instruction) * program->counts.instructions);
    return NULL;
}
