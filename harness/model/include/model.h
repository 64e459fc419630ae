/* One run of the suite, in memory: what was planned, on what machine, and every raw sample.
 * A run owns everything that it points to, and copies every string that it is given.
 * What was not measured is absent, never 0. Read the fields freely; add through the functions. */
#pragma once

#include "arm_spec.h"

#include <glib.h>
#include <json.h>
#include <stdbool.h>
#include <stdint.h>

/* The arm that ratios are taken against, when the run has it. */
#define RESULTS_REFERENCE_ARM "pymalloc"

typedef struct {
    unsigned round; /* Samples of different arms with the same round are a pair. */
    double value;
} results_sample;

typedef struct {
    char *metric;
    GArray *samples;  /* of results_sample, in the order added; never empty */
    bool is_withheld; /* stored, but not to be shown or judged: see results_check.h */
} results_series;

typedef struct {
    double time_ms;
    double rss_bytes;
} results_point;

typedef struct {
    char *workload;
    char *arm;
    char *checksum;      /* hexadecimal; NULL if none */
    uint64_t operations; /* per pass; 0 if unknown */
    char *error;         /* why the row failed; NULL if it did not */
    char *same_as;       /* it was not timed, as it cannot differ from this arm; else NULL */
    GPtrArray *series;   /* of results_series, in the order first added */
    GArray *timeline;    /* of results_point; may be empty */
} results_row;

/* Every string but the name may be NULL. Set them with results_set_text. */
typedef struct {
    char *name;           /* as the user wrote it: "pymalloc:freelist.int=400" */
    char *family;         /* picks the colour: "pymalloc", "jemalloc", "cpython", a user's NAME */
    char *version;        /* of the allocator or interpreter */
    char *python;         /* an interpreter's executable */
    char *build;          /* what tells that interpreter from another of its version */
    char *settings;       /* "freelist.int=400:hash_cache=off" */
    char *checksum_class; /* arms of one class must give the same checksums */
    char *missing;        /* why the arm could not run, with the remedy; NULL if it ran */
    bool freelists;       /* true unless set otherwise */
    arm_spec spec;        /* what it is: ask this, and never match the name */
} results_arm;

typedef struct {
    char *name;
    char *summary; /* one line on what it does; may be NULL */
    /* From 1. It rises when the work is redefined: figures of two revisions do not compare. */
    unsigned revision;
    bool headline; /* it counts towards the headline against CPython */
    bool threaded;
    bool replays_trace;
    /* A whole program on real CPython. An operation is one run, and memory is not growth. */
    bool is_program;
    /* It times a heap that is built again on purpose, which favours keeping freed memory. */
    bool regrows;
    char *series;   /* shared with the same work on other numbers of threads; may be NULL */
    double threads; /* its own number in that series */
    char *unboxes;  /* the workload that does the same work on objects; may be NULL */
} results_workload;

typedef struct {
    char *key;
    char *value;
} results_fact;

/* The report shows every context key, and context.h says which of them are compared. */
typedef struct {
    char *kind;            /* NULL if the file does not say; ask results_kind */
    GPtrArray *context;    /* of results_fact, in the order first set */
    GPtrArray *arms;       /* of results_arm, missing ones included */
    GPtrArray *workloads;  /* of results_workload, as planned */
    GPtrArray *rows;       /* of results_row, in the order added */
    GPtrArray *notes;      /* of char *: worth knowing */
    GPtrArray *warnings;   /* of char *: shown at the top of the report */
    json_object *sections; /* name -> any JSON, for optional sections of the report */
    bool complete;         /* false until the driver says that all it planned has been tried */
    struct results_index *index;
} results_run;

results_run *results_run_new(void);
void results_run_free(results_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_run, results_run_free)

/* Replaces a string field of an arm, workload or row with a copy of text, which may be NULL.
 * Bytes that are not UTF-8 become U+FFFD, as in every string that enters a run. */
void results_set_text(char **field, const char *text);

/* A NULL value removes the key. */
void results_set_context(results_run *run, const char *key, const char *value);
/* NULL if absent. */
const char *results_context(const results_run *run, const char *key);

/* A text that is already there is not added again. */
void results_add_note(results_run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);
void results_add_warning(results_run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes the caller's reference to value. */
void results_set_section(results_run *run, const char *name, json_object *value);
/* Borrowed; NULL if absent. */
json_object *results_section(const results_run *run, const char *name);

/* Each returns the existing entry, or appends one. A new row also adds its workload and arm. */
results_arm *results_add_arm(results_run *run, const char *name);
results_workload *results_add_workload(results_run *run, const char *name);
results_row *results_add_row(results_run *run, const char *workload, const char *arm);

/* In constant time; NULL if absent. */
results_arm *results_find_arm(const results_run *run, const char *name);
results_workload *results_find_workload(const results_run *run, const char *name);
results_row *results_find_row(const results_run *run, const char *workload, const char *arm);
/* The same, or if that row lacks the metric, the one that stands for it. */
results_row *results_standing_row(const results_run *run, const char *workload, const char *arm,
                                  const char *metric);

/* A value that is not finite was not measured, and is dropped. */
void results_add_sample(results_row *row, const char *metric, unsigned round, double value);
/* Gives `into`, which may belong to another run and have other names, whatever `from` has beyond
 * it. So a copy of a growing row can be brought up to date. */
void results_copy_row(results_row *into, const results_row *from);
void results_add_point(results_row *row, double time_ms, double rss_bytes);
/* NULL if the row is NULL, or the metric is absent or withheld. */
const results_series *results_find_series(const results_row *row, const char *metric);

/* The part of a workload's name before the first slash. Free with g_free. */
char *results_group_of(const char *workload);

static inline results_arm *results_arm_at(const results_run *run, guint index) {
    return g_ptr_array_index(run->arms, index);
}

static inline results_workload *results_workload_at(const results_run *run, guint index) {
    return g_ptr_array_index(run->workloads, index);
}

static inline results_row *results_row_at(const results_run *run, guint index) {
    return g_ptr_array_index(run->rows, index);
}

static inline results_sample results_sample_at(const results_series *series, guint index) {
    return g_array_index(series->samples, results_sample, index);
}
