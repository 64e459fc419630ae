/* Carries the recording over a fork, counts the processes that it does not reach, and closes it
 * when the process leaves without shutting Python down. */
#include "hooks.h"
#include "residency.h"

#include <unistd.h>

/* The child of a vfork shares our memory, and only this tells it from us. */
static pid_t own_pid;
static bool is_missed_fork;
static RECORDER_THREAD_LOCAL bool holds_lock_for_fork;

static void before_fork(void) {
    inside_allocator = true;
    holds_lock_for_fork = emitter_lock();
    if (holds_lock_for_fork)
        emitter_prepare_fork();
    residency_lock_mappings();
}

static void in_parent(void) {
    residency_unlock_mappings();
    if (holds_lock_for_fork)
        emitter_release();
    inside_allocator = false;
}

static void in_child(void) {
    int saved_errno = errno;
    residency_unlock_mappings();
    own_pid = getpid();
    is_missed_fork = !emitter_continue_in_child();
    emitter.hub->missed_forks += is_missed_fork;
    inside_allocator = false;
    errno = saved_errno;
}

/* A fork that goes on to exec is counted as the program that it becomes. */
static void count_program(bool replaces, int step) {
    bool in_place = replaces && getpid() == own_pid;
    if (in_place && is_missed_fork)
        emitter.hub->missed_forks -= step;
    if (!in_place || is_missed_fork || emitter.hub->follow)
        emitter.hub->programs += step;
}

static void starting(const char *path, char *const *argv, bool replaces) {
    recording_hub *hub = emitter.hub;
    const char *slash = strrchr(path, '/');
    if (hub->programs == 0)
        strncpy(hub->first_program, slash != NULL ? slash + 1 : path,
                sizeof hub->first_program - 1);
    for (; argv != NULL && *argv != NULL; argv++)
        if (strstr(*argv, "multiprocessing.forkserver") != NULL)
            hub->started_fork_server = true;
    count_program(replaces, 1);
    if (replaces && getpid() == own_pid && emitter_lock_or_give_up()) {
        emitter_prepare_end(TRACE_ENDED_BY_EXEC);
        emitter_unlock();
    }
}

static void start_failed(bool replaces) {
    int saved_errno = errno;
    count_program(replaces, -1);
    if (replaces && getpid() == own_pid && emitter_is_active() && !emitter.leaving)
        emitter.ring->ending = TRACE_ENDED_BY_SIGNAL;
    errno = saved_errno;
}

/* For a forked worker, os._exit is the usual end. */
static void exiting(void) {
    if (getpid() != own_pid || !emitter_lock_or_give_up())
        return;
    emitter_stop(emitter.ring->forked ? TRACE_ENDED_NORMALLY : TRACE_ENDED_ABRUPTLY);
    emitter_release();
}

static void exiting_with(int status, void *unused) {
    (void)unused;
    if (emitter.ring != NULL && getpid() == own_pid)
        emitter.ring->failed = status != 0;
    exiting();
}

void process_hooks_install(interpose_observer *observer) {
    own_pid = getpid();
    pthread_atfork(before_fork, in_parent, in_child);
    on_exit(exiting_with, NULL);
    observer->starting = starting;
    observer->start_failed = start_failed;
    observer->exiting = exiting;
}
