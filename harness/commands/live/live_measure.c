#include "live_measure.h"

#include "errors.h"
#include "live_advice.h"
#include "resources.h"
#include "schedule.h"

#include <math.h>
#include <string.h>

/* With these, the usual arms take no more runs than eleven arms did without screening. */
enum { MOST_FINALISTS = 7, MOST_LISTED_PROCESSES = 16 };
#define OUR_PREFIX "objbench: "

typedef struct entrant {
    const deployment *arm;
    bool is_out, printed_otherwise;
    /* Of its latest plain run. */
    double cpu_ns, peak_bytes;
} entrant;

typedef struct measuring {
    const live_plan *plan;
    results_run *run;
    /* One for each arm of the plan. */
    entrant *entrants;
    char *first_output;
    progress *bar;
    /* For the rounds at hand: where their samples go, and whether CPU time comes from slices. */
    results_run *samples;
    guint first_round;
    bool is_sliced;
} measuring;

/* Describing the arms and the program */

static void describe_arm(results_run *run, json_object *section, const deployment *self) {
    results_arm *entry =
        self->base != NULL ? arm_store(self->base, run) : results_add_arm(run, self->name);
    json_object *facts = json_object_new_object();
    json_object_object_add(section, entry->name, facts);
    results_set_text(&entry->missing, self->left_out);
    if (self->left_out != NULL) {
        json_object_object_add(facts, "left_out", json_object_new_boolean(true));
        return;
    }
    g_autofree char *line = deployment_line(self), *preparation = deployment_preparation(self);
    json_add_text(facts, "environment", line);
    json_add_text(facts, "preparation", preparation);
}

static void describe(const live_plan *plan, const testimony *program, results_run *run) {
    json_object *section = json_object_new_object();
    results_set_section(run, LIVE_SECTION, section);
    for (guint i = 0; i < plan->arms->len; i++)
        describe_arm(run, section, plan->arms->pdata[i]);
    results_set_text(&results_add_workload(run, LIVE_WORKLOAD)->summary,
                     "The real program; an operation is one whole run");
    const deployment *first = plan->arms->pdata[0];
    results_set_context(run, "hash_seed", g_environ_getenv(first->environment, "PYTHONHASHSEED"));
    g_autofree char *cpython =
        g_strconcat("CPython ", program->python_version,
                    program->is_free_threaded ? ", free-threaded" : "", NULL);
    results_set_context(run, "runtime",
                        program->runtime == RUNTIME_CPYTHON ? cpython
                        : program->runtime == RUNTIME_PYPY  ? "PyPy"
                                                            : basename(program->executable));
    results_set_context(run, "python",
                        program->runtime == RUNTIME_CPYTHON ? program->python_version : NULL);
    if (program->is_free_threaded || program->runtime == RUNTIME_PYPY)
        results_add_note(run, "This interpreter keeps small objects in a heap of its own, so "
                              "another malloc changes only the rest.");
    for (guint i = 0; i < plan->setting->tuned->len; i++) {
        const char *name = plan->setting->tuned->pdata[i];
        results_add_warning(
            run,
            "Your environment sets `%s=%s`. That is measured as the arm `" DEPLOYMENT_CURRENT
            "`, which ratios and advice are against, and is left out of the others.",
            name, g_getenv(name));
    }
}

/* Recording a run */

static int by_share(const void *a, const void *b) {
    double first = ((const witnessed_process *)a)->share,
           second = ((const witnessed_process *)b)->share;
    return (first < second) - (first > second);
}

static json_object *list_processes(const witnessed_run *census, bool is_server) {
    g_autoptr(GArray) sorted = g_array_copy(census->processes);
    g_array_sort(sorted, by_share);
    json_object *list = json_object_new_array();
    for (guint i = 0; i < MIN(sorted->len, MOST_LISTED_PROCESSES); i++) {
        const witnessed_process *each = &g_array_index(sorted, witnessed_process, i);
        json_object *entry = json_object_new_object();
        json_object_array_add(list, entry);
        g_autofree char *name = witnessed_process_name(each);
        json_add_text(entry, "command", name);
        json_add_number(entry, "pid", each->seen.pid);
        json_add_number(entry, "parent", each->seen.parent);
        json_add_number(entry, "cpu_ns", each->cpu_ns);
        if (each->seen.peak_pss_bytes > 0) {
            json_add_number(entry, "peak_pss_bytes", round(each->seen.peak_pss_bytes));
            json_add_number(entry, "peak_rss_bytes", each->seen.peak_rss_bytes);
        }
        if (is_server && !each->seen.has_ended && each->seen.pss_bytes > 0)
            json_add_number(entry, "end_pss_bytes", round(each->seen.pss_bytes));
        const char *library = each->told != NULL ? each->told->malloc_library : NULL;
        g_autofree char *owner =
            library != NULL ? g_utf8_make_valid(*library ? basename(library) : "its own", -1)
                            : NULL;
        json_add_text(entry, "malloc", owner);
    }
    return list;
}

static void add_bytes(results_row *row, const char *metric, guint round, double bytes) {
    if (bytes > 0)
        results_add_sample(row, metric, round, nearbyint(bytes));
}

/* A program's end is that of its main process, which reads its own memory as it leaves. */
static void record_memory(results_row *row, guint round, const live_outcome *outcome,
                          bool is_server) {
    const witnessed_process *main = outcome->census.main;
    const process_memory *start = &main->told->start, *end = &main->told->end;
    bool read_itself = !is_server && end->peak_bytes > 0;
    tree_memory tree = outcome->run.memory;
    double end_bytes =
        is_server ? tree.last_pss_bytes : witnessed_run_end_pss_bytes(&outcome->census);
    double peak_bytes = fmax(tree.peak_pss_bytes, end_bytes);
    add_bytes(row, METRIC_TREE_PEAK_PSS, round, peak_bytes);
    add_bytes(row, METRIC_TREE_MEAN_PSS, round, tree.mean_pss_bytes);
    add_bytes(row, METRIC_TREE_END_PSS, round, end_bytes);
    add_bytes(row, METRIC_PROCESS_PEAK, round,
              read_itself ? (double)end->peak_bytes : main->seen.peak_rss_bytes);
    add_bytes(row, METRIC_PROCESS_END, round,
              read_itself ? (double)end->resident_bytes : main->seen.rss_bytes);
    if (!read_itself || start->peak_bytes == 0)
        return;
    /* A replay sees neither the interpreter's first state nor pages of code. */
    double outside = (double)(start->anonymous_bytes + end->resident_bytes - end->anonymous_bytes);
    results_add_sample(row, METRIC_PEAK_RSS, round, (double)end->peak_bytes - outside);
    results_add_sample(row, METRIC_AFTER_FREE_RSS, round, (double)end->resident_bytes - outside);
}

static void record(measuring *m, entrant *who, guint round, const live_outcome *outcome) {
    const live_program *program = m->plan->program;
    const program_outcome *run = &outcome->run;
    results_row *row = results_add_row(m->samples, LIVE_WORKLOAD, who->arm->name);
    row->operations = 1;
    who->cpu_ns = outcome->census.cpu_ns;
    who->peak_bytes = run->memory.peak_pss_bytes;
    if (!m->is_sliced)
        results_add_sample(row, METRIC_TIME, round, who->cpu_ns);
    results_add_sample(row, METRIC_WALL_TIME, round, run->wall_ns);
    results_add_sample(row, METRIC_LOAD_TIME, round, run->load_wall_ns);
    results_add_sample(row, METRIC_PAGE_FAULTS, round, run->minor_faults);
    results_add_sample(row, METRIC_SAMPLING_TIME, round, nearbyint(run->sampling_cpu_ns));
    if (run->memory.missing != NULL)
        results_add_warning(m->run, "%s", run->memory.missing);
    record_memory(row, round, outcome, program->service != NULL);
    if (row->timeline->len == 0) {
        for (guint i = 0; i < run->timeline->len; i++) {
            results_point point = g_array_index(run->timeline, results_point, i);
            results_add_point(row, nearbyint(point.time_ms), nearbyint(point.rss_bytes));
        }
        json_object_object_add(live_facts(m->run, row->arm), "processes",
                               list_processes(&outcome->census, program->service != NULL));
    }
    g_autofree char *digest = live_program_output_digest(program);
    who->printed_otherwise |= program->service == NULL && !g_str_equal(digest, m->first_output);
}

/* Judging a run */

static char *describe_failure(const program_outcome *run) {
    return g_strconcat("the program ", run->failure, *run->last_words != '\0' ? ", saying:\n" : "",
                       run->last_words, NULL);
}

/* Why this run gives no sample, or NULL. */
static char *find_fault(results_run *run, const deployment *self, const live_outcome *outcome) {
    if (outcome->run.failure != NULL)
        return describe_failure(&outcome->run);
    g_autofree char *missed = NULL;
    char *fault = deployment_refute_run(self, &outcome->census, &missed);
    if (outcome->run.was_cut_short)
        results_add_warning(run,
                            "`%s` was still working %g s after the command had ended, and was "
                            "killed. The figures miss the rest of its work; for a server, use "
                            "--load or --duration.",
                            outcome->run.leftover, PROGRAM_LINGER_S);
    else if (outcome->run.leftover != NULL)
        results_add_warning(run, "The command left `%s` behind, idle, and it was killed.",
                            outcome->run.leftover);
    if (missed != NULL)
        results_add_warning(run, "The figures cover every process, but %s.", missed);
    return fault;
}

/* Fails if the whole measurement must stop. Otherwise `is_out` says whether the run was bad. */
static bool judge(measuring *m, entrant *who, const live_outcome *outcome, GError **error) {
    g_autofree char *fault = find_fault(m->run, who->arm, outcome);
    if (fault == NULL)
        return true;
    if (who == m->entrants)
        return fail_run(
            error, "a run under the default failed, though the first did not%s: %s",
            isnan(outcome->run.wall_ns) ? " (with --interleave, copies run at once)" : "", fault);
    progress_say(m->bar, OUR_PREFIX "%s failed: %s", who->arm->name, fault);
    results_set_text(&results_add_row(m->run, LIVE_WORKLOAD, who->arm->name)->error, fault);
    who->is_out = true;
    return true;
}

/* The executor */

static bool takes_part(void *data, const contest *which, guint contender, guint round) {
    (void)which;
    (void)round;
    return !((measuring *)data)->entrants[contender].is_out;
}

static bool run_in_slices(measuring *m, const heat *now, GError **error) {
    g_autofree GStrv *environments = g_new(GStrv, now->count);
    g_autofree double *expected = g_new(double, now->count);
    g_autofree live_outcome *outcomes = g_new0(live_outcome, now->count);
    for (guint i = 0; i < now->count; i++) {
        environments[i] = m->entrants[now->order[i]].arm->environment;
        expected[i] = m->entrants[now->order[i]].cpu_ns;
    }
    bool going = live_program_run_sliced(m->plan->program, environments, now->count, expected,
                                         outcomes, error);
    for (guint i = 0; i < now->count; i++) {
        entrant *who = &m->entrants[now->order[i]];
        going = going && judge(m, who, &outcomes[i], error);
        if (going && !who->is_out) {
            who->cpu_ns = outcomes[i].census.cpu_ns;
            results_add_sample(results_add_row(m->samples, LIVE_WORKLOAD, who->arm->name),
                               METRIC_TIME, m->first_round + now->round, who->cpu_ns);
        }
        live_outcome_clear(&outcomes[i]);
    }
    return going;
}

static bool run_heat(void *data, const heat *now, GError **error) {
    measuring *m = data;
    if (now->contest->together)
        return run_in_slices(m, now, error);
    entrant *who = &m->entrants[now->order[0]];
    g_auto(live_outcome) outcome = {0};
    if (!live_program_run(m->plan->program, who->arm->environment, &outcome, error) ||
        !judge(m, who, &outcome, error))
        return false;
    if (!who->is_out)
        record(m, who, m->first_round + now->round, &outcome);
    return true;
}

static guint count_in_play(const measuring *m) {
    guint count = 0;
    for (guint i = 0; i < m->plan->arms->len; i++)
        count += !m->entrants[i].is_out;
    return count;
}

static bool run_contest(measuring *m, contest which, GError **error) {
    g_autoptr(progress) bar = m->bar = progress_new();
    which.contenders = m->plan->arms->len;
    which.round_s = count_in_play(m) * m->entrants[0].cpu_ns / 1e9;
    bool going =
        schedule_run(&(schedule){.contests = &which, .count = 1, .bar = bar},
                     &(executor){.self = m, .run = run_heat, .takes_part = takes_part}, error);
    m->bar = NULL;
    return going;
}

static guint memory_rounds(guint rounds) {
    return MIN(rounds, LIVE_LEAST_ROUNDS);
}

/* Memory never comes from a sliced run, so plain rounds go before those. */
static bool run_rounds(measuring *m, const char *label, guint rounds, GError **error) {
    /* Some arms take a good deal more than the default. */
    double needed_bytes = 1.5 * m->entrants[0].peak_bytes * count_in_play(m);
    m->is_sliced = m->plan->interleaves && !(needed_bytes > resources_free_memory());
    if (m->samples == m->run && m->is_sliced)
        results_set_context(m->run, "interleaved", "yes");
    else if (m->samples == m->run && m->plan->interleaves)
        results_add_warning(m->run, "The copies that --interleave runs at once would not fit in "
                                    "memory, so the rounds were plain; name fewer --arms.");
    guint plain = m->is_sliced ? memory_rounds(rounds) : rounds;
    return run_contest(m, (contest){.label = label, .rounds = plain}, error) &&
           (!m->is_sliced ||
            run_contest(m, (contest){.label = "interleaving", .rounds = rounds, .together = true},
                        error));
}

/* The stages */

static void copy_row(results_run *run, const results_row *from) {
    results_row *row = results_add_row(run, from->workload, from->arm);
    row->operations = from->operations;
    for (guint i = 0; i < from->series->len; i++) {
        const results_series *series = from->series->pdata[i];
        results_add_sample(row, series->metric, 0, results_sample_at(series, 0).value);
    }
    g_array_append_vals(row->timeline, from->timeline->data, from->timeline->len);
}

/* An arm that looked good by luck would keep that luck, so finalists start again from nothing. */
static bool screen(measuring *m, GError **error) {
    g_autoptr(results_run) first_round = m->samples = results_run_new();
    results_add_arm(first_round, live_default(m->run));
    bool going = run_rounds(m, "screening", 1, error);
    g_autoptr(GPtrArray) finalists = live_finalists(first_round, going ? MOST_FINALISTS : 0);
    for (guint i = 0; i < m->plan->arms->len; i++) {
        entrant *who = &m->entrants[i];
        const results_row *row = live_row(first_round, who->arm->name);
        bool goes_on = who->arm->is_named || g_ptr_array_find_with_equal_func(
                                                 finalists, who->arm->name, g_str_equal, NULL);
        if (row == NULL || who->is_out || (i > 0 && going && goes_on))
            continue;
        copy_row(m->run, row);
        who->is_out = i > 0;
        if (who->is_out && going)
            json_object_object_add(live_facts(m->run, row->arm), "screened_out",
                                   json_object_new_boolean(true));
    }
    m->samples = m->run;
    m->first_round = 1;
    return going;
}

/* Calls depend on the freelists and not on the allocator, so one count serves many arms. */
static const deployment *arm_to_count(const measuring *m, bool freelists) {
    for (guint i = 0; m->plan->program->is_predicted && i < m->plan->arms->len; i++) {
        const deployment *self = m->entrants[i].arm;
        if (self->freelists == freelists && self->objects != NULL &&
            live_failure(m->run, self->name) == NULL)
            return self;
    }
    return NULL;
}

static bool count_calls(measuring *m, bool freelists, GError **error) {
    const deployment *counted = arm_to_count(m, freelists);
    if (counted == NULL)
        return true;
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(counted->environment), PROBE_COUNT_VARIABLE, "on", true);
    g_auto(live_outcome) outcome = {0};
    if ((freelists && !deployment_add_probe(&environment, m->plan->setting, error)) ||
        !live_program_run(m->plan->program, environment, &outcome, error))
        return false;
    const witnessed_process *main = outcome.run.failure == NULL ? outcome.census.main : NULL;
    if (main == NULL || !main->told->has_ended || main->told->allocator_calls == 0) {
        results_add_warning(m->run, "The program's allocator calls could not be counted.");
        return true;
    }
    for (guint i = 0; i < m->plan->arms->len; i++) {
        const deployment *other = m->entrants[i].arm;
        if (other->freelists == freelists && live_has_samples(m->run, other->name))
            results_add_sample(live_row(m->run, other->name), METRIC_CALLS, 0,
                               (double)main->told->allocator_calls);
    }
    return true;
}

/* It also fills the page cache and writes .pyc files, which would slow the arm that came first. */
static bool run_first(const live_plan *plan, live_outcome *outcome, GError **error) {
    g_autoptr(deployment) current = deployment_current(plan->setting);
    if (!live_program_run(plan->program, current->environment, outcome, error))
        return false;
    if (outcome->run.failure != NULL) {
        g_autofree char *fault = describe_failure(&outcome->run);
        return outcome->run.exit_status < 0
                   ? fail_run(error, "%s", fault)
                   : fail_run(error, "%s\nIf that is normal, add --exit-status %d", fault,
                              outcome->run.exit_status);
    }
    g_autofree char *missed = NULL;
    g_autofree char *fault = deployment_refute_run(current, &outcome->census, &missed);
    if (fault == NULL) {
        const testimony *program = outcome->census.main->told;
        if (!live_arms_choose(plan->arms, plan->setting, program, plan->adds_usual_arms, error))
            return false;
        for (guint i = 0; i < plan->arms->len; i++)
            if (!deployment_try_internals(plan->arms->pdata[i], program, error))
                return false;
        g_clear_pointer(&missed, g_free);
        fault = deployment_refute_run(plan->arms->pdata[0], &outcome->census, &missed);
    }
    return fault == NULL || fail_input(error, "the command cannot be measured: %s", fault);
}

static void announce(const measuring *m, bool screens) {
    const live_plan *plan = m->plan;
    guint arms = count_in_play(m), finalists = screens ? MOST_FINALISTS + 1 : arms;
    for (guint i = 1; screens && i < plan->arms->len; i++)
        finalists += m->entrants[i].arm->is_named;
    guint each = plan->rounds + (plan->interleaves ? memory_rounds(plan->rounds) : 0);
    guint runs = 1 + (screens ? arms * (plan->interleaves ? 2 : 1) : 0) +
                 MIN(finalists, arms) * each + (arm_to_count(m, true) != NULL) +
                 (arm_to_count(m, false) != NULL);
    g_printerr(OUR_PREFIX "it is %s; the program will run %u times in all\n",
               results_context(m->run, "runtime"), runs);
}

static bool conclude(const measuring *m, GError **error) {
    guint failed = 0;
    for (guint i = 1; i < m->plan->arms->len; i++) {
        const entrant *who = &m->entrants[i];
        failed += who->arm->is_named && who->arm->left_out == NULL &&
                  live_failure(m->run, who->arm->name) != NULL;
        if (who->printed_otherwise && !m->entrants[0].printed_otherwise)
            results_add_warning(m->run,
                                "Under `%s` the program printed something else than it always did "
                                "under the default. Check that it still works there.",
                                who->arm->name);
    }
    return failed == 0 || fail_run(error, "%u of %u arms failed", failed, m->plan->arms->len);
}

bool live_measure(const live_plan *plan, results_run *run, output_folder *out, GError **error) {
    g_printerr(OUR_PREFIX
               "warning: the program will run many times%s, and whatever it writes, sends "
               "or deletes, it will each time; Ctrl-C stops and keeps the finished runs\n",
               plan->interleaves ? ", several copies at once" : "");
    g_auto(live_outcome) first = {0};
    if (!run_first(plan, &first, error))
        return false;
    describe(plan, first.census.main->told, run);
    live_program_attach_output(plan->program, out);
    g_autofree char *first_output = live_program_output_digest(plan->program);
    g_autofree entrant *entrants = g_new(entrant, plan->arms->len);
    for (guint i = 0; i < plan->arms->len; i++) {
        const deployment *self = plan->arms->pdata[i];
        entrants[i] = (entrant){.arm = self,
                                .is_out = self->left_out != NULL,
                                .cpu_ns = first.census.cpu_ns,
                                .peak_bytes = first.run.memory.peak_pss_bytes};
    }
    measuring m = {.plan = plan,
                   .run = run,
                   .entrants = entrants,
                   .first_output = first_output,
                   .samples = run};
    bool screens =
        plan->adds_usual_arms && plan->rounds > 1 &&
        count_in_play(&m) * plan->rounds > count_in_play(&m) + (MOST_FINALISTS + 1) * plan->rounds;
    announce(&m, screens);
    run->complete = (!screens || screen(&m, error)) &&
                    run_rounds(&m, "measuring", plan->rounds, error) &&
                    count_calls(&m, true, error) && count_calls(&m, false, error);
    return conclude(&m, run->complete ? error : NULL) && run->complete;
}
