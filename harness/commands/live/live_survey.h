/* What the untimed run shows of a program, which decides the arms that can matter. */
#pragma once

#include "cures.h"
#include "deployment.h"
#include "live_program.h"

/* Imports alone leave fewer dead objects than this. */
#define LIVE_MUCH_GARBAGE 5000

/* Memory that a shared object or an executable holds outside malloc. */
typedef struct mapped_memory {
    char file_name[2 * WITNESS_NAME_BYTES];
    /* Its part of the peak. With `is_unread`, a process died before it could tell. */
    double bytes;
    bool is_unread;
} mapped_memory;

typedef struct live_survey {
    /* Of the main process. */
    testimony program;
    cure_subject subject;
    /* Pythons that were started and not forked, and all those that matter. */
    guint started_pythons, working_pythons;
    double peak_bytes;
    /* The collector's shares of the CPU time; NAN if unknown. A server has none at exit. */
    double gc_running_share, gc_exit_share;
    /* The objects that collections freed before the modules were torn down. */
    double garbage_objects;
    bool finalisers_write;
    /* Of mapped_memory. */
    GArray *mapped;
} live_survey;

void live_survey_take(live_survey *self, const live_outcome *first, bool is_server);
void live_survey_clear(live_survey *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_survey, live_survey_clear)

/* Whether it is enough of the program's memory that no verdict may pass over it. */
bool live_survey_is_much(const live_survey *self, double bytes);
