/* The one scheduler. It runs rounds of contests through an executor, and knows nothing of what they
 * measure. In each round a contest's arms come in a new shuffled order, so that a slow
 * stretch of the machine favours none. Every contest has its first round before any has a second,
 * so an interrupted run still has whole rows. */
#pragma once

#include "progress.h"

#include <stdbool.h>

/* Arms that do the same work and are compared round by round. */
typedef struct contest {
    /* For the progress line: "timing create/float". */
    const char *label;
    /* The executor's own. */
    void *subject;
    guint arms, rounds;
    /* A round is one heat of all its arms, and not a heat for each. */
    bool together;
    /* Its heats may run beside other such heats, on another thread and core. */
    bool may_overlap;
    /* A guess at the seconds that a round takes. The scheduler keeps it up to date. */
    double round_s;
} contest;

/* What the executor is asked to run at one go. */
typedef struct heat {
    const contest *contest;
    guint round;
    /* Numbers of arms, in shuffled order. There is one, unless the contest is `together`. */
    const guint *order;
    guint count;
    /* Which of the heats that run side by side it is, from 0, and how many those may be. */
    guint lane, lanes;
} heat;

typedef struct executor {
    void *self;
    /* Returns false, with the error, to stop the whole schedule. */
    bool (*run)(void *self, const heat *now, GError **error);
    /* Optional: whether an arm is in this round. One that has failed usually is not. */
    bool (*takes_part)(void *self, const contest *which, guint who, guint round);
    /* Optional: called once `rounds_done` rounds are over. It may change the contests' `rounds`. */
    void (*review)(void *self, contest *contests, guint count, guint rounds_done);
} executor;

typedef struct schedule {
    contest *contests;
    guint count;
    /* How many heats may run side by side. 0 means 1. */
    guint lanes;
    /* May be NULL. */
    progress *bar;
} schedule;

/* Catches interrupts. Fails if the executor did, or with "interrupted". */
bool schedule_run(const schedule *plan, const executor *through, GError **error);

/* The seconds that the rounds from `rounds_done` on should take. */
double schedule_time_left(const schedule *plan, guint rounds_done);

/* Fills `order` with the numbers below `count`, shuffled. */
void schedule_shuffle(guint *order, guint count);
