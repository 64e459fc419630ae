/* Replays a recorded Python program. All of the replay's own memory is mapped and faulted in by
 * `load`, before the runner takes its RSS baseline. The clock runs only while steps do. */
#include "objects.h"

#include "replay.h"
#include "replay_batch.h"
#include "replay_settings.h"
#include "replay_threads.h"
#include "support/failure.h"
#include "support/off_heap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { OPERATIONS_PER_MARK = 50000 };

typedef struct replay {
    replay_batch batch;
    replay_heap heap;
    replay_threads threads;
    size_t slots;
    /* Of this pass. */
    struct timespec start;
    uint64_t marked;
    bool failed;
    /* While it rebuilds the heap that a forked process inherited, whose peak is not the child's. */
    bool before_fork;
    /* Whether a pass has left blocks behind. */
    bool used;
} replay;

static size_t tables_bytes(const replay *self) {
    return (self->slots + 1) * (sizeof *self->heap.blocks + sizeof *self->batch.born_in);
}

static void teardown(wl_context *context) {
    replay *self = context->state;
    if (self == NULL)
        return;
    if (self->used)
        replay_heap_clear(&self->heap, self->slots);
    off_heap_unmap(self->heap.blocks, tables_bytes(self));
    replay_values_close(&self->batch.values);
    trace_reader_close(self->batch.reader);
    off_heap_unmap(self, sizeof *self);
    context->state = NULL;
}

static bool open_trace(wl_context *context, replay *self) {
    trace_error error;
    if ((self->batch.reader = trace_reader_open(context->input, true, &error)) == NULL)
        return wl_reject_input(context, "%s: %s", context->input, error.text);
    const trace_outline *outline = trace_reader_outline(self->batch.reader);
    uint64_t most_bytes = outline->peak_bytes > outline->inherited_peak_bytes
                              ? outline->peak_bytes
                              : outline->inherited_peak_bytes;
    if (most_bytes > (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE))
        return wl_reject_input(context, "%s: the program held %llu MiB, more than this machine has",
                               context->input, (unsigned long long)(most_bytes >> 20));
    self->slots = outline->slots;
    self->heap.blocks = off_heap_map(tables_bytes(self), true);
    if (self->heap.blocks == NULL || !replay_values_open(&self->batch.values, &outline->header))
        return wl_fail(context, "out of memory for the replay's tables");
    self->batch.born_in = (uint8_t *)(self->heap.blocks + self->slots + 1);
    /* One batch brings in the decoder's code, which would otherwise count as growth. A fault in it
     * comes up again in the pass. */
    oc_config config = oc_config_default();
    replay_batch_fill(&self->batch, &config, &error);
    return true;
}

static bool load(wl_context *context) {
    if (context->input == NULL)
        return wl_reject_input(context, "there is no trace to replay; give one with --trace");
    if ((context->state = off_heap_map(sizeof(replay), true)) == NULL)
        return wl_fail(context, "out of memory");
    if (open_trace(context, context->state))
        return true;
    teardown(context);
    return false;
}

static bool size_list(wl_context *context, const oc_config *config, trace_list id,
                      uint32_t *capacity) {
    *capacity = trace_lists[id].capacity;
    if ((int)id < REPLAY_FIRST_SETTING_LIST) {
        *capacity = config->freelist_capacity[replay_core_list(id)];
    } else if (context->hooks->setting != NULL) {
        const char *name = replay_setting_name(id - REPLAY_FIRST_SETTING_LIST);
        const char *value = context->hooks->setting(context, name);
        if (value != NULL && !replay_setting_parse(value, capacity))
            return wl_reject_input(context, "%s takes a capacity, not '%s'", name, value);
    }
    if (!config->freelists)
        *capacity = 0;
    return true;
}

static bool setup(wl_context *context) {
    replay *self = context->state;
    self->heap.rt = wl_runtime(context->env);
    self->heap.note_native = context->hooks->note_malloc;
    self->batch.paced = context->paced;
    for (int id = TRACE_FIRST_MODELLED_LIST; id < TRACE_LISTS; id++) {
        replay_list *list = &self->heap.lists[id];
        if (!size_list(context, &self->heap.rt->config, id, &list->capacity))
            return false;
        list->room = list->capacity;
    }
    context->operations = trace_reader_outline(self->batch.reader)->operations;
    return true;
}

static void report_counts(wl_context *context, const replay *self) {
#ifdef OC_COUNTING
    const replay_list *lists = self->heap.lists;
    for (int id = 0; id < TRACE_LISTS; id++) {
        const replay_list *list = &lists[id];
        double block_bytes = trace_lists[id].block_bytes, longest = list->longest;
        /* Sets and frozensets share a list. */
        if (id == TRACE_LIST_SET && lists[TRACE_LIST_FROZENSET].longest > longest)
            longest = lists[TRACE_LIST_FROZENSET].longest;
        bool modelled = id >= TRACE_FIRST_MODELLED_LIST;
        const oc_freelist_counters *core =
            modelled ? NULL : &self->heap.rt->freelists[replay_core_list(id)].counters;
        uint64_t requests = modelled ? list->hits + list->misses : core->hits + core->misses;
        if (requests == 0 || id == TRACE_LIST_FROZENSET)
            continue;
        const struct {
            const char *name;
            double value;
        } metrics[] = {{"peak_pinned_bytes", longest * block_bytes},
                       {"hits", (double)list->hits},
                       {"misses", (double)list->misses},
                       {"pinned_bytes", (list->capacity - list->room) * block_bytes}};
        /* The runner has the last three for objcore's own lists. */
        for (size_t i = 0; i < (modelled ? sizeof metrics / sizeof *metrics : 1); i++) {
            char name[64];
            snprintf(name, sizeof name, "freelist.%s.%s", trace_lists[id].name, metrics[i].name);
            wl_metric(context, name, metrics[i].value);
        }
    }
    for (size_t i = 0; i < OC_SIZE_LISTS; i++) {
        oc_freelist_id id = (oc_freelist_id)(OC_FREELIST_SIZE + i);
        const oc_freelist *list = &self->heap.rt->freelists[id];
        if (list->counters.hits + list->counters.misses == 0)
            continue;
        char name[64];
        snprintf(name, sizeof name, "freelist.%s.peak_pinned_bytes", oc_freelist_name(id));
        wl_metric(context, name, (double)self->heap.longest_by_size[i] * list->object_bytes);
    }
#endif
    wl_metric(context, "checked_hashes", (double)self->batch.hashes);
    wl_metric(context, "checked_comparisons", (double)self->batch.comparisons);
}

static void sleep_until(struct timespec start, uint64_t elapsed_us) {
    uint64_t ns = (uint64_t)start.tv_nsec + elapsed_us % 1000000 * 1000;
    start.tv_sec += (time_t)(elapsed_us / 1000000 + ns / 1000000000);
    start.tv_nsec = (long)(ns % 1000000000);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL) == EINTR)
        continue;
}

static bool fail_mismatch(wl_context *context, uint64_t first, uint64_t last) {
    return wl_fail(context,
                   "%s: a hash or comparison among events %llu to %llu differs between objcore and "
                   "the recorded CPython",
                   context->input, (unsigned long long)first + 1, (unsigned long long)last + 1);
}

/* The clock is stopped before and after. */
static bool run_batch(wl_context *context, replay *self) {
    replay_batch *batch = &self->batch;
    uint64_t first = batch->operations;
    trace_error error;
    replay_batch_status decoded = replay_batch_fill(batch, &self->heap.rt->config, &error);
    if (decoded == BATCH_DAMAGED)
        return wl_reject_input(context, "%s: %s", context->input, error.text);
    if (decoded == BATCH_MISMATCH)
        return fail_mismatch(context, batch->operations, batch->operations);
    wl_resume(context);
    replay_steps_status status =
        replay_heap_run(&self->heap, batch->steps, batch->count, &batch->values, batch->checks);
    wl_pause(context);
    if (status == STEPS_MISMATCH)
        return fail_mismatch(context, first, batch->operations - 1);
    return status == STEPS_DONE || wl_fail(context, "out of memory");
}

static void forget_peak_rss(void) {
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!write(file, "5", 1);
        close(file);
    }
}

static replay_shift_end run_shift(void *argument, uint32_t *next) {
    wl_context *context = argument;
    replay *self = context->state;
    replay_batch *batch = &self->batch;
    while (run_batch(context, self)) {
        if (!self->before_fork && batch->operations - self->marked >= OPERATIONS_PER_MARK) {
            self->marked = batch->operations;
            wl_mark(context, WL_PROGRESS);
        }
        switch (batch->end) {
        case BATCH_FULL:
            break;
        case BATCH_AT_PEAK:
            wl_mark(context, WL_PEAK);
            break;
        case BATCH_AT_CLOCK:
            sleep_until(self->start, batch->clock_us);
            break;
        case BATCH_AT_FORK:
            self->before_fork =
                batch->operations < trace_reader_outline(batch->reader)->inherited_operations;
            forget_peak_rss();
            break;
        case BATCH_AT_SWITCH:
            *next = batch->next_thread;
            return SHIFT_HANDS_OVER;
        case BATCH_AT_THREAD_END:
            return SHIFT_ENDS_THREAD;
        case BATCH_AT_END:
            return SHIFT_ENDS_REPLAY;
        }
    }
    self->failed = true;
    return SHIFT_ENDS_REPLAY;
}

static bool run_paused(wl_context *context, replay *self) {
    replay_batch *batch = &self->batch;
    if (self->used)
        replay_heap_clear(&self->heap, self->slots);
    self->used = true;
    self->heap.checksum = 0;
    for (replay_list *list = self->heap.lists; list < self->heap.lists + TRACE_LISTS; list++)
        list->hits = list->misses = list->longest = 0;
    memset(self->heap.longest_by_size, 0, sizeof self->heap.longest_by_size);
    replay_batch_rewind(batch);
    clock_gettime(CLOCK_MONOTONIC, &self->start);
    self->marked = 0;
    self->failed = false;
    self->before_fork = trace_reader_outline(batch->reader)->inherited_operations > 0;
    int failure = replay_threads_run(&self->threads, run_shift, context);
    if (failure != 0)
        self->failed = !wl_fail(context, "cannot start the trace's threads: %s", strerror(failure));
    if (!self->failed) {
        report_counts(context, self);
        wl_mark(context, WL_FREED);
    }
    replay_threads_end(&self->threads);
    return !self->failed;
}

static bool run(wl_context *context, uint64_t *checksum) {
    replay *self = context->state;
    wl_pause(context);
    bool succeeded = run_paused(context, self);
    *checksum = self->heap.checksum;
    wl_resume(context);
    return succeeded;
}

uint8_t *const *replay_blocks(const wl_context *context, size_t *slots) {
    const replay *self = context->state;
    *slots = self->slots;
    return self->heap.blocks;
}

const wl_workload wl_group_trace[] = {
    {.name = "trace/replay",
     .summary = "Replay of a recorded Python program; an operation is one of its events",
     .flags = WL_READS_TRACE | WL_OWN_PROCESS | WL_COLD | WL_EXPLAINS_MEMORY,
     .load = load,
     .setup = setup,
     .run = run,
     .teardown = teardown},
    {0},
};
