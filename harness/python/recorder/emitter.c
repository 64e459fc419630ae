/* The recorder's end of the ring, with its clock and its samples of the process's memory. */
#include "emitter.h"

#include "process_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    EVENTS_PER_TICK = 512,
    CLOCK_STEP_US = 500,
    STATUS_STEP_US = 10000,
    /* Room for a value, or for a whole freelist of dict keys changing hands, several times over. */
    SLACK_RECORDS = 1024,
};

emitter_state emitter = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static uint64_t last_clock_us, last_status_us;

static uint64_t clock_us(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static uint64_t now_us(void) {
    return clock_us(CLOCK_MONOTONIC);
}

/* The ring is shared memory, which the kernel counts apart from the program's own. */
static void emit_status(bool last) {
    process_memory now = process_memory_read(last);
    uint64_t peak_bytes = now.peak_bytes;
    trace_status status = {
        .anonymous_bytes = now.anonymous_bytes,
        .file_bytes = now.file_bytes,
        .peak_rss_bytes = peak_bytes > sizeof *emitter.ring ? peak_bytes - sizeof *emitter.ring : 0,
        .cpu_us = clock_us(CLOCK_PROCESS_CPUTIME_ID),
    };
    memcpy(emit_payload(RECORD_STATUS, NULL, 0, sizeof status), &status, sizeof status);
}

static void tick(bool last) {
    uint64_t now = now_us();
    if (last || now - last_clock_us >= CLOCK_STEP_US) {
        emit(RECORD_CLOCK, NULL, 0, now - last_clock_us);
        last_clock_us = now;
    }
    if (last || now - last_status_us >= STATUS_STEP_US) {
        emit_status(last);
        last_status_us = now;
    }
    emitter_commit();
}

static void enter_segment(uint64_t number) {
    emitter.segment = &emitter.ring->segments[number % RING_SEGMENTS];
    emitter.next = emitter.segment->records;
    emitter.limit = emitter.next + RING_SEGMENT_RECORDS - SLACK_RECORDS;
    emitter.fresh_block = emitter.fresh_int = emitter.last_push = NULL;
}

static bool wait_for_vacancy(recording_ring *ring) {
    while (!ring->closed) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        if (sem_timedwait(&ring->vacant, &deadline) == 0)
            return !ring->closed;
        if (kill(ring->reader, 0) != 0 && errno == ESRCH)
            break;
    }
    return false;
}

static void hand_over_segment(void) {
    recording_ring *ring = emitter.ring;
    uint64_t began_us = now_us();
    if (!wait_for_vacancy(ring)) {
        emitter.active = false;
        return;
    }
    enter_segment(++ring->published);
    sem_post(&ring->news);
    /* Waiting for objbench is no part of the program's pace. */
    last_clock_us += now_us() - began_us;
}

void emitter_tend(void) {
    int saved_errno = errno;
    if (emitter.until_tick == 0) {
        emitter.until_tick = EVENTS_PER_TICK;
        tick(false);
    }
    if (emitter.next > emitter.limit && emitter_is_active())
        hand_over_segment();
    errno = saved_errno;
}

static void detach_forked_child(void) {
    emitter.active = false;
}

bool emitter_open(const char *path) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    recording_ring *ring =
        mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
    close(fd);
    if (ring == MAP_FAILED)
        return false;
    if (atomic_exchange(&ring->claimed, true)) {
        munmap(ring, sizeof *ring);
        return false;
    }
    madvise(ring, sizeof *ring, MADV_DONTFORK);
    pthread_atfork(NULL, NULL, detach_forked_child);
    emitter.ring = ring;
    return true;
}

void emitter_start(void) {
    enter_segment(0);
    emitter.until_tick = EVENTS_PER_TICK;
    last_clock_us = last_status_us = now_us();
    emit_status(true);
    emitter_commit();
    emitter.ring->started = true;
    sem_post(&emitter.ring->news);
    emitter.active = true;
}

void emitter_stop(trace_ending ending) {
    int saved_errno = errno;
    tick(true);
    emitter.ring->ending = ending;
    emitter.active = false;
    errno = saved_errno;
}
