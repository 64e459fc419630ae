/* A module for real CPython that counts the objects that a program makes, and which of them a
 * longer table of small ints would have spared. An int has no value yet when it is made, so it is
 * read as it dies. Import it first; at exit it prints one line of JSON to stderr. */
#include <Python.h>

static const long tops[] = {1024, 8192, 65536};
static unsigned long objects, ints, dead_ints, spared[sizeof tops / sizeof *tops];

static int count(PyObject *object, PyRefTracerEvent event, void *unused) {
    (void)unused;
    objects += event == PyRefTracer_CREATE;
    if (object == NULL || !PyLong_CheckExact(object))
        return 0;
    ints += event == PyRefTracer_CREATE;
    dead_ints += event == PyRefTracer_DESTROY;
    if (event != PyRefTracer_DESTROY || !PyUnstable_Long_IsCompact((PyLongObject *)object))
        return 0;
    long value = PyUnstable_Long_CompactValue((PyLongObject *)object);
    for (size_t i = 0; i < Py_ARRAY_LENGTH(tops); i++)
        spared[i] += value > 256 && value <= tops[i];
    return 0;
}

static void report(void) {
    fprintf(stderr, "{\"objects\":%lu,\"ints\":%lu,\"dead_ints\":%lu", objects, ints, dead_ints);
    for (size_t i = 0; i < Py_ARRAY_LENGTH(tops); i++)
        fprintf(stderr, ",\"%ld\":%lu", tops[i], spared[i]);
    fputs("}\n", stderr);
}

PyMODINIT_FUNC PyInit_int_values(void) {
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "int_values", .m_size = -1};
    if (PyRefTracer_SetTracer(count, NULL) != 0 || atexit(report) != 0)
        return PyErr_NoMemory();
    return PyModule_Create(&module);
}
