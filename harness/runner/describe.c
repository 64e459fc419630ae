#include "describe.h"

#include "host.h"
#include "json_text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const struct {
    wl_flag flag;
    const char *name;
} flag_names[] = {
    {WL_OWN_PROCESS, "own_process"},
    {WL_COLD, "cold"},
    {WL_THREADED, "threaded"},
    {WL_READS_KEYS, "reads_keys"},
    {WL_READS_TRACE, "reads_trace"},
    {WL_REGROWS, "regrows"},
    {WL_HIDDEN, "hidden"},
    {WL_EXPLAINS_MEMORY, "explains_memory"},
    {WL_NO_HEADLINE | WL_THREADED | WL_HIDDEN | WL_READS_TRACE, "no_headline"},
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

static void print_flag(const char *name, unsigned is_set) {
    if (is_set)
        printf(",\"%s\":true", name);
}

static void print_setting(bool first, oc_config_setting setting) {
    begin_entry(first, setting.name, setting.help);
    const char *texts[][2] = {{"default", setting.default_value},
                              {"sweep", setting.sweep},
                              {"workloads", setting.workloads},
                              {"caveat", setting.caveat}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i][1] != NULL)
            json_print_field(texts[i][0], texts[i][1]);
    print_flag("changes_checksums", setting.flags & OC_SETTING_CHANGES_CHECKSUMS);
    print_flag("is_capacity", setting.flags & OC_SETTING_IS_CAPACITY);
    putchar('}');
}

/* `facts` is NULL, or ends with the entry for the settings that it does not name. */
static oc_config_setting with_facts(oc_backend_setting setting, const oc_setting_facts *facts) {
    if (facts == NULL)
        return (oc_config_setting){.name = setting.name, .help = setting.help};
    while (facts->name != NULL && strcmp(facts->name, setting.name) != 0)
        facts++;
    return (oc_config_setting){.name = setting.name,
                               .help = setting.help,
                               .default_value = facts->default_value,
                               .sweep = facts->sweep,
                               .flags = facts->flags,
                               .caveat = facts->caveat};
}

/* Leaves the object open. */
static void begin_description(const oc_backend_ops *backend) {
    fputs("{\"backend\":", stdout);
    json_print_string(backend->name);
    if (backend->traits == NULL)
        return;
    unsigned traits = backend->traits();
    printf(",\"traits\":{\"purges_on_a_timer\":%s",
           traits & OC_BACKEND_PURGES_ON_A_TIMER ? "true" : "false");
    print_flag("can_purge", traits & OC_BACKEND_CAN_PURGE);
    print_flag("has_arenas", traits & OC_BACKEND_HAS_ARENAS);
    print_flag("over_malloc", traits & OC_BACKEND_OVER_MALLOC);
    putchar('}');
}

void describe_traits(void) {
    begin_description(host_backend());
    puts("}");
}

static void print_workloads(void) {
    const wl_workload *workload;
    for (size_t i = 0; (workload = wl_workload_at(i)) != NULL; i++) {
        begin_entry(i == 0, workload->name, workload->summary != NULL ? workload->summary : "");
        for (size_t f = 0; f < sizeof flag_names / sizeof *flag_names; f++)
            print_flag(flag_names[f].name, workload->flags & flag_names[f].flag);
        if (workload->revision > 1)
            printf(",\"revision\":%u", workload->revision);
        if (workload->series != NULL) {
            json_print_field("series", workload->series);
            printf(",\"threads\":%zu", workload->parameter);
        }
        if (workload->unboxes != NULL)
            json_print_field("unboxes", workload->unboxes);
        if (wl_workload_difference(workload) != NULL)
            json_print_field("difference", wl_workload_difference(workload));
        putchar('}');
    }
}

void describe_runner(void) {
    const oc_backend_ops *backend = host_backend();
    begin_description(backend);
    if (backend->caveat != NULL)
        json_print_field("caveat", backend->caveat);
    json_print_field("version", backend->version());
    if (backend->recognised_as != NULL)
        json_print_field("recognised_as", backend->recognised_as);
    Dl_info owner;
    if (dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner) != 0)
        json_print_field("malloc_library", owner.dli_fname);

    fputs(",\"settings\":[", stdout);
    size_t listed = 0;
    for (const oc_backend_setting *s = backend->settings; s != NULL && s->name != NULL; s++)
        if (backend->has_setting == NULL || backend->has_setting(s->name))
            print_setting(listed++ == 0, with_facts(*s, backend->facts));
    fputs("],\"core_settings\":[", stdout);
    print_setting(true, (oc_config_setting){.name = INPUT_CYCLE_SETTING,
                                            .help = INPUT_CYCLE_HELP,
                                            .default_value = INPUT_CYCLE_DEFAULT,
                                            .sweep = "1,4,64,1024",
                                            .workloads = "set,dict"});
    oc_config_setting core;
    for (size_t i = 0; (core = host_core_setting(i)).name != NULL; i++)
        print_setting(false, core);
    fputs("],\"presets\":[", stdout);
    for (const oc_backend_preset *p = backend->presets; p != NULL && p->name != NULL; p++)
        print_entry(p == backend->presets, p->name, p->settings);
    fputs("],\"workloads\":[", stdout);
    print_workloads();
    puts("]}");
}
