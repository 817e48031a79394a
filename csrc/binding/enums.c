/* The words that stand for the core's enums in Python. NULL stands for None. */
#include "binding/binding.h"

#include "lights/reason.h"

static const char *const MODELS[MODEL_COUNT] = {
    [MODEL_UNLIT] = "unlit",   [MODEL_PHONG] = "phong",   [MODEL_STANDARD] = "standard",
    [MODEL_CUSTOM] = "custom", [MODEL_SHADER] = "shader",
};
static const char *const BLEND_MODES[BLEND_COUNT] = {
    [BLEND_OPAQUE] = "opaque",
    [BLEND_CUTOUT] = "cutout",
    [BLEND_FADE] = "fade",
    [BLEND_PREMULTIPLIED] = "premultiplied",
};
static const char *const HIGHLIGHTS[HIGHLIGHT_COUNT] = {
    [HIGHLIGHT_PHONG] = "phong",
    [HIGHLIGHT_BLINN_PHONG] = "blinn_phong",
};
static const char *const FOG_MODES[FOG_COUNT] = {
    [FOG_LINEAR] = "linear",
    [FOG_EXP] = "exp",
    [FOG_EXP2] = "exp2",
};
static const char *const TONE_MAPPINGS[TONE_COUNT] = {
    [TONE_REINHARD] = "reinhard",
    [TONE_ACES] = "aces",
};
static const char *const FILTERS[FILTER_COUNT] = {
    [FILTER_NEAREST] = "nearest",
    [FILTER_BILINEAR] = "bilinear",
    [FILTER_TRILINEAR] = "trilinear",
};
static const char *const WRAPS[WRAP_COUNT] = {
    [WRAP_REPEAT] = "repeat",
    [WRAP_CLAMP] = "clamp",
    [WRAP_MIRROR] = "mirror",
};
static const char *const TOPOLOGIES[TOPOLOGY_COUNT] = {
    [TOPOLOGY_TRIANGLES] = "triangles",
    [TOPOLOGY_LINES] = "lines",
    [TOPOLOGY_POINTS] = "points",
};
static const char *const REASONS[] = {
    [REASON_UNLIT] = "unlit",
    [REASON_OFF] = "off",
    [REASON_MASKED] = "masked",
    [REASON_BAKED] = "baked",
    [REASON_OUT_OF_RANGE] = "out_of_range",
    [REASON_OUTSIDE_CONE] = "outside_cone",
    [REASON_MAIN] = "main",
    [REASON_IMPORTANT] = "important",
    [REASON_WITHIN_COUNT] = "within_count",
    [REASON_LAST_PIXEL] = "last_pixel",
    [REASON_FAINT_TIED] = "faint_tied",
    [REASON_FAINT_SHADOWED_SUN] = "faint_shadowed_sun",
    [REASON_FAINT_SLIGHT_LEAD] = "faint_slight_lead",
    [REASON_BEYOND_COUNT] = "beyond_count",
    [REASON_NOT_IMPORTANT] = "not_important",
    [REASON_LAST_VERTEX] = "last_vertex",
    [REASON_BEYOND_VERTEX] = "beyond_vertex",
    [REASON_DIRECTIONAL_SH] = "directional_sh",
    [REASON_ONLY_PIXEL_LIGHTS] = "only_pixel_lights",
};

static int read_word(PyObject *value, const char *const *words, int count, void *out) {
    for (int k = 0; k < count; k++) {
        if (words[k] ? PyUnicode_Check(value) && !PyUnicode_CompareWithASCIIString(value, words[k])
                     : value == Py_None) {
            memcpy(out, &k, sizeof k);
            return 1;
        }
    }
    PyErr_Format(PyExc_ValueError, "%R is none of the words for this setting", value);
    return 0;
}

#define READER(name, Type, words)                                                                  \
    _Static_assert(sizeof(Type) == sizeof(int), "read_word writes an int");                        \
    int name(PyObject *value, void *out) { return read_word(value, words, COUNT_OF(words), out); }

READER(read_model, Model, MODELS)
READER(read_blend_mode, BlendMode, BLEND_MODES)
READER(read_highlight, Highlight, HIGHLIGHTS)
READER(read_fog_mode, FogMode, FOG_MODES)
READER(read_tone_mapping, ToneMapping, TONE_MAPPINGS)
READER(read_filter, Filter, FILTERS)
READER(read_wrap, Wrap, WRAPS)
READER(read_topology, Topology, TOPOLOGIES)

static PyObject *to_tuple(const char *const *words, Py_ssize_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t k = 0; tuple && k < count; k++) {
        PyObject *word = Py_BuildValue("z", words[k]);
        if (!word || PyTuple_SetItem(tuple, k, word) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

#define EXPORT(words) {#words, words, COUNT_OF(words)}

/* enums() -> {"FILTERS": ("nearest", ...), ...}, each in numerical order */
PyObject *py_enums(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    static const struct {
        const char *name, *const *words;
        Py_ssize_t count;
    } ENUMS[] = {EXPORT(BLEND_MODES), EXPORT(HIGHLIGHTS), EXPORT(FOG_MODES), EXPORT(TONE_MAPPINGS),
                 EXPORT(FILTERS),     EXPORT(WRAPS),      EXPORT(REASONS)};
    PyObject *enums = PyDict_New();
    for (size_t k = 0; enums && k < COUNT_OF(ENUMS); k++) {
        PyObject *words = to_tuple(ENUMS[k].words, ENUMS[k].count);
        if (!words || PyDict_SetItemString(enums, ENUMS[k].name, words) < 0)
            Py_CLEAR(enums);
        Py_XDECREF(words);
    }
    return enums;
}
