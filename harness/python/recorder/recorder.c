/* The plug-in behind objbench record. */
#include "silent_changes.h"

#include "attach.h"

#include <pycore_pyhash.h>

static void start(void) {
    trace_header *header = &emitter.ring->header;
    header->python_version = PY_VERSION_HEX;
    if (header->has_values) {
        header->hash_key[0] = _Py_HashSecret.siphash.k0;
        header->hash_key[1] = _Py_HashSecret.siphash.k1;
        value_hooks_install();
    }
    silent_changes_start();
    object_hooks_install();
    block_hooks_install();
    emitter_start();
}

static void finish(void) {
    if (!emitter_lock())
        return;
    silent_changes_poll(NULL);
    if (emitter_is_active())
        emitter_stop(TRACE_ENDED_NORMALLY);
    emitter_release();
}

void objbench_plugin_load(void) {
    const char *path = getenv(RING_VARIABLE);
    if (path != NULL && emitter_open(path))
        interpreter_watch(start, finish);
    unsetenv(RING_VARIABLE);
}
