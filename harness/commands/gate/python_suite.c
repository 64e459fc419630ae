#include "python_suite.h"

#include "foreign_results.h"
#include "schedule.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TURNS "turns"
/* How soon the end of a side is noticed. */
#define POLL_S 0.01

static char *path_of(const project *sides, side_index side, const char *name) {
    g_autofree char *folder = side_output_path(sides, side, TURNS);
    return g_build_filename(folder, name, NULL);
}

bool python_suite_choose(const project *sides, side_index side, const GPtrArray *names,
                         side_command *command, GError **error) {
    g_autofree char *folder = side_output_folder(sides, side, TURNS);
    g_autofree char *wanted = path_of(sides, side, "wanted");
    side_command_set(command, "OBJBENCH_TURNS", folder);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; names != NULL && i < names->len; i++)
        g_string_append_c(g_string_append(text, names->pdata[i]), '\0');
    return names == NULL || g_file_set_contents_full(wanted, text->str, (gssize)text->len,
                                                     G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static GPtrArray *fields_of(const project *sides, side_index side, const char *name) {
    g_autofree char *path = path_of(sides, side, name), *text = NULL;
    gsize length = 0;
    g_file_get_contents(path, &text, &length, NULL);
    GPtrArray *fields = g_ptr_array_new_with_free_func(g_free);
    for (gsize at = 0; at < length; at += strlen(text + at) + 1)
        g_ptr_array_add(fields, g_strdup(text + at));
    return fields;
}

/* The mean over all turns, since a median would miss a cost that comes now and then. */
results_run *python_suite_read(const project *sides, side_index side) {
    g_autoptr(GPtrArray) fields = fields_of(sides, side, "times");
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    results_run *run = results_run_new();
    for (guint i = 0; i + 2 < fields->len; i += 3) {
        results_row *row = results_add_row(run, fields->pdata[i], FOREIGN_ARM);
        if (!g_hash_table_contains(sums, row))
            g_hash_table_insert(sums, row, g_new0(double, 2));
        double *sum = g_hash_table_lookup(sums, row);
        sum[0] += g_ascii_strtod(fields->pdata[i + 1], NULL);
        sum[1] += g_ascii_strtod(fields->pdata[i + 2], NULL);
    }
    for (guint i = 0; i < run->rows->len; i++) {
        const double *sum = g_hash_table_lookup(sums, results_row_at(run, i));
        results_add_sample(results_row_at(run, i), METRIC_TIME, 0, 1e9 * sum[0] / sum[1]);
    }
    return run;
}

char *python_suite_objection(const project *sides, side_index side, const used_files *files) {
    g_autoptr(GPtrArray) refusals = fields_of(sides, side, "refused");
    g_autoptr(GPtrArray) adapted = fields_of(sides, side, "adapted");
    const char *why = refusals->len > 0 ? refusals->pdata[0] : NULL;
    if (adapted->len == 0 && (used_files_have_suffix(files, "/pytest_benchmark/fixture.py") ||
                              used_files_have_suffix(files, "/pyperf/_manager.py")))
        why = "Python ignores PYTHONPATH, as it does under `-I` or `-E`";
    return why == NULL ? NULL
                       : g_strdup_printf("The benchmarks of %s cannot be timed in turns: %s. "
                                         "Change that, or save each side's results as JSON and "
                                         "use `objbench compare`.",
                                         side_name(side), why);
}

typedef struct {
    process_tree *tree;
    int ask, go;
    enum { RUNNING, WAITING, ENDED } state;
    /* A digest of the name of the benchmark at which it waits. */
    guint32 benchmark;
} turn_taker;

static int open_pipe(const project *sides, side_index side, const char *name) {
    g_autofree char *path = path_of(sides, side, name);
    return mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
}

static bool start(turn_taker *self, const project *sides, side_index side,
                  const side_command *command, GError **error) {
    if ((self->go = open_pipe(sides, side, "go")) < 0 ||
        (self->ask = open_pipe(sides, side, "ask")) < 0)
        return fail_run(error, "cannot make a pipe in %s: %s", sides->scratch, g_strerror(errno));
    self->tree = process_tree_start(
        &(child_request){.argv = (const char *const *)command->argv,
                         .environment = (const char *const *)command->environment,
                         .directory = command->directory,
                         .streams = &(child_streams){-1, -1, -1, -1}},
        error);
    return self->tree != NULL;
}

/* Until it asks for a turn or ends well. Counting polls leaves out any time that we are stopped. */
static bool await(turn_taker *self, double patience_s) {
    for (guint polls = 0; polls * POLL_S < patience_s && !interrupted(); polls++) {
        poll(&(struct pollfd){.fd = self->ask, .events = POLLIN}, 1, (int)(1e3 * POLL_S));
        if (read(self->ask, &self->benchmark, sizeof self->benchmark) > 0) {
            self->state = WAITING;
            return true;
        }
        int status;
        process_tree_wait(self->tree, 0);
        if (process_tree_command_ended(self->tree, &status)) {
            self->state = ENDED;
            return status == 0;
        }
    }
    return false;
}

/* A side that is done with a benchmark waits at its next until the others are done too. */
static bool choose_benchmark(const turn_taker all[SIDE_COUNT], guint32 *current) {
    const turn_taker *chosen = NULL;
    for (side_index side = 0; side < SIDE_COUNT; side++)
        if (all[side].state == WAITING && (chosen == NULL || all[side].benchmark == *current))
            chosen = &all[side];
    *current = chosen != NULL ? chosen->benchmark : 0;
    return chosen != NULL;
}

static bool hand_out_turns(turn_taker all[SIDE_COUNT], double patience_s) {
    for (side_index side = 0; side < SIDE_COUNT; side++)
        if (!await(&all[side], patience_s))
            return false;
    for (guint32 current = 0; choose_benchmark(all, &current);) {
        guint order[SIDE_COUNT];
        schedule_shuffle(order, SIDE_COUNT);
        for (guint i = 0; i < SIDE_COUNT; i++) {
            turn_taker *next = &all[order[i]];
            if (next->state == WAITING && next->benchmark == current &&
                (write(next->go, "", 1) != 1 || !await(next, patience_s)))
                return false;
        }
    }
    return true;
}

bool python_suite_run_in_turns(const project *sides, const side_command commands[SIDE_COUNT],
                               double patience_s, bool *went_well, GError **error) {
    turn_taker all[SIDE_COUNT];
    bool started = true;
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        all[side] = (turn_taker){.ask = -1, .go = -1};
        started = started && start(&all[side], sides, side, &commands[side], error);
    }
    *went_well = started && hand_out_turns(all, patience_s);
    for (side_index side = 0; side < SIDE_COUNT; side++) {
        if (all[side].tree != NULL)
            process_tree_finish(all[side].tree, NULL);
        if (all[side].ask >= 0)
            close(all[side].ask);
        if (all[side].go >= 0)
            close(all[side].go);
    }
    return started && (!interrupted() || fail_run(error, "interrupted"));
}
