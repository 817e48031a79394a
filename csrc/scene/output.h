/* The buffers that a frame can fill. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The parts of an image. They sum to it. */
typedef enum {
    TERM_BACKGROUND = 1 << 0, /* and the fog's own colour */
    TERM_EMISSION = 1 << 1,
    TERM_AMBIENT = 1 << 2,
    TERM_LIGHT_PROBE = 1 << 3,
    TERM_LIGHTMAP = 1 << 4,
    TERM_REFLECTION = 1 << 5,
    TERM_MAIN = 1 << 6,
    TERM_ADD = 1 << 7,
    TERM_VERTEX = 1 << 8,
    TERM_SH = 1 << 9,
    TERMS_OF_LIGHTS = TERM_MAIN | TERM_ADD | TERM_VERTEX | TERM_SH,
    TERMS_OF_DIFFUSE = TERMS_OF_LIGHTS | TERM_AMBIENT | TERM_LIGHT_PROBE | TERM_LIGHTMAP,
    TERMS_OF_SPECULAR = TERM_MAIN | TERM_ADD | TERM_REFLECTION,
    TERMS_ALL = (1 << 10) - 1,
} Term;

enum { EVERY = -1 };

/* The ways in which a surface reflects light. Only built-in materials tell them apart. */
typedef enum { LOBES_ALL, LOBE_DIFFUSE, LOBE_SPECULAR, LOBES_UNSPLIT } Lobes;

/* Which parts of the shading to include. */
typedef struct {
    uint32_t terms;
    int light; /* a light's index, or EVERY */
    int pass;  /* 0 for the base pass, k for the k-th add pass, or EVERY */
    Lobes lobes;
} Selection;

#define WHOLE_IMAGE ((Selection){TERMS_ALL, EVERY, EVERY})

static inline bool selects_light(Selection selection, uint32_t light) {
    return selection.light == EVERY || (uint32_t)selection.light == light;
}

static inline bool selects_pass(Selection selection, int pass) {
    return selection.pass == EVERY || selection.pass == pass;
}

static inline bool selects_material(Selection selection, bool is_built_in) {
    return selection.lobes == LOBES_ALL || is_built_in != (selection.lobes == LOBES_UNSPLIT);
}

typedef enum {
    /* Shaded, over all samples and blended surfaces. */
    OUTPUT_COLOR,
    OUTPUT_RGBA,
    OUTPUT_ALPHA,
    /* Of the nearest surface that is at least half opaque at a pixel's centre. */
    OUTPUT_DEPTH,
    OUTPUT_NORMAL,
    OUTPUT_POSITION,
    OUTPUT_BARYCENTRICS,
    OUTPUT_UV,
    OUTPUT_ALBEDO,
    OUTPUT_OBJECT_ID,
    OUTPUT_FACE_ID,
    OUTPUT_ADD_PASSES,
    /* Counted over Unity's draws, by frame/costs.h. */
    OUTPUT_FRAGMENTS,
    OUTPUT_DEPTH_COMPLEXITY,
    OUTPUT_LIGHTS_REACHING,
} OutputKind;

typedef struct {
    OutputKind kind;
    Selection selection;
    int channels;
    bool is_uint8;     /* otherwise a channel is a float or an int32 */
    bool is_on_device; /* `pixels` is then an address on the GPU that draws */
    char *pixels;      /* the first scene's image, row by row */
    size_t scene_step; /* bytes to the next scene's */
} Output;

static inline bool output_is_shaded(const Output *output) { return output->kind <= OUTPUT_ALPHA; }
static inline bool output_is_cost(const Output *output) { return output->kind >= OUTPUT_FRAGMENTS; }
static inline bool output_holds_integers(const Output *output) {
    return output->kind >= OUTPUT_OBJECT_ID;
}
