#include "gate_instructions.h"

#include "batches.h"
#include "escort.h"
#include "resources.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

/* Each valgrind holds a heap of its own, so memory bounds this as well as cores. */
enum { MOST_AT_ONCE = 8 };

GStrv cachegrind_words(const char *folder, bool follows_exec) {
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (valgrind == NULL)
        return NULL;
    /* valgrind expands % in this option. */
    g_autoptr(GString) out = g_string_new(folder);
    g_string_replace(out, "%", "%%", 0);
    g_string_prepend(out, "--cachegrind-out-file=");
    g_string_append(out, "/" COUNT_FILE "%p");
    /* A user's .valgrindrc or VALGRIND_OPTS must not change what is counted. */
    return g_strdupv((char *[]){valgrind, "--command-line-only=yes", "--tool=cachegrind",
                                "--cache-sim=no", "--quiet", "--vgdb=no",
                                follows_exec ? "--trace-children=yes" : "--trace-children=no",
                                out->str, NULL});
}

/* The first figure of the summary line is the instructions. */
double cachegrind_read(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NAN;
    const char *summary = g_strrstr(text, "\nsummary:");
    return summary != NULL ? g_ascii_strtod(summary + strlen("\nsummary:"), NULL) : NAN;
}

typedef struct {
    const GPtrArray *arms;
    pass_options options;
    const char *scratch;
    GArray *counts;
    GMutex lock;
} counting;

static double checkpoint(const counting *self, const pass_sample *sample, const char *metric) {
    g_autofree char *name = g_strdup_printf(COUNT_FILE "%.0f", pass_sample_metric(sample, metric));
    g_autofree char *path = g_build_filename(self->scratch, name, NULL);
    double count = cachegrind_read(self->scratch, name);
    g_unlink(path);
    return count;
}

/* valgrind prints a count even for a program that it killed, so only a finished pass is read. */
static instruction_count read_count(const counting *self, const arm *counted,
                                    const pass_sample *sample) {
    instruction_count count = {counted, sample->job, NAN, NULL};
    if (sample->error != NULL) {
        count.reason = g_strconcat("under valgrind, ", sample->error, NULL);
        return count;
    }
    double instructions = checkpoint(self, sample, "checkpoint_after_pid") -
                          checkpoint(self, sample, "checkpoint_before_pid");
    if (instructions > 0)
        count.instructions = instructions;
    else
        count.reason = g_strdup("cachegrind wrote no count");
    return count;
}

static bool count_batch(void *data, const heat *now, GError **error) {
    counting *self = data;
    const batch *work = now->contest->subject;
    const arm *counted = self->arms->pdata[now->order[0]];
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < work->job_count; i++)
        if (arm_runs(counted, work->jobs[i]))
            g_ptr_array_add(jobs, (gpointer)work->jobs[i]);
    g_autoptr(GPtrArray) samples = NULL;
    if (self->options.wrapper != NULL) {
        samples = pass_run(PASS_FIXED, counted, (const job *const *)jobs->pdata, jobs->len,
                           &self->options, error);
        if (samples == NULL)
            return false;
    }
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    for (guint i = 0; i < jobs->len; i++) {
        instruction_count count =
            samples != NULL
                ? read_count(self, counted, samples->pdata[i])
                : (instruction_count){counted, jobs->pdata[i], NAN, g_strdup(CACHEGRIND_MISSING)};
        g_array_append_val(self->counts, count);
    }
    return true;
}

static void clear_count(gpointer count) {
    g_free(((instruction_count *)count)->reason);
}

GArray *gate_count_instructions(const GPtrArray *arms, const GPtrArray *jobs,
                                const pass_options *options, const char *scratch, GError **error) {
    g_auto(GStrv) valgrind = cachegrind_words(scratch, false);
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(instruction_count));
    g_array_set_clear_func(counts, clear_count);
    counting self = {.arms = arms, .options = *options, .scratch = scratch, .counts = counts};
    self.options.wrapper = (const char *const *)valgrind;
    self.options.passes = 1;
    self.options.checkpoints = true;
    self.options.timeout_s *= CACHEGRIND_SLOWDOWN;
    /* Jobs share a process, and run side by side, just as they do when calls are counted. */
    g_autoptr(GArray) contests = batches_of(
        &(measure_plan){.arms = arms, .jobs = jobs, .kinds = PASS_COUNT, .options = *options});
    schedule order = {.contests = (contest *)contests->data,
                      .count = contests->len,
                      .lanes = MIN(resources_cores(), MOST_AT_ONCE)};
    bool finished = schedule_run(&order, &(executor){.self = &self, .run = count_batch}, error);
    g_mutex_clear(&self.lock);
    return finished ? g_steal_pointer(&counts) : NULL;
}
