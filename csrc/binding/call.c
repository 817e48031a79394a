/* Leaves Python for the core, and comes back. */
#include "binding/binding.h"

#include "platform/cpu.h"
#include "platform/system.h"

/* A handler may run any Python, even another render, which then works without the busy pool. */
static bool signal_was_raised(void *thread) {
    PyEval_RestoreThread(thread);
    bool raised = PyErr_CheckSignals() < 0;
    PyEval_SaveThread();
    cpu_standard_floats(); /* in case the handler changed them */
    return raised;
}

bool call_python(Task *task, bool (*step)(void *context), void *context) {
    PyEval_RestoreThread(task->context);
    const bool done = step(context);
    PyEval_SaveThread();
    cpu_standard_floats();
    if (!done)
        task_fail(task, TASK_INTERRUPTED);
    return done;
}

/* What a limit of 0 means on this thread. 0 here is every core. */
static _Thread_local int own_default_threads;

int default_threads(void) {
    int count = own_default_threads ? own_default_threads : system_core_count();
    return MAX(MIN(count, MAX_THREADS), 1);
}

PyObject *py_swap_default_threads(PyObject *module, PyObject *args) {
    (void)module;
    int threads, previous = own_default_threads;
    if (!PyArg_ParseTuple(args, "i", &threads) ||
        !check_choice("threads", threads, MAX_THREADS + 1))
        return NULL;
    own_default_threads = threads;
    return PyLong_FromLong(previous);
}

static void raise_failure(const Task *task) {
    if (task->status == TASK_ENDLESS_LOOP)
        PyErr_Format(PyExc_ValueError,
                     "a shader's loops may go round at most %d times in all for a pixel or vertex, "
                     "but some did not end by then",
                     MAX_LOOP_TRIPS);
    else if (!task->reason)
        PyErr_NoMemory();
    else if (task->status == TASK_OUT_OF_MEMORY)
        PyErr_SetString(PyExc_MemoryError, task->reason);
    else
        PyErr_SetString(PyExc_RuntimeError, task->reason);
}

bool call_core(int threads, void (*work)(Team team, void *context), void *context) {
    if (!check_choice("threads", threads, MAX_THREADS + 1))
        return false;
    PyThreadState *thread = PyEval_SaveThread();
    Task task;
    task_begin(&task, signal_was_raised, thread);
    work((Team){&task, threads ? threads : default_threads()}, context);
    PyEval_RestoreThread(thread);
    if (task.status != TASK_OK && !PyErr_Occurred())
        raise_failure(&task);
    return task.status == TASK_OK;
}
