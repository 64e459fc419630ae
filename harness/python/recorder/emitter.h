/* Appends records to this process's ring from any thread. Every record is written between
 * emitter_lock and emitter_unlock. Nothing here changes errno. */
#pragma once

#include "recording_ring.h"

#include <sys/single_threaded.h>

#define RECORDER_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

typedef struct emitter_state {
    /* Once it is false again, every hook only passes its call on. */
    atomic_bool active;
    bool locked;
    /* The program has ended, and the recording waits for the collection at exit. */
    bool leaving;
    unsigned until_tick;
    ring_record *next;
    /* Past this, a segment may be too full for the records of one event. */
    ring_record *limit;
    ring_segment *segment;
    /* Records that a later event may still amend. NULL once their segment is handed over. */
    ring_record *fresh_block, *fresh_int, *last_push;
    /* The emitter_thread of the last record. */
    unsigned thread;
    /* NULL in a fork that is not followed. */
    recording_ring *ring;
    recording_hub *hub;
    pthread_mutex_t mutex;
    /* Adds to each status, with the lock held. It may emit records. */
    void (*on_status)(trace_status *status, bool last);
} emitter_state;

#pragma GCC visibility push(hidden)

extern emitter_state emitter;
/* This thread's number plus 1, or 0 before its first record. */
extern RECORDER_THREAD_LOCAL unsigned emitter_thread;
/* Set while an allocator runs for a call that is recorded, or the recorder calls the C library.
 * What is allocated or mapped meanwhile is none of the program's calls. */
extern RECORDER_THREAD_LOCAL bool inside_allocator;

/* Maps the hub and takes a ring. False if objbench is gone, or has none for this process. */
bool emitter_open(const char *path);
void emitter_start(void);
/* With the lock held: writes the clock and the status, as they are if the process ends now. */
void emitter_prepare_end(trace_ending ending);
/* With the lock held: ends the recording, but for the blocks that the next collection frees. */
void emitter_leave(int gc_threshold);
/* With the lock held: ends the recording. */
void emitter_stop(trace_ending ending);

/* With the lock held, before a fork: takes a ring for the child, if forks are followed. */
void emitter_prepare_fork(void);
/* In the child, in place of emitter_release. False if it goes unrecorded. */
bool emitter_continue_in_child(void);

/* With the lock held: reads the clock and moves to a new segment, when either is due. */
void emitter_tend(void);
void emitter_switch_thread(void);
/* emitter_lock for calls that a signal handler may make, while its own thread has the lock. */
bool emitter_lock_or_give_up(void);

#pragma GCC visibility pop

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
    if (__libc_single_threaded)
        return true;
    pthread_mutex_lock(&emitter.mutex);
    emitter.locked = true;
    if (!emitter_is_active()) {
        emitter_release();
        return false;
    }
    if (emitter.thread != emitter_thread)
        emitter_switch_thread();
    return true;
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

/* After an event that can change the RSS much, however few others there are. */
static inline void emitter_tick_soon(void) {
    emitter.until_tick = 1;
}

/* `line` and `type` are entries of the recorder's tables. */
static inline ring_record *emit_at(unsigned line, record_kind kind, const void *address,
                                   unsigned detail, unsigned type, size_t bytes) {
    ring_record *record = emitter.next++;
    *record = (ring_record){.address = (uintptr_t)address,
                            .line = line,
                            .kind = kind,
                            .detail = detail,
                            .type = type,
                            .bytes = bytes};
    return record;
}

static inline ring_record *emit(record_kind kind, const void *address, unsigned detail,
                                size_t bytes) {
    return emit_at(0, kind, address, detail, 0, bytes);
}

/* Emits a record and returns the room for its payload. */
static inline void *emit_payload(record_kind kind, const void *address, unsigned detail,
                                 size_t bytes) {
    ring_record *record = emit(kind, address, detail, bytes);
    emitter.next += ring_payload_records(bytes);
    return record + 1;
}
