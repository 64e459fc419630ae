/* What the machine needs of an object model. model_objcore.c and model_cpython.c each provide it,
 * and a program links one of them. */
#pragma once

#include "instruction.h"

typedef enum {
    KIND_NONE,
    KIND_BOOL,
    KIND_INT,
    KIND_FLOAT,
    KIND_STR,
    KIND_BYTES,
    KIND_TRAP,
    /* From here on, objects have the collector's header. */
    KIND_TUPLE,
    KIND_SUBTUPLE,
    KIND_LIST,
    KIND_SET,
    KIND_FROZENSET,
    KIND_DICT,
    KIND_DICT_KEYS,
    KIND_DICT_ITEMS,
    /* From here on, they hash by address. */
    KIND_DICT_VALUES,
    KIND_TUPLE_ITERATOR,
    KIND_LIST_ITERATOR,
    KIND_SET_ITERATOR,
    KIND_KEY_ITERATOR,
    KIND_VALUE_ITERATOR,
    KIND_ITEM_ITERATOR,
    KIND_REVERSE_KEY_ITERATOR,
    KIND_REVERSE_VALUE_ITERATOR,
    KIND_REVERSE_ITEM_ITERATOR,
    KIND_COUNT,
} kind;

/* A trap is a key with a chosen hash, and this is what comparing it does. */
typedef enum { TRAP_EQUALS_ALL, TRAP_FAILS, TRAP_CLEARS, TRAP_POPS, TRAP_STORES } trap_action;

/* The cached int that TRAP_STORES puts in a dict of this length. No trap has its hash. */
static inline int stored_by_trap(size_t length) {
    return 100 + (int)(length % 100);
}

typedef struct {
    /* The name of the exception, or NULL. */
    const char *error;
    /* A new reference, or NULL. */
    void *object;
    int64_t number;
    GString *text;
} outcome;

enum { TUPLE_FREELISTS = 20 };

typedef struct {
    size_t collector_counts[3];
    /* The head of each generation's ring. */
    const void *generations[3];
    /* The lengths of the freelists. */
    size_t ints, floats, lists, tuple_iterators, list_iterators, dicts, dict_tables,
        tuples[TUPLE_FREELISTS];
} heap_state;

/* Starts with empty freelists and generations and the default thresholds, and from then on reports
 * each allocator call to the ledger. Traps act on `*victim` whenever that is a mutable set or a
 * dict. */
void model_open(uint32_t hash_seed, void *const *victim);
void model_close(void);

void model_execute(const instruction *step, outcome *result);
void model_release(void *object);
kind model_kind(const void *object);
heap_state model_heap(void);

/* Runs a collection if one is scheduled, as the interpreter does between bytecodes. */
void model_poll(void);
/* A full collection, which puts the freelists and the collector's counts in a known state. */
void model_settle(void);
