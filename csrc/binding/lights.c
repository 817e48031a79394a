/* Reads the rows of a lights array. Users edit those freely, so this is where they are checked. */
#include "binding/binding.h"

#include <float.h>
#include <math.h>

#include "platform/exact_math.h"

/* LIGHT_DTYPE of _lights.py. Words are UCS-4, padded with zeros. */
#pragma pack(push, 1)
typedef struct {
    uint32_t type[12];
    float position[3], direction[3], color[3];
    float intensity, range, angle, inner_angle;
    uint32_t falloff[16], render_mode[16], bake[12];
    uint32_t culling_mask;
    int32_t cookie;
    float cookie_size, shadow_strength;
    int32_t shadow_resolution;
    uint8_t srgb_color[3], shadows, soft_shadows;
} LightRow;
#pragma pack(pop)

/* Keeps every product in the shading formulas finite. */
static const float LARGEST = 1e12f;

typedef struct {
    Py_ssize_t index;
    _Alignas(uint32_t) LightRow row;
} Reading;

static bool refuse(const Reading *reading, const char *field, const char *expected, PyObject *got) {
    if (got)
        PyErr_Format(PyExc_ValueError, "%s must be %s, got %R in light %zd", field, expected, got,
                     reading->index);
    Py_XDECREF(got);
    return false;
}

/* Every field of words has three choices, in the order of its enum. */
typedef struct {
    const char *field, *choices[3], *expected;
} Words;

#define WORDS(field, a, b, c) {field, {a, b, c}, "one of '" a "', '" b "', '" c "'"}
static const Words TYPES = WORDS("type", "directional", "point", "spot");
static const Words FALLOFFS = WORDS("falloff", "linear", "unity", "inverse_square");
static const Words RENDER_MODES = WORDS("render_mode", "not_important", "auto", "important");
static const Words BAKE_MODES = WORDS("bake", "realtime", "mixed", "baked");

static bool read_word(const Reading *reading, const Words *words, const uint32_t *letters,
                      size_t room, int *choice) {
    for (*choice = 0; *choice < 3; ++*choice) {
        const char *word = words->choices[*choice];
        size_t k = 0;
        while (word[k] && letters[k] == (uint32_t)word[k])
            k++;
        if (!word[k] && !letters[k])
            return true;
    }
    size_t length = 0;
    while (length < room && letters[length])
        length++;
    return refuse(
        reading, words->field, words->expected,
        PyUnicode_DecodeUTF32((const char *)letters, (Py_ssize_t)(4 * length), "replace", NULL));
}

static bool read_words(const Reading *reading, Light *light) {
    const LightRow *row = &reading->row;
    int type, falloff, mode, bake;
    if (!read_word(reading, &TYPES, row->type, COUNT_OF(row->type), &type) ||
        !read_word(reading, &FALLOFFS, row->falloff, COUNT_OF(row->falloff), &falloff) ||
        !read_word(reading, &RENDER_MODES, row->render_mode, COUNT_OF(row->render_mode), &mode) ||
        !read_word(reading, &BAKE_MODES, row->bake, COUNT_OF(row->bake), &bake))
        return false;
    *light = (Light){.type = (LightType)type,
                     .falloff = (Falloff)falloff,
                     .mode = (RenderMode)mode,
                     .bake = (BakeMode)bake};
    return true;
}

static bool check(const Reading *reading, const char *field, double value, double low, double high,
                  const char *expected) {
    return (low <= value && value <= high) ||
           refuse(reading, field, expected, PyFloat_FromDouble(value));
}

static bool check_numbers(const Reading *reading, LightType type) {
    const LightRow *row = &reading->row;
    const char *finite = "finite and within 1e12 of zero";
    for (int axis = 0; axis < 3; axis++)
        if (!check(reading, "position", row->position[axis], -LARGEST, LARGEST, finite) ||
            !check(reading, "direction", row->direction[axis], -LARGEST, LARGEST, finite) ||
            !check(reading, "color", row->color[axis], -LARGEST, LARGEST, finite))
            return false;
    const bool is_spot = type == LIGHT_SPOT;
    return check(reading, "intensity", row->intensity, 0, LARGEST, "from 0 to 1e12") &&
           (type == LIGHT_DIRECTIONAL ||
            check(reading, "range", row->range, 1 / LARGEST, INFINITY, "positive")) &&
           (!is_spot || check(reading, "angle", row->angle, 1e-3, 179.9f,
                              "above 0 and at most 179.9 degrees")) &&
           (!is_spot || row->inner_angle == -1 ||
            check(reading, "inner_angle", row->inner_angle, 0, row->angle,
                  "from 0 to angle, or -1 for none")) &&
           check(reading, "cookie", row->cookie, -1, INT32_MAX, "an index or -1") &&
           check(reading, "cookie_size", row->cookie_size, 1 / LARGEST, LARGEST,
                 "positive and finite") &&
           check(reading, "shadow_strength", row->shadow_strength, 0, 1, "from 0 to 1") &&
           (row->shadow_resolution == 0 ||
            check(reading, "shadow_resolution", row->shadow_resolution, MIN_SHADOW_RESOLUTION,
                  MAX_SHADOW_RESOLUTION, "0 or from 32 to 8192"));
}

static bool derive_frame(const Reading *reading, Light *light) {
    const float *direction = reading->row.direction;
    double forward[3] = {0, 0, -1}, right[3], up[3];
    if (light->type != LIGHT_POINT) {
        const double given[3] = {direction[0], direction[1], direction[2]},
                     length = sqrt(dot_product(given, given));
        if (length == 0)
            return refuse(reading, "direction", "of some length", Py_BuildValue("iii", 0, 0, 0));
        for (int axis = 0; axis < 3; axis++)
            forward[axis] = given[axis] / length;
    }
    frame_around(forward, right, up);
    for (int axis = 0; axis < 3; axis++) {
        light->position[axis] = light->type == LIGHT_DIRECTIONAL ? 0 : reading->row.position[axis];
        light->forward[axis] = (float)forward[axis];
        light->right[axis] = (float)right[axis];
        light->up[axis] = (float)up[axis];
    }
    return true;
}

static void derive_cone(const LightRow *row, Light *light) {
    double sine, cosine, inner_sine, inner_cosine;
    sin_cos_degrees(row->angle / 2.0, &sine, &cosine);
    light->cone_tangent = (float)(sine / cosine);
    light->cone_versine = (float)(1 - cosine);
    if (row->inner_angle < 0)
        return;
    sin_cos_degrees(row->inner_angle / 2.0, &inner_sine, &inner_cosine);
    light->cone_sharpness = (float)(1 / fmax(inner_cosine - cosine, 0.001 * (1 - cosine)));
}

/* A colour that was given as sRGB, and not edited since, ranks as it was given. A gamma scene also
 * shades with it undecoded. */
static void derive_color(const LightRow *row, bool gamma, Light *light) {
    bool is_srgb = true;
    for (int k = 0; k < 3; k++)
        is_srgb = is_srgb && row->color[k] == (float)srgb_to_linear(row->srgb_color[k] / 255.0);
    float color[3];
    for (int k = 0; k < 3; k++) {
        color[k] = is_srgb ? (float)(row->srgb_color[k] / 255.0) : row->color[k];
        light->color[k] = (gamma ? color[k] : row->color[k]) * row->intensity;
    }
    bool is_favoured = light->type == LIGHT_DIRECTIONAL && row->shadows;
    light->intensity = row->intensity;
    light->brightness = (float)((0.30 * color[0] + 0.59 * color[1] + 0.11 * color[2]) *
                                row->intensity * (is_favoured ? 16 : 1));
}

static bool read_light(const char *rows, Py_ssize_t index, bool gamma, Light *light) {
    Reading reading = {.index = index};
    const LightRow *row = memcpy(&reading.row, rows + sizeof *row * index, sizeof *row);
    if (!read_words(&reading, light) || !check_numbers(&reading, light->type) ||
        !derive_frame(&reading, light))
        return false;
    derive_color(row, gamma, light);
    if (light->type == LIGHT_SPOT)
        derive_cone(row, light);
    light->range = light->type == LIGHT_DIRECTIONAL ? INFINITY : row->range;
    light->culling_mask = row->culling_mask;
    light->cookie = row->cookie;
    light->cookie_size = row->cookie_size;
    light->shadows = !row->shadows ? SHADOWS_NONE : row->soft_shadows ? SHADOWS_SOFT : SHADOWS_HARD;
    light->shadow_strength = row->shadow_strength;
    light->shadow_resolution = row->shadow_resolution;
    return true;
}

/* Returns -1 on failure. */
static Py_ssize_t count_rows(PyObject *rows, char **bytes) {
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(rows, bytes, &size) < 0)
        return -1;
    if (size % sizeof(LightRow) == 0 && size / sizeof(LightRow) <= MAX_LIGHTS)
        return size / (Py_ssize_t)sizeof(LightRow);
    PyErr_Format(PyExc_ValueError, "lights must be the bytes of at most %d rows", MAX_LIGHTS);
    return -1;
}

PyObject *py_check_lights(PyObject *module, PyObject *rows) {
    (void)module;
    char *bytes;
    Py_ssize_t count = count_rows(rows, &bytes);
    Light light;
    for (Py_ssize_t k = 0; k < count; k++)
        if (!read_light(bytes, k, false, &light))
            return NULL;
    return count < 0 ? NULL : Py_NewRef(Py_None);
}

bool read_lights(PyObject *rows, Py_ssize_t cookie_count, Scene *scene, Arena *arena) {
    char *bytes;
    Py_ssize_t count = count_rows(rows, &bytes);
    Light *lights = count < 0 ? NULL : allocate_or_raise(arena, sizeof *lights * count);
    scene->lights = lights;
    scene->light_count = (uint32_t)count;
    for (Py_ssize_t k = 0; lights && k < count; k++) {
        if (!read_light(bytes, k, scene->gamma, &lights[k]))
            return false;
        if (lights[k].cookie >= cookie_count) {
            PyErr_Format(PyExc_ValueError,
                         "cookie must index the scene's %zd cookies, got %d in light %zd",
                         cookie_count, lights[k].cookie, k);
            return false;
        }
    }
    return lights;
}
