#include "gate_instructions.h"

#include "batches.h"
#include "child.h"
#include "errors.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

/* Each valgrind holds a heap of its own, so memory bounds this as well as cores. */
enum { MOST_AT_ONCE = 8, CACHEGRIND_SLOWDOWN = 10 };

typedef struct {
    const arm *arm;
    GPtrArray *jobs, *samples;
} task;

static void clear_task(gpointer data) {
    task *self = data;
    g_ptr_array_unref(self->jobs);
    g_clear_pointer(&self->samples, g_ptr_array_unref);
}

static void clear_count(gpointer count) {
    g_free(((instruction_count *)count)->reason);
}

/* The first figure of the summary line is the instructions. */
static double take_total(const char *scratch, double pid) {
    g_autofree char *path = g_strdup_printf("%s/cachegrind.%.0f", scratch, pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NAN;
    g_unlink(path);
    const char *summary = g_strrstr(text, "\nsummary:");
    return summary != NULL ? g_ascii_strtod(summary + strlen("\nsummary:"), NULL) : NAN;
}

/* valgrind prints a count even for a program that it killed, so only a finished pass is read. */
static instruction_count read_count(const arm *self, const pass_sample *sample,
                                    const char *scratch) {
    instruction_count count = {self, sample->job, NAN, NULL};
    if (sample->error != NULL) {
        count.reason = g_strconcat("under valgrind, ", sample->error, NULL);
        return count;
    }
    double instructions = take_total(scratch, pass_sample_metric(sample, "checkpoint_after_pid")) -
                          take_total(scratch, pass_sample_metric(sample, "checkpoint_before_pid"));
    if (instructions > 0)
        count.instructions = instructions;
    else
        count.reason = g_strdup("cachegrind wrote no count");
    return count;
}

static void run_task(gpointer data, gpointer options) {
    task *self = data;
    self->samples = pass_run(PASS_FIXED, self->arm, (const job *const *)self->jobs->pdata,
                             self->jobs->len, options, NULL);
}

/* Jobs share a process just as they do when calls are counted. */
static GArray *plan_tasks(const GPtrArray *arms, const GPtrArray *jobs) {
    GArray *tasks = g_array_new(false, false, sizeof(task));
    g_array_set_clear_func(tasks, clear_task);
    measure_plan plan = {.arms = arms, .jobs = jobs, .kinds = PASS_COUNT};
    g_autoptr(GArray) contests = batches_of(&plan);
    for (guint b = 0; b < contests->len; b++) {
        const batch *together = g_array_index(contests, contest, b).subject;
        for (guint a = 0; a < arms->len; a++) {
            task next = {.arm = arms->pdata[a], .jobs = g_ptr_array_new()};
            for (guint i = 0; i < together->job_count; i++)
                if (arm_runs(next.arm, together->jobs[i]))
                    g_ptr_array_add(next.jobs, (gpointer)together->jobs[i]);
            g_array_append_val(tasks, next);
        }
    }
    return tasks;
}

static void run_tasks(GArray *tasks, const char *valgrind, pass_options options,
                      const char *scratch) {
    /* valgrind expands % in this option. */
    g_autoptr(GString) out = g_string_new(scratch);
    g_string_replace(out, "%", "%%", 0);
    g_string_prepend(out, "--cachegrind-out-file=");
    g_string_append(out, "/cachegrind.%p");
    /* A user's .valgrindrc or VALGRIND_OPTS must not change what is counted. */
    options.wrapper = (const char *[]){valgrind,
                                       "--command-line-only=yes",
                                       "--tool=cachegrind",
                                       "--cache-sim=no",
                                       "--quiet",
                                       "--vgdb=no",
                                       out->str,
                                       NULL};
    options.passes = 1;
    options.checkpoints = true;
    options.timeout_s *= CACHEGRIND_SLOWDOWN;
    int threads = MIN((int)g_get_num_processors(), MOST_AT_ONCE);
    GThreadPool *pool = g_thread_pool_new(run_task, &options, threads, true, NULL);
    for (guint i = 0; i < tasks->len; i++)
        g_thread_pool_push(pool, &g_array_index(tasks, task, i), NULL);
    g_thread_pool_free(pool, false, true);
}

GArray *gate_count_instructions(const GPtrArray *arms, const GPtrArray *jobs,
                                const pass_options *options, const char *scratch, GError **error) {
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    g_autoptr(GArray) tasks = plan_tasks(arms, jobs);
    if (valgrind != NULL)
        run_tasks(tasks, valgrind, *options, scratch);
    if (interrupted()) {
        (void)fail_run(error, "interrupted");
        return NULL;
    }
    GArray *counts = g_array_new(false, false, sizeof(instruction_count));
    g_array_set_clear_func(counts, clear_count);
    for (guint t = 0; t < tasks->len; t++) {
        const task *done = &g_array_index(tasks, task, t);
        for (guint i = 0; i < done->jobs->len; i++) {
            instruction_count count =
                valgrind != NULL ? read_count(done->arm, done->samples->pdata[i], scratch)
                                 : (instruction_count){done->arm, done->jobs->pdata[i], NAN,
                                                       g_strdup("valgrind is not installed")};
            g_array_append_val(counts, count);
        }
    }
    return counts;
}
