/* material(**settings) -> handle */
#include "binding/binding.h"

#include <math.h>

#include "platform/exact_math.h"

/* A highlight is dropped where it is below 2^-20 of its peak. */
static void derive_least_highlight(Material *material) {
    if (material->shininess > 0)
        material->least_highlight =
            (float)fmax(exact_pow(2, -20.0 / material->shininess), 0x1p-100);
    else
        material->least_highlight = -INFINITY;
}

static bool read_material(PyObject *args, PyObject *keywords, Material *m) {
    static char *names[] = {"model",
                            "blend_mode",
                            "double_sided",
                            "color",
                            "alpha",
                            "alpha_cutoff",
                            "emission",
                            "color_map",
                            "emission_map",
                            "normal_map",
                            "metallic_roughness_map",
                            "occlusion_map",
                            "normal_scale",
                            "occlusion_strength",
                            "highlight",
                            "half_lambert",
                            "ambient_per_pass",
                            "only_pixel_lights",
                            "specular_color",
                            "shininess",
                            "metallic",
                            "roughness",
                            "lighting",
                            "base",
                            NULL};
    int model = MODEL_UNLIT, blend_mode = 0, double_sided = 0, highlight = 0, half_lambert = 0,
        ambient_per_pass = 0, only_pixel_lights = 0;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "|$iipO&ffO&O&O&O&O&O&ffipppO&fffO&O&", names, &model, &blend_mode,
            &double_sided, read_vector, m->color, &m->alpha, &m->alpha_cutoff, read_vector,
            m->emission, read_sampler, &m->maps[MAP_COLOR], read_sampler, &m->maps[MAP_EMISSION],
            read_sampler, &m->maps[MAP_NORMAL], read_sampler, &m->maps[MAP_METALLIC_ROUGHNESS],
            read_sampler, &m->maps[MAP_OCCLUSION], &m->normal_scale, &m->occlusion_strength,
            &highlight, &half_lambert, &ambient_per_pass, &only_pixel_lights, read_vector,
            m->specular_color, &m->shininess, &m->metallic, &m->roughness, read_lighting_program,
            &m->lighting, read_base_program, &m->base))
        return false;
    if ((model == MODEL_CUSTOM) != (m->lighting != NULL)) {
        PyErr_SetString(PyExc_ValueError,
                        "the custom model, and no other, takes a lighting program");
        return false;
    }
    m->model = (Model)model;
    m->blend_mode = (BlendMode)blend_mode;
    m->double_sided = double_sided;
    bool is_matte =
        m->specular_color[0] == 0 && m->specular_color[1] == 0 && m->specular_color[2] == 0;
    m->highlight = is_matte ? HIGHLIGHT_NONE : (Highlight)highlight;
    m->half_lambert = half_lambert;
    m->ambient_per_pass = ambient_per_pass;
    m->only_pixel_lights = only_pixel_lights;
    derive_least_highlight(m);
    return check_choice("model", model, MODEL_COUNT) &&
           check_choice("blend_mode", blend_mode, BLEND_COUNT) &&
           check_choice("highlight", highlight, HIGHLIGHT_COUNT);
}

static void destroy(PyObject *handle) { memory_free(handle_release(handle)); }

PyObject *py_material(PyObject *module, PyObject *args, PyObject *keywords) {
    (void)module;
    /* A copy that nobody else can change owns the textures. */
    PyObject *owners = keywords ? PyDict_Copy(keywords) : PyDict_New(), *handle = NULL;
    Material *material = owners ? allocate_or_raise(NULL, sizeof *material) : NULL;
    if (material) {
        *material = (Material){0};
        if (read_material(args, owners, material))
            handle = handle_create(material, MATERIAL_HANDLE, destroy, owners);
    }
    if (!handle)
        memory_free(material);
    Py_XDECREF(owners);
    return handle;
}
