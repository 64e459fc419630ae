/* Settles here whatever can be known ahead, so that the timed loop has one branch a step. */
#include "replay_batch.h"

enum { BORN_BY_SIZE = UINT8_MAX };

void replay_batch_rewind(replay_batch *batch) {
    trace_reader_rewind(batch->reader);
    batch->operations = batch->clock_us = batch->hashes = batch->comparisons = 0;
    batch->next_thread = 0;
    batch->has_event = false;
}

static inline void add(replay_batch *batch, replay_step_kind kind, trace_list list, uint32_t slot,
                       uint64_t bytes) {
    batch->steps[batch->count++] = (replay_step){kind, list, slot, bytes};
}

/* As CPython's allocators do. */
static inline uint64_t at_least_one(uint64_t bytes) {
    return bytes == 0 ? 1 : bytes;
}

static inline bool awaits_touches(const replay_batch *batch, uint64_t bytes) {
    return bytes >= TRACE_LARGE_BLOCK_BYTES &&
           trace_reader_outline(batch->reader)->header.has_touches;
}

static void add_native(replay_batch *batch, const trace_event *event) {
    bool resizes = event->kind == TRACE_RESIZE;
    unsigned call = resizes                      ? 0
                    : event->alignment_bits != 0 ? NATIVE_ALIGNED + event->alignment_bits
                    : event->zeroed              ? NATIVE_CALLOC
                                                 : NATIVE_MALLOC;
    uint64_t bytes = event->bytes < 2 ? 2 : event->bytes;
    add(batch, resizes ? STEP_NATIVE_RESIZE : STEP_NATIVE_ALLOC, call, event->slot, bytes);
    add(batch, STEP_TOUCH, 0, event->slot,
        awaits_touches(batch, bytes) ? bytes
        : resizes                    ? event->old_bytes
                                     : 0);
}

static void add_resize(replay_batch *batch, const trace_event *event) {
    if (event->domain == TRACE_NATIVE) {
        add_native(batch, event);
        return;
    }
    uint64_t bytes = at_least_one(event->bytes);
    bool by_size =
        batch->by_size && batch->born_in[event->slot] != 0 && bytes <= OC_SIZE_LIST_MOST_BYTES;
    batch->born_in[event->slot] = by_size ? BORN_BY_SIZE : 0;
    add(batch, STEP_RESIZE, by_size, event->slot, bytes);
    add(batch, STEP_RESIZE, 0, event->slot,
        awaits_touches(batch, event->bytes) ? event->bytes : at_least_one(event->old_bytes));
}

/* As in objcore: small objects, and the dict tables that have a list today. */
static inline bool is_taken_by_size(const replay_batch *batch, const trace_event *event) {
    return batch->by_size && event->bytes <= OC_SIZE_LIST_MOST_BYTES &&
           (event->domain == TRACE_OBJECT ||
            event->bytes == trace_lists[TRACE_LIST_DICT_KEYS].block_bytes);
}

static inline void add_alloc(replay_batch *batch, const trace_event *event) {
    if (event->domain == TRACE_NATIVE) {
        add_native(batch, event);
        return;
    }
    replay_step_kind kind = event->zeroed                       ? STEP_ALLOC_ZEROED
                            : event->bytes <= REPLAY_PAGE_BYTES ? STEP_ALLOC
                                                                : STEP_ALLOC_PAGES;
    if (awaits_touches(batch, event->bytes))
        kind = event->zeroed ? STEP_ALLOC_LARGE_ZEROED : STEP_ALLOC_LARGE;
    bool by_size = is_taken_by_size(batch, event);
    if (by_size)
        kind = event->zeroed ? STEP_TAKE_BY_SIZE_ZEROED : STEP_TAKE_BY_SIZE;
    batch->born_in[event->slot] = by_size ? BORN_BY_SIZE : 0;
    add(batch, kind, 0, event->slot, at_least_one(event->bytes));
}

static inline void add_take(replay_batch *batch, const trace_event *event) {
    trace_list list = event->list;
    replay_step_kind kind = list >= TRACE_FIRST_MODELLED_LIST ? STEP_POP
                            : list <= TRACE_LIST_TUPLE_20     ? STEP_NEW_TUPLE
                            : list == TRACE_LIST_INT          ? STEP_NEW_INT
                            : list == TRACE_LIST_FLOAT        ? STEP_NEW_FLOAT
                                                              : STEP_NEW_OTHER;
    if (batch->by_size && kind == STEP_POP)
        kind = STEP_TAKE_BY_SIZE;
    batch->born_in[event->slot] = list + 1;
    add(batch, kind, list, event->slot, event->bytes);
}

static inline void add_free(replay_batch *batch, const trace_event *event) {
    if (event->kind == TRACE_FREE && event->domain == TRACE_NATIVE)
        add(batch, STEP_NATIVE_FREE, 0, event->slot, 0);
    else if (batch->by_size && batch->born_in[event->slot] != 0)
        add(batch, STEP_GIVE_BY_SIZE, 0, event->slot, at_least_one(event->bytes));
    else
        add(batch, STEP_FREE, 0, event->slot, 0);
}

static inline void add_give(replay_batch *batch, const trace_event *event) {
    trace_list list = event->list;
    if (list >= TRACE_FIRST_MODELLED_LIST && !batch->by_size) {
        add(batch, STEP_PUSH, list, event->slot, 0);
        return;
    }
    if (list >= TRACE_FIRST_MODELLED_LIST || (batch->by_size && batch->born_in[event->slot] == 0)) {
        add_free(batch, event);
        return;
    }
    if (batch->born_in[event->slot] != list + 1)
        add(batch, STEP_ADOPT, list, event->slot, 0);
    add(batch, STEP_DECREF, list, event->slot, replay_object_offset(list));
}

static replay_batch_status add_check(replay_batch *batch, const trace_event *event,
                                     replay_check **check, trace_error *error) {
    switch (replay_values_prepare(&batch->values, event, *check)) {
    case CHECK_READY:
        ++*check;
        ++*(event->kind == TRACE_COMPARE ? &batch->comparisons : &batch->hashes);
        add(batch, STEP_CHECK, 0, 0, 0);
        break;
    case CHECK_OPAQUE:
        break;
    case CHECK_MALFORMED:
        trace_reader_fail(batch->reader, "holds a malformed value", error);
        return BATCH_DAMAGED;
    case CHECK_MISMATCH:
        return BATCH_MISMATCH;
    }
    return BATCH_READY;
}

/* For the kinds that are no operation. */
static void add_description(replay_batch *batch, const trace_event *event,
                            uint64_t peak_operation) {
    switch (event->kind) {
    case TRACE_TOUCH:
        add(batch, STEP_TOUCH, 0, event->slot, event->bytes);
        add(batch, STEP_TOUCH, 0, event->slot, event->old_bytes);
        /* The block that makes the peak is filled after it is made. */
        if (batch->operations == peak_operation)
            batch->end = BATCH_AT_PEAK;
        break;
    case TRACE_CLOCK:
        batch->clock_us += event->elapsed_us;
        batch->end = batch->paced ? BATCH_AT_CLOCK : BATCH_FULL;
        break;
    case TRACE_THREAD_END:
        batch->end = BATCH_AT_THREAD_END;
        batch->next_thread = 0;
        break;
    case TRACE_FORKED:
        batch->end = BATCH_AT_FORK;
        break;
    case TRACE_END:
        batch->end = BATCH_AT_END;
        break;
    default:
        break;
    }
}

static inline bool needs_its_thread(const trace_event *event) {
    return event->kind <= TRACE_COLLECT || event->kind == TRACE_THREAD_END;
}

replay_batch_status replay_batch_fill(replay_batch *batch, const oc_config *config,
                                      trace_error *error) {
    const uint64_t peak_operation = trace_reader_outline(batch->reader)->peak_operation;
    replay_check *check = batch->checks;
    trace_event *event = &batch->event;
    replay_values_reset(&batch->values, config);
    batch->by_size = config->freelists_by_size;
    batch->count = 0;
    batch->end = BATCH_FULL;
    while (batch->count < REPLAY_BATCH_STEPS && batch->end == BATCH_FULL &&
           !replay_values_are_full(&batch->values)) {
        if (!batch->has_event && !trace_read(batch->reader, event, error))
            return BATCH_DAMAGED;
        batch->has_event = event->thread != batch->next_thread && needs_its_thread(event);
        if (batch->has_event) {
            batch->next_thread = event->thread;
            batch->end = BATCH_AT_SWITCH;
            break;
        }
        switch (event->kind) {
        case TRACE_ALLOC:
            add_alloc(batch, event);
            break;
        case TRACE_TAKE:
            add_take(batch, event);
            break;
        case TRACE_RESIZE:
            add_resize(batch, event);
            break;
        case TRACE_FREE:
            add_free(batch, event);
            break;
        case TRACE_GIVE:
            add_give(batch, event);
            break;
        case TRACE_HASH:
        case TRACE_SET_ADD:
        case TRACE_SET_LOOKUP:
        case TRACE_COMPARE: {
            replay_batch_status status = add_check(batch, event, &check, error);
            if (status != BATCH_READY)
                return status;
            break;
        }
        case TRACE_COLLECT:
            if (event->generation == TRACE_GENERATIONS - 1)
                add(batch, STEP_CLEAR_LISTS, 0, 0, 0);
            break;
        default:
            add_description(batch, event, peak_operation);
            continue;
        }
        if (++batch->operations == peak_operation)
            batch->end = BATCH_AT_PEAK;
    }
    return BATCH_READY;
}
