/* The recorder's end of the ring, with its clock, its threads and its samples of the process's
 * memory. */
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
    /* Few enough that a program which seldom allocates still has a clock. */
    EVENTS_PER_TICK = 64,
    CLOCK_STEP_US = 500,
    STATUS_STEP_US = 10000,
    /* Room for a value, two lines, the growth of large blocks, and a whole freelist of dict keys
       changing hands. */
    SLACK_RECORDS = 2048,
    NO_RING = -1,
};

emitter_state emitter = {.mutex = PTHREAD_MUTEX_INITIALIZER};

RECORDER_THREAD_LOCAL unsigned emitter_thread;
RECORDER_THREAD_LOCAL bool inside_allocator;

static char shared_path[64];
static int ring_number, child_ring_number;
static uint64_t last_clock_us, last_status_us;
/* A forked process's trace begins with its parent's history, and so does its CPU time. */
static uint64_t inherited_cpu_us, cpu_at_fork_us;

static pthread_key_t thread_end_key;
static bool thread_numbers_taken[TRACE_MAX_THREADS] = {true};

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
    uint64_t ours = now.file_bytes + sizeof *emitter.ring;
    trace_status status = {
        /* What the program maps as shared and anonymous counts too. */
        .anonymous_bytes = now.resident_bytes > ours + now.anonymous_bytes
                               ? now.resident_bytes - ours
                               : now.anonymous_bytes,
        .file_bytes = now.file_bytes,
        .peak_rss_bytes = peak_bytes > sizeof *emitter.ring ? peak_bytes - sizeof *emitter.ring : 0,
        .cpu_us = inherited_cpu_us + clock_us(CLOCK_PROCESS_CPUTIME_ID),
    };
    emitter.on_status(&status, last);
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
        if (kill(emitter.hub->reader, 0) != 0 && errno == ESRCH)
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
    sem_post(&emitter.hub->news);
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

/* Threads past the limit count as the first, and so does what one does after its end. */
void emitter_switch_thread(void) {
    if (emitter_thread == 0) {
        unsigned number = 1;
        while (number < TRACE_MAX_THREADS && thread_numbers_taken[number])
            number++;
        number %= TRACE_MAX_THREADS;
        thread_numbers_taken[number] = true;
        emitter_thread = number + 1;
        bool was_inside = inside_allocator;
        inside_allocator = true;
        pthread_setspecific(thread_end_key, &emitter);
        inside_allocator = was_inside;
    }
    emitter.thread = emitter_thread;
    emit(RECORD_THREAD, NULL, 0, emitter_thread - 1);
}

static void end_thread(void *unused) {
    (void)unused;
    if (emitter_thread == 1 || !emitter_lock())
        return;
    emit(RECORD_THREAD_END, NULL, 0, 0);
    thread_numbers_taken[emitter_thread - 1] = false;
    emitter.thread = emitter_thread = 1;
    emitter_unlock();
}

bool emitter_lock_or_give_up(void) {
    if (!emitter_is_active())
        return false;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_mutex_timedlock(&emitter.mutex, &deadline) != 0)
        return false;
    emitter.locked = true;
    if (emitter_is_active())
        return true;
    emitter_release();
    return false;
}

static void *map_shared(size_t offset, size_t bytes, int flags) {
    int fd = open(shared_path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | flags, fd, (off_t)offset);
    close(fd);
    return memory == MAP_FAILED ? NULL : memory;
}

static int take_ring(void) {
    recording_hub *hub = emitter.hub;
    for (int number = 0; number < (hub->follow ? HUB_MAX_RINGS : 1); number++) {
        uint8_t vacant = RING_VACANT;
        if (atomic_compare_exchange_strong(&hub->states[number], &vacant, RING_TAKEN))
            return number;
    }
    return NO_RING;
}

static void describe_command(recording_ring *ring) {
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    (void)!read(fd, ring->command, sizeof ring->command - 1);
    close(fd);
}

/* The whole ring is resident from here on, so that it can be taken off the peak. */
static bool enter_ring(int number) {
    recording_ring *ring = emitter.ring =
        number == NO_RING
            ? NULL
            : map_shared(hub_ring_offset((unsigned)number), sizeof *ring, MAP_POPULATE);
    if (ring == NULL)
        return false;
    ring_number = number;
    madvise(ring, sizeof *ring, MADV_DONTFORK);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&ring->alive, &attributes);
    pthread_mutex_lock(&ring->alive);
    sem_init(&ring->vacant, true, RING_SEGMENTS - 1);
    ring->pid = getpid();
    ring->ending = TRACE_ENDED_BY_SIGNAL;
    describe_command(ring);
    return true;
}

bool emitter_open(const char *path) {
    strncpy(shared_path, path, sizeof shared_path - 1);
    if ((emitter.hub = map_shared(0, sizeof *emitter.hub, 0)) == NULL)
        return false;
    if (!enter_ring(take_ring())) {
        emitter.hub->missed_pythons++;
        return false;
    }
    emitter.thread = emitter_thread = 1;
    pthread_key_create(&thread_end_key, end_thread);
    return true;
}

void emitter_start(void) {
    enter_segment(0);
    emitter.until_tick = EVENTS_PER_TICK;
    last_clock_us = last_status_us = now_us();
    emit_status(true);
    emitter_commit();
    emitter.hub->states[ring_number] = RING_STARTED;
    sem_post(&emitter.hub->news);
    emitter.active = true;
}

void emitter_prepare_end(trace_ending ending) {
    if (emitter.leaving)
        return;
    int saved_errno = errno;
    tick(true);
    emitter.ring->ending = ending;
    errno = saved_errno;
}

void emitter_leave(int gc_threshold) {
    emitter_prepare_end(TRACE_ENDED_NORMALLY);
    emit(RECORD_LEAVING, NULL, 0, (size_t)gc_threshold);
    emitter_commit();
    emitter.leaving = true;
}

void emitter_stop(trace_ending ending) {
    emitter_prepare_end(ending);
    emitter.active = false;
}

void emitter_prepare_fork(void) {
    child_ring_number =
        emitter.hub->follow && !emitter.ring->closed && !emitter.leaving ? take_ring() : NO_RING;
    if (child_ring_number == NO_RING)
        return;
    tick(true);
    cpu_at_fork_us = inherited_cpu_us + clock_us(CLOCK_PROCESS_CPUTIME_ID);
    emit(RECORD_FORK, NULL, 0, (size_t)child_ring_number);
    emitter_commit();
    /* objbench can read nothing of the child's before it has read this. */
    hand_over_segment();
}

bool emitter_continue_in_child(void) {
    bool was_active = atomic_exchange(&emitter.active, false);
    emitter_release();
    if (!enter_ring(was_active ? child_ring_number : NO_RING))
        return false;
    emitter.ring->program_began = true;
    emitter.ring->forked = true;
    inherited_cpu_us = cpu_at_fork_us;
    memset(thread_numbers_taken, 0, sizeof thread_numbers_taken);
    thread_numbers_taken[0] = thread_numbers_taken[emitter_thread - 1] = true;
    emitter_start();
    return true;
}
