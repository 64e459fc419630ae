/* The real interpreter as a host. It has one heap and no switches but PYTHONMALLOC. */
#include <Python.h>

#include "host.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <malloc.h>

/* Exported by every 3.14, though declared only in an internal header. */
const char *_PyMem_GetCurrentAllocatorName(void);

static const char *wanted_allocator = "pymalloc";

static const char *version(void) {
    static char text[32];
    snprintf(text, sizeof text, "%.*s", (int)strcspn(Py_GetVersion(), " "), Py_GetVersion());
    return text;
}

static bool export_setting(const char *name, const char *value, oc_backend_error *error) {
    if (strcmp(value, "pymalloc") == 0 || strcmp(value, "malloc") == 0 ||
        strcmp(value, "mimalloc") == 0)
        return setenv("PYTHONMALLOC", value, 1) == 0;
    snprintf(error->text, sizeof error->text, "%s must be pymalloc, malloc or mimalloc", name);
    return false;
}

/* host_prove reads it back. */
static bool apply_setting(const char *name, const char *value, oc_backend_error *error) {
    (void)name;
    (void)error;
    wanted_allocator = value;
    return true;
}

const oc_backend_ops *host_backend(void) {
    static const oc_backend_setting settings[] = {
        {"pythonmalloc", "PYTHONMALLOC: pymalloc (default), malloc or mimalloc"}, {0}};
    static const oc_backend_preset presets[] = {{"cpython-malloc", "pythonmalloc=malloc"},
                                                {"cpython-mimalloc", "pythonmalloc=mimalloc"},
                                                {0}};
    static const oc_backend_ops ops = {.name = "cpython",
                                       .version = version,
                                       .settings = settings,
                                       .presets = presets,
                                       .export_setting = export_setting,
                                       .apply_setting = apply_setting};
    return &ops;
}

oc_backend_setting host_core_setting(size_t index) {
    (void)index;
    return (oc_backend_setting){0};
}

bool host_is_core_setting(const char *name) {
    (void)name;
    return false;
}

bool host_apply_core_setting(const char *name, const char *value, oc_backend_error *error) {
    (void)value;
    snprintf(error->text, sizeof error->text, "real CPython has no setting '%s'", name);
    return false;
}

bool host_prove(const runner_options *options, oc_backend_error *error) {
    (void)options;
    const char *serving = _PyMem_GetCurrentAllocatorName();
    if (serving == NULL || strcmp(serving, wanted_allocator) != 0) {
        snprintf(error->text, sizeof error->text, "the interpreter runs on %s, not on %s",
                 serving != NULL ? serving : "a custom allocator", wanted_allocator);
        return false;
    }
    Dl_info owner = {.dli_fname = "an unknown library"};
    dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner);
    if (strcmp(basename(owner.dli_fname), LIBC_SO) == 0)
        return true;
    snprintf(error->text, sizeof error->text, "the interpreter's malloc comes from %s, not glibc",
             owner.dli_fname);
    return false;
}

/* A full collection empties the freelists and the generations, as a new runtime has them. */
wl_env *host_open(bool as_started) {
    (void)as_started;
    static char interpreter;
    PyGC_Collect();
    return (wl_env *)&interpreter;
}

void host_close(wl_env *env) {
    (void)env;
    PyErr_Clear();
}

void *host_alloc(wl_env *env, size_t size) {
    (void)env;
    return PyObject_Malloc(size);
}

void host_release(wl_env *env, void *block) {
    (void)env;
    PyObject_Free(block);
}

/* The mimalloc inside CPython exports no way to purge it. */
bool host_purge(wl_env *env) {
    (void)env;
    PyGC_Collect();
    malloc_trim(0);
    return strcmp(wanted_allocator, "mimalloc") != 0;
}
