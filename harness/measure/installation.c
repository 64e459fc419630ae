#include "installation.h"

#include "child.h"
#include "environment.h"
#include "errors.h"
#include "json_file.h"

#include <math.h>
#include <string.h>

/* The version of what runners and the driver say to each other. */
enum { PROTOCOL = 2, DESCRIBE_TIMEOUT_S = 60 };

/* Loads the runner module into the interpreter. Its first argument is the module's folder. */
static const char python_starter[] =
    "import sys\n"
    "sys.path.insert(0, sys.argv[1])\n"
    "import objbench_runner\n"
    "encoding = sys.getfilesystemencoding()\n"
    "sys.exit(objbench_runner.main(*[a.encode(encoding, 'surrogateescape') for a in sys.argv[1:]]))";

static void setting_free(gpointer data) {
    setting_info *setting = data;
    char *texts[] = {setting->label.name,   setting->label.text, setting->default_value,
                     setting->sweep_values, setting->caveat,     setting->workloads};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(setting);
}

static void workload_free(gpointer data) {
    workload_info *workload = data;
    g_free(workload->name);
    g_free(workload->summary);
    g_free(workload->difference);
    g_free(workload->series);
    g_free(workload->unboxes);
    g_free(workload);
}

static void runner_free(gpointer data) {
    runner_info *runner = data;
    g_free(runner->backend);
    g_strfreev(runner->argv);
    g_free(runner->missing);
    g_free(runner->version);
    g_free(runner->recognised_as);
    g_free(runner->caveat);
    interpreter_free(runner->python);
    g_free(runner->added_as);
    g_free(runner->malloc_library);
    g_ptr_array_unref(runner->settings);
    g_ptr_array_unref(runner->core_settings);
    g_ptr_array_unref(runner->presets);
    g_ptr_array_unref(runner->workloads);
    g_free(runner);
}

static runner_info *runner_new(const char *backend) {
    runner_info *runner = g_new0(runner_info, 1);
    runner->backend = g_strdup(backend);
    runner->settings = g_ptr_array_new_with_free_func(setting_free);
    runner->core_settings = g_ptr_array_new_with_free_func(setting_free);
    runner->presets = named_texts_new();
    runner->workloads = g_ptr_array_new_with_free_func(workload_free);
    return runner;
}

static runner_info *add_runner(const installation *install, const char *backend) {
    runner_info *runner = runner_new(backend);
    g_ptr_array_add(install->runners, runner);
    return runner;
}

static void read_entries(json_object *description, const char *key, GPtrArray *into) {
    json_object *list = json_object_object_get(description, key);
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        named_texts_add(into, json_member_text_or_empty(entry, "name"),
                        json_member_text_or_empty(entry, "text"));
    }
}

static void read_settings(json_object *description, const char *key, GPtrArray *into) {
    json_object *list = json_object_object_get(description, key);
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        setting_info setting = {.label = {g_strdup(json_member_text_or_empty(entry, "name")),
                                          g_strdup(json_member_text_or_empty(entry, "text"))},
                                .default_value = g_strdup(json_member_text(entry, "default")),
                                .sweep_values = g_strdup(json_member_text(entry, "sweep")),
                                .caveat = g_strdup(json_member_text(entry, "caveat")),
                                .changes_checksums = json_member_flag(entry, "changes_checksums"),
                                .workloads = g_strdup(json_member_text(entry, "workloads")),
                                .is_capacity = json_member_flag(entry, "is_capacity")};
        g_ptr_array_add(into, g_memdup2(&setting, sizeof setting));
    }
}

static void read_description(runner_info *runner, json_object *description) {
    runner->version = g_strdup(json_member_text_or_empty(description, "version"));
    runner->malloc_library = g_strdup(json_member_text_or_empty(description, "malloc_library"));
    runner->recognised_as = g_strdup(json_member_text(description, "recognised_as"));
    runner->caveat = g_strdup(json_member_text(description, "caveat"));
    if (!arm_traits_from_json(description, &runner->traits))
        runner->traits = ARM_UNKNOWN_TRAITS;
    read_settings(description, "settings", runner->settings);
    read_settings(description, "core_settings", runner->core_settings);
    read_entries(description, "presets", runner->presets);
    json_object *list = json_object_object_get(description, "workloads");
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        workload_info workload = {.name = g_strdup(json_member_text_or_empty(entry, "name")),
                                  .summary = g_strdup(json_member_text_or_empty(entry, "text")),
                                  .difference = g_strdup(json_member_text(entry, "difference")),
                                  .series = g_strdup(json_member_text(entry, "series")),
                                  .unboxes = g_strdup(json_member_text(entry, "unboxes")),
                                  .revision =
                                      (unsigned)fmax(1, json_member_number(entry, "revision")),
                                  .threads = json_member_number(entry, "threads"),
                                  .regrows = json_member_flag(entry, "regrows"),
                                  .no_headline = json_member_flag(entry, "no_headline"),
                                  .own_process = json_member_flag(entry, "own_process"),
                                  .cold = json_member_flag(entry, "cold"),
                                  .threaded = json_member_flag(entry, "threaded"),
                                  .reads_keys = json_member_flag(entry, "reads_keys"),
                                  .reads_trace = json_member_flag(entry, "reads_trace"),
                                  .hidden = json_member_flag(entry, "hidden"),
                                  .explains_memory = json_member_flag(entry, "explains_memory")};
        g_ptr_array_add(runner->workloads, g_memdup2(&workload, sizeof workload));
    }
}

GStrv runner_plain_environment(const runner_info *runner) {
    GStrv environment = environment_for_runner();
    return runner->python != NULL ? interpreter_environment(runner->python, environment)
                                  : environment;
}

/* Starts the runner with `argv`, and notes it as missing if it does not answer. `library`, if not
 * NULL, is preloaded. */
static void ask_runner(runner_info *runner, const char *const *argv, const char *library) {
    runner->argv = g_strdupv((GStrv)argv);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)argv);
    g_strv_builder_add(builder, "--mode=describe");
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = runner_plain_environment(runner);
    if (library != NULL)
        environment = environment_preload(environment, library);
    child_request request = {.argv = (const char *const *)command,
                             .environment = (const char *const *)environment,
                             .timeout_s = DESCRIBE_TIMEOUT_S};
    g_auto(child_result) result = {0};
    g_autoptr(GError) error = NULL;
    if (!child_run(&request, &result, &error)) {
        runner->missing = g_strdup(error->message);
    } else if (result.failure != NULL) {
        g_autofree char *complaint = child_complaint(&result);
        runner->missing = g_strdup_printf("its runner does not start: %s", complaint);
    } else {
        json_object *description = json_tokener_parse(result.output->str);
        if (json_object_is_type(description, json_type_object))
            read_description(runner, description);
        else
            runner->missing = g_strdup_printf("%s does not answer as a runner", argv[0]);
        json_object_put(description);
    }
}

static char *manifest_text(GKeyFile *manifest, const char *key) {
    char *text = g_key_file_get_value(manifest, "build", key, NULL);
    return text != NULL ? text : g_strdup("");
}

static void add_backends(installation *install, GKeyFile *manifest) {
    g_autofree char *list = manifest_text(manifest, "backends");
    g_auto(GStrv) built = g_strsplit(list, ";", -1);
    for (char **name = built; *name != NULL; name++) {
        g_autofree char *path = g_strconcat(install->libexec, "/objbench-run-", *name, NULL);
        ask_runner(add_runner(install, *name), (const char *[]){path, NULL}, NULL);
    }
    g_auto(GStrv) missing = g_key_file_get_keys(manifest, "missing", NULL, NULL);
    for (char **name = missing; name != NULL && *name != NULL; name++)
        add_runner(install, *name)->missing =
            g_key_file_get_value(manifest, "missing", *name, NULL);
}

/* Interpreters as runners */

static GStrv python_command(const installation *install, const interpreter *python, bool alike,
                            GError **error) {
    g_autofree char *prefix = g_canonicalize_filename("../..", install->libexec);
    g_autofree char *module = alike ? interpreter_module_alike(python, prefix, MODULE_RUNNER, error)
                                    : interpreter_module(python, prefix, MODULE_RUNNER, error);
    if (module == NULL)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(module);
    return g_strdupv((char *[]){python->path, "-SBP", "-c", (char *)python_starter, folder, NULL});
}

/* If it cannot be used, the runner's `missing` says why. */
static runner_info *add_python(const installation *install, const char *name, const char *path,
                               const char *added_as) {
    runner_info *runner = add_runner(install, name);
    runner->is_interpreter = true;
    runner->added_as = g_strdup(added_as);
    g_autoptr(GError) error = NULL;
    runner->python = interpreter_describe(path, &error);
    g_auto(GStrv) argv = runner->python != NULL
                             ? python_command(install, runner->python, added_as != NULL, &error)
                             : NULL;
    if (argv != NULL)
        ask_runner(runner, (const char *const *)argv, NULL);
    else
        runner->missing = g_strdup(error->message);
    /* The module calls every interpreter cpython. */
    for (guint i = 0; i < runner->presets->len; i++) {
        named_text *preset = runner->presets->pdata[i];
        g_autofree char *generic = preset->name;
        preset->name = g_strconcat(name, strchr(generic, '-'), NULL);
    }
    return runner;
}

/* Another build keeps its own interpreter while that exists, or two builds that differ in just that
 * would be compared as one. It may be gone, as it can live in the build folder. */
static char *choose_python(const char *built_with, bool is_ours) {
    const char *named = g_getenv("OBJBENCH_PYTHON");
    char *found = g_find_program_in_path(built_with);
    if (named != NULL && *named != '\0' && (is_ours || (found == NULL && *built_with != '\0'))) {
        g_free(found);
        return strcmp(named, "none") != 0 ? g_strdup(named) : NULL;
    }
    if (found == NULL && *built_with != '\0' &&
        (found = g_find_program_in_path("python3.14")) == NULL)
        found = g_find_program_in_path("python3");
    return found;
}

static void add_cpython(installation *install, GKeyFile *manifest, bool is_ours) {
    g_autofree char *built_with = manifest_text(manifest, "python");
    g_autofree char *python = choose_python(built_with, is_ours);
    runner_info *runner = python != NULL ? add_python(install, "cpython", python, NULL)
                                         : add_runner(install, "cpython");
    runner->is_interpreter = true;
    if (python != NULL && runner->missing == NULL) {
        install->python = g_strdup(runner->python->path);
        return;
    }
    g_autofree char *cause = runner->missing;
    runner->missing = g_strconcat(cause != NULL ? cause : "objbench has no interpreter",
                                  "; OBJBENCH_PYTHON names the CPython to use", NULL);
}

bool installation_check_new_name(const installation *install, const char *name, GError **error) {
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.+-]*\\z", name, 0, 0))
        return fail_input(error, "write a name of letters, digits and _.+-");
    bool taken = g_str_has_suffix(name, ARM_NO_FREELIST);
    for (guint i = 0; i < install->runners->len; i++) {
        const runner_info *runner = install->runners->pdata[i];
        taken |=
            strcmp(runner->backend, name) == 0 || named_texts_find(runner->presets, name) != NULL;
    }
    return !taken || fail_input(error, "the name '%s' is taken; choose another", name);
}

/* So that the default interpreter is not timed through a module from another compiler. */
static void rebuild_cpython_alike(const installation *install) {
    runner_info *runner = (runner_info *)installation_runner(install, "cpython");
    if (runner->missing != NULL)
        return;
    g_autoptr(GError) error = NULL;
    g_strfreev(runner->argv);
    runner->argv = python_command(install, runner->python, true, &error);
    if (runner->argv == NULL)
        runner->missing = g_strdup(error->message);
}

static bool add_users_python(const installation *install, const char *spec, GError **error) {
    bool is_first = true;
    for (guint i = 0; i < install->runners->len; i++) {
        const runner_info *runner = install->runners->pdata[i];
        if (g_strcmp0(runner->added_as, spec) == 0)
            return runner->missing == NULL || fail_input(error, "%s", runner->missing);
        is_first &= runner->added_as == NULL;
    }
    g_auto(GStrv) parts = g_strsplit(spec, "=", 2);
    if (g_strv_length(parts) != 2 || *parts[1] == '\0')
        return fail_input(error, "write NAME=PATH, such as new=./python");
    static const char *const suffixes[] = {"", "-malloc", "-mimalloc"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *name = g_strconcat(parts[0], suffixes[i], NULL);
        if (!installation_check_new_name(install, name, error))
            return false;
    }
    /* A shell expands no tilde in NAME=~/python unless NAME could be a variable's. */
    g_autofree char *path = g_str_has_prefix(parts[1], "~/")
                                ? g_build_filename(g_get_home_dir(), parts[1] + 1, NULL)
                                : g_strdup(parts[1]);
    const runner_info *runner = add_python(install, parts[0], path, spec);
    if (runner->missing != NULL)
        return fail_input(error, "%s", runner->missing);
    if (is_first)
        rebuild_cpython_alike(install);
    return true;
}

bool installation_add_pythons(const installation *install, const char *const *pythons,
                              GError **error) {
    for (; pythons != NULL && *pythons != NULL; pythons++) {
        if (!add_users_python(install, *pythons, error)) {
            g_prefix_error(error, "--python %s: ", *pythons);
            return false;
        }
    }
    return true;
}

const char *installation_own_prefix(void) {
    static char *prefix;
    if (prefix == NULL) {
        g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
        prefix = g_canonicalize_filename("../..", executable);
    }
    return prefix;
}

/* With NULL for `python`, the installation chooses. */
static installation *open_prefix(const char *prefix, const char *python, GError **error) {
    g_autofree char *root =
        g_canonicalize_filename(prefix != NULL ? prefix : installation_own_prefix(), NULL);
    g_autoptr(installation) install = g_new0(installation, 1);
    install->libexec = g_build_filename(root, OBJBENCH_LIBEXEC, NULL);
    install->share = g_build_filename(root, OBJBENCH_SHARE, NULL);
    install->runners = g_ptr_array_new_with_free_func(runner_free);
    install->preloaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, runner_free);

    g_autofree char *path = g_build_filename(install->libexec, "build.ini", NULL);
    g_autoptr(GKeyFile) manifest = g_key_file_new();
    if (!g_key_file_load_from_file(manifest, path, G_KEY_FILE_NONE, error)) {
        g_prefix_error(error, "%s is not a build or an install of objbench: %s: ", root, path);
        return NULL;
    }
    if (g_key_file_get_integer(manifest, "build", "protocol", NULL) != PROTOCOL) {
        (void)fail_input(
            error,
            "%s is from another version of objbench, whose runners this one cannot drive; use its own bin/objbench, or build both from one version",
            root);
        return NULL;
    }
    install->version = manifest_text(manifest, "version");
    install->commit = manifest_text(manifest, "commit");
    install->commit_date = manifest_text(manifest, "commit_date");
    install->commit_depth = manifest_text(manifest, "commit_depth");
    install->compiler = manifest_text(manifest, "compiler");
    install->build_type = manifest_text(manifest, "build_type");
    add_backends(install, manifest);
    if (python == NULL) {
        add_cpython(install, manifest, prefix == NULL);
        return g_steal_pointer(&install);
    }
    const runner_info *runner = add_python(install, "cpython", python, python);
    if (runner->missing != NULL) {
        (void)fail_input(error, "%s", runner->missing);
        return NULL;
    }
    install->python = g_strdup(runner->python->path);
    return g_steal_pointer(&install);
}

installation *installation_open(const char *prefix, GError **error) {
    return open_prefix(prefix, NULL, error);
}

installation *installation_open_on_python(const char *python, GError **error) {
    return open_prefix(NULL, python, error);
}

void installation_free(installation *install) {
    if (install == NULL)
        return;
    char *texts[] = {install->libexec, install->share,       install->version,
                     install->commit,  install->compiler,    install->build_type,
                     install->python,  install->commit_date, install->commit_depth};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_ptr_array_unref(install->runners);
    g_hash_table_unref(install->preloaded);
    g_free(install);
}

const runner_info *installation_runner(const installation *install, const char *backend) {
    for (guint i = 0; i < install->runners->len; i++)
        if (strcmp(((const runner_info *)install->runners->pdata[i])->backend, backend) == 0)
            return install->runners->pdata[i];
    return NULL;
}

const runner_info *installation_runner_over(const installation *install, const char *library) {
    runner_info *runner = g_hash_table_lookup(install->preloaded, library);
    if (runner != NULL)
        return runner;
    const runner_info *bare = installation_runner(install, "preload");
    runner = runner_new("preload");
    if (bare == NULL || bare->missing != NULL)
        runner->missing = g_strdup("this build cannot preload an allocator");
    else
        ask_runner(runner, (const char *const *)bare->argv, library);
    g_hash_table_insert(install->preloaded, g_strdup(library), runner);
    return runner;
}

const setting_info *runner_setting(const runner_info *runner, const char *name) {
    const named_text *label = named_texts_find(runner->settings, name);
    return (const setting_info *)(label != NULL ? label
                                                : named_texts_find(runner->core_settings, name));
}

const workload_info *runner_workload(const runner_info *runner, const char *name) {
    for (guint i = 0; i < runner->workloads->len; i++)
        if (strcmp(((const workload_info *)runner->workloads->pdata[i])->name, name) == 0)
            return runner->workloads->pdata[i];
    return NULL;
}
