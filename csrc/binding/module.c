/* lightpass._core. Its signatures are in _core.pyi. */
#define IMPORTS_NUMPY
#include "binding/binding.h"

#include <math.h>

#include "bake/paths.h"
#include "platform/cpu.h"
#include "platform/exact_math.h"
#include "scene/shader.h"

static PyObject *refuse_angle(void) {
    return PyErr_Format(PyExc_ValueError, "an angle must be finite");
}

static PyObject *sin_cos_of_array(PyObject *degrees) {
    size_t count;
    const double *angles = array_rows(degrees, NPY_FLOAT64, sizeof *angles, &count);
    PyObject *pair = angles ? new_rows(2, count, NPY_FLOAT64) : NULL;
    for (size_t k = 0; pair && k < count; k++) {
        double angle = angles[k], *sine = (double *)array_data(pair) + k;
        if (!isfinite(angle)) {
            Py_DECREF(pair);
            return refuse_angle();
        }
        sin_cos_degrees(angle, sine, sine + count);
    }
    return pair;
}

static PyObject *py_sin_cos(PyObject *module, PyObject *argument) {
    (void)module;
    if (PyArray_Check(argument))
        return sin_cos_of_array(argument);
    double degrees = PyFloat_AsDouble(argument), sine, cosine;
    if (PyErr_Occurred())
        return NULL;
    if (!isfinite(degrees))
        return refuse_angle();
    sin_cos_degrees(degrees, &sine, &cosine);
    return Py_BuildValue("dd", sine, cosine);
}

static PyObject *py_srgb_table(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *table = PyArray_SimpleNew(1, (npy_intp[]){256}, NPY_FLOAT32);
    if (table)
        memcpy(array_data(table), srgb_levels, sizeof srgb_levels);
    return table;
}

static PyObject *py_fail_allocation(PyObject *module, PyObject *argument) {
    (void)module;
    long successes = PyLong_AsLong(argument);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(memory_fail_after(successes));
}

static PyMethodDef METHODS[] = {
    {"info", py_info, METH_NOARGS, NULL},
    {"swap_default_threads", py_swap_default_threads, METH_VARARGS, NULL},
    {"enums", py_enums, METH_NOARGS, NULL},
    {"sin_cos", py_sin_cos, METH_O, NULL},
    {"srgb_table", py_srgb_table, METH_NOARGS, NULL},
    {"fail_allocation", py_fail_allocation, METH_O, NULL},
    {"mesh", py_mesh, METH_VARARGS, NULL},
    {"mesh_bounds", py_mesh_bounds, METH_O, NULL},
    {"crease_normals", py_crease_normals, METH_VARARGS, NULL},
    {"shared_normals", py_shared_normals, METH_VARARGS, NULL},
    {"follow_normals", py_follow_normals, METH_VARARGS, NULL},
    {"shared_tangents", py_shared_tangents, METH_VARARGS, NULL},
    {"texture", py_texture, METH_VARARGS, NULL},
    {"material", py_material, METH_O, NULL},
    {"program", py_program, METH_VARARGS, NULL},
    {"shader", py_shader, METH_VARARGS, NULL},
    {"program_names", py_program_names, METH_NOARGS, NULL},
    {"objects", py_objects, METH_VARARGS, NULL},
    {"objects_bounds", py_objects_bounds, METH_O, NULL},
    {"check_lights", py_check_lights, METH_VARARGS, NULL},
    {"project_environment", py_project_environment, METH_O, NULL},
    {"prefilter_environment", py_prefilter_environment, METH_O, NULL},
    {"resample_environment", py_resample_environment, METH_O, NULL},
    {"light_probes", py_light_probes, METH_VARARGS, NULL},
    {"interpolate_probes", py_interpolate_probes, METH_VARARGS, NULL},
    {"bake_world", py_bake_world, METH_VARARGS, NULL},
    {"lightmap_sites", py_lightmap_sites, METH_VARARGS, NULL},
    {"resolve_lightmap", py_resolve_lightmap, METH_VARARGS, NULL},
    {"trace_paths", py_trace_paths, METH_VARARGS, NULL},
    {"project", py_project, METH_VARARGS, NULL},
    {"unproject", py_unproject, METH_VARARGS, NULL},
    {"interpolate_vertices", py_interpolate_vertices, METH_VARARGS, NULL},
    {"encode", py_encode, METH_VARARGS, NULL},
    {"cuda_needs", py_cuda_needs, METH_NOARGS, NULL},
    {"open_gpu", py_open_gpu, METH_VARARGS, NULL},
    {"open_emulator", py_open_emulator, METH_VARARGS, NULL},
    {"set_emulated_memory", py_set_emulated_memory, METH_O, NULL},
    {"describe_tensor", py_describe_tensor, METH_O, NULL},
    {"shadow_report", py_shadow_report, METH_VARARGS, NULL},
    {"classify", py_classify, METH_O, NULL},
    {"frame_bounds", py_frame_bounds, METH_VARARGS, NULL},
    {"render", py_render, METH_VARARGS, NULL},
};

#define CONSTANT(name) {#name, name}
static const struct {
    const char *name;
    long value;
} CONSTANTS[] = {
    CONSTANT(MAX_IMAGE_SIZE),      CONSTANT(MAX_LIGHTS),         CONSTANT(MAX_TEXTURE_SIZE),
    CONSTANT(MAX_THREADS),         CONSTANT(MAX_TRIANGLES),      CONSTANT(MAX_LIGHTMAP_SIZE),
    CONSTANT(SITES_PER_TEXEL),     CONSTANT(SITES_PER_PROBE),    CONSTANT(BURIED_PERCENT),
    CONSTANT(MAX_INSTRUCTIONS),    CONSTANT(MAX_REGISTERS),      CONSTANT(MAX_CONSTANTS),
    CONSTANT(MAX_SAMPLERS),        CONSTANT(MAX_CUBES),          CONSTANT(MAX_PASSES),
    CONSTANT(MAX_LOOP_TRIPS),      CONSTANT(SCREEN_DEPTH),       CONSTANT(SCREEN_LATEST),
    CONSTANT(TRAIT_ENDS_AT_RANGE), CONSTANT(TRAIT_ENDS_AT_CONE), CONSTANT(TRAIT_HAS_STEADY_PART),
    CONSTANT(TRAIT_BENDS_NORMALS), CONSTANT(MAX_VERTICES),       CONSTANT(MAX_STROKE_WIDTH),
};

/* Reading arguments takes arithmetic too, so the caller's rounding mode and flushing of subnormals
 * are set aside for the whole of every call. */
static PyObject *call_with_standard_floats(PyObject *function, PyObject *args, PyObject *keywords) {
    FloatState floats = cpu_standard_floats();
    PyObject *result = PyObject_Call(function, args, keywords);
    cpu_restore_floats(floats);
    return result;
}

static bool add_method(PyObject *module, size_t index) {
    static PyMethodDef guards[COUNT_OF(METHODS)];
    const char *name = METHODS[index].ml_name;
    guards[index] = (PyMethodDef){name, (PyCFunction)(void (*)(void))call_with_standard_floats,
                                  METH_VARARGS | METH_KEYWORDS, NULL};
    PyObject *bare = PyCFunction_New(&METHODS[index], module);
    PyObject *guarded = bare ? PyCFunction_New(&guards[index], bare) : NULL;
    bool is_added = guarded && PyModule_AddObjectRef(module, name, guarded) == 0;
    Py_XDECREF(bare);
    Py_XDECREF(guarded);
    return is_added;
}

static int set_up_module(PyObject *module) {
    if (PyArray_ImportNumPyAPI() < 0 || !choose_kernels())
        return -1;
    FloatState floats = cpu_standard_floats();
    fill_srgb_levels();
    cpu_restore_floats(floats);
    for (size_t k = 0; k < COUNT_OF(METHODS); k++)
        if (!add_method(module, k))
            return -1;
    for (size_t k = 0; k < COUNT_OF(CONSTANTS); k++)
        if (PyModule_AddIntConstant(module, CONSTANTS[k].name, CONSTANTS[k].value) < 0)
            return -1;
    return 0;
}

static PyModuleDef_Slot SLOTS[] = {{Py_mod_exec, (void *)set_up_module}, {0, NULL}};

static PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, .m_name = "lightpass._core", .m_slots = SLOTS};

/* NOLINTNEXTLINE(bugprone-reserved-identifier, misc-use-internal-linkage): Python looks it up */
PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&MODULE); }
