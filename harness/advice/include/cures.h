/* What is worth trying on a program that holds too much memory or spends too long collecting.
 * deployment.h turns each into the line to deploy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What decides whether a cure can matter. */
typedef struct cure_subject {
    bool has_pymalloc, has_threads, forks_workers;
    /* It runs, at its real pace, for long enough that an allocator's timer can go off. */
    bool outlasts_timers;
} cure_subject;

/* The names of the arms that give free memory back, the smallest change first. */
GStrv cures_for_free_memory(const cure_subject *subject);
/* Those of them that tune `backend`, but for `name`, a user's own release of it. */
GStrv cures_for_allocator(const cure_subject *subject, const char *name, const char *backend);

/* Values for gc.threshold. The lower frees dead cycles sooner, and the higher collects less. */
#define CURE_LOWER_THRESHOLD "50"
/* For cycles that live long enough for that one to promote them, and so keep them longer. */
#define CURE_MIDDLE_THRESHOLD "200"
#define CURE_HIGHER_THRESHOLD "100000"

/* Where the collector's line goes, as in "Add this line ...". */
const char *cure_line_place(bool has_several_pythons);
/* What the line for these values of gc.threshold and gc.freeze does besides, in sentences. NULL if
 * both are. Free with g_free. */
char *cure_side_effects(const char *threshold, const char *freeze);
/* For a command that times the collector's settings, and does not look at what else they do. */
#define CURE_COLLECTOR_CAVEAT                                                                      \
    "The collector's settings can let garbage pile up or skip finalisers: `objbench live` checks that, and gives the line to add."

/* A library with an allocator of its own, which no change of malloc reaches. */
typedef struct library_cure {
    /* As its users know it. */
    const char *name;
    /* NAME=value, the most thorough first. The list ends with NULL. */
    const char *switches[3];
} library_cure;

/* By the name of a shared object, without its folder. NULL if we know no switch for it. */
const library_cure *cure_for_library(const char *file_name);
