/* The same work on each of several threads, each with a runtime of its own. Operations are summed
 * over the threads, so perfect scaling halves the time when the threads double. */
#include "fixture.h"
#include "sharing.h"

#include <pthread.h>

enum { MOST_THREADS = 128, BURST = 4096, BURSTS = 60, SHARED_TUPLES = 1024, HASHES = 400000 };

typedef struct worker {
    wl_context *context;
    bool (*work)(const wl_context *context, wl_env *env, uint64_t *sum);
    pthread_t thread;
    uint64_t checksum;
    bool succeeded;
} worker;

static size_t operations_each(const wl_context *context) {
    return context->operations / context->workload->parameter;
}

/* Bursts of pairs that each hold a two-digit int, so that the allocator takes part. */
static bool create_bursts(const wl_context *context, wl_env *env, uint64_t *checksum) {
    wl_object *alive[BURST];
    uint64_t sum = 0;
    for (size_t done = 0; done < operations_each(context); done += BURST) {
        size_t count = 0;
        for (; count < BURST; count++) {
            wl_object *number = wl_int_new(env, (int64_t)((1ul << 40) + done + count));
            alive[count] = number != NULL ? wl_tuple_pack2(env, number, wl_none(env)) : NULL;
            wl_xdecref(env, number);
            if (alive[count] == NULL)
                break;
        }
        if (count == BURST)
            sum = wl_mix(sum, (uint64_t)wl_hash(env, alive[done / BURST % BURST]));
        wl_clear_all(env, alive, count);
        if (count < BURST)
            return false;
    }
    *checksum = sum;
    return true;
}

/* Hashes private pairs of shared tuples, which reads and may fill the shared hash caches. */
static bool hash_shared(const wl_context *context, wl_env *env, uint64_t *checksum) {
    wl_object *shared = ((const wl_fixture *)context->state)->first;
    uint64_t sum = 0;
    for (size_t i = 0, count = operations_each(context); i < count; i++) {
        wl_object *pair = wl_tuple_pack2(env, wl_tuple_item(shared, i % SHARED_TUPLES),
                                         wl_tuple_item(shared, i * 7 % SHARED_TUPLES));
        if (pair == NULL)
            return false;
        sum = wl_mix(sum, (uint64_t)wl_hash(env, pair));
        wl_decref(env, pair);
    }
    *checksum = sum;
    return true;
}

static void *run_worker(void *argument) {
    worker *self = argument;
    wl_context *context = self->context;
    wl_env *env = context->hooks->open_env(context);
    if (env != NULL) {
        self->succeeded = self->work(context, env, &self->checksum);
        context->hooks->close_env(context, env);
    }
    return NULL;
}

static bool run_workers(wl_context *context, uint64_t *checksum,
                        bool (*work)(const wl_context *, wl_env *, uint64_t *)) {
    worker workers[MOST_THREADS];
    size_t wanted = context->workload->parameter, started = 0;
    for (; started < wanted; started++) {
        workers[started] = (worker){.context = context, .work = work};
        if (pthread_create(&workers[started].thread, NULL, run_worker, &workers[started]) != 0)
            break;
    }
    bool succeeded = true;
    for (size_t i = 0; i < started; i++) {
        WL_WHILE_WAITING(pthread_join(workers[i].thread, NULL));
        succeeded &= workers[i].succeeded;
        *checksum = wl_mix(*checksum, workers[i].checksum);
    }
    if (started < wanted)
        return wl_fail(context, "cannot start %zu threads", wanted);
    return succeeded || wl_call_failed(context);
}

static bool set_up_create(wl_context *context) {
    return wl_fixture_new(context, context->workload->parameter * wl_scaled(context, BURSTS) *
                                       BURST) != NULL;
}

static bool run_create(wl_context *context, uint64_t *checksum) {
    return run_workers(context, checksum, create_bursts);
}

static bool set_up_hash(wl_context *context) {
    wl_fixture *fixture =
        wl_fixture_new(context, context->workload->parameter * wl_scaled(context, HASHES));
    if (fixture == NULL || !wl_fixture_left(context, SHARED_TUPLES, wl_make_tuple, 0, 3))
        return false;
    fixture->first = wl_tuple_of(context->env, fixture->left, SHARED_TUPLES);
    return fixture->first != NULL || wl_call_failed(context);
}

/* Every pass starts with empty caches, so the threads race to fill them. */
static bool run_hash(wl_context *context, uint64_t *checksum) {
    const wl_fixture *fixture = context->state;
    for (size_t i = 0; i < SHARED_TUPLES; i++)
        wl_tuple_forget_hash(fixture->left[i]);
    wl_sharing *sharing;
    wl_pause(context);
    bool shared = wl_share(context->env, fixture->first, &sharing);
    wl_resume(context);
    if (!shared)
        return wl_call_failed(context);
    bool succeeded = run_workers(context, checksum, hash_shared);
    wl_unshare(context->env, sharing);
    return succeeded;
}

#define THREADS(kind, summary, count)                                                              \
    {                                                                                              \
        "threads/" #kind "/" #count, summary, WL_THREADED | WL_OWN_PROCESS, count, NULL,           \
            set_up_##kind, run_##kind, wl_fixture_free, .series = "threads/" #kind                 \
    }

/* The registry leaves out the counts above this machine's cores. */
#define EVERY_COUNT(kind, summary)                                                                 \
    THREADS(kind, summary, 1), THREADS(kind, summary, 2), THREADS(kind, summary, 4),               \
        THREADS(kind, summary, 6), THREADS(kind, summary, 8), THREADS(kind, summary, 12),          \
        THREADS(kind, summary, 16), THREADS(kind, summary, 24), THREADS(kind, summary, 32),        \
        THREADS(kind, summary, 48), THREADS(kind, summary, 64), THREADS(kind, summary, 128)

const wl_workload wl_group_threads[] = {
    EVERY_COUNT(create, "Bursts of pairs, on this many threads with a runtime each"),
    EVERY_COUNT(hash, "Hashes pairs of shared tuples, on this many threads"),
    {0},
};
