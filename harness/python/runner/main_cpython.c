/* The runner as an extension module. It runs inside the real python binary, because an embedded
 * libpython is slower and would flatter our core. */
#include "cpython.h"

#include "passes.h"

static const runner_mode modes[] = {
    {"time", pass_time}, {"memory", pass_memory}, {"count", pass_count}, {"fixed", pass_fixed}, {0},
};

/* main(*argv) takes bytes objects and returns the exit status. */
static PyObject *module_main(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    char **argv = PyMem_RawCalloc((size_t)count + 1, sizeof *argv);
    if (argv == NULL)
        return PyErr_NoMemory();
    Py_ssize_t taken = 0;
    while (taken < count && (argv[taken] = PyBytes_AsString(arguments[taken])) != NULL)
        taken++;
    int status = taken == count ? runner_main((int)count, argv, modes) : 0;
    PyMem_RawFree(argv);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(status);
}

static PyMethodDef methods[] = {
    {"main", (PyCFunction)(void (*)(void))module_main, METH_FASTCALL, NULL},
    {0},
};

static PyModuleDef_Slot slots[] = CPYTHON_MODULE_SLOTS;

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "objbench_runner",
                                 .m_methods = methods, .m_slots = slots};

PyMODINIT_FUNC PyInit_objbench_runner(void) {
    return PyModuleDef_Init(&definition);
}
