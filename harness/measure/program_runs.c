#include "program_runs.h"

#include "errors.h"
#include "metric.h"
#include "program_arm.h"
#include "resources.h"
#include "runner_process.h"
#include "scratch.h"
#include "script.h"
#include "slice_fitness.h"

#include <math.h>
#include <string.h>

/* How much more memory and time one arm may take than the first. */
#define MEMORY_SPREAD 1.5
#define TIME_SPREAD 10.0
/* CPU time over wall time. In slices such a program would see one core, and might do other work. */
#define SEVERAL_CORES 1.1

struct program_runs {
    const measure_plan *plan;
    /* Of program_arm. */
    GPtrArray *arms;
    char *scratch;
};

/* What a script does when it runs alone on the first arm. */
typedef struct script_habits {
    char *first_arm;
    solo_runs usual;
    /* Of its standard output, where allocators and logs do not write. */
    output_habit printed;
    guint64 checksum;
    bool output_varies;
    double peak_bytes;
    /* The interpreters that have run it, and by arm the solo_runs of any that is unlike the first.
     */
    GHashTable *warmed, *unusual;
    /* Why its arms are timed one after another, or NULL. Static. */
    const char *objection;
} script_habits;

static void habits_free(gpointer data) {
    script_habits *self = data;
    g_free(self->first_arm);
    g_hash_table_unref(self->warmed);
    g_hash_table_unref(self->unusual);
    g_free(self);
}

static script_habits *habits_of(const job *work) {
    script *own = work->script;
    if (own->habits == NULL) {
        own->habits = g_new0(script_habits, 1);
        own->habits->warmed = g_hash_table_new(NULL, NULL);
        own->habits->unusual = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        own->free_habits = habits_free;
    }
    return own->habits;
}

double program_seconds(const job *work) {
    return habits_of(work)->usual.most_wall_ns / 1e9;
}

/* One run */

typedef struct attempt {
    const program_arm *on;
    GStrv argv;
    witnessed_copy copy;
    program_outcome outcome;
    witnessed_run seen;
    /* Of its standard output. */
    output_sketch printed;
} attempt;

static void attempt_clear(attempt *self) {
    g_strfreev(self->argv);
    witnessed_copy_clear(&self->copy);
    program_outcome_clear(&self->outcome);
    witnessed_run_clear(&self->seen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(attempt, attempt_clear)

/* Nobody knows how long a user's script should take until it has run. */
static double timeout_of(const program_runs *self, const job *work) {
    const pass_options *options = &self->plan->options;
    if (self->plan->timeout_named || !work->script->is_users)
        return options->timeout_s;
    return program_seconds(work) > 0 ? fmax(options->timeout_s, TIME_SPREAD * program_seconds(work))
                                     : 0;
}

/* Runs that are alive at once differ in `lane` or in `place`. */
static bool prepare(attempt *made, const program_runs *self, const job *work, guint which,
                    guint lane, guint place, GError **error) {
    const program_arm *on = self->arms->pdata[which];
    *made = (attempt){.on = on, .argv = program_arm_command(on, work)};
    g_auto(GStrv) environment = program_arm_environment(on, work);
    const program command = {
        .argv = (const char *const *)made->argv, .timeout_s = timeout_of(self, work), .lane = lane};
    return witnessed_copy_prepare(&made->copy, &command, environment, on->arm->install->libexec,
                                  self->scratch, lane * (self->arms->len + 2) + place, error);
}

static void take_in(attempt *self) {
    witnessed_run_take(&self->seen, self->copy.witness_path, &self->outcome);
    g_autoptr(GMappedFile) file = g_mapped_file_new(self->copy.output_path, false, NULL);
    gsize length = file != NULL ? g_mapped_file_get_length(file) : 0;
    const char *text = length > 0 ? g_mapped_file_get_contents(file) : "";
    output_sketch_add_text(&self->printed, text, length);
}

static bool run_alone(attempt *made, const program_runs *self, const job *work, guint which,
                      guint lane, GError **error) {
    if (!prepare(made, self, work, which, lane, 0, error) ||
        !program_run(&made->copy.command, &made->outcome, error))
        return false;
    take_in(made);
    return true;
}

/* Judging a run */

/* Such as a time that it prints, which may have been the same twice by chance. */
static bool differs_in_times_alone(const output_sketch *a, const output_sketch *b) {
    return a->word_count == b->word_count && a->word_count < SKETCH_WORDS &&
           memcmp(a->words, b->words, a->word_count * sizeof *a->words) == 0;
}

static bool prints_as_usual(const attempt *run, const job *work) {
    script_habits *habits = habits_of(work);
    if (habits->first_arm == NULL || run->printed.digest == habits->checksum)
        return true;
    habits->output_varies |=
        work->script->is_users && differs_in_times_alone(&run->printed, habits->printed.runs);
    return habits->output_varies && output_compare(&habits->printed, &run->printed) != OUTPUT_OTHER;
}

/* Why the run gives no sample, or NULL. */
static char *find_fault(const attempt *run, const job *work) {
    const program_outcome *outcome = &run->outcome;
    const script_habits *habits = habits_of(work);
    if (outcome->failure != NULL)
        return g_strconcat("the program ", outcome->failure,
                           *outcome->last_words != '\0' ? ", saying:\n" : "", outcome->last_words,
                           NULL);
    if (outcome->was_cut_short)
        return g_strdup_printf(
            "`%s` was still working after the script had ended; 'objbench live' measures servers",
            outcome->leftover);
    g_autofree char *missed = NULL;
    char *fault = deployment_refute_run(run->on->deployed, &run->seen, &missed);
    if (fault != NULL || habits->first_arm == NULL)
        return fault;
    /* A script that gives up may say so on standard error alone. */
    if (!prints_as_usual(run, work) ||
        output_shows_work_undone(&habits->usual.printed, &outcome->printed,
                                 outcome->cpu_ns / habits->usual.least_cpu_ns))
        return g_strdup_printf("it printed something else than on %s, so it did other work",
                               habits->first_arm);
    return NULL;
}

/* The kernel's high-water mark is exact, but knows one process. */
static double peak_of(const attempt *run) {
    const witnessed_process *main = run->seen.main;
    double own = fmax((double)main->told->end.peak_bytes, main->seen.peak_rss_bytes);
    double all = run->outcome.memory.peak_pss_bytes;
    if (run->seen.processes->len == 1)
        return own;
    return run->outcome.memory.missing != NULL ? NAN : fmax(own, all);
}

static void add_sample(GPtrArray *samples, pass_kind kind, const attempt *run, const job *work) {
    pass_sample *sample = pass_samples_add(samples, work);
    if ((sample->error = find_fault(run, work)) != NULL)
        return;
    const program_outcome *outcome = &run->outcome;
    sample->operations = 1;
    sample->checksum = run->printed.digest;
    sample->lacks_checksum = habits_of(work)->output_varies;
    if (kind == PASS_TIME) {
        pass_sample_set(sample, METRIC_TIME, run->seen.cpu_ns);
        pass_sample_set(sample, METRIC_MINOR_FAULTS, outcome->minor_faults);
        pass_sample_set(sample, METRIC_KERNEL_SHARE, outcome->system_ns / outcome->cpu_ns);
        return;
    }
    pass_sample_set(sample, METRIC_WALL_TIME, outcome->wall_ns);
    pass_sample_set(sample, METRIC_PEAK_RSS, nearbyint(peak_of(run)));
    collector_tally collector = witnessed_run_collector(&run->seen, false);
    pass_sample_set(sample, METRIC_GC_SHARE, collector.cpu_ns / run->seen.cpu_ns);
    pass_sample_set(sample, METRIC_GC_LONGEST_PAUSE, collector.longest_pause_ns);
    pass_sample_set(sample, METRIC_HUGE_PAGES, outcome->memory.peak_huge_bytes);
}

/* Passes */

/* An arm may be unlike the first because it is another arm, which its own run alone tells. */
static bool ask_for_objection(const program_runs *self, const job *work, guint which,
                              const attempt *sliced, guint lane, GError **error) {
    script_habits *habits = habits_of(work);
    const arm *key = sliced->on->arm;
    solo_runs *own = g_hash_table_lookup(habits->unusual, key);
    g_autofree char *fault = find_fault(sliced, work);
    if (fault == NULL &&
        slices_objection(own != NULL ? own : &habits->usual, &sliced->outcome) == NULL)
        return true;
    g_auto(attempt) alone = {0};
    if (!run_alone(&alone, self, work, which, lane, error))
        return false;
    g_autofree char *fault_alone = find_fault(&alone, work);
    if (fault_alone != NULL && fault != NULL)
        return true;
    if (own == NULL)
        g_hash_table_insert(habits->unusual, (gpointer)key, own = g_new0(solo_runs, 1));
    solo_runs_add(own, &alone.outcome);
    habits->objection = slices_objection(own, &sliced->outcome);
    if (habits->objection == NULL && fault != NULL)
        habits->objection = "it does not work beside its own copies";
    return true;
}

/* Adds no samples if the program turns out not to bear slices. */
static bool run_in_slices(const program_runs *self, const job *work, const guint *arms,
                          const double *expected, guint count, guint lane, GPtrArray *samples,
                          GError **error) {
    const script_habits *habits = habits_of(work);
    g_autofree attempt *runs = g_new0(attempt, count);
    g_autofree program *commands = g_new(program, count);
    g_autofree program_outcome *outcomes = g_new0(program_outcome, count);
    bool going = true;
    for (guint i = 0; going && i < count; i++) {
        going = prepare(&runs[i], self, work, arms[i], lane, i + 1, error);
        commands[i] = runs[i].copy.command;
        if (work->script->is_users)
            commands[i].timeout_s = slices_timeout_s(&habits->usual, commands[i].timeout_s);
    }
    going = going && programs_run_sliced(commands, count, expected, outcomes, error);
    for (guint i = 0; i < count; i++) {
        runs[i].outcome = outcomes[i];
        if (going)
            take_in(&runs[i]);
        if (going && work->script->is_users && habits->objection == NULL)
            going = ask_for_objection(self, work, arms[i], &runs[i], lane, error);
    }
    for (guint i = 0; i < count; i++) {
        if (going && habits->objection == NULL)
            add_sample(samples, PASS_TIME, &runs[i], work);
        attempt_clear(&runs[i]);
    }
    return going;
}

GPtrArray *program_runs_pass(program_runs *self, pass_kind kind, const job *work, const guint *arms,
                             const double *expected, guint count, guint lane, GError **error) {
    g_autoptr(GPtrArray) samples = pass_samples_new();
    script_habits *habits = habits_of(work);
    if (count > 1 && habits->objection == NULL &&
        MEMORY_SPREAD * habits->peak_bytes * count > resources_free_memory())
        habits->objection = "the free memory does not hold a copy for each";
    if (count > 1 && habits->objection == NULL &&
        !run_in_slices(self, work, arms, expected, count, lane, samples, error))
        return NULL;
    while (samples->len < count) {
        g_auto(attempt) run = {0};
        if (!run_alone(&run, self, work, arms[samples->len], lane, error))
            return NULL;
        add_sample(samples, kind, &run, work);
    }
    return g_steal_pointer(&samples);
}

/* Meeting a program */

static void learn(script_habits *habits, const attempt *run) {
    if (habits->printed.count == 0)
        habits->checksum = run->printed.digest;
    habits->output_varies |= run->printed.digest != habits->checksum;
    habits->peak_bytes = peak_of(run);
    output_habit_add(&habits->printed, &run->printed);
    solo_runs_add(&habits->usual, &run->outcome);
}

static void fail_interpreter(const program_runs *self, const job *work, const program_arm *first,
                             const char *fault, measure_tally *tally) {
    g_autofree char *reason = g_strdup_printf(
        "%s\nIt ran on %s%s", fault, first->python->path,
        first->arm->runner->added_as == NULL ? "; OBJBENCH_PYTHON names another interpreter" : "");
    g_autofree char *likewise =
        g_strconcat("not tried, as the program fails on ", first->arm->name, NULL);
    (void)measure_accept(tally, results_add_row(tally->run, work->name, first->arm->name),
                         &(pass_sample){.error = reason});
    for (guint i = 0; i < self->arms->len; i++) {
        const program_arm *other = self->arms->pdata[i];
        if (other == first || other->python != first->python || !program_runs_has_arm(self, i))
            continue;
        results_set_text(&results_add_row(tally->run, work->name, other->arm->name)->error,
                         likewise);
        tally->failed_rows++;
    }
}

/* A user's script runs twice on the first arm, to show what varies. */
static bool meet(const program_runs *self, const job *work, guint which, measure_tally *tally,
                 GError **error) {
    script_habits *habits = habits_of(work);
    const program_arm *on = self->arms->pdata[which];
    const results_row *row = results_find_row(tally->run, work->name, on->arm->name);
    if (!program_runs_has_arm(self, which) || g_hash_table_contains(habits->warmed, on->python) ||
        (row != NULL && row->error != NULL))
        return true;
    bool is_first = habits->first_arm == NULL;
    for (guint left = is_first && work->script->is_users ? 2 : 1; left > 0; left--) {
        g_auto(attempt) run = {0};
        if (!run_alone(&run, self, work, which, 0, error))
            return false;
        g_autofree char *fault = find_fault(&run, work);
        if (fault != NULL) {
            fail_interpreter(self, work, on, fault, tally);
            return true;
        }
        witness_warn(&run.outcome, tally->run);
        if (is_first)
            learn(habits, &run);
    }
    g_hash_table_add(habits->warmed, (gpointer)on->python);
    if (is_first)
        habits->first_arm = g_strdup(on->arm->name);
    if (is_first && work->script->is_users)
        habits->objection = habits->usual.least_cpu_ns > SEVERAL_CORES * habits->usual.most_wall_ns
                                ? "it works on several cores at once"
                                : slices_objection(&habits->usual, NULL);
    return true;
}

static bool meets_users_script(const measure_plan *plan) {
    for (guint j = 0; j < plan->jobs->len; j++) {
        const script *own = ((const job *)plan->jobs->pdata[j])->script;
        if (own != NULL && own->is_users && own->habits == NULL)
            return true;
    }
    return false;
}

program_runs *program_runs_new(const measure_plan *plan, guint reference, measure_tally *tally,
                               GError **error) {
    g_autoptr(program_runs) self = g_new0(program_runs, 1);
    self->plan = plan;
    if ((self->scratch = scratch_folder_new(error)) == NULL ||
        (self->arms = program_arms_new(plan->arms, &plan->options, self->scratch, error)) == NULL)
        return NULL;
    for (guint i = 0; i < self->arms->len; i++) {
        const deployment *deployed = ((const program_arm *)self->arms->pdata[i])->deployed;
        if (deployed->left_out != NULL)
            results_add_note(tally->run, "`%s` runs no whole programs: %s.", deployed->name,
                             deployed->left_out);
    }
    if (meets_users_script(plan))
        progress_say(
            tally->bar,
            "objbench: warning: each --program will run many times%s, and whatever it writes, sends or deletes, it will each time",
            plan->timing == TIMING_TURNS ? ", several copies at once unless you give --timing plain"
                                         : "");
    for (guint j = 0; j < plan->jobs->len; j++) {
        const job *work = plan->jobs->pdata[j];
        for (guint i = 0; work->script != NULL && i < self->arms->len; i++)
            if (!meet(self, work, (reference + i) % self->arms->len, tally, error))
                return NULL;
    }
    return g_steal_pointer(&self);
}

void program_runs_free(program_runs *self) {
    g_clear_pointer(&self->arms, g_ptr_array_unref);
    scratch_folder_remove(self->scratch);
    g_free(self);
}

bool program_runs_has_arm(const program_runs *self, guint which) {
    return ((const program_arm *)self->arms->pdata[which])->deployed->left_out == NULL;
}

bool program_runs_alike(const program_runs *self, guint a, guint b) {
    return program_arms_alike(self->arms->pdata[a], self->arms->pdata[b]);
}

void program_runs_add_notes(const program_runs *self, results_run *run) {
    for (guint j = 0; j < self->plan->jobs->len; j++) {
        const job *work = self->plan->jobs->pdata[j];
        const script_habits *habits = work->script != NULL ? work->script->habits : NULL;
        if (habits != NULL && habits->output_varies)
            results_add_note(
                run,
                "What `%s` prints varies from run to run, so each run was only checked for printing much the same.",
                work->name);
        if (habits != NULL && habits->objection != NULL && self->plan->timing == TIMING_TURNS)
            results_add_note(
                run,
                "The arms of `%s` were timed one after another, as %s. Its intervals are wider for it.",
                work->name, habits->objection);
    }
}
