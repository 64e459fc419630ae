#include "batches.h"

#include "budget.h"
#include "program_runs.h"
#include "resources.h"
#include "script.h"

#include <math.h>

/* Enough to pay for a process, and few enough that a group does not ride on one process's luck. */
enum { SHARED_TIMED_JOBS = 16 };
enum { SMALL_INPUT_BYTES = 2 << 20 };
#define ROOMY_BYTES 4e9
/* What the rounds of one program may take, unless the least number of them takes longer. */
#define PROGRAM_S 120.0

static bool may_share(pass_kind kind, const job *first, const job *next, guint so_far) {
    return (kind == PASS_COUNT || (kind == PASS_TIME && so_far < SHARED_TIMED_JOBS)) &&
           !first->workload->own_process && !next->workload->own_process &&
           g_strcmp0(first->input, next->input) == 0;
}

/* Threads, a paced replay and unpaired clocks need the machine; a large input or a user's script
 * may need its memory.
 */
static bool may_overlap(const measure_plan *plan, pass_kind kind, bool in_turns, const job *work) {
    bool minds_neighbours = kind == PASS_LATENCY || (kind == PASS_TIME && !in_turns);
    return !minds_neighbours && (work->script == NULL || !work->script->is_users) &&
           !work->workload->threaded && !plan->options.paced && plan->options.scale <= 1 &&
           job_input_bytes(work) <= SMALL_INPUT_BYTES;
}

static guint rounds_of(const measure_plan *plan, pass_kind kind, const job *work) {
    const workload_info *workload = work->workload;
    if (kind == PASS_TIME && workload->is_program && plan->shortens_long_programs)
        return (guint)fmin(
            plan->own_rounds,
            fmax(BUDGET_LEAST_ROUNDS, PROGRAM_S / program_seconds(work) / plan->arms->len));
    if (kind == PASS_TIME)
        return workload->own_process ? plan->own_rounds : plan->shared_rounds;
    return kind == PASS_MEMORY ? plan->memory_rounds : 1;
}

static void add_contests(GArray *contests, const measure_plan *plan, pass_kind kind) {
    const job *const *jobs = (const job *const *)plan->jobs->pdata;
    bool in_turns = kind == PASS_TIME && plan->timing == TIMING_TURNS;
    bool roomy = resources_free_memory() > ROOMY_BYTES;
    const char *doing = kind == PASS_TIME    ? "timing"
                        : kind == PASS_COUNT ? "counting"
                                             : "memory of";
    for (guint at = 0, count; at < plan->jobs->len; at += count) {
        for (count = 1; at + count < plan->jobs->len; count++)
            if (!may_share(kind, jobs[at], jobs[at + count], count))
                break;
        const workload_info *workload = jobs[at]->workload;
        if (((kind & (PASS_BREAKDOWN | PASS_LATENCY)) && !workload->explains_memory) ||
            (kind == PASS_COUNT && workload->is_program))
            continue;
        batch work = {kind, jobs + at, count, g_strconcat(doing, " ", jobs[at]->name, NULL)};
        double scale = workload->reads_trace ? 1 : plan->options.scale;
        double each_s = workload->is_program    ? program_seconds(jobs[at])
                        : workload->own_process ? 0.005 + 0.1 * scale
                                                : 0.008;
        contest made = {.label = work.label,
                        .subject = g_memdup2(&work, sizeof work),
                        .arms = plan->arms->len + (kind == PASS_TIME && plan->control),
                        .rounds = rounds_of(plan, kind, jobs[at]),
                        .together = in_turns,
                        .may_overlap = roomy && may_overlap(plan, kind, in_turns, jobs[at]),
                        .round_s = each_s * count * plan->arms->len};
        g_array_append_val(contests, made);
    }
}

static void clear_contest(gpointer data) {
    batch *work = ((contest *)data)->subject;
    g_free(work->label);
    g_free(work);
}

GArray *batches_of(const measure_plan *plan) {
    GArray *contests = g_array_new(FALSE, FALSE, sizeof(contest));
    g_array_set_clear_func(contests, clear_contest);
    for (pass_kind kind = PASS_TIME; kind < PASS_FIXED; kind <<= 1)
        if (plan->kinds & kind)
            add_contests(contests, plan, kind);
    return contests;
}
