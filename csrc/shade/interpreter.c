#include "shade/interpreter.h"

#include "shade/operations.h"
#include "shade/sampling.h"

_Static_assert(sizeof(Constant) >= sizeof(vfloat), "a constant fills a vector");

/* Returns where a target's values go. Its sources must have been looked up already. */
INLINE vfloat *claim(Interpreter *vm, uint32_t slot, bool varies) {
    Register *target = &vm->registers[slot - FIRST_REGISTER];
    vfloat *values = varies ? target->varying : &target->uniform;
    vm->slots[slot] = (Operand){(const char *)values, varies ? sizeof(vfloat) : 0};
    return values;
}

INLINE void apply(Interpreter *vm, const Instruction *instruction, Operation operation,
                  int source_count, int vectors) {
    Operand sources[6];
    size_t varies = 0;
    UNROLLED for (int k = 0; k < source_count; k++) {
        sources[k] = vm->slots[instruction->sources[k]];
        varies |= sources[k].step;
    }
    vfloat *out = claim(vm, instruction->targets[0], varies);
    const vfloat *end = out + (varies ? vectors : 1);
    do {
        vfloat x[6] = {0};
        UNROLLED for (int k = 0; k < source_count; k++) x[k] = take(&sources[k]);
        *out = evaluate(operation, x);
    } while (++out < end);
}

/* A highlight raises a cosine to one large exponent, and most vectors underflow. This gives the
 * same bits as full_power, so it does not matter which batches come this way. */
static NOINLINE void raise_to(Interpreter *vm, const Instruction *instruction, vfloat exponent,
                     int vectors) {
    Operand base = vm->slots[instruction->sources[0]];
    vfloat *out = claim(vm, instruction->targets[0], true);
    const vfloat negligible = vexp2((LEAST_EXPONENT - 1) / exponent);
    vfloat bases[BATCH_VECTORS];
    int places[BATCH_VECTORS], count = 0;
    for (int v = 0; v < vectors; v++) {
        const vfloat x = bases[count] = take(&base);
        places[count] = v;
        count += !all(is_plain_below(x, negligible));
        out[v] = splat(0);
    }
    for (int k = 0; k < count; k++) {
        const bool is_plain = all(is_plain_below(bases[k], V_INFINITY));
        out[places[k]] = UNLIKELY(!is_plain) ? full_power(bases[k], exponent) : plain_power(bases[k], exponent);
    }
}

static void power(Interpreter *vm, const Instruction *instruction, int vectors) {
    const Operand base = vm->slots[instruction->sources[0]],
                  exponent = vm->slots[instruction->sources[1]];
    const vfloat first = *(const vfloat *)exponent.at;
    if (base.step && !exponent.step && first[0] >= 2 && first[0] <= 1e5f)
        raise_to(vm, instruction, first, vectors);
    else
        apply(vm, instruction, OP_POWER, 2, vectors);
}

static void sample(Interpreter *vm, const Instruction *instruction) {
    Fragments *f = vm->fragments;
    const Sampler *sampler = &vm->program->samplers[instruction->sampler];
    if (instruction->operation == OP_SAMPLE_MAP) {
        sample_map(f, sampler);
    } else {
        Operand u = vm->slots[instruction->sources[0]], w = vm->slots[instruction->sources[1]];
        vfloat2 places[BATCH_VECTORS];
        EACH_VECTOR (v, f)
            places[v] = (vfloat2){take(&u), take(&w)};
        sample_texture(sampler, places, NULL, f->vectors, f->texels);
    }
    vfloat *out[4];
    for (int channel = 0; channel < 4; channel++)
        out[channel] = claim(vm, instruction->targets[channel], true);
    EACH_VECTOR (v, f) {
        out[0][v] = f->texels[v].x;
        out[1][v] = f->texels[v].y;
        out[2][v] = f->texels[v].z;
        out[3][v] = f->texels[v].w;
    }
}

#define ARITHMETIC_CASE(constant, name, source_count)                                              \
    case constant:                                                                                 \
        apply(vm, instruction, constant, source_count, vectors);                                   \
        break;

static void run(Interpreter *vm, uint32_t begin, uint32_t end) {
    const Instruction *code = vm->program->instructions;
    const int vectors = vm->fragments->vectors;
    for (const Instruction *instruction = code + begin; instruction < code + end; instruction++) {
        switch (instruction->operation) {
            ARITHMETIC_OPERATIONS(ARITHMETIC_CASE)
        case OP_POWER:
            power(vm, instruction, vectors);
            break;
        default:
            sample(vm, instruction);
        }
    }
}

void interpreter_set_up(Interpreter *vm, const Program *program, Fragments *f) {
    vm->program = program;
    vm->fragments = f;
    for (uint32_t k = 0; k < program->constant_count; k++)
        vm->slots[FIRST_CONSTANT + k] = (Operand){(const char *)program->constants[k].lanes, 0};
    run(vm, 0, program->setup_count);
}

void interpreter_run_loop(Interpreter *vm) {
    run(vm, vm->program->setup_count, vm->program->instruction_count);
}
