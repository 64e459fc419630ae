/* Rebuilds recorded values as objects, in runtimes of their own over a fixed arena, so that hashing
 * and comparing them adds nothing to the arm's heap or its counts. */
#pragma once

#include "trace_value.h"

#include <oc/oc.h>

/* A hash if `right` is NULL; otherwise a comparison. */
typedef struct replay_check {
    oc_object *left, *right;
    int64_t expected;
    oc_compare_op comparison;
} replay_check;

typedef struct replay_values {
    uint8_t *arena;
    size_t used;
    uint64_t hash_key[2];
    /* With the arm's hash settings. */
    oc_runtime *rt;
    /* With CPython's, when any hash of the arm's is another. Otherwise NULL. */
    oc_runtime *reference;
} replay_values;

typedef enum { CHECK_READY, CHECK_OPAQUE, CHECK_MALFORMED, CHECK_MISMATCH } replay_check_status;

/* The arena is resident from here on. */
bool replay_values_open(replay_values *values, const trace_header *header);
void replay_values_close(replay_values *values);

/* Drops every object built so far. `config` is the arm's. */
void replay_values_reset(replay_values *values, const oc_config *config);

/* Whether to run the checks and reset before preparing another. */
bool replay_values_are_full(const replay_values *values);

/* Builds the operands of a hash, set or comparison event, with just those hashes cached that were
 * in the program. With a reference runtime, also checks the hash there. */
replay_check_status replay_values_prepare(replay_values *values, const trace_event *event,
                                          replay_check *check);

/* Whether objcore gives CPython's answer. Another hash function cannot, so that only has to
 * succeed.
 */
static inline bool replay_check_holds(const replay_values *values, const replay_check *check) {
    if (check->right == NULL) {
        oc_hash hash;
        return oc_object_hash(values->rt, check->left, &hash) == OC_OK &&
               (hash == check->expected || values->reference != NULL);
    }
    bool outcome;
    return oc_object_compare(values->rt, check->left, check->right, check->comparison, &outcome) ==
               OC_OK &&
           outcome == check->expected;
}
