/* The preloaded library. It names no symbol of Python's, so that it loads into any program. */
#include "attach.h"

#include <patchlevel.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Other preloads stay: they may be the allocator that the user runs with. */
static void leave_preload_list(void) {
    const char *list = getenv("LD_PRELOAD");
    const char *name = list == NULL ? NULL : strstr(list, ATTACH_LIBRARY);
    if (name == NULL)
        return;
    const char *start = name, *rest = name + strlen(ATTACH_LIBRARY);
    while (start > list && start[-1] != ':' && start[-1] != ' ')
        start--;
    char *others;
    if (start == list && *rest == '\0') {
        unsetenv("LD_PRELOAD");
    } else if (asprintf(&others, "%.*s%s", (int)(start - list), list, rest + (*rest != '\0')) >=
               0) {
        setenv("LD_PRELOAD", others, 1);
        free(others);
    }
}

/* Plug-ins read the interpreter's internals, which change even between patch releases. */
static void require_our_python(const char *version) {
    const char *build = "";
    if (strstr(version, "free-threading") != NULL)
        build = " (a free-threaded build)";
    else if (dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") != NULL)
        build = " (a debug build)";
    size_t length = strcspn(version, " ");
    if (*build == '\0' && length == strlen(PY_VERSION) && memcmp(version, PY_VERSION, length) == 0)
        return;
    bool could_rebuild = *build == '\0' && strncmp(version, "3.14.", 5) == 0;
    fprintf(stderr, "objbench: this is Python %.*s%s, and objbench was built for CPython %s; %s\n",
            (int)length, version, build, PY_VERSION,
            could_rebuild ? "rebuild objbench with OBJBENCH_PYTHON naming this interpreter"
                          : "run the program with a release build of CPython 3.14 with the GIL");
    _exit(ATTACH_REFUSED_STATUS);
}

__attribute__((constructor)) static void attach(void) {
    const char *path = getenv(ATTACH_PLUGIN_VARIABLE);
    const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (path == NULL || get_version == NULL)
        return;
    require_our_python(get_version());
    void *plugin = dlopen(path, RTLD_NOW);
    void (*load)(void) = plugin == NULL ? NULL : dlsym(plugin, "objbench_plugin_load");
    if (load == NULL) {
        fprintf(stderr, "objbench: cannot load its plug-in into Python: %s\n", dlerror());
        _exit(ATTACH_REFUSED_STATUS);
    }
    unsetenv(ATTACH_PLUGIN_VARIABLE);
    leave_preload_list();
    load();
}
