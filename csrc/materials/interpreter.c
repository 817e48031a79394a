/* The CPU's way to run a program: each instruction over the whole batch. */
#include "materials/interpreter.h"

#include <string.h>

#include "shade/facets.h"
#include "shade/operations.h"

enum { TRIPS_PER_POLL = 16, GROUP = 4, POWER_GROUP = 8 };

_Static_assert(sizeof(Constant) >= sizeof(vfloat), "a constant fills a vector");

/* Returns where a target's values go. Its sources must have been looked up already. */
INLINE vfloat *claim(Interpreter *vm, uint32_t slot, bool varies) {
    Register *target = &vm->registers[slot - FIRST_REGISTER];
    vfloat *values = varies ? target->varying : &target->uniform;
    vm->slots[slot] = operand_at(values, varies ? sizeof(vfloat) : 0);
    return values;
}

INLINE vfloat evaluate_next(Operation operation, Operand *sources, int source_count) {
    vfloat x[6] = {0};
    UNROLLED for (int k = 0; k < source_count; k++) x[k] = take(&sources[k]);
    return evaluate(operation, x);
}

/* So cheap that going round a loop for each vector would show. */
INLINE bool is_cheap(Operation operation) {
    return operation <= OP_SELECT || (OP_COPY <= operation && operation <= OP_SATURATE);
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
    for (; is_cheap(operation) && out + GROUP <= end; out += GROUP)
        UNROLLED for (int k = 0; k < GROUP; k++) out[k] =
            evaluate_next(operation, sources, source_count);
    for (; out < end; out++)
        *out = evaluate_next(operation, sources, source_count);
}

/* Of a dot product's six sources, the even ones are side 0. */
INLINE bool side_varies(const Interpreter *vm, const Instruction *instruction, int side) {
    const uint16_t *sources = instruction->sources + side;
    return vm->slots[sources[0]].step | vm->slots[sources[2]].step | vm->slots[sources[4]].step;
}

/* One side is often the same all over the batch, as a flat face's normal or the way to the sun is.
 * It then stays in registers, which halves the loads. */
INLINE void apply_dot(Interpreter *vm, const Instruction *instruction, Operation operation,
                      int vectors) {
    const bool left_varies = side_varies(vm, instruction, 0);
    if (left_varies == side_varies(vm, instruction, 1)) {
        apply(vm, instruction, operation, 6, vectors);
        return;
    }
    Operand fixed[3], varying[3];
    UNROLLED for (int k = 0; k < 3; k++) {
        fixed[k] = vm->slots[instruction->sources[2 * k + left_varies]];
        varying[k] = vm->slots[instruction->sources[2 * k + !left_varies]];
    }
    const vfloat3 a = take3(fixed);
    vfloat *out = claim(vm, instruction->targets[0], true);
    for (int v = 0; v < vectors; v++) {
        const vfloat3 b = take3(varying);
        out[v] = evaluate(operation, (vfloat[6]){a.x, b.x, a.y, b.y, a.z, b.z});
    }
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
        out[places[k]] =
            UNLIKELY(!is_plain) ? full_power(bases[k], exponent) : plain_power(bases[k], exponent);
    }
}

/* A group's vectors past the batch's end are never used. */
static NOINLINE void raise_to_whole(Interpreter *vm, const Instruction *instruction,
                                    uint32_t exponent, int vectors) {
    _Static_assert(BATCH_VECTORS % POWER_GROUP == 0, "a group stays within a batch's arrays");
    Operand base = vm->slots[instruction->sources[0]];
    vfloat *out = claim(vm, instruction->targets[0], base.step);
    const vfloat negligible = negligible_base(exponent);
    vfloat x[POWER_GROUP], result[POWER_GROUP];
    if (!base.step) {
        x[0] = take(&base);
        raise_by_squaring(x, 1, exponent, negligible, out);
        return;
    }
    for (int first = 0; first < vectors; first += POWER_GROUP) {
        UNROLLED for (int k = 0; k < POWER_GROUP; k++) x[k] = take(&base);
        raise_by_squaring(x, POWER_GROUP, exponent, negligible, result);
        UNROLLED for (int k = 0; k < POWER_GROUP; k++) out[first + k] = result[k];
    }
}

static void power(Interpreter *vm, const Instruction *instruction, int vectors) {
    const Operand base = vm->slots[instruction->sources[0]];
    const Operand exponent = vm->slots[instruction->sources[1]];
    const vfloat first = *(const vfloat *)exponent.at;
    const bool is_usual =
        instruction->stage == STAGE_FRAGMENT && !exponent.step && first[0] >= 2 && first[0] <= 1e5f;
    if (is_usual && instruction->sources[1] >= FIRST_CONSTANT && suits_squaring(first))
        raise_to_whole(vm, instruction, (uint32_t)first[0], vectors);
    else if (is_usual && base.step)
        raise_to(vm, instruction, first, vectors);
    else
        apply(vm, instruction, OP_POWER, 2, vectors);
}

/* Returns whether a loop goes round again. `turns` counts the batch's trips in this run. The limit
 * is on each lane's own, so that it does not depend on who shares the batch. */
static NOINLINE bool repeats(Interpreter *vm, const Instruction *instruction, uint64_t turns) {
    if (turns % TRIPS_PER_POLL == 0 && task_stopped(vm->task))
        return false;
    if (turns == 0)
        memset(vm->trips, 0, sizeof vm->trips);
    Operand active = vm->slots[instruction->sources[0]];
    vfloat *trips = vm->trips[instruction->stage];
    bool all_are_done = true;
    for (int v = 0; v < vm->vectors[instruction->stage]; v++) {
        const vmask is_done = equal(take(&active), splat(0));
        all_are_done &= all(is_done);
        trips[v] += choose(is_done, splat(0), splat(1));
        if (!all(less(trips[v], splat(MAX_LOOP_TRIPS + 1))))
            task_fail(vm->task, TASK_ENDLESS_LOOP);
    }
    return !all_are_done;
}

static NOINLINE void fetch_all(Interpreter *vm, Fragments *f, const Instruction *instruction) {
    const Operation operation = instruction->operation;
    Fetch fetch;
    fetch.stage = instruction->stage;
    fetch.argument = instruction->argument;
    bool varies = fetch_always_varies(operation);
    for (int k = 0; k < source_count(operation); k++) {
        fetch.sources[k] = vm->slots[instruction->sources[k]];
        varies |= fetch.sources[k].step != 0;
    }
    vfloat *out[4];
    for (int k = 0; k < 4; k++)
        out[k] = claim(vm, instruction->targets[k], varies);
    const int total = varies ? vm->vectors[instruction->stage] : 1;
    for (fetch.first = 0; fetch.first < total; fetch.first += BATCH_VECTORS) {
        fetch.count = MIN(total - fetch.first, BATCH_VECTORS);
        interpreter_fetch(vm, f, operation, &fetch);
        for (int v = 0; v < fetch.count; v++)
            UNROLLED for (int k = 0; k < 4; k++) out[k][fetch.first + v] = (&fetch.out[v].x)[k];
    }
}

static NOINLINE void take_to_fragments(Interpreter *vm, const Fragments *f,
                                       const Instruction *instruction) {
    const Operand source = vm->slots[instruction->sources[0]];
    const vfloat *corners = (const vfloat *)source.at;
    vfloat *out = claim(vm, instruction->targets[0], source.step);
    if (!source.step) {
        *out = *corners;
        return;
    }
    const bool is_flat = instruction->operation == OP_FLAT;
    const int facets = f->facets.vectors;
    FacetColumn first, edge_1, edge_2;
    EACH_FACET_VECTOR (k, f) {
        first[k] = corners[k];
        edge_1[k] = corners[facets + k] - corners[k];
        edge_2[k] = corners[2 * facets + k] - corners[k];
    }
    const vfloat2 *barycentrics = is_flat ? NULL : vm->barycentrics[instruction->argument];
    for (int v = 0; v < f->vectors;) {
        const vfloat a = pick(f, first, v), b = pick(f, edge_1, v), c = pick(f, edge_2, v);
        for (const int end = end_of_run(f, v); v < end; v++)
            out[v] = is_flat ? a : interpolate(a, b, c, barycentrics[v]);
    }
}

#define ARITHMETIC_CASE(constant, name, source_count)                                              \
    case constant:                                                                                 \
        if ((constant) == OP_DOT || (constant) == OP_POSITIVE_DOT)                                 \
            apply_dot(vm, instruction, constant, vectors);                                         \
        else                                                                                       \
            apply(vm, instruction, constant, source_count, vectors);                               \
        break;

static void run(Interpreter *vm, Fragments *f, uint32_t begin, uint32_t end) {
    const Instruction *code = vm->program->instructions;
    uint64_t turns = 0;
    for (const Instruction *next = code + begin; next < code + end;) {
        const Instruction *instruction = next++;
        const int vectors = vm->vectors[instruction->stage];
        switch (instruction->operation) {
            ARITHMETIC_OPERATIONS(ARITHMETIC_CASE)
        case OP_POWER:
            power(vm, instruction, vectors);
            break;
        case OP_UNIFORM:
            *claim(vm, instruction->targets[0], false) =
                splat(((const float *)&vm->uniforms)[instruction->argument]);
            break;
        case OP_REPEAT:
            if (repeats(vm, instruction, turns)) {
                next = code + instruction->argument;
                turns++;
            }
            break;
        case OP_INTERPOLATE:
        case OP_FLAT:
            take_to_fragments(vm, f, instruction);
            break;
        default:
            fetch_all(vm, f, instruction);
        }
    }
}

void interpreter_set_up(Interpreter *vm, Fragments *f, const Program *program, Site site) {
    (void)site;
    vm->program = program;
    for (uint32_t k = 0; k < program->counts.constants; k++)
        vm->slots[FIRST_CONSTANT + k] = (Operand){(const char *)&program->wide_constants[k], 0};
    run(vm, f, 0, program->setup_count);
}

void interpreter_run_light(Interpreter *vm, Fragments *f, Site site) {
    (void)site;
    run(vm, f, vm->program->setup_count, vm->program->counts.instructions);
}
