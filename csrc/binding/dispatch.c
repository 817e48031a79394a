/* Chooses the kernels for this processor. */
#include "binding/binding.h"

#include "platform/cpu.h"

static bool always(void) { return true; }

typedef struct {
    const char *name;
    const Kernels *kernels;
    bool (*is_supported)(void);
} KernelSet;

extern const Kernels GENERIC __asm__("lp_kernels_generic");
extern const Kernels AVX2 __asm__("lp_kernels_avx2");
extern const Kernels AVX512 __asm__("lp_kernels_avx512");
extern const Kernels NEON __asm__("lp_kernels_neon");

/* Slowest first. */
static const KernelSet SETS[] = {
    {"generic", &GENERIC, always},
#if defined(__x86_64__)
    {"avx2", &AVX2, cpu_has_avx2},
    {"avx512", &AVX512, cpu_has_avx512},
#elif defined(__aarch64__)
    {"neon", &NEON, always},
#endif
};

const Kernels *kernels;
static const char *kernels_name;

static PyObject *supported_names(void) {
    PyObject *names = PyList_New(0);
    for (size_t k = 0; names && k < COUNT_OF(SETS); k++) {
        PyObject *name = PyUnicode_FromString(SETS[k].name);
        if (!name || (SETS[k].is_supported() && PyList_Append(names, name) < 0))
            Py_CLEAR(names);
        Py_XDECREF(name);
    }
    PyObject *tuple = names ? PyList_AsTuple(names) : NULL;
    Py_XDECREF(names);
    return tuple;
}

bool choose_kernels(void) {
    const char *wanted = getenv("LIGHTPASS_ISA");
    for (size_t k = 0; k < COUNT_OF(SETS); k++) {
        if (SETS[k].is_supported() && (!wanted || !*wanted || strcmp(wanted, SETS[k].name) == 0)) {
            kernels = SETS[k].kernels;
            kernels_name = SETS[k].name;
        }
    }
    PyObject *names = kernels ? NULL : supported_names();
    if (names)
        PyErr_Format(PyExc_ImportError,
                     "LIGHTPASS_ISA must be one of %R on this processor, got '%s'", names, wanted);
    Py_XDECREF(names);
    return kernels;
}

PyObject *py_info(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return Py_BuildValue("sNi", kernels_name, supported_names(), default_threads());
}
