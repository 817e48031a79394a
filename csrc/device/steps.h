/* What the CUDA text of a program calls: a function for each kind of instruction, on one fragment.
 * python/lightpass/_engine/cuda/emitter.py writes that text, which defines run_program. */
#pragma once

#include "materials/interpreter.h"
#include "shade/facets.h"
#include "shade/operations.h"

typedef struct {
    vfloat x[6];
} Sources;

typedef struct {
    Corners x[6];
} CornerSources;

INLINE Corners at_all_corners(vfloat value) { return (Corners){{value, value, value}, false}; }

INLINE Sources at_corner(const CornerSources *sources, int corner) {
    const Corners *x = sources->x;
    return (Sources){{x[0].at[corner], x[1].at[corner], x[2].at[corner], x[3].at[corner],
                      x[4].at[corner], x[5].at[corner]}};
}

INLINE bool any_varies(const CornerSources *sources) {
    const Corners *x = sources->x;
    return x[0].varies | x[1].varies | x[2].varies | x[3].varies | x[4].varies | x[5].varies;
}

INLINE vfloat apply(Operation operation, Sources sources) { return evaluate(operation, sources.x); }

INLINE Corners apply_at_corners(Operation operation, CornerSources sources) {
    return (Corners){{apply(operation, at_corner(&sources, 0)),
                      apply(operation, at_corner(&sources, 1)),
                      apply(operation, at_corner(&sources, 2))},
                     any_varies(&sources)};
}

INLINE vfloat raise_to_constant(vfloat base, vfloat exponent) {
    if (!suits_squaring(exponent))
        return full_power(base, exponent);
    vfloat result;
    raise_by_squaring(&base, 1, (uint32_t)exponent, negligible_base((uint32_t)exponent), &result);
    return result;
}

INLINE vfloat uniform(const Interpreter *vm, uint32_t index) {
    if (index < FIRST_OBJECT_UNIFORM)
        return ((const float *)&prepared_scene(vm)->uniforms)[index];
    if (index < FIRST_AMBIENT_UNIFORM)
        return vm->object_uniforms[index - FIRST_OBJECT_UNIFORM];
    if (index < FIRST_LIGHT_UNIFORM)
        return ((const float *)&vm->uniforms)[index];
    const float value = vm->light_uniforms[index - FIRST_LIGHT_UNIFORM];
    return index - LIGHT_COLOR_UNIFORM < 4 ? value * vm->light_share : value;
}

INLINE vfloat interpolate_corners(const Interpreter *vm, Corners corners, int neighbour) {
    const vfloat *at = corners.at;
    return corners.varies
               ? interpolate(at[0], at[1] - at[0], at[2] - at[0], vm->barycentrics[neighbour])
               : at[0];
}

INLINE vfloat4 fetch_at(const Interpreter *vm, Fragments *f, Operation operation, uint32_t argument,
                        Sources sources, Stage stage, int corner) {
    const vfloat *x = sources.x;
    Fetch fetch = {stage, argument, corner, 1, {{x[0]}, {x[1]}, {x[2]}, {x[3]}, {x[4]}, {x[5]}}};
    interpreter_fetch(vm, f, operation, &fetch);
    return fetch.out[0];
}

INLINE vfloat4 fetch(const Interpreter *vm, Fragments *f, Operation operation, uint32_t argument,
                     Sources sources) {
    return fetch_at(vm, f, operation, argument, sources, STAGE_FRAGMENT, 0);
}

typedef struct {
    Corners x, y, z, w;
} Corners4;

INLINE Corners4 fetch_at_corners(const Interpreter *vm, Fragments *f, Operation operation,
                                 uint32_t argument, CornerSources sources) {
    const bool varies = any_varies(&sources) || fetch_always_varies(operation);
    const vfloat4 a = fetch_at(vm, f, operation, argument, at_corner(&sources, 0), STAGE_VERTEX, 0),
                  b = fetch_at(vm, f, operation, argument, at_corner(&sources, 1), STAGE_VERTEX, 1),
                  c = fetch_at(vm, f, operation, argument, at_corner(&sources, 2), STAGE_VERTEX, 2);
    return (Corners4){{{a.x, b.x, c.x}, varies},
                      {{a.y, b.y, c.y}, varies},
                      {{a.z, b.z, c.z}, varies},
                      {{a.w, b.w, c.w}, varies}};
}

/* Round all loops, in one run. */
typedef struct {
    uint32_t fragment, corners[3];
} Trips;

/* Whether a loop goes round again. One that has done so too often stops every kernel. */
INLINE bool goes_round(const Interpreter *vm, vfloat is_active, uint32_t *trips) {
    enum { TRIPS_PER_POLL = 256 };
    if (is_active == 0)
        return false;
    if (++*trips % TRIPS_PER_POLL != 0 && *trips <= MAX_LOOP_TRIPS)
        return true;
    const PreparedScene *prepared = prepared_scene(vm);
    volatile uint32_t *is_cancelled = prepared->is_cancelled;
    if (*trips > MAX_LOOP_TRIPS)
        *prepared->has_endless_loop = 1, *is_cancelled = 1;
    if (*is_cancelled)
        *trips = MAX_LOOP_TRIPS - 1; /* so that each loop around this one looks too */
    return !*is_cancelled;
}

INLINE bool repeats(const Interpreter *vm, vfloat is_active, Trips *trips) {
    return goes_round(vm, is_active, &trips->fragment);
}

INLINE bool repeats_at_corners(const Interpreter *vm, Corners is_active, Trips *trips) {
    bool goes_on = false;
    UNROLLED for (int k = 0; k < 3; k++) goes_on |=
        goes_round(vm, is_active.at[k], &trips->corners[k]);
    return goes_on;
}
