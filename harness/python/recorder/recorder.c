/* The plug-in behind objbench record. */
#include "silent_changes.h"

#include "attach.h"
#include "imports.h"
#include "lines.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <malloc.h>
#include <unistd.h>

/* Under another malloc, glibc's own has no heap. That malloc may define mallinfo2 too. */
static bool runs_on_default_allocator(void) {
    const char *name = cpython_allocator_name();
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    struct mallinfo2 (*describe_heap)(void) = dlsym(libc, "mallinfo2");
    return name != NULL && strcmp(name, "pymalloc") == 0 && describe_heap().arena > 0;
}

static void start(void) {
    static interpose_observer observer;
    trace_header *header = &emitter.ring->header;
    *header = (trace_header){.python_version = PY_VERSION_HEX,
                             .has_values = emitter.hub->has_values,
                             .hides_paths = emitter.hub->omit_paths,
                             .has_freelists = CPYTHON_IS_MODELLED,
                             .has_types = CPYTHON_HAS_REF_TRACER,
                             .has_lookups = CPYTHON_HAS_REF_TRACER,
                             .has_touches = true,
                             .on_other_allocator = !runs_on_default_allocator()};
    if (header->has_values) {
        cpython_hash_key(header->hash_key);
        value_hooks_install();
    }
    silent_changes_start();
    lines_start();
    object_hooks_install();
    block_hooks_install(&observer);
    process_hooks_install(&observer);
    emitter_start();
    imports_start();
    const interpose_observer **installed = dlsym(RTLD_DEFAULT, INTERPOSE_OBSERVER_SYMBOL);
    if (installed != NULL)
        *installed = &observer;
}

/* Before it tears modules down, the interpreter collects once more, if its collector is on. That
 * shows which of the last live blocks were dead already. */
static void finish(void) {
    if (!emitter_lock())
        return;
    silent_changes_poll(NULL);
    if (emitter_is_active())
        emitter_leave(cpython_gc_threshold(silent.interpreter));
    emitter_release();
    PyGC_Enable();
}

/* The hooks count on the GIL and on a release build's blocks. */
static void refuse_build(void) {
    fprintf(stderr,
            "objbench: cannot record a %s build of Python %s; run the program with a release build "
            "of CPython 3.12 to 3.15 with the GIL\n",
            CPYTHON_FREE_THREADED ? "free-threaded" : "debug", PY_VERSION);
    if (getenv(ATTACH_FOLLOW_VARIABLE) == NULL)
        _exit(ATTACH_REFUSED_STATUS);
}

void objbench_plugin_load(void) {
    const char *path = getenv(RING_VARIABLE);
    if (CPYTHON_FREE_THREADED || CPYTHON_DEBUG)
        refuse_build();
    else if (path != NULL && emitter_open(path))
        interpreter_watch(start, finish);
    if (getenv(ATTACH_FOLLOW_VARIABLE) == NULL)
        unsetenv(RING_VARIABLE);
}
