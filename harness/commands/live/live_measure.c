#include "live_measure.h"

#include "deployment_collector.h"
#include "errors.h"
#include "live_advice.h"
#include "live_objection.h"
#include "live_screening.h"
#include "prediction.h"
#include "resources.h"
#include "schedule.h"
#include "seconds.h"
#include "slice_fitness.h"

#define OUR_PREFIX "objbench: "
/* Slices that cost this much more than a run alone have changed what a program is bound by. */
#define SLICES_DISTORT 1.2
/* If a lower threshold leaves only this much of the peak, a higher one could exhaust memory. */
#define HEAVY_GARBAGE 0.75

enum { USUAL_RUNS = 45, MOST_SCREENED = 19, LEAST_USUAL_ROUNDS = 5 };

typedef struct tried_arm {
    const deployment *arm;
    /* It runs no more; or not in the rounds at hand. */
    bool is_out, waits;
    /* Of its latest run alone. */
    double cpu_ns, peak_bytes, elapsed_s;
    /* Of live_kept_run. */
    GArray *kept;
    solo_runs alone;
} tried_arm;

typedef struct measuring {
    const live_plan *plan;
    const live_survey *survey;
    results_run *run;
    /* One for each arm of the plan. */
    tried_arm *arms;
    output_habit habit;
    guint runs, untried;
    progress *bar;
    /* For the rounds at hand: where their samples go, and why those of slices are no good. */
    results_run *samples;
    guint first_round;
    const char *objection_to_slices;
    bool ran_out_of_time;
} measuring;

static bool is_server(const measuring *m) {
    return m->plan->program->service != NULL;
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
    char *fault = deployment_refute_run(self, &outcome->seen, &missed);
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
static bool judge(measuring *m, tried_arm *who, const live_outcome *outcome, GError **error) {
    g_autofree char *fault = find_fault(m->run, who->arm, outcome);
    if (fault == NULL)
        return true;
    if (who == m->arms)
        return fail_run(error, "a run under the default failed, though the first did not: %s",
                        fault);
    progress_say(m->bar, OUR_PREFIX "%s failed: %s", who->arm->name, fault);
    results_set_text(&results_add_row(m->run, LIVE_WORKLOAD, who->arm->name)->error, fault);
    who->is_out = true;
    return true;
}

/* Marks the arms that cannot be advised, by the samples at hand. */
static void review_arms(measuring *m) {
    const live_evidence evidence = {m->samples, m->survey, &m->habit, is_server(m)};
    for (guint i = 1; i < m->plan->arms->len; i++) {
        const tried_arm *who = &m->arms[i];
        if (who->is_out || who->kept->len == 0)
            continue;
        const char *objection = live_objection(&evidence, who->arm, who->kept);
        json_object *facts = live_facts(m->run, who->arm->name);
        json_object_object_del(facts, "not_advised");
        json_add_text(facts, "not_advised", objection);
        if (objection == NULL && m->samples == m->run &&
            live_printed_otherwise(&evidence, who->kept))
            results_add_warning(m->run,
                                "Under `%s` the program printed something else than it always did "
                                "under the default. Check that it still works there.",
                                who->arm->name);
    }
}

/* The executor */

static bool takes_part(void *data, const contest *which, guint index, guint round) {
    (void)which;
    (void)round;
    const tried_arm *who = &((measuring *)data)->arms[index];
    return !who->is_out && !who->waits;
}

static bool run_in_slices(measuring *m, const heat *now, GError **error) {
    g_autofree GStrv *environments = g_new(GStrv, now->count);
    g_autofree double *expected = g_new(double, now->count);
    g_autofree live_outcome *outcomes = g_new0(live_outcome, now->count);
    double timeout_s = 0;
    for (guint i = 0; i < now->count; i++) {
        const tried_arm *who = &m->arms[now->order[i]];
        environments[i] = who->arm->environment;
        expected[i] = who->cpu_ns;
        timeout_s =
            fmax(timeout_s, slices_timeout_s(&who->alone, m->plan->program->command.timeout_s));
    }
    bool going = live_program_run_sliced(m->plan->program, environments, now->count, expected,
                                         timeout_s, outcomes, error);
    for (guint i = 0; going && i < now->count && m->objection_to_slices == NULL; i++)
        m->objection_to_slices = slices_objection(&m->arms[now->order[i]].alone, &outcomes[i].run);
    for (guint i = 0; i < now->count; i++) {
        tried_arm *who = &m->arms[now->order[i]];
        if (going && m->objection_to_slices == NULL &&
            (going = judge(m, who, &outcomes[i], error)) && !who->is_out)
            results_add_sample(results_add_row(m->samples, LIVE_WORKLOAD, who->arm->name),
                               METRIC_SLICED_TIME, m->first_round + now->round,
                               outcomes[i].seen.cpu_ns);
        live_outcome_clear(&outcomes[i]);
    }
    return going;
}

static bool run_alone(measuring *m, tried_arm *who, guint round, GError **error) {
    g_auto(live_outcome) outcome = {0};
    double start_s = seconds_now();
    if (!live_program_run(m->plan->program, who->arm->environment, &outcome, error) ||
        !judge(m, who, &outcome, error))
        return false;
    if (who->is_out)
        return true;
    who->elapsed_s = seconds_now() - start_s;
    who->cpu_ns = outcome.seen.cpu_ns;
    who->peak_bytes = outcome.run.memory.peak_pss_bytes;
    solo_runs_add(&who->alone, &outcome.run);
    if (who == m->arms)
        output_habit_add(&m->habit, &outcome.run.printed);
    witness_warn(&outcome.run, m->run);
    live_record_run(results_add_row(m->samples, LIVE_WORKLOAD, who->arm->name), round, &outcome,
                    is_server(m), who->kept);
    return true;
}

static bool has_time(measuring *m, double seconds) {
    bool fits = seconds_now() + seconds <= m->plan->deadline_s;
    m->ran_out_of_time |= !fits;
    return fits;
}

static bool run_heat(void *data, const heat *now, GError **error) {
    measuring *m = data;
    double needed_s = 0;
    for (guint i = 0; i < now->count; i++) {
        const tried_arm *who = &m->arms[now->order[i]];
        needed_s += fmax(who->elapsed_s, now->contest->together ? who->cpu_ns / 1e9 : 0);
    }
    if (!has_time(m, needed_s) || (now->contest->together && m->objection_to_slices != NULL))
        return true;
    m->runs += now->count;
    return now->contest->together
               ? run_in_slices(m, now, error)
               : run_alone(m, &m->arms[now->order[0]], m->first_round + now->round, error);
}

static guint count_in_play(const measuring *m) {
    guint count = 0;
    for (guint i = 0; i < m->plan->arms->len; i++)
        count += !m->arms[i].is_out;
    return count;
}

static bool run_contest(measuring *m, contest which, GError **error) {
    g_autoptr(progress) bar = m->bar = progress_new();
    which.arms = m->plan->arms->len;
    which.round_s = count_in_play(m) * m->arms[0].elapsed_s;
    bool going =
        schedule_run(&(schedule){.contests = &which, .count = 1, .bar = bar},
                     &(executor){.self = m, .run = run_heat, .takes_part = takes_part}, error);
    m->bar = NULL;
    return going;
}

static bool has_heavy_garbage(const measuring *m) {
    for (guint i = 1; i < m->plan->arms->len; i++)
        if (live_threshold_factor(m->arms[i].arm, m->survey) < 1 &&
            live_ratio(m->samples, m->arms[i].arm->name, METRIC_TREE_PEAK_PSS).value <
                HEAVY_GARBAGE)
            return true;
    return false;
}

static void give_up_on(measuring *m, tried_arm *who) {
    who->is_out = true;
    json_add_flag(live_facts(m->run, who->arm->name), "untried", true);
}

/* In their first round, the higher thresholds come last, and only if they are safe to try. */
static bool run_rounds_alone(measuring *m, const char *label, guint rounds, GError **error) {
    guint count = m->plan->arms->len, waiting = 0;
    for (tried_arm *who = m->arms; who < m->arms + count; who++)
        waiting += who->waits = !who->is_out && !who->arm->is_named && who->kept->len == 0 &&
                                live_threshold_factor(who->arm, m->survey) > 1;
    contest which = {.label = label, .rounds = waiting > 0 ? 1 : rounds};
    bool going = run_contest(m, which, error), is_unsafe = has_heavy_garbage(m);
    if (waiting == 0)
        return going;
    for (tried_arm *who = m->arms; who < m->arms + count; who++) {
        if (who->waits && is_unsafe)
            give_up_on(m, who);
        who->waits = !who->waits;
    }
    going = going && run_contest(m, which, error);
    for (tried_arm *who = m->arms; who < m->arms + count; who++)
        who->waits = false;
    m->first_round++;
    which.rounds = rounds - 1;
    going = going && run_contest(m, which, error);
    m->first_round--;
    return going;
}

/* Slices */

static guint rounds_alone(const measuring *m, guint rounds) {
    return m->plan->interleaves ? MIN(rounds, LIVE_LEAST_ROUNDS) : rounds;
}

static const char *object_to_slicing(const measuring *m) {
    /* Some arms take a good deal more than the default. */
    if (1.5 * m->arms[0].peak_bytes * count_in_play(m) > resources_free_memory())
        return "its copies would not fit in memory together; name fewer --arms";
    for (guint i = 0; i < m->plan->arms->len; i++) {
        const tried_arm *who = &m->arms[i];
        const char *objection = who->is_out           ? NULL
                                : who->kept->len == 0 ? "the budget ran out"
                                                      : slices_objection(&who->alone, NULL);
        if (objection != NULL)
            return objection;
    }
    return NULL;
}

/* Copies evict each other from the caches, which hurts some arms more than others. */
static bool do_runs_alone_contradict(const results_run *run, const char *arm) {
    const results_row *row = live_row(run, arm), *usual = live_row(run, live_default(run));
    double sliced = estimate_ratio(row, usual, METRIC_SLICED_TIME).value;
    stats_estimate alone = estimate_ratio(row, usual, METRIC_TIME);
    if (alone.count < LIVE_LEAST_ROUNDS ||
        !(fabs(log(alone.value / sliced)) > PREDICTION_CLOSE_GAP))
        return false;
    return sliced < alone.low || sliced > alone.high ||
           live_usual(run, METRIC_SLICED_TIME) > SLICES_DISTORT * live_usual(run, METRIC_TIME);
}

static void drop_slices(results_run *run) {
    for (guint i = 0; i < run->rows->len; i++) {
        const results_series *series =
            results_find_series(results_row_at(run, i), METRIC_SLICED_TIME);
        g_ptr_array_remove(results_row_at(run, i)->series, (gpointer)series);
    }
}

/* Follows the rounds alone, which say what a sliced run should be like. */
static bool interleave(measuring *m, guint rounds, GError **error) {
    if (m->objection_to_slices == NULL)
        m->objection_to_slices = object_to_slicing(m);
    bool going =
        m->objection_to_slices != NULL ||
        run_contest(m, (contest){.label = "interleaving", .rounds = rounds, .together = true},
                    error);
    for (guint i = 1; m->objection_to_slices == NULL && i < m->plan->arms->len; i++)
        if (!m->arms[i].is_out && do_runs_alone_contradict(m->samples, m->arms[i].arm->name))
            m->objection_to_slices = "its runs alone contradict the ratios from slices";
    if (m->objection_to_slices != NULL)
        drop_slices(m->samples);
    return going;
}

static bool run_rounds(measuring *m, guint rounds, GError **error) {
    guint alone = rounds_alone(m, rounds);
    if (!run_rounds_alone(m, "measuring", alone, error))
        return false;
    if (!m->plan->interleaves)
        return true;
    bool going = interleave(m, rounds, error);
    if (live_has_metric(m->run, METRIC_SLICED_TIME))
        results_set_context(m->run, "interleaved", "yes");
    if (!going || m->objection_to_slices == NULL)
        return going;
    results_add_warning(m->run, "The program was timed alone, in spite of --interleave: %s.",
                        m->objection_to_slices);
    m->first_round += alone;
    return run_contest(m, (contest){.label = "measuring", .rounds = rounds - alone}, error);
}

/* Sharing out the runs */

/* A round of one arm is one run, or with --interleave up to two. */
static double rounds_in_budget(const measuring *m) {
    double round_s = m->arms[0].elapsed_s * (m->plan->interleaves ? 2 : 1);
    return fmax(floor((m->plan->deadline_s - seconds_now()) / round_s), 0);
}

static guint count_named(const measuring *m) {
    guint count = 0;
    for (guint i = 1; i < m->plan->arms->len; i++)
        count += !m->arms[i].is_out && m->arms[i].arm->is_named;
    return count;
}

/* Keeps the first arms, which promise most. Returns how many it drops. */
static guint keep_arms(measuring *m, guint count) {
    guint dropped = 0;
    for (guint i = m->plan->arms->len; i-- > 1 && count_in_play(m) > count;) {
        if (!m->arms[i].is_out && !m->arms[i].arm->is_named) {
            give_up_on(m, &m->arms[i]);
            dropped++;
        }
    }
    return dropped;
}

/* Returns whether to screen them. A budget must leave the finalists half of its time. */
static bool trim_usual_arms(measuring *m) {
    double affordable = rounds_in_budget(m);
    double screened = fmin(affordable / 2, affordable - 2 * LIVE_LEAST_ROUNDS);
    (void)keep_arms(m, MOST_SCREENED + count_named(m));
    if (screened < count_in_play(m))
        m->untried = keep_arms(m, screened > 2 ? (guint)screened : 2);
    guint arms = count_in_play(m), rounds = m->plan->rounds;
    return arms > 2 && (arms * rounds > affordable ||
                        arms * rounds > arms + (LIVE_MOST_FINALISTS + 1) * rounds);
}

/* An arm that looked good by luck would keep that luck, so finalists start again from nothing. */
static void choose_finalists(measuring *m, const results_run *first_round) {
    double affordable = rounds_in_budget(m) / LIVE_LEAST_ROUNDS - 1 - count_named(m);
    g_autoptr(GPtrArray) finalists =
        live_finalists(first_round, (guint)fmax(fmin(affordable, LIVE_MOST_FINALISTS), 1));
    for (guint i = 1; i < m->plan->arms->len; i++) {
        tried_arm *who = &m->arms[i];
        if (who->is_out || who->arm->is_named ||
            g_ptr_array_find_with_equal_func(finalists, who->arm->name, g_str_equal, NULL))
            continue;
        who->is_out = true;
        m->untried += who->kept->len == 0;
        json_add_flag(live_facts(m->run, who->arm->name),
                      who->kept->len > 0 ? "screened_out" : "untried", true);
    }
}

static guint choose_rounds(const measuring *m) {
    const live_plan *plan = m->plan;
    guint arms = count_in_play(m), rounds = plan->rounds;
    if (!plan->rounds_named && !plan->interleaves)
        rounds = CLAMP((USUAL_RUNS - MIN(m->runs, USUAL_RUNS)) / arms, LEAST_USUAL_ROUNDS, rounds);
    return rounds;
}

static bool screen_and_measure(measuring *m, GError **error) {
    g_autoptr(results_run) first_round = m->samples = results_run_new();
    results_add_arm(first_round, live_default(m->run));
    results_set_section(first_round, LIVE_SECTION,
                        json_object_get(results_section(m->run, LIVE_SECTION)));
    bool going = run_rounds_alone(m, "screening", 1, error) &&
                 (!m->plan->interleaves || interleave(m, 1, error));
    if (going) {
        review_arms(m);
        choose_finalists(m, first_round);
    }
    drop_slices(first_round);
    m->samples = m->run;
    m->first_round = 1;
    going = going && run_rounds(m, choose_rounds(m), error);
    for (guint i = 0; i < m->plan->arms->len; i++) {
        const char *name = m->arms[i].arm->name;
        const results_row *first = live_row(first_round, name);
        if (first != NULL && live_row(m->run, name) == NULL)
            results_copy_row(results_add_row(m->run, LIVE_WORKLOAD, name), first);
        else if (first != NULL)
            g_array_remove_index(m->arms[i].kept, 0);
    }
    return going;
}

/* The other stages */

/* Calls depend on the freelists and not on the allocator, so one count serves many arms. */
static const deployment *arm_to_count(const measuring *m, bool freelists) {
    for (guint i = 0; m->plan->program->is_predicted && i < m->plan->arms->len; i++) {
        const deployment *self = m->arms[i].arm;
        if (self->freelists == freelists && self->objects != NULL &&
            !collector_is_tuned(&self->spec) && !m->arms[i].is_out &&
            live_failure(m->run, self->name) == NULL)
            return self;
    }
    return NULL;
}

static bool count_calls(measuring *m, bool freelists, GError **error) {
    const deployment *counted = arm_to_count(m, freelists);
    if (counted == NULL || !has_time(m, m->arms[0].elapsed_s))
        return true;
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(counted->environment), PROBE_COUNT_VARIABLE, "on", true);
    g_auto(live_outcome) outcome = {0};
    if ((freelists && !deployment_add_probe(&environment, m->plan->site, error)) ||
        !live_program_run(m->plan->program, environment, &outcome, error))
        return false;
    const witnessed_process *main = outcome.run.failure == NULL ? outcome.seen.main : NULL;
    if (main == NULL || !main->told->has_ended || main->told->allocator_calls == 0) {
        results_add_warning(m->run, "The program's allocator calls could not be counted.");
        return true;
    }
    for (guint i = 0; i < m->plan->arms->len; i++) {
        const deployment *other = m->arms[i].arm;
        if (other->freelists == freelists && !collector_is_tuned(&other->spec) &&
            live_has_samples(m->run, other->name))
            results_add_sample(live_row(m->run, other->name), METRIC_CALLS, 0,
                               (double)main->told->allocator_calls);
    }
    return true;
}

/* It also fills the page cache and writes .pyc files, which would slow the arm that came first. */
static bool run_first(const live_plan *plan, live_outcome *outcome, live_survey *survey,
                      double *elapsed_s, GError **error) {
    g_autoptr(deployment) current = deployment_current(plan->site);
    g_autofree char *library = g_build_filename(plan->program->libexec, SURVEY_LIBRARY, NULL);
    g_auto(GStrv) environment = environment_preload(g_strdupv(current->environment), library);
    double start_s = seconds_now();
    if (!live_program_run(plan->program, environment, outcome, error))
        return false;
    *elapsed_s = seconds_now() - start_s;
    if (outcome->run.failure != NULL) {
        g_autofree char *fault = describe_failure(&outcome->run);
        return outcome->run.exit_status < 0
                   ? fail_run(error, "%s", fault)
                   : fail_run(error, "%s\nIf that is normal, add --exit-status %d", fault,
                              outcome->run.exit_status);
    }
    g_autofree char *missed = NULL;
    g_autofree char *fault = deployment_refute_run(current, &outcome->seen, &missed);
    if (fault == NULL) {
        live_survey_take(survey, outcome, plan->program->service != NULL);
        if (!live_arms_choose(plan->arms, plan->site, survey, plan->adds_usual_arms, error))
            return false;
        g_clear_pointer(&missed, g_free);
        fault = deployment_refute_run(plan->arms->pdata[0], &outcome->seen, &missed);
    }
    return fault == NULL || fail_input(error, "the command cannot be measured: %s", fault);
}

static void announce(const measuring *m, bool screens) {
    const live_plan *plan = m->plan;
    guint arms = count_in_play(m), named = count_named(m);
    guint finalists = screens ? MIN(arms, LIVE_MOST_FINALISTS + 1 + named) : arms;
    guint each = plan->rounds + (plan->interleaves ? rounds_alone(m, plan->rounds) : 0);
    guint first_runs = 1 + (screens ? arms * (plan->interleaves ? 2 : 1) : 0);
    guint runs = first_runs + finalists * each;
    if (screens && !plan->rounds_named && !plan->interleaves)
        runs = MIN(runs, MAX(USUAL_RUNS, first_runs + finalists * LEAST_USUAL_ROUNDS));
    runs += (arm_to_count(m, true) != NULL) + (arm_to_count(m, false) != NULL);
    g_printerr(OUR_PREFIX "it is %s; the program will run %s%u times in all\n",
               results_context(m->run, "runtime"),
               screens || isfinite(plan->deadline_s) ? "at most " : "", runs);
}

static bool conclude(measuring *m, GError **error) {
    guint failed = 0;
    review_arms(m);
    for (guint i = 0; i < m->plan->arms->len; i++) {
        const tried_arm *who = &m->arms[i];
        live_record_typical_run(m->run, who->arm->name, who->kept);
        m->untried += i > 0 && !who->is_out && m->ran_out_of_time &&
                      live_rounds(m->run, who->arm->name) < LIVE_LEAST_ROUNDS;
        failed += i > 0 && who->arm->is_named && who->arm->left_out == NULL &&
                  live_failure(m->run, who->arm->name) != NULL;
        g_array_unref(who->kept);
    }
    live_record_own_memory(m->run, m->plan, m->survey);
    json_add_number(live_program_facts(m->run), "untried_arms", m->untried);
    return failed == 0 || fail_run(error, "%u of %u arms failed", failed, m->plan->arms->len);
}

bool live_measure(const live_plan *plan, results_run *run, output_folder *out, GError **error) {
    g_printerr(OUR_PREFIX
               "warning: the program will run many times%s, and whatever it writes, sends "
               "or deletes, it will each time; Ctrl-C stops and keeps the finished runs\n",
               plan->interleaves ? ", several copies at once" : "");
    g_auto(live_outcome) first = {0};
    g_auto(live_survey) survey = {0};
    double elapsed_s;
    if (!run_first(plan, &first, &survey, &elapsed_s, error))
        return false;
    live_record_plan(run, plan, &survey);
    live_program_attach_output(plan->program, out);
    g_autofree tried_arm *arms = g_new(tried_arm, plan->arms->len);
    for (guint i = 0; i < plan->arms->len; i++) {
        const deployment *self = plan->arms->pdata[i];
        arms[i] = (tried_arm){.arm = self,
                              .is_out = self->left_out != NULL,
                              .elapsed_s = elapsed_s,
                              .kept = live_kept_runs_new()};
    }
    measuring m = {
        .plan = plan, .survey = &survey, .run = run, .arms = arms, .runs = 1, .samples = run};
    output_habit_add(&m.habit, &first.run.printed);
    bool screens = plan->adds_usual_arms && trim_usual_arms(&m);
    announce(&m, screens);
    run->complete =
        (screens ? screen_and_measure(&m, error) : run_rounds(&m, plan->rounds, error)) &&
        count_calls(&m, true, error) && count_calls(&m, false, error);
    return conclude(&m, run->complete ? error : NULL) && run->complete;
}
