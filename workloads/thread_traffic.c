/* Blocks that cross between threads, all from one runtime's allocator. One that has a heap of its
 * own, as pymalloc has, serves one thread at a time, so it is used under one lock, as under the
 * GIL.
 */
#include "blocks.h"

#include <pthread.h>
#include <semaphore.h>

enum { BATCH = 4096, BATCHES = 40, ONE_LARGE_IN = 16 };
enum { WAVES = 2, WAVE_THREADS = 8, BUFFERS = 128, SURVIVOR_BYTES = 700 };

typedef struct handoff {
    wl_context *context;
    /* The producer fills one while the consumer empties the other. */
    wl_block batches[2][BATCH];
    pthread_barrier_t swap;
    pthread_mutex_t lock;
    bool needs_lock;
    uint64_t sum;
} handoff;

static void take_lock(handoff *self) {
    if (self->needs_lock)
        pthread_mutex_lock(&self->lock);
}

static void drop_lock(handoff *self) {
    if (self->needs_lock)
        pthread_mutex_unlock(&self->lock);
}

static void *consume(void *argument) {
    handoff *self = argument;
    for (size_t i = 0; i < self->context->operations / BATCH; i++) {
        pthread_barrier_wait(&self->swap);
        take_lock(self);
        self->sum = wl_blocks_drop(self->context->env, self->batches[i % 2], BATCH, self->sum);
        drop_lock(self);
    }
    return NULL;
}

static bool produce(handoff *self, wl_block *batch, wl_random *random) {
    bool fine = true;
    take_lock(self);
    for (size_t i = 0; fine && i < BATCH; i++) {
        size_t size = 16 + wl_random_below(random, i % ONE_LARGE_IN == 0 ? 4096 : 256);
        fine = wl_block_grow(self->context->env, &batch[i], size, i);
    }
    drop_lock(self);
    return fine;
}

static bool set_up_handoff(wl_context *context) {
    context->operations = wl_scaled(context, BATCHES) * BATCH;
    return (context->state = wl_scratch_new(context, 1, sizeof(handoff))) != NULL;
}

static bool run_handoff(wl_context *context, uint64_t *checksum) {
    handoff *self = context->state;
    self->context = context;
    self->sum = 0;
    self->needs_lock = wl_runtime(context->env)->allocator.ctx != NULL;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pthread_barrier_init(&self->swap, NULL, 2);
    pthread_t consumer;
    bool started = pthread_create(&consumer, NULL, consume, self) == 0, fine = true;
    wl_random random = {context->seed};
    for (size_t i = 0; started && i < context->operations / BATCH; i++) {
        fine = fine && produce(self, self->batches[i % 2], &random);
        wl_mark(context, WL_PROGRESS);
        pthread_barrier_wait(&self->swap);
    }
    if (started)
        pthread_join(consumer, NULL);
    pthread_barrier_destroy(&self->swap);
    *checksum = self->sum;
    return started ? fine || wl_fail(context, "out of memory")
                   : wl_fail(context, "cannot start a thread");
}

static void tear_down_handoff(wl_context *context) {
    wl_scratch_free(context, context->state);
}

typedef struct turnover {
    wl_context *context;
    wl_block buffers[BUFFERS], survivors[WAVES * WAVE_THREADS];
    /* The thread whose turn it is, and its two signals: its work is done, and its wave may end. */
    size_t current;
    sem_t worked, dismissed;
    wl_random random;
    uint64_t sum;
    bool fine;
} turnover;

static void await(sem_t *signal) {
    while (sem_wait(signal) != 0)
        continue;
}

/* A request in a thread pool: large buffers that soon go, and one small result that stays. */
static void *serve(void *argument) {
    turnover *self = argument;
    wl_context *context = self->context;
    size_t count = context->operations / WAVES / WAVE_THREADS;
    for (size_t i = 0; self->fine && i < count; i++) {
        size_t size = wl_scaled(context, 60000);
        self->fine = wl_block_grow(context->env, &self->buffers[i],
                                   600 + wl_random_below(&self->random, size), i);
    }
    self->fine = self->fine && wl_block_grow(context->env, &self->survivors[self->current],
                                             SURVIVOR_BYTES, self->current);
    wl_mark(context, self->current + 1 < WAVES * WAVE_THREADS ? WL_PROGRESS : WL_PEAK);
    self->sum = wl_blocks_drop(context->env, self->buffers, count, self->sum);
    sem_post(&self->worked);
    await(&self->dismissed);
    return NULL;
}

/* Its threads work one after another, which needs no lock, but all live until the wave ends. */
static bool run_wave(turnover *self) {
    pthread_t threads[WAVE_THREADS];
    size_t started = 0;
    while (started < WAVE_THREADS && pthread_create(&threads[started], NULL, serve, self) == 0) {
        await(&self->worked);
        started++;
        self->current++;
    }
    for (size_t i = 0; i < started; i++)
        sem_post(&self->dismissed);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return started == WAVE_THREADS ||
           wl_fail(self->context, "cannot start %d threads", WAVE_THREADS);
}

static bool set_up_turnover(wl_context *context) {
    turnover *self = context->state = wl_scratch_new(context, 1, sizeof(turnover));
    context->operations = WAVES * WAVE_THREADS * BUFFERS;
    return self != NULL && sem_init(&self->worked, 0, 0) == 0 &&
           sem_init(&self->dismissed, 0, 0) == 0;
}

/* The survivors stay until the next pass. */
static bool run_turnover(wl_context *context, uint64_t *checksum) {
    turnover *self = context->state;
    wl_blocks_drop(context->env, self->survivors, WAVES * WAVE_THREADS, 0);
    self->context = context;
    self->current = self->sum = 0;
    self->random = (wl_random){context->seed};
    self->fine = true;
    for (int wave = 0; wave < WAVES; wave++)
        if (!run_wave(self))
            return false;
    wl_mark(context, WL_FREED);
    *checksum = self->sum;
    return self->fine || wl_fail(context, "out of memory");
}

static void tear_down_turnover(wl_context *context) {
    turnover *self = context->state;
    if (self != NULL)
        wl_blocks_drop(context->env, self->survivors, WAVES * WAVE_THREADS, 0);
    wl_scratch_free(context, self);
}

const wl_workload wl_group_thread_traffic[] = {
    {"threads/handoff", "One thread allocates blocks, and another frees them",
     WL_THREADED | WL_OWN_PROCESS, 2, .setup = set_up_handoff, .run = run_handoff,
     .teardown = tear_down_handoff, .revision = 2},
    /* One works at a time, but on one core jemalloc would give them all one arena. */
    {"threads/turnover",
     "Threads come and go, eight at a time; each frees 4 MiB and leaves a survivor",
     WL_THREADED | WL_OWN_PROCESS | WL_COLD, 1, .setup = set_up_turnover, .run = run_turnover,
     .teardown = tear_down_turnover, .revision = 2},
    {0},
};
