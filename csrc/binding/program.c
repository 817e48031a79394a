/* program(role, code, setup_count, results, lobe_count, traits, constants, samplers, cubes) ->
 * handle */
#include "binding/binding.h"

#include "scene/shader.h"

#define HANDLE_KIND(constant, name) "lightpass." name,
static const char *const HANDLE_KINDS[ROLE_COUNT] = {PROGRAM_ROLES(HANDLE_KIND)};

static bool check_program(const char *fault) {
    if (fault)
        PyErr_Format(PyExc_ValueError, "this program cannot be run: %s", fault);
    return !fault;
}

/* The arrays are packed: Instruction, uint16_t and float. */
typedef struct {
    int role, setup_count, lobe_count, traits;
    const char *code, *results, *constants;
    Py_ssize_t code_size, results_size, constants_size;
    PyObject *samplers, *cubes;
} Source;

static bool holds_whole(size_t size, size_t item_size, size_t most) {
    return size % item_size == 0 && size / item_size <= most;
}

static bool check_sizes(const Source *source) {
    bool fits = holds_whole(source->code_size, sizeof(Instruction), MAX_INSTRUCTIONS) &&
                holds_whole(source->constants_size, sizeof(float), MAX_CONSTANTS) &&
                source->results_size == sizeof(uint16_t[RESULT_COUNT]) &&
                PyTuple_Size(source->samplers) <= MAX_SAMPLERS &&
                PyTuple_Size(source->cubes) <= MAX_CUBES;
    return check_program(fits ? NULL : "one of its parts has the wrong size");
}

static bool fill_program(const Source *source, Program *program) {
    program->role = (Role)source->role;
    program->traits = (uint32_t)source->traits;
    program->setup_count = (uint32_t)source->setup_count;
    program->lobe_count = (uint32_t)source->lobe_count;
    memcpy(program->instructions, source->code, source->code_size);
    memcpy(program->results, source->results, source->results_size);
    memcpy(program->constants, source->constants, source->constants_size);
    for (Py_ssize_t k = 0; k < PyTuple_Size(source->samplers); k++)
        if (!read_sampler(PyTuple_GetItem(source->samplers, k), &program->samplers[k]))
            return false;
    for (Py_ssize_t k = 0; k < PyTuple_Size(source->cubes); k++)
        if (!read_environment(PyTuple_GetItem(source->cubes, k), &program->cubes[k]))
            return false;
    return true;
}

PyObject *py_program(PyObject *module, PyObject *args) {
    (void)module;
    Source s;
    if (!PyArg_ParseTuple(args, "iy#iy#iiy#O!O!", &s.role, &s.code, &s.code_size, &s.setup_count,
                          &s.results, &s.results_size, &s.lobe_count, &s.traits, &s.constants,
                          &s.constants_size, &PyTuple_Type, &s.samplers, &PyTuple_Type, &s.cubes) ||
        !check_choice("role", s.role, ROLE_COUNT) || !check_sizes(&s))
        return NULL;
    Program *program = program_create(
        (ProgramCounts){s.code_size / sizeof(Instruction), s.constants_size / sizeof(float),
                        PyTuple_Size(s.samplers), PyTuple_Size(s.cubes)});
    if (!program)
        return PyErr_NoMemory();
    PyObject *handle = NULL;
    if (fill_program(&s, program) && check_program(program_finish(program)))
        handle = handle_create(program, HANDLE_KINDS[s.role], handle_free, args);
    if (!handle)
        memory_free(program);
    return handle;
}

bool read_program(PyObject *handle, Role role, const Program **program) {
    return (*program = handle_pointer(handle, HANDLE_KINDS[role])) != NULL;
}

int read_lighting_program(PyObject *handle, void *program) {
    return read_program(handle, ROLE_LIGHTING, (const Program **)program);
}

int read_base_program(PyObject *handle, void *program) {
    return read_program(handle, ROLE_BASE, (const Program **)program);
}

int read_alpha_program(PyObject *handle, void *program) {
    return handle == Py_None || read_program(handle, ROLE_ALPHA, (const Program **)program);
}

int read_position_program(PyObject *handle, void *program) {
    return handle == Py_None || read_program(handle, ROLE_POSITION, (const Program **)program);
}

/* program_names() -> operations, inputs, uniforms, attributes, roles and kinds of pass: each a
 * string of names in numerical order, such as "lighting base ..." or, with sizes, "add:2 ..." */
#define SIZED_NAME(constant, name, components) name ":" #components " "
#define NAME(constant, name) name " "

PyObject *py_program_names(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return Py_BuildValue("ssssss", PROGRAM_OPERATIONS(SIZED_NAME), PROGRAM_INPUTS(SIZED_NAME),
                         PROGRAM_UNIFORMS(SIZED_NAME), "position normal uv uv2 color tangent",
                         PROGRAM_ROLES(NAME), PASS_KINDS(NAME));
}
