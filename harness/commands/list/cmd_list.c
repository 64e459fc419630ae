/* objbench list: the arms, the workloads, and the settings that arms take. */
#include "arms.h"
#include "cli.h"
#include "jobs.h"
#include "user_allocators.h"

#include <stdio.h>
#include <string.h>

static bool print_arms(const installation *install, const arm_extras *extras, GError **error) {
    g_autoptr(GPtrArray) catalogue = arms_offered(install, extras, error);
    if (catalogue == NULL)
        return false;
    puts("Arms:");
    for (guint i = 0; i < catalogue->len; i++) {
        const named_text *entry = catalogue->pdata[i];
        g_autoptr(GError) problem = NULL;
        g_autoptr(arm) found =
            entry->text == NULL ? arm_prepare(install, entry->name, extras, &problem) : NULL;
        if (found != NULL)
            g_print("  %-30s %s\n", entry->name, found->version);
        else
            g_print("  %-30s missing: %s\n", entry->name,
                    entry->text != NULL ? entry->text : problem->message);
    }
    return true;
}

static bool print_workloads(const installation *install, GError **error) {
    g_autoptr(GPtrArray) jobs = jobs_choose(install, &(job_request){0}, error);
    if (jobs == NULL)
        return false;
    puts("\nWorkloads:");
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        g_print("  %-30s %s\n", work->name, work->workload->summary);
    }
    return true;
}

static void print_settings_of(const char *owner, const GPtrArray *settings) {
    if (settings->len > 0)
        g_print("\n%s:\n", owner);
    for (guint i = 0; i < settings->len; i++) {
        const setting_info *setting = settings->pdata[i];
        g_print("  %-30s %s\n", setting->label.name, setting->label.text);
        if (setting->caveat != NULL)
            g_print("  %-30s (%s)\n", "", setting->caveat);
    }
}

static bool print_users_settings(const installation *install, const arm_extras *extras,
                                 GError **error) {
    g_autoptr(GPtrArray) own = user_allocators_parse(install, extras->allocators, error);
    for (guint i = 0; own != NULL && i < own->len; i++)
        print_settings_of(named_text_at(own, i)->name,
                          installation_runner_over(install, named_text_at(own, i)->text)->settings);
    return own != NULL;
}

static void print_settings(const installation *install) {
    puts("Write settings after an arm's name: pymalloc:freelist.int=400:hash_cache=off");
    puts(
        "Any arm takes env.NAME=VALUE. One with `beneath` also takes the settings of that malloc.");
    print_settings_of("Every arm of our core",
                      installation_runner(install, "glibc")->core_settings);
    for (guint i = 0; i < install->runners->len; i++) {
        const runner_info *runner = install->runners->pdata[i];
        print_settings_of(runner->backend, runner->settings);
        if (runner->traits & ARM_OVER_MALLOC)
            g_print("  %-30s %s\n", "beneath",
                    "the malloc for large blocks: glibc (default), "
                    "another backend, or an --allocator");
        for (guint p = 0; p < runner->presets->len; p++) {
            const named_text *preset = runner->presets->pdata[p];
            g_print("  (%s is %s:%s)\n", preset->name, runner->backend, preset->text);
        }
    }
}

extern const cli_command cmd_list;

static int run(int argc, char **argv, GError **error) {
    gboolean settings = FALSE;
    g_auto(cli_options) options = {0};
    const GOptionEntry entries[] = {
        {"settings", 0, 0, G_OPTION_ARG_NONE, &settings, "List the settings that arms take", NULL},
        {0}};
    if (!cli_read_options(&cmd_list, entries, &argc, &argv, &options, error))
        return EXIT_BAD_INPUT;
    if (argc > 1) {
        (void)fail_input(error, "list takes no operand such as '%s'", argv[1]);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(installation) install = installation_open(NULL, error);
    if (install == NULL)
        return EXIT_BAD_INPUT;
    arm_extras extras = cli_extras(&options);
    if (settings)
        print_settings(install);
    bool listed = settings ? print_users_settings(install, &extras, error)
                           : print_arms(install, &extras, error) && print_workloads(install, error);
    return listed ? EXIT_FINE : EXIT_BAD_INPUT;
}

const cli_command cmd_list = {
    .name = "list",
    .order = 10,
    .summary = "List the arms, with versions or why one is missing, and the workloads",
    .examples = "  objbench list\n"
                "  objbench list --settings\n",
    .takes = {[OPTION_ALLOCATOR] = "Also check and list a malloc replacement",
              [OPTION_PYTHON] = "Also check and list the arms of a CPython"},
    .run = run,
};
