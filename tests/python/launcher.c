/* A python executable of the tests' own, on a shared libpython. Built at a fixed address, it has a
 * stub for malloc, as Debian's has. With TREE it stands for one that is still in its build tree. */
#include <Python.h>

void *(*volatile address_taken)(size_t);

int main(int argc, char **argv) {
    address_taken = malloc;
#ifdef TREE
    setenv("_PYTHON_SYSCONFIGDATA_PATH", TREE, 1);
    setenv("_PYTHON_SYSCONFIGDATA_NAME", "tree_settings", 1);
#endif
    PyPreConfig early;
    PyPreConfig_InitPythonConfig(&early);
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    if (PyStatus_Exception(Py_PreInitializeFromBytesArgs(&early, argc, argv)) ||
        PyStatus_Exception(PyConfig_SetBytesArgv(&config, argc, argv)) ||
        PyStatus_Exception(PyConfig_SetBytesString(&config, &config.home, HOME)) ||
        PyStatus_Exception(Py_InitializeFromConfig(&config)))
        return 1;
    return Py_RunMain();
}
