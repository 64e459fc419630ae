/* Takes a backend through the steps that the harness does, for the script tests.
 *   probe list                      prints the names of its settings
 *   probe prove [LIBRARY]           prints its version if the proof holds
 *   probe apply [NAME VALUE]...     applies settings, then prints the MiB that 48 freed MiB leave
 *   probe export [NAME VALUE]...    exports them, then starts afresh to apply them */
#include "backend.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static oc_backend_error error;

static int refuse(void) {
    fprintf(stderr, "%s\n", error.text);
    return 1;
}

static long resident_mib(void) {
    long pages = -1;
    FILE *file = fopen("/proc/self/statm", "r");
    int fields = fscanf(file, "%*d %ld", &pages);
    fclose(file);
    return fields == 1 ? pages * sysconf(_SC_PAGESIZE) >> 20 : -1;
}

static long mib_left_after_freeing(const oc_allocator *allocator) {
    enum { SIZE = 512, COUNT = (48 << 20) / SIZE };
    static void *blocks[COUNT];
    long before = resident_mib();
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = memset(allocator->alloc(allocator->ctx, SIZE), 1, SIZE);
    for (size_t i = 0; i < COUNT; i++)
        allocator->release(allocator->ctx, blocks[i]);
    return resident_mib() - before;
}

int main(int argc, char **argv) {
    const char *verb = argc > 1 ? argv[1] : "";
    if (strcmp(verb, "list") == 0) {
        for (const oc_backend_setting *known = oc_backend.settings; known && known->name; known++)
            if (oc_backend.has_setting == NULL || oc_backend.has_setting(known->name))
                puts(known->name);
        return 0;
    }
    if (strcmp(verb, "export") == 0) {
        for (int i = 2; i + 1 < argc && oc_backend.export_setting != NULL; i += 2)
            if (!oc_backend.export_setting(argv[i], argv[i + 1], &error))
                return refuse();
        argv[1] = "apply";
        return execv(argv[0], argv);
    }

    bool proving = strcmp(verb, "prove") == 0;
    for (int i = 2; !proving && i + 1 < argc; i += 2)
        if (!oc_backend.apply_setting(argv[i], argv[i + 1], &error))
            return refuse();
    oc_allocator allocator;
    if (!oc_backend.open(&allocator) ||
        !oc_backend.prove(&allocator, proving ? argv[2] : NULL, &error))
        return refuse();
    if (proving)
        puts(oc_backend.version());
    else
        printf("%ld\n", mib_left_after_freeing(&allocator));
    return 0;
}
