/* Gives each recorded thread a thread of its own, so that an allocator's arenas and caches behave
 * as they did. One runs at a time, as under the GIL. The others sleep: none spins or has a time
 * limit. */
#pragma once

#include "trace_format.h"

#include <pthread.h>
#include <semaphore.h>

typedef enum {
    /* The thread in `*next` goes on. */
    SHIFT_HANDS_OVER,
    /* This thread ends, and thread 0 goes on. */
    SHIFT_ENDS_THREAD,
    SHIFT_ENDS_REPLAY,
} replay_shift_end;

/* Does one thread's work until another's is due. */
typedef replay_shift_end replay_shift(void *context, uint32_t *next);

typedef struct replay_thread {
    struct replay_threads *all;
    pthread_t id;
    sem_t turn;
    bool alive;
} replay_thread;

/* Starts as all zero. */
typedef struct replay_threads {
    replay_shift *shift;
    void *context;
    bool over;
    /* An errno from starting a thread. */
    int failure;
    /* For thread 0 to wait for. */
    replay_thread *leaving;
    replay_thread each[TRACE_MAX_THREADS];
} replay_threads;

/* The caller is thread 0. Returns 0, or the errno of a thread that could not start. Threads that
 * have not ended stay, with their caches, until replay_threads_end. */
int replay_threads_run(replay_threads *self, replay_shift *shift, void *context);
void replay_threads_end(replay_threads *self);
