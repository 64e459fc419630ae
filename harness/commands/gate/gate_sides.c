#include "gate_sides.h"

#include "errors.h"
#include "gate_thresholds.h"
#include "pass.h"
#include "resources.h"
#include "scratch.h"

#include <stdlib.h>
#include <string.h>

static char *read_in(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static bool is_our_source(const char *folder) {
    g_autofree char *script = read_in(folder, "CMakeLists.txt");
    return script != NULL && strstr(script, "project(objbench") != NULL;
}

static void copy_build_settings(const char *folder, GStrvBuilder *argv) {
    g_autofree char *cache = read_in(folder, "CMakeCache.txt");
    g_auto(GStrv) lines = g_strsplit(cache != NULL ? cache : "", "\n", -1);
    g_autoptr(GRegex) copied = g_regex_new("^(CMAKE_(BUILD_TYPE|PREFIX_PATH|(C|CXX)_(COMPILER|"
                                           "COMPILER_LAUNCHER|FLAGS))|OBJBENCH_LTO):",
                                           G_REGEX_RAW, 0, NULL);
    for (char **line = lines; *line != NULL; line++)
        if (g_regex_match(copied, *line, 0, NULL))
            g_strv_builder_add_many(argv, "-D", *line, NULL);
}

static bool needs_an_interpreter(const gate_sides *self, const installation *own) {
    for (char **name = self->arm_names; *name != NULL; name++) {
        g_autoptr(arm) parsed = arm_parse(own, *name, &(arm_extras){.hashes = self->hashes}, NULL);
        if (parsed != NULL && parsed->spec.is_interpreter)
            return true;
    }
    return false;
}

/* The interpreter that this objbench uses, which CMake might not find by itself. NULL if none is
 * wanted. */
static char *python_for_builds(const gate_sides *self, bool runs_programs) {
    g_autoptr(installation) own = installation_open(NULL, NULL);
    return own != NULL && (runs_programs || needs_an_interpreter(self, own)) ? g_strdup(own->python)
                                                                             : NULL;
}

/* `like` is a build folder whose compiler and flags are copied, so that only the source differs. */
static bool build_runners(const char *source, const char *build, const char *like,
                          const char *python, GError **error) {
    g_autofree char *setting =
        g_strconcat("-DOBJBENCH_PYTHON=", python != NULL ? python : "none", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "cmake", "-S", source, "-B", build, "-DBUILD_TESTING=OFF",
                            setting, NULL);
    copy_build_settings(like, builder);
    g_auto(GStrv) configure = g_strv_builder_end(builder);
    g_autofree char *jobs = g_strdup_printf("%u", resources_cores());
    /* This objbench drives both sides, so theirs need not be built. Whole programs take most of the
     * rest. */
    const char *compile[] = {
        "cmake", "--build", build, "--target", python != NULL ? "all" : "runners",
        "-j",    jobs,      NULL};
    return checkout_run((const char *const *)configure, NULL, NULL, error) &&
           checkout_run(compile, NULL, NULL, error);
}

static bool names_a_library(const char *typed) {
    return g_regex_match_simple("\\.so(\\.\\d+)*\\z", typed, G_REGEX_RAW, 0);
}

static bool names_an_arm(const char *typed) {
    g_auto(arm_spec) spec = {0};
    g_autoptr(installation) own = installation_open(NULL, NULL);
    g_autoptr(GPtrArray) offered = own != NULL ? arms_offered(own, NULL, NULL) : NULL;
    return offered != NULL && arm_spec_parse(&spec, typed, NULL) &&
           named_texts_find(offered, spec.base) != NULL;
}

/* A bare name is a git ref before it is a program on PATH. */
static bool names_an_executable(const char *typed) {
    g_autofree char *commit = checkout_resolve_ref(typed, NULL);
    g_autofree char *executable = g_find_program_in_path(typed);
    return commit == NULL && executable != NULL && !g_file_test(typed, G_FILE_TEST_IS_DIR) &&
           !names_a_library(typed);
}

bool gate_sides_name_pythons(const char *old, const char *new) {
    return names_an_executable(old) && names_an_executable(new);
}

static bool identify(gate_side *side, const char *typed, GError **error) {
    g_autofree char *libexec = g_build_filename(typed, OBJBENCH_LIBEXEC, NULL);
    g_autoptr(GError) not_a_ref = NULL;
    if (*typed == '\0')
        return fail_input(error, "a side cannot be empty");
    if (g_file_test(libexec, G_FILE_TEST_IS_DIR))
        side->prefix = realpath(typed, NULL);
    else if (is_our_source(typed))
        side->source.folder = realpath(typed, NULL);
    else if (names_a_library(typed))
        side->library = g_strdup(typed);
    else if (g_str_has_suffix(typed, ".json"))
        return fail_input(error, "'%s' is a stored result; 'objbench compare' takes those", typed);
    else if ((side->source.commit = checkout_resolve_ref(typed, &not_a_ref)) != NULL ||
             (side->python = g_find_program_in_path(typed)) != NULL)
        return true;
    else if (names_an_arm(typed))
        side->arm = g_strdup(typed);
    else
        return fail_input(
            error,
            "'%s' is not a build or source folder of objbench, an allocator's .so, "
            "an arm, a python or a git ref (%s); to gate a project of your own, add -- COMMAND",
            typed, g_strdelimit(not_a_ref->message, "\n", ' '));
    return true;
}

static GStrv split_arms(const char *list) {
    g_auto(GStrv) typed = arm_list_split(list);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **name = typed; *name != NULL; name++)
        if (*g_strstrip(*name) != '\0' &&
            !g_ptr_array_find_with_equal_func(names, *name, g_str_equal, NULL))
            g_ptr_array_add(names, *name);
    g_ptr_array_add(names, NULL);
    return g_strdupv((GStrv)names->pdata);
}

bool gate_sides_have_a_library(const gate_sides *self) {
    return self->sides[SIDE_OLD].library != NULL || self->sides[SIDE_NEW].library != NULL;
}

static bool is_a_build(const gate_side *side) {
    return side->library == NULL && side->python == NULL && side->arm == NULL;
}

bool gate_sides_are_builds(const gate_sides *self) {
    return is_a_build(&self->sides[SIDE_OLD]) && is_a_build(&self->sides[SIDE_NEW]);
}

static bool choose_arms(gate_sides *self, const char *asked, GError **error) {
    const gate_side *old = &self->sides[SIDE_OLD], *new = &self->sides[SIDE_NEW];
    bool has_arm = old->arm != NULL || new->arm != NULL;
    if (has_arm && (is_a_build(old) || is_a_build(new)))
        return fail_input(error, "an arm is a side only beside another arm or an allocator's .so");
    if (has_arm && asked != NULL)
        return fail_input(error, "the sides are arms themselves, so leave out --arms");
    const char *usual = has_arm                           ? SIDE_ARM
                        : old->python != NULL             ? "cpython"
                        : gate_sides_have_a_library(self) ? "malloc"
                                                          : RESULTS_REFERENCE_ARM;
    self->arm_names = split_arms(asked != NULL ? asked : usual);
    return self->arm_names[0] != NULL ||
           fail_input(error, "--arms names no arm; 'objbench list' shows them");
}

gate_sides *gate_sides_identify(const char *old, const char *new, const char *arms,
                                GError **error) {
    g_autoptr(gate_sides) self = g_new0(gate_sides, 1);
    self->warnings = g_ptr_array_new_with_free_func(g_free);
    if (!identify(&self->sides[SIDE_OLD], old, error) ||
        !identify(&self->sides[SIDE_NEW], new, error) ||
        !checkout_check_sides(&self->sides[SIDE_OLD].source, &self->sides[SIDE_NEW].source,
                              &self->same, self->warnings, error))
        return NULL;
    bool pythons = self->sides[SIDE_OLD].python != NULL;
    if (pythons != (self->sides[SIDE_NEW].python != NULL)) {
        (void)fail_input(error, "'%s' is an executable, which is a side only beside another python",
                         pythons ? old : new);
        return NULL;
    }
    if (!choose_arms(self, arms, error))
        return NULL;
    self->scratch = scratch_folder_new(error);
    return self->scratch != NULL ? g_steal_pointer(&self) : NULL;
}

static bool build_side(gate_sides *self, side_index index, const char *like, bool runs_programs,
                       GError **error) {
    gate_side *side = &self->sides[index];
    const gate_side *old = &self->sides[SIDE_OLD];
    if (side->source.commit == NULL && side->source.folder == NULL)
        return true;
    if (index == SIDE_NEW && side->source.commit != NULL &&
        g_strcmp0(side->source.commit, old->source.commit) == 0) {
        side->prefix = g_strdup(old->prefix);
        return true;
    }
    g_printerr("objbench: building %s from %s\n", side_name(index),
               side->source.commit != NULL ? side->source.commit : side->source.folder);
    g_autofree char *exported = g_strdup_printf("%s/%s-source", self->scratch, side_name(index));
    const char *source = side->source.commit != NULL ? exported : side->source.folder;
    if (side->source.commit != NULL && !checkout_copy(&side->source, true, exported, error))
        return false;
    if (!is_our_source(source))
        return fail_input(
            error,
            "this commit does not hold objbench's source; to gate a project of your own, add -- COMMAND");

    g_autofree char *python = python_for_builds(self, runs_programs);
    side->prefix = g_build_filename(self->scratch, side_name(index), NULL);
    return build_runners(source, side->prefix, like, python, error);
}

/* The arm "malloc" is the side's library or, on a side that is none, glibc. */
static char *spec_on(const gate_side *side, const char *name, const arm_extras *extras,
                     GError **error) {
    if (strcmp(name, SIDE_ARM) == 0)
        return g_strdup(side->arm != NULL ? side->arm : "library");
    g_auto(arm_spec) spec = {0};
    if (!arm_spec_parse(&spec, name, error))
        return NULL;
    if (strcmp(spec.base, "malloc") == 0 || strcmp(spec.base, "glibc") == 0)
        return g_strconcat(side->library != NULL ? "library" : "glibc", name + strlen(spec.base),
                           NULL);
    if (side->library == NULL)
        return g_strdup(name);
    g_autoptr(arm) parsed = arm_parse(side->install, name, extras, error);
    if (parsed == NULL)
        return NULL;
    if (parsed->spec.traits & ARM_OVER_MALLOC)
        return arm_name_with(name, ARM_BENEATH, "library");
    (void)fail_input(error,
                     "the arm %s would not use %s; choose malloc, malloc-nofreelist or "
                     "pymalloc",
                     name, side->library);
    return NULL;
}

static bool resolve_arms(gate_sides *self, side_index index, GError **error) {
    const gate_side *side = &self->sides[index == SIDE_CONTROL ? SIDE_OLD : index];
    g_autofree char *library =
        side->library != NULL ? g_strconcat("library=", side->library, NULL) : NULL;
    arm_extras extras = {.allocators = (const char *[]){library, NULL}, .hashes = self->hashes};
    self->arms[index] = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free);
    for (char **name = self->arm_names; *name != NULL; name++) {
        g_autofree char *spec = spec_on(side, *name, &extras, error);
        arm *resolved = spec != NULL ? arm_prepare(side->install, spec, &extras, error) : NULL;
        if (resolved == NULL)
            return false;
        g_free(resolved->name);
        resolved->name = g_strdup_printf("%s (%s)", strcmp(*name, SIDE_ARM) == 0 ? spec : *name,
                                         side_name(index));
        g_ptr_array_add(self->arms[index], resolved);
        if (side->python != NULL && !resolved->spec.is_interpreter)
            return fail_input(error,
                              "the arm %s would not use %s; choose cpython, cpython-malloc or "
                              "cpython-mimalloc",
                              *name, side->python);
    }
    return true;
}

static bool open_side(gate_sides *self, side_index index, GError **error) {
    gate_side *side = &self->sides[index];
    /* A library runs under the other side's build, or under ours. */
    const char *prefix = side->library == NULL ? side->prefix : self->sides[!index].prefix;
    side->install = side->python != NULL ? installation_open_on_python(side->python, error)
                                         : installation_open(prefix, error);
    if (side->install != NULL && side->source.commit != NULL)
        results_set_text(&side->install->commit, side->source.commit);
    return side->install != NULL && resolve_arms(self, index, error);
}

static bool is_same_file(const char *first, const char *second) {
    if (first == NULL || second == NULL)
        return first == second;
    g_autofree char *a = realpath(first, NULL), *b = realpath(second, NULL);
    return a != NULL && g_strcmp0(a, b) == 0;
}

/* Two names can lead to one library, or to one build. */
static bool runs_the_same_files(const gate_sides *self) {
    for (guint i = 0; i < self->arms[SIDE_OLD]->len; i++) {
        const arm *old = self->arms[SIDE_OLD]->pdata[i], *new = self->arms[SIDE_NEW]->pdata[i];
        if (!arm_spec_same_but(&old->spec, &new->spec, NULL) ||
            !is_same_file(old->install->libexec, new->install->libexec) ||
            !is_same_file(old->library, new->library) ||
            !is_same_file(old->runner->argv[0], new->runner->argv[0]))
            return false;
    }
    return true;
}

bool gate_sides_prepare(gate_sides *self, const char *const *hashes, bool runs_programs,
                        GError **error) {
    self->hashes = hashes;
    const char *like = self->sides[SIDE_OLD].prefix != NULL ? self->sides[SIDE_OLD].prefix
                                                            : self->sides[SIDE_NEW].prefix;
    like = like != NULL ? like : installation_own_prefix();
    for (side_index index = SIDE_OLD; index <= SIDE_NEW; index++) {
        if (!build_side(self, index, like, runs_programs, error)) {
            g_prefix_error(error, "cannot build %s: ", side_name(index));
            return false;
        }
    }
    for (side_index index = SIDE_OLD; index <= SIDE_NEW; index++) {
        if (!open_side(self, index, error)) {
            g_prefix_error(error, "%s: ", side_name(index));
            return false;
        }
    }
    if (self->same == NULL && runs_the_same_files(self))
        self->same =
            g_strdup(self->sides[SIDE_OLD].arm != NULL ? "OLD and NEW are the same arm."
                                                       : "OLD and NEW are the same files.");
    return resolve_arms(self, SIDE_CONTROL, error);
}

void gate_sides_free(gate_sides *self) {
    for (side_index index = 0; index < SIDE_COUNT; index++)
        g_clear_pointer(&self->arms[index], g_ptr_array_unref);
    for (gate_side *side = self->sides; side < self->sides + SIDE_CONTROL; side++) {
        installation_free(side->install);
        g_free(side->prefix);
        checkout_source_clear(&side->source);
        g_free(side->library);
        g_free(side->python);
        g_free(side->arm);
    }
    g_strfreev(self->arm_names);
    g_free(self->same);
    g_ptr_array_unref(self->warnings);
    scratch_folder_remove(self->scratch);
    g_free(self);
}

static bool side_runs(const gate_sides *self, side_index side, const job *work) {
    for (guint i = 0; i < self->arms[side]->len; i++)
        if (arm_runs(self->arms[side]->pdata[i], work))
            return true;
    return false;
}

/* A program meets a build only through its interpreter, its library or the plug-in for settings. */
static bool programs_can_differ(const gate_sides *self) {
    for (guint i = 0; i < self->arms[SIDE_NEW]->len; i++) {
        const arm *old = self->arms[SIDE_OLD]->pdata[i], *new = self->arms[SIDE_NEW]->pdata[i];
        if (new->spec.settings->len > 0 ||
            !is_same_file(old->install->python, new->install->python) ||
            !is_same_file(old->malloc_library, new->malloc_library))
            return true;
    }
    return !gate_sides_are_builds(self);
}

const char *gate_sides_sameness(const gate_sides *self, const GPtrArray *jobs) {
    bool only_programs = true;
    for (guint i = 0; i < jobs->len; i++)
        only_programs &= ((const job *)jobs->pdata[i])->workload->is_program;
    if (self->same != NULL || !only_programs || programs_can_differ(self))
        return self->same;
    return "On these arms a program runs in one stock CPython under both builds; `--arms pymalloc-tuned` would use their code.";
}

static bool is_wanted(const gate_sides *self, const job_request *request, const job *work) {
    if (!work->workload->is_program)
        return side_runs(self, SIDE_OLD, work) || side_runs(self, SIDE_NEW, work);
    return side_runs(self, SIDE_OLD, work) && side_runs(self, SIDE_NEW, work) &&
           (request->globs != NULL || request->programs != NULL || programs_can_differ(self));
}

GPtrArray *gate_sides_jobs(const gate_sides *self, const job_request *request, GPtrArray *owners,
                           GError **error) {
    job_request unnarrowed = *request;
    unnarrowed.globs = NULL;
    /* The new side first, so that both sides read its copy of a bundled input. */
    const installation *installs[] = {self->sides[SIDE_NEW].install, self->sides[SIDE_OLD].install};
    g_autoptr(GError) refusal = NULL;
    GPtrArray *chosen[] = {jobs_choose(installs[0], request, &refusal),
                           jobs_choose(installs[1], request, NULL)};
    if (chosen[0] == NULL && chosen[1] == NULL) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    GPtrArray *all = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t s = 0; s < G_N_ELEMENTS(installs); s++) {
        /* A glob matches on one side only when a workload has come or gone. */
        GPtrArray *jobs =
            chosen[s] != NULL ? chosen[s] : jobs_choose(installs[s], &unnarrowed, NULL);
        for (guint i = 0; jobs != NULL && i < jobs->len; i++) {
            job *work = jobs->pdata[i];
            if ((jobs == chosen[s] || gate_globs_pick(request->globs, work->name)) &&
                is_wanted(self, request, work) && g_hash_table_add(seen, work->name))
                g_ptr_array_add(all, work);
        }
        if (jobs != NULL)
            g_ptr_array_add(owners, jobs);
    }
    return all;
}
