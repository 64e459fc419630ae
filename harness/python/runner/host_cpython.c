/* The real interpreter as a host. It has one heap, and its only switches are PYTHONMALLOC, the
 * collector's threshold and, from 3.14, its freelists. */
#include "cpython.h"

#include "host.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <malloc.h>
#include <sys/stat.h>

#if CPYTHON_HAS_PYMALLOC
#define OWN_ALLOCATOR "pymalloc"
#elif CPYTHON_FREE_THREADED
#define OWN_ALLOCATOR "mimalloc"
#else
#define OWN_ALLOCATOR "malloc"
#endif

static const char *wanted_allocator = OWN_ALLOCATOR;
static bool freelists_off;
/* What the main thread's environment points to. Another thread's is its thread state. */
static char main_thread;

static const char *version(void) {
    static char text[32];
    snprintf(text, sizeof text, "%.*s", (int)strcspn(Py_GetVersion(), " "), Py_GetVersion());
    return text;
}

static bool has_allocator(const char *name) {
    return (strcmp(name, "pymalloc") == 0 && CPYTHON_HAS_PYMALLOC) ||
           (strcmp(name, "malloc") == 0 && !CPYTHON_FREE_THREADED) ||
           (strcmp(name, "mimalloc") == 0 && CPYTHON_HAS_MIMALLOC);
}

/* A debug build has checks around its own allocator, so it gets them around the others too. */
static const char *as_the_build_runs_it(const char *allocator) {
    static char name[32];
    snprintf(name, sizeof name, "%s%s", allocator, CPYTHON_DEBUG ? "_debug" : "");
    return name;
}

static bool export_setting(const char *name, const char *value, oc_backend_error *error) {
    if (has_allocator(value))
        return setenv("PYTHONMALLOC", as_the_build_runs_it(value), 1) == 0;
    snprintf(error->text, sizeof error->text,
             "%s must be pymalloc, malloc or mimalloc, and one that this CPython %s has", name,
             version());
    return false;
}

/* host_prove reads it back. */
static bool apply_setting(const char *name, const char *value, oc_backend_error *error) {
    (void)name;
    (void)error;
    wanted_allocator = value;
    return true;
}

static unsigned traits(void) {
    if (strcmp(wanted_allocator, "mimalloc") == 0)
        return OC_BACKEND_OVER_MALLOC | OC_BACKEND_PURGES_ON_A_TIMER;
    return OC_BACKEND_OVER_MALLOC | OC_BACKEND_CAN_PURGE |
           (strcmp(wanted_allocator, "pymalloc") == 0 ? OC_BACKEND_HAS_ARENAS : 0);
}

const oc_backend_ops *host_backend(void) {
    static const oc_backend_setting settings[] = {
        {"pythonmalloc", "PYTHONMALLOC: pymalloc (default), malloc or mimalloc"}, {0}};
    static const oc_backend_preset presets[] = {
#if CPYTHON_HAS_PYMALLOC
        {"cpython-malloc", "pythonmalloc=malloc"},
#endif
#if CPYTHON_HAS_MIMALLOC && !CPYTHON_FREE_THREADED
        {"cpython-mimalloc", "pythonmalloc=mimalloc"},
#endif
        {0}
    };
    static const oc_backend_ops ops = {.name = "cpython",
                                       .version = version,
                                       .traits = traits,
                                       .settings = settings,
                                       .presets = presets,
                                       .export_setting = export_setting,
                                       .apply_setting = apply_setting};
    return &ops;
}

/* The freelists are found by their offset, which holds only for the release of our headers. */
static bool can_disable_freelists(void) {
    return CPYTHON_HAS_UNIFORM_FREELISTS && Py_Version == PY_VERSION_HEX;
}

#define GC_THRESHOLD "gc.threshold"
enum { MOST_THRESHOLD = 1000000000 };

/* It differs between releases. Nothing has set it when the runner describes itself. */
static const char *first_threshold(void) {
    static char text[16];
    snprintf(text, sizeof text, "%d", cpython_gc_threshold(PyInterpreterState_Main()));
    return text;
}

oc_config_setting host_core_setting(size_t index) {
    const oc_config_setting settings[] = {
        {.name = GC_THRESHOLD,
         .help = "the first argument of gc.set_threshold; 0 is off",
         .default_value = first_threshold(),
         .sweep = "0,700,2000,10000,50000",
         .workloads = "gc,program"},
        {.name = "freelists",
         .help = "on (default) or off: all of the interpreter's own",
         .default_value = "on",
         .sweep = "on,off"},
    };
    return index < (can_disable_freelists() ? 2 : 1) ? settings[index] : (oc_config_setting){0};
}

bool host_is_core_setting(const char *name) {
    return strcmp(name, GC_THRESHOLD) == 0 || strcmp(name, "freelists") == 0;
}

static bool set_gc_threshold(const char *value, oc_backend_error *error) {
    long threshold = strtol(value, NULL, 10);
    char spelt[24];
    snprintf(spelt, sizeof spelt, "%ld", threshold);
    if (threshold < 0 || threshold > MOST_THRESHOLD || strcmp(spelt, value) != 0) {
        snprintf(error->text, sizeof error->text, "%s takes 0..%d, not '%s'", GC_THRESHOLD,
                 MOST_THRESHOLD, value);
        return false;
    }
    PyObject *gc = PyImport_ImportModule("gc");
    PyObject *none = gc != NULL ? PyObject_CallMethod(gc, "set_threshold", "l", threshold) : NULL;
    Py_XDECREF(gc);
    Py_XDECREF(none);
    if (none == NULL)
        snprintf(error->text, sizeof error->text, "gc.set_threshold(%ld) failed", threshold);
    return none != NULL;
}

bool host_apply_core_setting(const char *name, const char *value, oc_backend_error *error) {
    if (strcmp(name, GC_THRESHOLD) == 0)
        return set_gc_threshold(value, error);
    freelists_off = strcmp(value, "off") == 0;
    if (!freelists_off && strcmp(value, "on") != 0)
        snprintf(error->text, sizeof error->text, "%s must be on or off", name);
    else if (!freelists_off || (can_disable_freelists() && cpython_disable_freelists()))
        return true;
    else
        snprintf(error->text, sizeof error->text,
                 "CPython %s keeps its freelists; switching them off needs 3.14 or later, with its "
                 "headers and a C compiler",
                 version());
    return false;
}

/* An executable that is not position-independent has a stub, listed as undefined, for each function
 * whose address it takes. The real one is then in the first library that has it. */
static const char *malloc_library(void) {
    for (const struct link_map *object = _r_debug.r_map; object != NULL; object = object->l_next) {
        void *handle = dlopen(*object->l_name ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
        void *address = handle != NULL ? dlsym(handle, "malloc") : NULL, *owner, *entry = NULL;
        if (handle != NULL)
            dlclose(handle);
        Dl_info info;
        if (address != NULL && dladdr1(address, &info, &owner, RTLD_DL_LINKMAP) &&
            owner == object && dladdr1(address, &info, &entry, RTLD_DL_SYMENT) &&
            (entry == NULL || ((ElfW(Sym) *)entry)->st_shndx != SHN_UNDEF))
            return info.dli_fname;
    }
    return "an unknown library";
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool host_prove(const runner_options *options, oc_backend_error *error) {
    const char *serving = cpython_allocator_name(), *library = malloc_library();
    const char *wanted = as_the_build_runs_it(wanted_allocator);
    if (serving == NULL || strcmp(serving, wanted) != 0)
        snprintf(error->text, sizeof error->text, "the interpreter runs on %s, not on %s",
                 serving != NULL ? serving : "a custom allocator", wanted);
    else if (options->library != NULL ? !is_same_file(library, options->library)
                                      : strcmp(basename(library), LIBC_SO) != 0)
        snprintf(error->text, sizeof error->text, "the interpreter's malloc comes from %s, not %s",
                 library, options->library != NULL ? options->library : "glibc");
    else if (freelists_off && cpython_freelists_in_use())
        snprintf(error->text, sizeof error->text, "the interpreter still uses its freelists");
    else if (CPYTHON_FREE_THREADED && cpython_gil_is_enabled())
        snprintf(error->text, sizeof error->text, "this free-threaded build runs with the GIL");
    else
        return true;
    return false;
}

static wl_env *open_on_new_thread(void) {
    PyThreadState *thread = PyThreadState_New(PyInterpreterState_Main());
    if (thread == NULL)
        return NULL;
    PyEval_RestoreThread(thread);
    if (freelists_off)
        cpython_disable_freelists();
    return (wl_env *)thread;
}

/* A full collection empties the freelists and the generations, as a new runtime has them. */
wl_env *host_open(bool as_started) {
    (void)as_started;
    if (PyThreadState_GetUnchecked() == NULL)
        return open_on_new_thread();
    PyGC_Collect();
    return (wl_env *)&main_thread;
}

void host_close(wl_env *env) {
    PyErr_Clear();
    if (env == (wl_env *)&main_thread)
        return;
    PyThreadState_Clear((PyThreadState *)env);
    PyThreadState_DeleteCurrent();
}

void *host_alloc(wl_env *env, size_t size) {
    (void)env;
    return PyObject_Malloc(size);
}

void host_release(wl_env *env, void *block) {
    (void)env;
    PyObject_Free(block);
}

/* The mimalloc inside CPython exports no way to purge it, and malloc_trim is glibc's alone. */
bool host_purge(wl_env *env) {
    (void)env;
    PyGC_Collect();
    malloc_trim(0);
    return strcmp(wanted_allocator, "mimalloc") != 0 &&
           strcmp(basename(malloc_library()), LIBC_SO) == 0;
}
