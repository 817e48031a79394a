/* material(fields) -> handle */
#include "binding/binding.h"

#include "scene/shader.h"

static const Field FIELDS[] = {
    FIELD("model", read_model, Material, model),
    FIELD("blend_mode", read_blend_mode, Material, blend_mode),
    FIELD("double_sided", read_flag, Material, double_sided),
    FIELD("color", read_vector, Material, color),
    FIELD("alpha", read_float, Material, alpha),
    FIELD("alpha_cutoff", read_float, Material, alpha_cutoff),
    FIELD("emission", read_vector, Material, emission),
    FIELD("color_map", read_sampler, Material, maps[MAP_COLOR]),
    FIELD("emission_map", read_sampler, Material, maps[MAP_EMISSION]),
    FIELD("normal_map", read_sampler, Material, maps[MAP_NORMAL]),
    FIELD("metallic_roughness_map", read_sampler, Material, maps[MAP_METALLIC_ROUGHNESS]),
    FIELD("occlusion_map", read_sampler, Material, maps[MAP_OCCLUSION]),
    FIELD("normal_scale", read_float, Material, normal_scale),
    FIELD("normal_scale_for_z", read_float, Material, normal_scale_for_z),
    FIELD("occlusion_strength", read_float, Material, occlusion_strength),
    FIELD("highlight", read_highlight, Material, highlight),
    FIELD("half_lambert", read_flag, Material, half_lambert),
    FIELD("ambient_per_pass", read_flag, Material, ambient_per_pass),
    FIELD("only_pixel_lights", read_flag, Material, only_pixel_lights),
    FIELD("specular_color", read_vector, Material, specular_color),
    FIELD("shininess", read_float, Material, shininess),
    FIELD("metallic", read_float, Material, metallic),
    FIELD("roughness", read_float, Material, roughness),
    FIELD("specular_workflow", read_flag, Material, specular_workflow),
    FIELD("lighting", read_lighting_program, Material, lighting),
    FIELD("base", read_base_program, Material, base),
    FIELD("vertex", read_position_program, Material, position_program),
    FIELD("alpha_function", read_alpha_program, Material, alpha_program),
    FIELD("culls_front", read_flag, Material, culls_front),
    FIELD("shader", read_shader, Material, shader),
};

/* A custom material may have a shader, for its state. Other models have no programs. */
static bool fits_model(const Material *m) {
    const bool has_base = m->shader && shader_first_pass(m->shader, PASS_BASE);
    if (m->model == MODEL_CUSTOM)
        return m->lighting && (!m->shader || (has_base && m->shader->pass_count == 1));
    if (m->lighting || m->base || m->position_program || m->alpha_program)
        return false;
    return m->model == MODEL_SHADER
               ? m->shader && !material_is_blended(m) && (has_base || m->shader->is_ordered)
               : !m->shader;
}

static bool read_material(PyObject *pairs, Material *material) {
    *material = (Material){.model = MODEL_UNLIT};
    if (!read_fields(pairs, FIELDS, COUNT_OF(FIELDS), material))
        return false;
    if (!fits_model(material)) {
        PyErr_SetString(PyExc_ValueError, "the custom model, and no other, takes a lighting "
                                          "program, and the shader model a shader");
        return false;
    }
    material_finish(material);
    return true;
}

PyObject *py_material(PyObject *module, PyObject *pairs) {
    (void)module;
    Material *material = allocate_or_raise(NULL, sizeof *material);
    PyObject *handle = material && read_material(pairs, material)
                           ? handle_create(material, MATERIAL_HANDLE, handle_free, pairs)
                           : NULL;
    if (!handle)
        memory_free(material);
    return handle;
}
