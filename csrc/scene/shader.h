/* A Unity shader with its properties' values: its passes, their state, and their variants. */
#pragma once

#include <stdatomic.h>

#include "scene/program.h"

enum { MAX_PASSES = 64 };

/* These five have the numbers of Unity's enums, which materials store. */
typedef enum { CULL_OFF, CULL_FRONT, CULL_BACK, CULL_COUNT } Cull;

/* Less one, a comparison is a set: 1 passes what is less, 2 what is equal and 4 what is greater. */
typedef enum {
    COMPARE_OFF,
    COMPARE_NEVER,
    COMPARE_LESS,
    COMPARE_EQUAL,
    COMPARE_LESS_OR_EQUAL,
    COMPARE_GREATER,
    COMPARE_UNEQUAL,
    COMPARE_GREATER_OR_EQUAL,
    COMPARE_ALWAYS,
    COMPARE_COUNT
} Comparison;

typedef enum {
    FACTOR_ZERO,
    FACTOR_ONE,
    FACTOR_DESTINATION,
    FACTOR_SOURCE,
    FACTOR_ONE_MINUS_DESTINATION,
    FACTOR_SOURCE_ALPHA,
    FACTOR_ONE_MINUS_SOURCE,
    FACTOR_DESTINATION_ALPHA,
    FACTOR_ONE_MINUS_DESTINATION_ALPHA,
    FACTOR_SOURCE_ALPHA_SATURATE,
    FACTOR_ONE_MINUS_SOURCE_ALPHA,
    FACTOR_COUNT
} BlendFactor;

typedef enum {
    MERGE_ADD,
    MERGE_SUBTRACT,
    MERGE_REVERSE_SUBTRACT,
    MERGE_MIN,
    MERGE_MAX,
    MERGE_COUNT
} BlendOperation;

typedef enum {
    STENCIL_KEEP,
    STENCIL_ZERO,
    STENCIL_REPLACE,
    STENCIL_INCREMENT,
    STENCIL_DECREMENT,
    STENCIL_INVERT,
    STENCIL_INCREMENT_WRAP,
    STENCIL_DECREMENT_WRAP,
    STENCIL_COUNT
} StencilOperation;

typedef struct {
    int source, destination; /* each a BlendFactor */
    int operation;
} Blend;

typedef struct {
    int comparison, on_pass, on_fail, on_depth_fail;
} StencilFace;

enum { MASK_RED = 8, MASK_ALPHA = 1 }; /* with green and blue between */

typedef struct {
    int cull, depth_test, writes_depth;
    float offset_factor, offset_units;
    int color_mask;
    Blend color, alpha;
    int stencil_reference, stencil_read_mask, stencil_write_mask;
    StencilFace front, back;
} RenderState;

static inline bool face_uses_stencil(const StencilFace *face) {
    return face->comparison % COMPARE_ALWAYS || face->on_pass || face->on_depth_fail;
}

static inline bool state_uses_stencil(const RenderState *state) {
    return face_uses_stencil(&state->front) || face_uses_stencil(&state->back);
}

typedef enum {
    LIT_BASE,
    LIT_DIRECTIONAL,
    LIT_DIRECTIONAL_COOKIE,
    LIT_POINT,
    LIT_POINT_COOKIE,
    LIT_SPOT
} LitBy;

/* A variant's key is a LitBy, these flags, and a FogMode above them. */
enum {
    VARIANT_SHADOWS = 8,
    VARIANT_LIGHTMAP = 16,
    VARIANT_VERTEX_LIGHTS = 32,
    VARIANT_FOG = 64,
    VARIANT_COUNT = 256
};

/* X(constant, name in Python) */
#define PASS_KINDS(X)                                                                              \
    X(PASS_BASE, "ForwardBase") /* or any other that is drawn once */                              \
    X(PASS_ADD, "ForwardAdd")                                                                      \
    X(PASS_CASTER, "ShadowCaster")                                                                 \
    X(PASS_GRAB, "Grab")

#define PASS_KIND_CONSTANT(constant, name) constant,
typedef enum { PASS_KINDS(PASS_KIND_CONSTANT) PASS_KIND_COUNT } PassKind;

/* The names of a frame's own textures. Any other is that of a GrabPass. */
enum { SCREEN_DEPTH, SCREEN_LATEST };

typedef struct ShaderPass {
    PassKind kind;
    RenderState state;
    const Program *position, *alpha; /* NULL unless it moves vertices, or discards */
    int screen;                      /* what a grab is named */
    bool sums_lights;                /* an add pass's lights can be blended in one step */

    /* A variant is compiled once a frame has wanted it, and that frame is then drawn again. */
    _Atomic(const Program *) variants[VARIANT_COUNT];
    atomic_bool is_wanted[VARIANT_COUNT];
} ShaderPass;

typedef struct Shader {
    int queue;
    bool is_ordered; /* the visibility buffer would not give its picture */
    bool reads_depth;
    void *compiler; /* the binding's */
    uint32_t pass_count;
    ShaderPass *passes;
    atomic_bool lacks_variants; /* one of its passes wants some */
} Shader;

/* NULL if there is none. */
static inline ShaderPass *shader_first_pass(Shader *shader, PassKind kind) {
    for (uint32_t k = 0; k < shader->pass_count; k++)
        if (shader->passes[k].kind == kind)
            return &shader->passes[k];
    return NULL;
}

static inline bool material_has_programs(const Material *material) {
    return material->model == MODEL_CUSTOM || material->model == MODEL_SHADER;
}

/* Whether its objects cover other samples, or cast other shadows, than their meshes do. */
static inline bool material_needs_staging(const Material *material) {
    Shader *shader = material->shader;
    const ShaderPass *caster = shader ? shader_first_pass(shader, PASS_CASTER) : NULL;
    return material->position_program || material->alpha_program ||
           (shader && (shader->is_ordered || shader->reads_depth)) ||
           (caster && (caster->position || caster->alpha));
}

/* Makes a copy of a shader's material stand for one of its passes. */
static inline void material_take_pass(Material *material, ShaderPass *pass) {
    material->pass = pass;
    material->double_sided = pass->state.cull != CULL_BACK;
    material->culls_front = pass->state.cull == CULL_FRONT;
    if (material->model != MODEL_SHADER)
        return;
    material->position_program = pass->position;
    material->alpha_program = pass->alpha;
    material->blend_mode = pass->alpha ? BLEND_CUTOUT : BLEND_OPAQUE;
}
