/* The untimed half of a replay: decodes events into a batch of steps. */
#pragma once

#include "replay_heap.h"
#include "trace_reader.h"

/* About 50 us of work: long against a pause of the clock, and small against the cache. */
enum { REPLAY_BATCH_STEPS = 4096 };

typedef enum {
    BATCH_FULL,
    /* After these steps the program has its most live bytes. */
    BATCH_AT_PEAK,
    /* After these steps the program's clock read `clock_us`. Only when paced. */
    BATCH_AT_CLOCK,
    /* Another thread comes next. */
    BATCH_AT_SWITCH,
    /* After these steps their thread ended. */
    BATCH_AT_THREAD_END,
    /* After these steps the process was forked, and the trace goes on in the child. */
    BATCH_AT_FORK,
    BATCH_AT_END,
} replay_batch_end;

typedef struct replay_batch {
    trace_reader *reader;
    replay_values values;
    /* By slot: 1 plus the list that a block was taken from, while it is still that list's object.
     * Otherwise 0, or UINT8_MAX for a block that fills its size class and so may go on its list.
     */
    uint8_t *born_in;
    bool paced;
    /* Whether the arm has freelists=by_size. */
    bool by_size;

    /* Since the start of the trace. */
    uint64_t operations, clock_us, hashes, comparisons;

    /* Whose events the next batch holds. */
    uint32_t next_thread;
    /* That thread's first event, if it has been read. */
    bool has_event;
    trace_event event;

    replay_batch_end end;
    size_t count;
    /* An event takes up to two steps. */
    replay_step steps[REPLAY_BATCH_STEPS + 1 + REPLAY_LOOKAHEAD];
    replay_check checks[REPLAY_BATCH_STEPS];
} replay_batch;

typedef enum { BATCH_READY, BATCH_DAMAGED, BATCH_MISMATCH } replay_batch_status;

void replay_batch_rewind(replay_batch *batch);

/* `config` is the arm's. `error` is set for BATCH_DAMAGED. */
replay_batch_status replay_batch_fill(replay_batch *batch, const oc_config *config,
                                      trace_error *error);
