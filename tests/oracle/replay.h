/* Checks objcore against a transcript of what real CPython did. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    size_t operations;
    /* Operations whose allocator calls, freelists and collector counts were compared too. */
    size_t with_heap;
    size_t errors;
    /* Episodes that differed or leaked, and faults in the transcript itself. */
    size_t mismatches;
} replay_totals;

/* Prints the first difference of each episode to stderr. */
replay_totals replay_transcript(FILE *transcript);

/* Of model_objcore.c, for all the episodes to come. False if objcore does not take it. */
bool model_apply_setting(const char *name, const char *value);
