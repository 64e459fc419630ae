/* An audit hook is the one callback that can be set before the interpreter starts. */
#include "interpreter.h"

static void (*on_start)(void);
static void (*on_finish)(void);

static PyObject *call_finish(PyObject *self, PyObject *unused) {
    (void)self;
    (void)unused;
    on_finish();
    Py_RETURN_NONE;
}

/* Registered before the program's own, so it runs after them. */
static void register_finish(void) {
    static PyMethodDef definition = {"objbench_finish", call_finish, METH_NOARGS, NULL};
    PyObject *function = PyCFunction_New(&definition, NULL);
    PyObject *module = function == NULL ? NULL : PyImport_ImportModule("atexit");
    PyObject *result =
        module == NULL ? NULL : PyObject_CallMethod(module, "register", "O", function);
    if (result == NULL)
        PyErr_Clear();
    Py_XDECREF(result);
    Py_XDECREF(module);
    Py_XDECREF(function);
}

static int audit(const char *event, PyObject *arguments, void *data) {
    static const char run_prefix[] = "cpython.run_";
    static bool started;
    (void)arguments;
    (void)data;
    if (!started) {
        started = true;
        on_start();
    }
    if (strncmp(event, run_prefix, sizeof run_prefix - 1) == 0) {
        /* While any hook is set, every audited call builds a tuple of its arguments. */
        cpython_remove_audit_hook(audit);
        register_finish();
    }
    return 0;
}

void interpreter_watch(void (*start)(void), void (*finish)(void)) {
    on_start = start;
    on_finish = finish;
    PySys_AddAuditHook(audit, NULL);
}

void interpreter_disable_freelists(void) {
    cpython_disable_freelists();
}
