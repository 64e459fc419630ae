#include "describe.h"

#include "host.h"
#include "json_text.h"

#include <dlfcn.h>
#include <stdio.h>

static const struct {
    wl_flag flag;
    const char *name;
} flag_names[] = {
    {WL_OWN_PROCESS, "own_process"},
    {WL_COLD, "cold"},
    {WL_THREADED, "threaded"},
    {WL_READS_KEYS, "reads_keys"},
    {WL_READS_TRACE, "reads_trace"},
    {WL_HIDDEN, "hidden"},
    {WL_EXPLAINS_MEMORY, "explains_memory"},
};

/* Leaves the object open. */
static void begin_entry(bool first, const char *name, const char *text) {
    fputs(first ? "{\"name\":" : ",{\"name\":", stdout);
    json_print_string(name);
    json_print_field("text", text);
}

static void print_entry(bool first, const char *name, const char *text) {
    begin_entry(first, name, text);
    putchar('}');
}

static void print_workloads(void) {
    const wl_workload *workload;
    for (size_t i = 0; (workload = wl_workload_at(i)) != NULL; i++) {
        begin_entry(i == 0, workload->name, workload->summary != NULL ? workload->summary : "");
        for (size_t f = 0; f < sizeof flag_names / sizeof *flag_names; f++)
            if (workload->flags & flag_names[f].flag)
                printf(",\"%s\":true", flag_names[f].name);
        putchar('}');
    }
}

void describe_runner(void) {
    const oc_backend_ops *backend = host_backend();
    fputs("{\"backend\":", stdout);
    json_print_string(backend->name);
    json_print_field("version", backend->version());
    Dl_info owner;
    if (dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner) != 0)
        json_print_field("malloc_library", owner.dli_fname);

    fputs(",\"settings\":[", stdout);
    for (const oc_backend_setting *s = backend->settings; s != NULL && s->name != NULL; s++)
        print_entry(s == backend->settings, s->name, s->help);
    fputs("],\"core_settings\":[", stdout);
    oc_backend_setting core;
    for (size_t i = 0; (core = host_core_setting(i)).name != NULL; i++)
        print_entry(i == 0, core.name, core.help);
    fputs("],\"presets\":[", stdout);
    for (const oc_backend_preset *p = backend->presets; p != NULL && p->name != NULL; p++)
        print_entry(p == backend->presets, p->name, p->settings);
    fputs("],\"workloads\":[", stdout);
    print_workloads();
    puts("]}");
}
