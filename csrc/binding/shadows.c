/* shadow_report(scene, map, first_object, last_object) */
#include "binding/binding.h"

typedef struct {
    Scene scene;
    ShadowReport report;
} Reporting;

static void report_shadows(Team team, void *context) {
    Reporting *work = context;
    kernels->report_shadows(team, &work->scene, &work->report);
}

static PyObject *report_to_python(const ShadowReport *report) {
    PyObject *calls = copied_rows(report->calls, report->call_count, 3, NPY_INT32);
    if (!calls)
        return NULL;
    return Py_BuildValue("NN", calls,
                         copied_rows(report->depths, report->height, report->width, NPY_FLOAT32));
}

PyObject *py_shadow_report(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *packed, *result = NULL;
    Arena arena = {0};
    Reporting work = {.report.arena = &arena};
    ShadowReport *report = &work.report;
    if (PyArg_ParseTuple(args, "Oiii", &packed, &report->map, &report->first_object,
                         &report->last_object) &&
        read_scene(packed, &work.scene, &arena) && call_core(0, report_shadows, &work))
        result = report_to_python(report);
    arena_free(&arena);
    return result;
}
