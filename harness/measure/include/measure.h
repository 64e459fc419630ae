/* Measures jobs on arms under the rules of measurement, into a results model. */
#pragma once

#include "model.h"
#include "pass.h"
#include "progress.h"

typedef enum {
    /* All arms are alive at once and take short turns. Falls back to plain where they cannot. */
    TIMING_TURNS,
    /* One process after another. */
    TIMING_PLAIN,
} timing_method;

const char *timing_name(timing_method method);
/* Reads the value of --timing. NULL text changes nothing. */
bool timing_parse(const char *text, timing_method *method, GError **error);

typedef struct measure_plan {
    /* Arrays of arm and of job. The arms may come from different installations. */
    const GPtrArray *arms, *jobs;
    /* Which passes to make: a mask of pass_kind, without PASS_FIXED. */
    unsigned kinds;
    timing_method timing;
    /* Also times a twin of the reference arm, as METRIC_CONTROL_TIME in that arm's rows. */
    bool control;
    /* Timed rounds, for workloads that share a process and for those that have their own. */
    guint shared_rounds, own_rounds;
    /* The user named those rounds, so a budget adds none. */
    bool rounds_named;
    /* A program that takes long gets fewer than `own_rounds`. */
    bool shortens_long_programs;
    /* The user named the timeout, so it holds for a script of theirs too. */
    bool timeout_named;
    guint memory_rounds;
    /* The number of the first, for a call that adds rounds to those of an earlier one. */
    guint first_round;
    /* Unless 0: what is left of this time goes to more rounds where intervals are widest. */
    double budget_s;
    /* Whether workloads with their own process lose rounds past the third to keep that budget. */
    bool budget_cuts;
    /* How many cores may measure different things at once; 0 means 1. */
    guint lanes;
    pass_options options;
    /* Shows no progress. Failures are still printed. */
    bool silent;
} measure_plan;

/* Time with a control, memory and counts, with the rounds and sizes of a full or a --quick run. */
measure_plan measure_defaults(bool quick);

/* New results that describe this machine, the build, the arms and the jobs, with no samples. */
results_run *measure_describe(const measure_plan *plan);

/* Just the facts of this machine and build, for results that no plan made. With a NULL `install`,
 * just those of the machine. */
void measure_describe_machine(const installation *install, results_run *run);

/* Adds the plan's samples to `run`. A failed row or a checksum that differs is recorded in its row
 * and the rest goes on; the call then ends in an error, as it does when interrupted. Either way
 * `run` keeps every finished sample. */
bool measure_run(const measure_plan *plan, results_run *run, GError **error);

/* For an executor that runs a plan's jobs in a way of its own. */
typedef struct measure_tally {
    results_run *run;
    /* Where failures are printed; may be NULL. */
    progress *bar;
    guint failed_rows;
    bool bad_input;
} measure_tally;

/* Gives the row the sample's checksum and size. False if the sample fails the row instead. */
bool measure_accept(measure_tally *tally, results_row *row, const pass_sample *sample);
/* Fails the rows whose checksum differs from the other arms'. False if any row has failed, with an
 * error unless the run is incomplete, which has its own. */
bool measure_conclude(measure_tally *tally, const measure_plan *plan, GError **error);
