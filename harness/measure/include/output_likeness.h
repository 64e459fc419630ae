/* Did a run do the same work as the usual ones, by what it printed? What varies among the usual
 * runs, such as a timestamp, is ordinary, and so is a small change. No text is kept. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { SKETCH_WORDS = 128, HABIT_RUNS = 3 };
/* Of a longer stream, only the end is read. */
#define SKETCH_BYTES (1 << 20)

/* What one run printed. Zeroed, it is nothing. */
typedef struct output_sketch {
    guint64 bytes, digest;
    /* The lowest hashes of its distinct words, ascending, which are a fair sample of them. */
    guint32 words[SKETCH_WORDS];
    guint word_count;
    /* A bit for each word such as "error" that it holds. */
    guint complaints;
} output_sketch;

/* Adds one of the run's streams. The file is a regular one, and its position is left alone. */
void output_sketch_add_file(output_sketch *self, int file);
void output_sketch_add_text(output_sketch *self, const char *text, size_t length);

/* What the usual runs print: those of the baseline, alone. Zeroed, it knows none. Two runs tell
 * what varies; with one, every word that holds a digit is taken to. */
typedef struct output_habit {
    output_sketch runs[HABIT_RUNS];
    guint count;
} output_habit;

void output_habit_add(output_habit *self, const output_sketch *usual);
/* Whether two or more runs were seen, and those that are kept printed the same bytes. */
bool output_habit_is_exact(const output_habit *self);

typedef enum {
    /* The bytes of a usual run. */
    OUTPUT_SAME,
    OUTPUT_ALIKE,
    /* It lacks half of what they always print, or most of their length, or it newly complains. */
    OUTPUT_OTHER,
} output_likeness;

/* OUTPUT_ALIKE if no usual run is known. */
output_likeness output_compare(const output_habit *usual, const output_sketch *run);

/* Whether the run printed something else and did almost nothing. `cost_ratio` is its CPU time over
 * that of a usual run. Such a run is no evidence of a gain. */
bool output_shows_work_undone(const output_habit *usual, const output_sketch *run,
                              double cost_ratio);
