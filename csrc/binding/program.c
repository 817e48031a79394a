/* program(is_base, code, setup_count, results, constants, samplers) -> handle */
#include "binding/binding.h"

static const char *const HANDLE_KINDS[ROLE_COUNT] = {"lightpass.lighting", "lightpass.base"};

static bool check_program(const char *fault) {
    if (fault)
        PyErr_Format(PyExc_ValueError, "this program cannot be run: %s", fault);
    return !fault;
}

/* Packed arrays: Instruction, Lobe (the common one first) and float. */
typedef struct {
    const char *code, *results, *constants;
    Py_ssize_t code_size, results_size, constants_size;
    PyObject *samplers;
    int setup_count;
} Source;

static bool holds_whole(size_t size, size_t item_size, size_t most) {
    return size % item_size == 0 && size / item_size <= most;
}

static bool check_sizes(const Source *source) {
    bool fits = holds_whole(source->code_size, sizeof(Instruction), MAX_INSTRUCTIONS) &&
                holds_whole(source->constants_size, sizeof(float), MAX_CONSTANTS) &&
                holds_whole(source->results_size, sizeof(Lobe), 1 + MAX_LOBES) &&
                (size_t)source->results_size > sizeof(Lobe) &&
                PyTuple_Size(source->samplers) <= MAX_SAMPLERS;
    return check_program(fits ? NULL : "one of its parts has the wrong size");
}

static bool fill_program(const Source *source, Program *program) {
    program->setup_count = (uint32_t)source->setup_count;
    memcpy(program->instructions, source->code, source->code_size);
    program->lobe_count = (uint32_t)(source->results_size / sizeof(Lobe) - 1);
    memcpy(&program->common, source->results, sizeof(Lobe));
    memcpy(program->lobes, source->results + sizeof(Lobe), sizeof(Lobe) * program->lobe_count);
    for (size_t k = 0; k < program->constant_count; k++)
        for (size_t lane = 0; lane < COUNT_OF(program->constants->lanes); lane++)
            memcpy(&program->constants[k].lanes[lane], source->constants + k * sizeof(float),
                   sizeof(float));
    program->sampler_count = (uint32_t)PyTuple_Size(source->samplers);
    for (uint32_t k = 0; k < program->sampler_count; k++)
        if (!read_sampler(PyTuple_GetItem(source->samplers, k), &program->samplers[k]))
            return false;
    return true;
}

static void destroy(PyObject *handle) { memory_free(handle_release(handle)); }

PyObject *py_program(PyObject *module, PyObject *args) {
    (void)module;
    Source s;
    int is_base;
    if (!PyArg_ParseTuple(args, "py#iy#y#O!", &is_base, &s.code, &s.code_size, &s.setup_count,
                          &s.results, &s.results_size, &s.constants, &s.constants_size,
                          &PyTuple_Type, &s.samplers) ||
        !check_sizes(&s))
        return NULL;
    Program *program =
        program_create(s.code_size / sizeof(Instruction), s.constants_size / sizeof(float));
    if (!program)
        return PyErr_NoMemory();
    const Role role = is_base ? ROLE_BASE : ROLE_LIGHTING;
    PyObject *handle = NULL;
    if (fill_program(&s, program) && check_program(program_validate(program, role)))
        handle = handle_create(program, HANDLE_KINDS[role], destroy, s.samplers);
    if (!handle)
        memory_free(program);
    return handle;
}

int read_lighting_program(PyObject *handle, void *program) {
    return (*(const Program **)program = handle_pointer(handle, HANDLE_KINDS[ROLE_LIGHTING])) !=
           NULL;
}

int read_base_program(PyObject *handle, void *program) {
    return (*(const Program **)program = handle_pointer(handle, HANDLE_KINDS[ROLE_BASE])) != NULL;
}

/* program_names() -> ("add subtract ...", "position:3 normal:3 ..."), in numerical order */
#define OPERATION_NAME(constant, name, source_count) name " "
#define INPUT_NAME(constant, name, components) name ":" #components " "

PyObject *py_program_names(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return Py_BuildValue("ss", PROGRAM_OPERATIONS(OPERATION_NAME), PROGRAM_INPUTS(INPUT_NAME));
}
