/* Checks objcore against a transcript of what real CPython did. */
#pragma once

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
