/* shader(queue, is_ordered, reads_depth, passes, compile) -> handle */
#include "binding/binding.h"

#include "scene/shader.h"

#define SHADER_HANDLE "lightpass.shader"

/* What a shader's handle owns, as a tuple. */
enum { OWNED_ARGUMENTS, OWNED_COMPILE, OWNED_VARIANTS };

static int read_blend(PyObject *packed, void *out) {
    Blend *blend = out;
    return PyArg_Parse(packed, "(iii)", &blend->source, &blend->destination, &blend->operation) &&
           check_choice("a blend factor", blend->source, FACTOR_COUNT) &&
           check_choice("a blend factor", blend->destination, FACTOR_COUNT) &&
           check_choice("a blend operation", blend->operation, MERGE_COUNT);
}

static int read_stencil_face(PyObject *packed, void *out) {
    StencilFace *face = out;
    return PyArg_Parse(packed, "(iiii)", &face->comparison, &face->on_pass, &face->on_fail,
                       &face->on_depth_fail) &&
           check_choice("a stencil comparison", face->comparison, COMPARE_COUNT) &&
           check_choice("a stencil operation", face->on_pass, STENCIL_COUNT) &&
           check_choice("a stencil operation", face->on_fail, STENCIL_COUNT) &&
           check_choice("a stencil operation", face->on_depth_fail, STENCIL_COUNT);
}

static int read_state(PyObject *packed, void *out) {
    RenderState *s = out;
    return check_tuple("a render state", packed) &&
           PyArg_ParseTuple(packed, "iipffiO&O&iiiO&O&", &s->cull, &s->depth_test, &s->writes_depth,
                            &s->offset_factor, &s->offset_units, &s->color_mask, read_blend,
                            &s->color, read_blend, &s->alpha, &s->stencil_reference,
                            &s->stencil_read_mask, &s->stencil_write_mask, read_stencil_face,
                            &s->front, read_stencil_face, &s->back) &&
           check_choice("cull", s->cull, CULL_COUNT) &&
           check_choice("the depth test", s->depth_test, COMPARE_COUNT) &&
           check_choice("the colour mask", s->color_mask, 16) &&
           check_choice("the stencil's reference and masks",
                        s->stencil_reference | s->stencil_read_mask | s->stencil_write_mask, 256);
}

static bool store_variant(ShaderPass *pass, int key, PyObject *handle) {
    const Program *program;
    if (!check_choice("a variant's key", key, VARIANT_COUNT) ||
        !read_program(handle, ROLE_PASS, &program))
        return false;
    pass->variants[key] = program;
    return true;
}

static bool read_known_variants(PyObject *pairs, ShaderPass *pass) {
    for (Py_ssize_t k = 0; k < PyTuple_Size(pairs); k++) {
        PyObject *pair = PyTuple_GetItem(pairs, k), *handle;
        int key;
        if (!check_tuple("a variant", pair) || !PyArg_ParseTuple(pair, "iO", &key, &handle) ||
            !store_variant(pass, key, handle))
            return false;
    }
    return true;
}

static bool read_pass(PyObject *packed, ShaderPass *pass) {
    int kind, sums_lights;
    PyObject *variants;
    if (!check_tuple("a pass", packed) ||
        !PyArg_ParseTuple(packed, "iO&O&O&ipO!", &kind, read_state, &pass->state,
                          read_position_program, &pass->position, read_alpha_program, &pass->alpha,
                          &pass->screen, &sums_lights, &PyTuple_Type, &variants))
        return false;
    pass->kind = (PassKind)kind;
    pass->sums_lights = sums_lights;
    return check_choice("a pass's kind", kind, PASS_KIND_COUNT) &&
           read_known_variants(variants, pass);
}

PyObject *py_shader(PyObject *module, PyObject *args) {
    (void)module;
    int queue, is_ordered, reads_depth;
    PyObject *passes, *compile;
    if (!PyArg_ParseTuple(args, "ippO!O", &queue, &is_ordered, &reads_depth, &PyTuple_Type, &passes,
                          &compile) ||
        !check_choice("the number of passes", (int)MIN(PyTuple_Size(passes), INT_MAX),
                      MAX_PASSES + 1))
        return NULL;
    const size_t count = (size_t)PyTuple_Size(passes),
                 size = sizeof(Shader) + sizeof(ShaderPass) * count;
    Shader *shader = allocate_or_raise(NULL, size);
    PyObject *owners = shader ? Py_BuildValue("OO[]", args, compile) : NULL, *handle = NULL;
    bool is_read = owners;
    if (is_read) {
        memset(shader, 0, size);
        *shader = (Shader){queue,  is_ordered,      reads_depth,
                           owners, (uint32_t)count, (ShaderPass *)(shader + 1)};
    }
    for (size_t k = 0; is_read && k < count; k++)
        is_read = read_pass(PyTuple_GetItem(passes, (Py_ssize_t)k), &shader->passes[k]);
    if (!is_read || !(handle = handle_create(shader, SHADER_HANDLE, handle_free, owners)))
        memory_free(shader);
    Py_XDECREF(owners);
    return handle;
}

int read_shader(PyObject *handle, void *shader) {
    return (*(Shader **)shader = handle_pointer(handle, SHADER_HANDLE)) != NULL;
}

/* Calls compile(pass index, key, the keywords that the key stands for) for a program's handle. */
static bool compile_variant(Shader *shader, uint32_t index, int key) {
    static const char *const LIGHTS[] = {"DIRECTIONAL", "DIRECTIONAL",  "DIRECTIONAL_COOKIE",
                                         "POINT",       "POINT_COOKIE", "SPOT"};
    static const char *const FOGS[] = {"", "FOG_LINEAR", "FOG_EXP", "FOG_EXP2"};
    const int lit = key % VARIANT_SHADOWS;
    const char *shadows = lit == LIT_SPOT    ? "SHADOWS_DEPTH"
                          : lit >= LIT_POINT ? "SHADOWS_CUBE"
                                             : "SHADOWS_SCREEN";
    const char *indirect = key & VARIANT_LIGHTMAP ? "LIGHTMAP_ON" : "LIGHTPROBE_SH";
    PyObject *handle = PyObject_CallFunction(
        PyTuple_GetItem(shader->compiler, OWNED_COMPILE), "Ii(sssss)", index, key, LIGHTS[lit],
        key & VARIANT_SHADOWS ? shadows : "", lit == LIT_BASE ? indirect : "",
        key & VARIANT_VERTEX_LIGHTS ? "VERTEXLIGHT_ON" : "", FOGS[key / VARIANT_FOG]);
    const bool is_stored =
        handle && PyList_Append(PyTuple_GetItem(shader->compiler, OWNED_VARIANTS), handle) == 0 &&
        store_variant(&shader->passes[index], key, handle);
    Py_XDECREF(handle);
    return is_stored;
}

static bool compile_for_shader(Shader *shader) {
    if (!atomic_exchange(&shader->lacks_variants, false))
        return true;
    bool is_compiled = true;
    for (uint32_t index = 0; index < shader->pass_count; index++) {
        ShaderPass *pass = &shader->passes[index];
        for (int key = 0; key < VARIANT_COUNT; key++)
            if (atomic_exchange(&pass->is_wanted[key], false) && !pass->variants[key])
                is_compiled = is_compiled && compile_variant(shader, index, key);
    }
    return is_compiled;
}

bool compile_wanted_variants(void *batch) {
    const Scene *scenes = ((const Batch *)batch)->scenes;
    for (size_t k = 0; k < ((const Batch *)batch)->scene_count; k++) {
        const Objects *objects = scenes[k].objects;
        for (const Object *object = objects->items; object < objects->items + objects->count;
             object++)
            if (object->material->shader && !compile_for_shader(object->material->shader))
                return false;
    }
    return true;
}
