/* A material's code, on single numbers. python/lightpass/_shader compiles it.
 *
 * Instructions name values by slot: first the inputs, then the registers, then the constants. The
 * setup runs once for a batch of fragments, and the rest once for each light. A base function's
 * light is the indirect light. An instruction of the vertex stage runs on the corners of the
 * batch's triangles, from where `interpolate` takes its result to the fragments. */
#pragma once

#include <stddef.h>

#include "scene/indirect.h"
#include "scene/material.h"
#include "scene/uniforms.h"

enum {
    MAX_INSTRUCTIONS = 32768,
    MAX_REGISTERS = 384,
    MAX_CONSTANTS = 16384, /* as many as a GPU's constant buffer holds */
    MAX_SAMPLERS = 16,
    MAX_CUBES = 16,
    MAX_LOOP_TRIPS = 65536, /* of all loops, for one lane in one run; so every program ends */
};

/* X(constant, name in Python, number of sources). Truth is 1 or 0; NaN spreads as in NumPy. */
#define ARITHMETIC_OPERATIONS(X)                                                                   \
    X(OP_ADD, "add", 2)                                                                            \
    X(OP_SUBTRACT, "subtract", 2)                                                                  \
    X(OP_MULTIPLY, "multiply", 2)                                                                  \
    X(OP_DIVIDE, "divide", 2)                                                                      \
    X(OP_MULTIPLY_ADD, "multiply_add", 3)           /* a b + c */                                  \
    X(OP_MULTIPLY_SUBTRACT, "multiply_subtract", 3) /* a b - c */                                  \
    X(OP_SUBTRACT_PRODUCT, "subtract_product", 3)   /* c - a b */                                  \
    X(OP_DOT2, "dot2", 4)                           /* a b + c d */                                \
    X(OP_DOT, "dot", 6)                             /* a b + c d + e f */                          \
    X(OP_POSITIVE_DOT, "positive_dot", 6)           /* or 0, if that is more */                    \
    X(OP_NEGATIVE, "negative", 1)                                                                  \
    X(OP_ABSOLUTE, "absolute", 1)                                                                  \
    X(OP_MINIMUM, "minimum", 2)                                                                    \
    X(OP_MAXIMUM, "maximum", 2)                                                                    \
    X(OP_FLOOR, "floor", 1)                                                                        \
    X(OP_CEIL, "ceil", 1)                                                                          \
    X(OP_RINT, "rint", 1)                                                                          \
    X(OP_LESS, "less", 2)                                                                          \
    X(OP_LESS_EQUAL, "less_equal", 2)                                                              \
    X(OP_EQUAL, "equal", 2)                                                                        \
    X(OP_SELECT, "select", 3) /* a ? b : c */                                                      \
    X(OP_SQRT, "sqrt", 1)                                                                          \
    X(OP_INVERSE_SQRT, "inverse_sqrt", 1) /* finite at zero */                                     \
    X(OP_EXP2, "exp2", 1)                                                                          \
    X(OP_LOG2, "log2", 1)                                                                          \
    X(OP_SIN, "sin", 1)                                                                            \
    X(OP_COS, "cos", 1)                                                                            \
    X(OP_ARCTAN2, "arctan2", 2)                                                                    \
    X(OP_COPY, "copy", 1)                                                                          \
    X(OP_FMIN, "fmin", 2) /* these three pass over a NaN, as in HLSL */                            \
    X(OP_FMAX, "fmax", 2)                                                                          \
    X(OP_SATURATE, "saturate", 1)                                                                  \
    X(OP_TRUNC, "trunc", 1)                                                                        \
    X(OP_FRACTION, "fraction", 1)                                                                  \
    X(OP_DISNEY_DIFFUSE, "disney_diffuse", 4) /* of n.l, n.v, l.h and the roughness */             \
    X(OP_GGX_SPECULAR, "ggx_specular", 4)     /* of n.l, n.v, n.h and alpha */                     \
    INTEGER_OPERATIONS(X)

/* An integer is the 32 bits of a slot. It wraps around, and a division by zero gives all ones. */
#define INTEGER_OPERATIONS(X)                                                                      \
    X(OP_INT_ADD, "int_add", 2)                                                                    \
    X(OP_INT_SUBTRACT, "int_subtract", 2)                                                          \
    X(OP_INT_MULTIPLY, "int_multiply", 2)                                                          \
    X(OP_INT_DIVIDE, "int_divide", 2)                                                              \
    X(OP_UINT_DIVIDE, "uint_divide", 2)                                                            \
    X(OP_BIT_AND, "bit_and", 2)                                                                    \
    X(OP_BIT_OR, "bit_or", 2)                                                                      \
    X(OP_BIT_XOR, "bit_xor", 2)                                                                    \
    X(OP_SHIFT_LEFT, "shift_left", 2)                                                              \
    X(OP_SHIFT_RIGHT, "shift_right", 2)                                                            \
    X(OP_UINT_SHIFT_RIGHT, "uint_shift_right", 2)                                                  \
    X(OP_INT_LESS, "int_less", 2)                                                                  \
    X(OP_UINT_LESS, "uint_less", 2)                                                                \
    X(OP_INT_EQUAL, "int_equal", 2)                                                                \
    X(OP_TO_INT, "to_int", 1)                                                                      \
    X(OP_TO_UINT, "to_uint", 1)                                                                    \
    X(OP_FROM_INT, "from_int", 1)                                                                  \
    X(OP_FROM_UINT, "from_uint", 1)                                                                \
    X(OP_AS_INT, "as_int", 1)                                                                      \
    X(OP_AS_FLOAT, "as_float", 1)

/* Each writes four targets, such as RGBA. */
#define FETCH_OPERATIONS(X)                                                                        \
    X(OP_SAMPLE, "sample", 2)                       /* the full-size image at (a, b) */            \
    X(OP_SAMPLE_GRADIENTS, "sample_gradients", 6)   /* with mipmaps, by its ddx and ddy */         \
    X(OP_SAMPLE_MAP, "sample_map", 0)               /* at the mesh's coordinates, with mipmaps */  \
    X(OP_SAMPLE_CUBE, "sample_cube", 4)             /* along a direction, for a roughness */       \
    X(OP_SAMPLE_REFLECTION, "sample_reflection", 4) /* likewise, what the object mirrors */        \
    X(OP_SAMPLE_SCREEN, "sample_screen", 3)         /* at (a, b) in the Screen whose name is c */  \
    X(OP_LOAD_ATTRIBUTE, "load_attribute", 0)

#define PROGRAM_OPERATIONS(X)                                                                      \
    ARITHMETIC_OPERATIONS(X)                                                                       \
    X(OP_POWER, "power", 2)                                                                        \
    X(OP_UNIFORM, "uniform", 0)                                                                    \
    X(OP_REPEAT, "repeat", 1)           /* jumps back if the source is true anywhere */            \
    X(OP_INTERPOLATE, "interpolate", 1) /* at the pixel, or at a Neighbour */                      \
    X(OP_FLAT, "flat", 1)               /* takes the first corner's value */                       \
    FETCH_OPERATIONS(X)

#define OPERATION_CONSTANT(constant, name, source_count) constant,
typedef enum { PROGRAM_OPERATIONS(OPERATION_CONSTANT) OP_COUNT } Operation;

#define SOURCE_COUNT(constant, name, source_count) source_count,
static inline int source_count(Operation operation) {
    static const int COUNTS[OP_COUNT] = {PROGRAM_OPERATIONS(SOURCE_COUNT)};
    return COUNTS[operation];
}

/* The other pixels of a 2x2 quad, as a set. */
typedef enum { NEIGHBOUR_ACROSS = 1, NEIGHBOUR_UP_OR_DOWN = 2, QUAD_PIXELS = 4 } Neighbour;

/* X(constant, name in Python, components). The constant is the first of the input's slots. */
#define PROGRAM_INPUTS(X)                                                                          \
    X(INPUT_POSITION, "position", 3)                                                               \
    X(INPUT_FACING, "facing", 1)                                                                   \
    X(INPUT_PIXEL, "pixel", 2) /* its centre, from the bottom left */                              \
    X(INPUT_VIEW_DIRECTION, "view_direction", 3)                                                   \
    X(INPUT_NORMAL, "normal", 3)                                                                   \
    /* Not in a shader's pass: */                                                                  \
    X(INPUT_TANGENT, "tangent", 3)                                                                 \
    X(INPUT_BITANGENT, "bitangent", 3)                                                             \
    X(INPUT_COLOR, "color", 3)                                                                     \
    X(INPUT_ALPHA, "alpha", 1)                                                                     \
    X(INPUT_UV, "uv", 2)                                                                           \
    /* Only for a base function's light: */                                                        \
    X(INPUT_INDIRECT, "indirect", 3)                                                               \
    /* Only for a lighting function's: */                                                          \
    X(INPUT_LIGHT_DIRECTION, "light_direction", 3)                                                 \
    X(INPUT_LIGHT_COLOR, "light_color", 3)                                                         \
    X(INPUT_LIGHT_ATTENUATION, "light_attenuation", 1)                                             \
    /* For that, or a pass's: */                                                                   \
    X(INPUT_LIGHT_SHADOW, "light_shadow", 1)                                                       \
    /* Only in a pass: */                                                                          \
    X(INPUT_LIGHT_FALLOFF, "light_falloff", 1)                                                     \
    X(INPUT_LIGHT_CONE, "light_cone", 1) /* times the cookie */                                    \
    X(INPUT_LIGHTMAP, "lightmap", 3)

#define INPUT_SLOTS(constant, name, components)                                                    \
    constant, constant##_LAST = (constant) + (components) - 1,
/* NOLINTNEXTLINE(readability-enum-initial-value) */
typedef enum { PROGRAM_INPUTS(INPUT_SLOTS) INPUT_COUNT } Input;

enum {
    FIRST_REGISTER = INPUT_COUNT,
    FIRST_CONSTANT = FIRST_REGISTER + MAX_REGISTERS,
    SLOT_COUNT = FIRST_CONSTANT + MAX_CONSTANTS,
};

/* X(constant, name in Python) */
#define PROGRAM_ROLES(X)                                                                           \
    X(ROLE_LIGHTING, "lighting") /* a custom material's functions */                               \
    X(ROLE_BASE, "base")                                                                           \
    X(ROLE_PASS, "pass")         /* a variant of a shader's pass */                                \
    X(ROLE_ALPHA, "alpha")       /* replaces the surface's alpha */                                \
    X(ROLE_POSITION, "position") /* moves a vertex */

#define ROLE_CONSTANT(constant, name) constant,
typedef enum { PROGRAM_ROLES(ROLE_CONSTANT) ROLE_COUNT } Role;

/* What the compiler has found out about a program. Only the picture depends on its being true. */
typedef enum {
    TRAIT_ENDS_AT_RANGE = 1 << 0, /* an add pass's lobes are zero beyond the light's range */
    TRAIT_ENDS_AT_CONE = 1 << 1,
    TRAIT_HAS_STEADY_PART = 1 << 2,
    TRAIT_BENDS_NORMALS = 1 << 3,
} Trait;

/* A lobe is a colour and then a weight. */
enum { LOBE_WEIGHT = 3, LOBE_SIZE = 4, MAX_LOBES = 2 };

/* A colour is the sum of one or two lobes, such as a diffuse term and a highlight, times a further
 * one that is common to both. A moved vertex has its position in the common one, with the weight
 * that corrects its perspective, and its normal in the first. */
/* NOLINTNEXTLINE(readability-enum-initial-value) */
typedef enum {
    RESULT_COMMON,
    RESULT_LOBES = RESULT_COMMON + LOBE_SIZE,
    RESULT_ALPHA = RESULT_LOBES + MAX_LOBES * LOBE_SIZE,
    RESULT_KEPT,   /* the fragment is discarded where this is 0 */
    RESULT_STEADY, /* a further colour that the setup finds, as it is alike for all lights */
    RESULT_COUNT = RESULT_STEADY + 3
} Result;

/* Where shading calls a program. A GPU's kernel has, at each, only the code that can run there. */
#define PROGRAM_SITES(X)                                                                           \
    X(SITE_LIGHTING) X(SITE_BASE) X(SITE_ALPHA) X(SITE_BASE_PASS) X(SITE_ADD_PASS) X(SITE_POSITION)

#define SITE_CONSTANT(constant) constant,
typedef enum { PROGRAM_SITES(SITE_CONSTANT) SITE_COUNT } Site;

typedef enum { STAGE_FRAGMENT, STAGE_VERTEX, STAGE_COUNT } Stage;

/* A target may also be a source. */
typedef struct {
    uint8_t operation, stage;
    uint16_t argument; /* which sampler, cube, uniform, attribute, neighbour or instruction */
    uint16_t sources[6], targets[4];
} Instruction;

/* A number repeated to the width of the widest lanes. */
typedef struct {
    _Alignas(64) float lanes[16];
} Constant;

typedef struct {
    uint32_t instructions, constants, samplers, cubes;
} ProgramCounts;

typedef struct Program {
    Role role;
    uint32_t traits;
    ProgramCounts counts;
    uint32_t setup_count, lobe_count;
    uint16_t results[RESULT_COUNT]; /* slots */
    Instruction *instructions;
    float *constants;
    Sampler *samplers;
    Environment *cubes;

    /* Set by program_finish: */
    Constant *wide_constants;
    uint64_t fingerprint;     /* of what its CUDA text depends on: no constant or texture */
    uint64_t inputs_read;     /* a bit for each slot */
    uint32_t neighbours_read; /* a bit for each set of Neighbour, if it interpolates there */
    bool samples_maps, reads_uniforms, reads_vertices;
} Program;

/* Returns a zeroed program for the caller to fill and to free with memory_free, or NULL. The counts
 * must be within their limits. */
Program *program_create(ProgramCounts counts);

/* Returns what is wrong with a program, or NULL if it may be run: it then touches only its own
 * slots, and what it gives for one light owes nothing to another light or batch. */
const char *program_finish(Program *program);

static inline uint64_t input_bits(Input first, int components) {
    return (((uint64_t)1 << components) - 1) << first;
}

/* Accepts NULL. */
static inline bool program_reads(const Program *program, Input first, int components) {
    return program && (program->inputs_read & input_bits(first, components));
}
