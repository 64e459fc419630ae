/* Whoever has the turn owns all of the replay's state; the semaphores order every access to it. */
#include "replay_threads.h"

enum { STACK_BYTES = 1 << 20 };

static void await_turn(replay_thread *self) {
    while (sem_wait(&self->turn) != 0)
        continue;
}

static void *live(void *argument);

static int wake(replay_threads *all, replay_thread *thread) {
    if (!thread->alive) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        thread->all = all;
        sem_init(&thread->turn, false, 0);
        int failure = pthread_create(&thread->id, &attributes, live, thread);
        pthread_attr_destroy(&attributes);
        if (failure != 0)
            return failure;
        thread->alive = true;
    }
    sem_post(&thread->turn);
    return 0;
}

static void join(replay_thread *thread) {
    pthread_join(thread->id, NULL);
    thread->alive = false;
}

/* False if this thread has ended. */
static bool work_shift(replay_threads *all, replay_thread *self) {
    uint32_t next = 0;
    replay_shift_end end = all->shift(all->context, &next);
    if (end == SHIFT_HANDS_OVER) {
        int failure = wake(all, &all->each[next]);
        if (failure == 0)
            return true;
        all->failure = failure;
    }
    if (end == SHIFT_ENDS_THREAD)
        all->leaving = self;
    else
        all->over = true;
    sem_post(&all->each[0].turn);
    return end != SHIFT_ENDS_THREAD;
}

static void *live(void *argument) {
    replay_thread *self = argument;
    do
        await_turn(self);
    while (!self->all->over && work_shift(self->all, self));
    return NULL;
}

int replay_threads_run(replay_threads *self, replay_shift *shift, void *context) {
    replay_thread *first = &self->each[0];
    self->shift = shift;
    self->context = context;
    self->over = false;
    self->failure = 0;
    first->alive = true;
    sem_init(&first->turn, false, 0);
    while (!self->over) {
        work_shift(self, first);
        await_turn(first);
        /* An allocator takes a thread's cache back as it ends, and that comes before the next
         * event. */
        if (self->leaving != NULL)
            join(self->leaving);
        self->leaving = NULL;
    }
    return self->failure;
}

void replay_threads_end(replay_threads *self) {
    for (replay_thread *thread = self->each + 1; thread < self->each + TRACE_MAX_THREADS;
         thread++) {
        if (thread->alive) {
            sem_post(&thread->turn);
            join(thread);
        }
    }
}
