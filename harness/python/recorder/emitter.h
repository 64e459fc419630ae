/* Appends records to the ring from any thread. Every record is written between emitter_lock and
 * emitter_unlock. Nothing here calls an allocator or changes errno. */
#pragma once

#include "recording_ring.h"

#include <pthread.h>
#include <sys/single_threaded.h>

#define RECORDER_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

typedef struct emitter_state {
    /* Once it is false again, every hook only passes its call on. */
    atomic_bool active;
    bool locked;
    unsigned until_tick;
    ring_record *next;
    /* Past this, a segment may be too full for the records of one event. */
    ring_record *limit;
    ring_segment *segment;
    /* Records that a later event may still amend. NULL once their segment is handed over. */
    ring_record *fresh_block, *fresh_int, *last_push;
    recording_ring *ring;
    pthread_mutex_t mutex;
} emitter_state;

extern __attribute__((visibility("hidden"))) emitter_state emitter;

/* Maps the ring. False if it is gone, or another process is the one being recorded. */
bool emitter_open(const char *path);
void emitter_start(void);
/* With the lock held: ends the recording. */
void emitter_stop(trace_ending ending);

/* With the lock held: reads the clock and moves to a new segment, when either is due. */
void emitter_tend(void);

static inline bool emitter_is_active(void) {
    return atomic_load_explicit(&emitter.active, memory_order_relaxed);
}

static inline void emitter_release(void) {
    if (emitter.locked) {
        emitter.locked = false;
        pthread_mutex_unlock(&emitter.mutex);
    }
}

/* False, and not locked, when the recording is over. The GIL is not enough: raw memory needs none,
 * and subinterpreters have their own. */
static inline bool emitter_lock(void) {
    if (!emitter_is_active())
        return false;
    if (!__libc_single_threaded) {
        pthread_mutex_lock(&emitter.mutex);
        emitter.locked = true;
    }
    if (emitter_is_active())
        return true;
    emitter_release();
    return false;
}

static inline void emitter_commit(void) {
    uint32_t count = (uint32_t)(emitter.next - emitter.segment->records);
    atomic_store_explicit(&emitter.segment->count, count, memory_order_release);
}

/* For an event that the next one may amend, and so must stay in this segment. */
static inline void emitter_unlock_in_place(void) {
    emitter_commit();
    emitter_release();
}

static inline void emitter_unlock(void) {
    emitter_commit();
    if (--emitter.until_tick == 0 || emitter.next > emitter.limit)
        emitter_tend();
    emitter_release();
}

static inline ring_record *emit(record_kind kind, const void *address, unsigned detail,
                                size_t bytes) {
    ring_record *record = emitter.next++;
    *record = (ring_record){
        .address = (uintptr_t)address, .kind = kind, .detail = detail, .bytes = bytes};
    return record;
}

/* Emits a record and returns the room for its payload. */
static inline void *emit_payload(record_kind kind, const void *address, unsigned detail,
                                 size_t bytes) {
    ring_record *record = emit(kind, address, detail, bytes);
    emitter.next += ring_payload_records(bytes);
    return record + 1;
}
