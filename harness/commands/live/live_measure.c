#include "live_measure.h"

#include "attach.h"
#include "errors.h"
#include "live_rows.h"
#include "measure.h"
#include "progress.h"

#include <string.h>

/* Subprocesses that take more of the CPU time than this earn a warning. */
#define SUBPROCESS_SHARE 0.1

typedef struct measuring {
    const live_plan *plan;
    results_run *run;
    progress *bar;
    guint runs_done, runs_planned;
    /* Digests of standard output: of the untimed run, and whether the default always gave it. */
    char *first_output;
    gboolean output_varies;
    /* Of const char *: the arms that printed something else. */
    GPtrArray *other_output;
} measuring;

static const live_arm *arm_at(const live_plan *plan, guint index) {
    return plan->arms->pdata[index];
}

results_run *live_describe(const live_plan *plan) {
    const live_arm *first = arm_at(plan, 0);
    results_run *run = results_run_new();
    measure_describe_machine(first->base->install, run);
    results_set_context(run, "hash_seed", g_environ_getenv(first->environment, "PYTHONHASHSEED"));
    results_set_text(&results_add_workload(run, LIVE_WORKLOAD)->summary,
                     "The real program; an operation is one whole run");
    for (guint i = 0; i < plan->arms->len; i++) {
        const live_arm *self = arm_at(plan, i);
        results_arm *entry = results_add_arm(run, self->base->name);
        g_autofree char *line = live_arm_deployment(self);
        results_set_text(&entry->family, self->base->family);
        results_set_text(&entry->version, self->base->version);
        results_set_text(&entry->settings, *line != '\0' ? line : NULL);
        entry->freelists = self->base->freelists;
    }
    g_auto(GStrv) ours = g_get_environ(), kept = environment_without_tuning();
    for (char **entry = ours; *entry != NULL; entry++)
        if (!g_strv_contains((const char *const *)kept, *entry))
            results_add_warning(run, "`%s` was left out of every arm, the default included.",
                                *entry);
    return run;
}

static char *describe_failure(const live_plan *plan, const live_outcome *outcome) {
    g_autofree char *said = live_program_last_words(plan->program);
    return g_strconcat("the program ", outcome->ending, *said != '\0' ? ", saying:\n" : "", said,
                       NULL);
}

/* Whether the command as a whole is one that we cannot measure. */
static gboolean check_command(const live_plan *plan, const live_arm *self,
                              const live_outcome *outcome, GError **error) {
    if (outcome->probe.interpreters > 1)
        return fail_input(error, "the command starts Python more than once; name the interpreter "
                                 "that runs the program, after the --");
    if (outcome->probe.started)
        return TRUE;
    g_autofree char *said = live_program_last_words(plan->program);
    if (outcome->exit_status == ATTACH_REFUSED_STATUS && g_str_has_prefix(said, "objbench: "))
        return self == arm_at(plan, 0) ? fail_input(error, "%s", said + strlen("objbench: "))
                                       : fail_input(error, "arm '%s': %s", self->base->name,
                                                    said + strlen("objbench: "));
    return self != arm_at(plan, 0) ||
           fail_input(error,
                      "'%s' %s without starting a CPython that objbench can load into; write the "
                      "command as: -- python3.14 app.py%s%s",
                      plan->program->argv[0], outcome->ending, *said != '\0' ? "\n" : "", said);
}

gboolean live_prove(const live_plan *plan, results_run *run, GError **error) {
    for (guint i = 0; i < plan->arms->len; i++) {
        const live_arm *self = arm_at(plan, i);
        g_auto(live_outcome) outcome = {0};
        if (!live_program_run(plan->program, self->environment, PROBE_PROVE, &outcome, error) ||
            !check_command(plan, self, &outcome, error))
            return FALSE;
        g_autofree char *fault = outcome.probe.started ? live_arm_refute(self, &outcome.probe.proof)
                                                       : describe_failure(plan, &outcome);
        if (i == 0 && fault != NULL)
            return fail_input(error, "the command does not run on Python's defaults: %s", fault);
        if (i == 0)
            results_set_context(run, "python", outcome.probe.proof.python_version);
        if (fault != NULL)
            g_printerr("objbench: %s fails its proof: %s\n", self->base->name, fault);
        results_set_text(&results_find_arm(run, self->base->name)->missing, fault);
    }
    return TRUE;
}

static gboolean is_in_play(const results_run *run, const live_arm *self) {
    return live_failure(run, self->base->name) == NULL;
}

/* Calls depend on the freelists and not on the allocator, so one count serves many arms. */
static const live_arm *counted_for(const live_plan *plan, const results_run *run,
                                   gboolean freelists) {
    for (guint i = 0; plan->counts_calls && i < plan->arms->len; i++)
        if (arm_at(plan, i)->base->freelists == freelists && is_in_play(run, arm_at(plan, i)))
            return arm_at(plan, i);
    return NULL;
}

guint live_run_count(const live_plan *plan, const results_run *run) {
    guint count =
        1 + (counted_for(plan, run, TRUE) != NULL) + (counted_for(plan, run, FALSE) != NULL);
    for (guint i = 0; i < plan->arms->len; i++)
        count += is_in_play(run, arm_at(plan, i)) ? plan->rounds : 0;
    return count;
}

/* Why this run gives no sample, or NULL. */
static char *find_fault(const live_plan *plan, const live_arm *self, const live_outcome *outcome) {
    if (outcome->exit_status != plan->exit_status || !outcome->probe.started)
        return describe_failure(plan, outcome);
    if (!outcome->probe.finished)
        return g_strdup("the interpreter left by exec, or by _exit in C code, so its memory could "
                        "not be read; name the program that does the work");
    if (outcome->probe.end.peak_bytes == 0)
        return g_strdup("the interpreter could not read /proc/self/status");
    return live_arm_refute(self, &outcome->probe.proof);
}

/* Fails if the whole measurement must stop. Otherwise is_in_play says whether the run was good. */
static gboolean run_once(measuring *m, const live_arm *self, probe_task task, const char *stage,
                         live_outcome *outcome, GError **error) {
    g_autofree char *label = g_strdup_printf("%s: %s", stage, self->base->name);
    progress_update(m->bar, (double)m->runs_done++ / m->runs_planned, label);
    if (!live_program_run(m->plan->program, self->environment, task, outcome, error) ||
        !check_command(m->plan, self, outcome, error))
        return FALSE;
    g_autofree char *fault = find_fault(m->plan, self, outcome);
    if (fault == NULL)
        return TRUE;
    if (self != arm_at(m->plan, 0)) {
        progress_say(m->bar, "objbench: %s failed: %s", self->base->name, fault);
        results_set_text(&results_add_row(m->run, LIVE_WORKLOAD, self->base->name)->error, fault);
        return TRUE;
    }
    if (m->runs_done > 1)
        return fail_run(error, "run %u failed, on Python's defaults, though the first did not: %s",
                        m->runs_done, fault);
    if (outcome->exit_status < 0 || outcome->exit_status == m->plan->exit_status)
        return fail_run(error, "%s", fault);
    return fail_run(error, "%s\nIf that status is normal, add --exit-status %d", fault,
                    outcome->exit_status);
}

/* Fills the page cache and writes the .pyc files, which would slow whichever arm came first. */
static gboolean warm_up(measuring *m, GError **error) {
    const live_program *program = m->plan->program;
    g_auto(live_outcome) outcome = {0};
    if (!run_once(m, arm_at(m->plan, 0), PROBE_MEASURE, "warming up", &outcome, error))
        return FALSE;
    m->first_output = live_program_output_digest(program);
    if (outcome.probe.subprocess_cpu_ns > SUBPROCESS_SHARE * outcome.cpu_ns)
        results_add_warning(m->run,
                            "Subprocesses take %.0f%% of the CPU time. The times include them, but "
                            "the RSS and the proofs cover the first interpreter alone.",
                            100 * outcome.probe.subprocess_cpu_ns / outcome.cpu_ns);
    return live_program_keep_output(program, error);
}

static void record(results_row *row, guint round, const live_outcome *outcome) {
    const process_memory *start = &outcome->probe.start, *end = &outcome->probe.end;
    /* A replay sees neither the interpreter's first state nor pages of code. */
    double outside = (double)(start->anonymous_bytes + end->resident_bytes - end->anonymous_bytes);
    row->operations = 1;
    results_add_sample(row, METRIC_TIME, round, outcome->cpu_ns);
    results_add_sample(row, METRIC_WALL_TIME, round, outcome->wall_ns);
    results_add_sample(row, METRIC_PAGE_FAULTS, round, outcome->minor_faults);
    results_add_sample(row, METRIC_PROCESS_PEAK, round, (double)end->peak_bytes);
    results_add_sample(row, METRIC_PROCESS_END, round, (double)end->resident_bytes);
    results_add_sample(row, METRIC_PEAK_RSS, round, (double)end->peak_bytes - outside);
    results_add_sample(row, METRIC_AFTER_FREE_RSS, round, (double)end->resident_bytes - outside);
    if (row->timeline->len == 0)
        g_array_append_vals(row->timeline, outcome->timeline->data, outcome->timeline->len);
}

static void compare_output(measuring *m, const live_arm *self) {
    g_autofree char *digest = live_program_output_digest(m->plan->program);
    if (strcmp(digest, m->first_output) == 0)
        return;
    if (self == arm_at(m->plan, 0))
        m->output_varies = TRUE;
    else if (!g_ptr_array_find(m->other_output, self->base->name, NULL))
        g_ptr_array_add(m->other_output, self->base->name);
}

static gboolean run_round(measuring *m, guint round, GError **error) {
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    /* Inserting each at a random place gives a uniform shuffle. */
    for (guint i = 0; i < m->plan->arms->len; i++)
        if (is_in_play(m->run, arm_at(m->plan, i)))
            g_ptr_array_insert(order, g_random_int_range(0, (gint32)order->len + 1),
                               m->plan->arms->pdata[i]);
    g_autofree char *stage = g_strdup_printf("round %u of %u", round + 1, m->plan->rounds);
    for (guint i = 0; i < order->len; i++) {
        const live_arm *self = order->pdata[i];
        g_auto(live_outcome) outcome = {0};
        if (!run_once(m, self, PROBE_MEASURE, stage, &outcome, error))
            return FALSE;
        if (!is_in_play(m->run, self))
            continue;
        record(results_add_row(m->run, LIVE_WORKLOAD, self->base->name), round, &outcome);
        compare_output(m, self);
    }
    return TRUE;
}

static gboolean count_calls(measuring *m, gboolean freelists, GError **error) {
    const live_arm *counted = counted_for(m->plan, m->run, freelists);
    g_auto(live_outcome) outcome = {0};
    if (counted == NULL)
        return TRUE;
    if (!run_once(m, counted, PROBE_COUNT, "counting calls", &outcome, error))
        return FALSE;
    for (guint i = 0; is_in_play(m->run, counted) && i < m->plan->arms->len; i++) {
        const arm *other = arm_at(m->plan, i)->base;
        if (other->freelists == freelists && live_has_samples(m->run, other->name))
            results_add_sample(live_row(m->run, other->name), METRIC_CALLS, 0,
                               (double)outcome.probe.allocator_calls);
    }
    return TRUE;
}

gboolean live_measure(const live_plan *plan, results_run *run, GError **error) {
    g_autoptr(progress) bar = progress_new();
    g_autoptr(GPtrArray) other_output = g_ptr_array_new();
    measuring m = {.plan = plan,
                   .run = run,
                   .bar = bar,
                   .runs_planned = live_run_count(plan, run),
                   .other_output = other_output};
    gboolean going = warm_up(&m, error);
    for (guint round = 0; going && round < plan->rounds; round++)
        going = run_round(&m, round, error);
    going = going && count_calls(&m, TRUE, error) && count_calls(&m, FALSE, error);
    for (guint i = 0; !m.output_varies && i < other_output->len; i++)
        results_add_warning(
            run,
            "Under `%s` the program printed something else than it always did under "
            "the default. Check that it still works there.",
            (const char *)other_output->pdata[i]);
    g_free(m.first_output);
    return going;
}
