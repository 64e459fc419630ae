/* Runs the user's program once, with the probe inside it, and watches it from outside. */
#pragma once

#include "live_input.h"
#include "probe_report.h"

typedef struct live_program {
    /* Borrowed. */
    const char *const *argv;
    /* A run is stopped after this long. 0 waits for ever. */
    double timeout_s;
    /* Files in the scratch folder. Each run replaces what the last one wrote. */
    char *scratch, *report_path, *output_path, *errors_path;
    live_input *input;
} live_program;

typedef struct live_outcome {
    /* -1 if the program did not exit by itself. */
    int exit_status;
    /* "exited with status 1", "was killed by ...". */
    char *ending;
    /* CPU time is user plus kernel, with every subprocess that the program waited for. */
    double cpu_ns, wall_ns, minor_faults;
    probe_report probe;
    /* Of results_point: the interpreter's whole RSS. */
    GArray *timeline;
} live_outcome;

live_program *live_program_new(const char *const *argv, double timeout_s, GError **error);
void live_program_free(live_program *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live_program, live_program_free)

/* Fails only if the program cannot be started or we are interrupted. Either way nothing is left of
 * its process group, and `outcome` must be cleared. */
gboolean live_program_run(live_program *self, GStrv environment, probe_task task,
                          live_outcome *outcome, GError **error);
void live_outcome_clear(live_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_outcome, live_outcome_clear)

/* Of the latest run: the last lines of its standard error, and a digest of its standard output. */
char *live_program_last_words(const live_program *self);
char *live_program_output_digest(const live_program *self);

/* Sets the latest run's output aside, and later writes it as program.stdout and program.stderr. */
gboolean live_program_keep_output(const live_program *self, GError **error);
gboolean live_program_save_output(const live_program *self, const char *folder, GError **error);
