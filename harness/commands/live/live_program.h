/* Runs the user's program in an arm's environment, with the witness inside it. */
#pragma once

#include "deployment_witness.h"
#include "live_input.h"
#include "publication.h"

typedef struct live_program {
    /* The command, its timeout and its good status. */
    program command;
    /* Borrowed. `service` is NULL for a program that ends by itself. */
    const program_service *service;
    const char *libexec;
    /* Whether a replay will be held against its heap. */
    bool is_predicted;
    /* These two are set by live_program_open. */
    char *scratch;
    live_input *input;
} live_program;

typedef struct live_outcome {
    program_outcome run;
    witnessed_run seen;
} live_outcome;

bool live_program_open(live_program *self, GError **error);
void live_program_clear(live_program *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_program, live_program_clear)

/* Each fails only if the program cannot be started or we are interrupted. Outcomes start zeroed,
 * must be cleared either way, and are good until the next run. */
bool live_program_run(live_program *self, GStrv environment, live_outcome *outcome, GError **error);
/* Runs `count` copies at once, in slices; see programs.h. */
bool live_program_run_sliced(live_program *self, const GStrv *environments, guint count,
                             const double *expected, double timeout_s, live_outcome *outcomes,
                             GError **error);
void live_outcome_clear(live_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_outcome, live_outcome_clear)

/* The tree's PSS. A program's end is that of its main process, which reads its own as it leaves. */
double live_outcome_end_bytes(const live_outcome *self, bool is_server);
double live_outcome_peak_bytes(const live_outcome *self, bool is_server);

/* The two streams of the latest run that was not sliced, as program.stdout and program.stderr. */
void live_program_attach_output(const live_program *self, output_folder *out);
