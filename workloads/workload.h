/* What a workload is, and what it may ask of the runner. Nothing here depends on the binding. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The objects' home: a runtime of our core, or the real interpreter. objects.h defines it. */
typedef struct wl_env wl_env;
typedef struct wl_context wl_context;

typedef enum {
    /* Its heap matters, so it never shares a process. */
    WL_OWN_PROCESS = 1 << 0,
    /* One timed pass per process and no warm-up, like the program that it stands for. */
    WL_COLD = 1 << 1,
    /* Starts threads, `parameter` of them at once. It has all cores, and is timed by the wall
       clock. */
    WL_THREADED = 1 << 2,
    /* Reads the keys file in `input`. */
    WL_READS_KEYS = 1 << 3,
    /* Reads the trace in `input`. */
    WL_READS_TRACE = 1 << 4,
    /* Checks the harness itself, and runs only when a glob names its group. */
    WL_HIDDEN = 1 << 5,
    /* Marks its peak, so the runner can say where the memory is and time single calls. */
    WL_EXPLAINS_MEMORY = 1 << 6,
    /* It runs the collector, and says when through wl_collecting. */
    WL_COLLECTS = 1 << 7,
    /* It times a heap's later lives on purpose, and so speaks of no ordinary program. */
    WL_REGROWS = 1 << 8,
    /* It stays out of the headline against CPython, which has no such call or does other work.
     * So does a workload that is threaded, hidden or a replay. */
    WL_NO_HEADLINE = 1 << 10,
    /* What it is about, for releases of CPython that lack this or do it otherwise. */
    WL_NEEDS_TUPLE_HASH_CACHE = 1 << 12,
    WL_NEEDS_COLLECTOR = 1 << 13,
} wl_flag;

typedef enum {
    /* A point on the RSS timeline. Give one every few ten thousand operations. */
    WL_PROGRESS,
    /* The most objects are alive now. The last such mark of a pass counts. */
    WL_PEAK,
    /* All that will be freed is freed; survivors remain. At most once, as a pass ends. Without
     * it, the runner takes the moment after teardown. */
    WL_FREED,
} wl_moment;

typedef struct wl_workload {
    const char *name;
    const char *summary;
    unsigned flags;
    /* Tells apart workloads that share their functions: a length, a count, a thread count. */
    size_t parameter;
    /* Optional. Runs before the RSS baseline is taken. Input must stay out of the arm's heap. */
    bool (*load)(wl_context *context);
    /* Untimed. Sets `operations`, and `state` if it needs one. */
    bool (*setup)(wl_context *context);
    /* One pass of `operations` operations. Every pass gives the same checksum, on every arm. */
    bool (*run)(wl_context *context, uint64_t *checksum);
    /* Optional. Releases everything, also after a setup or a pass that failed. */
    void (*teardown)(wl_context *context);
    /* Optional. The name that it shares with the same work on other numbers of threads. */
    const char *series;
    /* Optional. The workload that does the same work on objects. */
    const char *unboxes;
    /* Raise it whenever the work changes, so that no stored figure is judged against the new ones.
     * Left out, it is 1. */
    unsigned revision;
} wl_workload;

/* What the runner does when a workload calls on it. Any function may be NULL. */
typedef struct wl_hooks {
    void (*pause)(wl_context *context);
    void (*resume)(wl_context *context);
    void (*mark)(wl_context *context, wl_moment moment);
    /* Adds a number to this sample's metrics, untimed. */
    void (*metric)(wl_context *context, const char *name, double value);
    /* Each thread of a threaded workload opens and closes its own environment. NULL on failure. */
    wl_env *(*open_env)(wl_context *context);
    void (*close_env)(wl_context *context, wl_env *env);
    /* Told of a block taken straight from malloc after it is made, and with 0 bytes before it goes.
     */
    void (*note_malloc)(void *block, size_t bytes);
    /* The value of one of the arm's settings, or NULL if it was left at its default. */
    const char *(*setting)(wl_context *context, const char *name);
    void (*collecting)(wl_context *context, bool begins);
} wl_hooks;

struct wl_context {
    /* Set by the runner. */
    wl_env *env;
    const wl_workload *workload;
    const wl_hooks *hooks;
    void *runner;
    /* Multiplies the sizes of large workloads: 1 by default, 0.05 for --quick. Never cuts input. */
    double scale;
    uint64_t seed;
    /* Counts the passes, up to the arm's `input_cycle`. See support/order.h. */
    uint64_t pass;
    const char *input;
    /* Replay a trace at the pace of its timestamps. */
    bool paced;

    /* Set by the workload. */
    void *state;
    uint64_t operations;
    /* Resident bytes of the workload's own arrays, mapped outside the arm's heap since setup. */
    size_t scratch_bytes;
    /* Why a call returned false, and whether the user's input is to blame. */
    char error[512];
    bool bad_input;
};

/* Stops and restarts the clock, at about 1 us a pair: keep it to once per 50 us of work. */
static inline void wl_pause(wl_context *context) {
    if (context->hooks->pause != NULL)
        context->hooks->pause(context);
}

static inline void wl_resume(wl_context *context) {
    if (context->hooks->resume != NULL)
        context->hooks->resume(context);
}

static inline void wl_mark(wl_context *context, wl_moment moment) {
    if (context->hooks->mark != NULL)
        context->hooks->mark(context, moment);
}

static inline void wl_collecting(wl_context *context, bool begins) {
    if (context->hooks->collecting != NULL)
        context->hooks->collecting(context, begins);
}

static inline void wl_metric(wl_context *context, const char *name, double value) {
    if (context->hooks->metric != NULL)
        context->hooks->metric(context, name, value);
}

/* The workloads built into this runner, in the order of the report. NULL past the last. */
const wl_workload *wl_workload_at(size_t index);
/* How the workload means something else in this runner than on our core; NULL if it does not. */
const char *wl_workload_difference(const wl_workload *workload);
