/* Follows RSS through one pass, as growth over the process just before the workload's set-up. */
#include "clock.h"
#include "collector_clock.h"
#include "host.h"
#include "memory_usage.h"
#include "passes.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct watch {
    memory_usage start;
    double start_ms, paused_at_ms;
    /* Growth: the latest and the highest that we read, and the highest that the kernel saw. */
    double latest_bytes, peak_bytes, kernel_peak_bytes, slack_bytes;
    /* The highest exact reading, which alone shows huge pages. */
    memory_usage fullest;
    collector_clock collector;
    /* One timeline point stands for `stride` readings, of which the last has seen `merged`. */
    size_t stride, merged;
    bool marked_progress, marked_peak, freed, unreadable;
} watch;

static timeline_point higher(timeline_point a, timeline_point b) {
    return b.rss_bytes >= a.rss_bytes ? b : a;
}

/* Thinning keeps the higher of two readings, so the peak survives it. */
static void add_point(sample *self, timeline_point point, bool mergeable) {
    watch *w = self->context.runner;
    if (mergeable && w->merged > 0 && w->merged < w->stride) {
        self->timeline[self->point_count - 1] =
            higher(self->timeline[self->point_count - 1], point);
        w->merged++;
        return;
    }
    if (self->point_count == MAX_TIMELINE_POINTS) {
        /* The first point is the origin and stays. */
        for (size_t i = 1; i < MAX_TIMELINE_POINTS / 2; i++)
            self->timeline[i] = higher(self->timeline[2 * i], self->timeline[2 * i + 1]);
        self->point_count /= 2;
        w->stride *= 2;
    }
    self->timeline[self->point_count++] = point;
    w->merged = mergeable;
}

static double read_growth(watch *w, bool exactly) {
    memory_usage now = w->start;
    w->unreadable |= !(exactly ? memory_usage_read(&now) : memory_usage_estimate(&now));
    w->latest_bytes = now.rss_bytes - w->start.rss_bytes;
    if (w->latest_bytes > w->peak_bytes)
        w->peak_bytes = w->latest_bytes;
    if (!isnan(now.huge_page_bytes) && now.rss_bytes > w->fullest.rss_bytes)
        w->fullest = now;
    /* The kernel's peak also sees between our readings, unless it dates from before the start. */
    if (now.peak_rss_bytes > w->start.peak_rss_bytes)
        w->kernel_peak_bytes = now.peak_rss_bytes - w->start.rss_bytes;
    return w->latest_bytes;
}

/* An exact reading at the workload's peak beats a kernel's figure that is within its error. */
static double peak_of(const watch *w) {
    double excess = w->kernel_peak_bytes - w->peak_bytes;
    return excess > (w->marked_peak ? w->slack_bytes : 0) ? w->kernel_peak_bytes : w->peak_bytes;
}

static double observe(sample *self, bool mergeable, bool exactly) {
    watch *w = self->context.runner;
    double growth = read_growth(w, exactly);
    add_point(self, (timeline_point){clock_ms() - w->start_ms, growth}, mergeable);
    return growth;
}

/* Allocators that purge on a timer look at the clock only on their slow paths. Small blocks stay in
 * a thread's cache, so it takes some large ones, which are not written to. */
static void use_lightly(wl_env *env, double duration_ms) {
    enum { BLOCKS = 512, LARGE_BLOCKS = 64, LARGE_BYTES = 64 << 10, PAUSE_US = 10000 };
    for (double end_ms = clock_ms() + duration_ms; clock_ms() < end_ms; usleep(PAUSE_US)) {
        void *blocks[BLOCKS];
        for (size_t i = 0; i < BLOCKS; i++)
            blocks[i] = host_alloc(env, 32 + 16 * (i % 8));
        for (size_t i = 0; i < BLOCKS; i++)
            host_release(env, blocks[i]);
        for (size_t i = 0; i < LARGE_BLOCKS; i++)
            host_release(env, host_alloc(env, i > 0 ? LARGE_BYTES : 16 * LARGE_BYTES));
    }
}

static void observe_freed(sample *self) {
    watch *w = self->context.runner;
    w->freed = true;
    sample_set(self, observe(self, false, true), "after_free_rss_bytes");
    sample_set(self, peak_of(w), "peak_rss_bytes");
    if (w->fullest.rss_bytes > 0 && (self->context.workload->flags & WL_OWN_PROCESS))
        sample_set(self, w->fullest.huge_page_bytes, "huge_page_bytes");
    if (self->options->settle_ms > 0) {
        use_lightly(self->context.env, (double)self->options->settle_ms);
        sample_set(self, read_growth(w, true), "settled_rss_bytes");
    }
    if (host_purge(self->context.env))
        sample_set(self, read_growth(w, true), "after_purge_rss_bytes");
}

static void on_mark(wl_context *context, wl_moment moment) {
    watch *w = context->runner;
    if (w->freed)
        return;
    w->marked_progress |= moment == WL_PROGRESS;
    w->marked_peak |= moment == WL_PEAK;
    /* A walk takes longer as the heap grows, and the counters' error matters less. */
    bool exactly = moment != WL_PROGRESS || w->latest_bytes < 64 * w->slack_bytes;
    collector_clock_pass(&w->collector, false);
    if (moment == WL_FREED)
        observe_freed(sample_of(context));
    else
        observe(sample_of(context), true, exactly);
    collector_clock_pass(&w->collector, true);
}

static void on_collecting(wl_context *context, bool begins) {
    collector_clock_collection(&((watch *)context->runner)->collector, begins);
}

static bool run_pass(sample *self) {
    collector_clock *collector = &((watch *)self->context.runner)->collector;
    *collector = (collector_clock){0};
    collector_clock_pass(collector, true);
    bool succeeded = sample_run(self, 1);
    collector_clock_pass(collector, false);
    if (self->context.workload->flags & WL_COLLECTS)
        collector_clock_report(collector, self);
    return succeeded;
}

static void on_pause(wl_context *context) {
    watch *w = context->runner;
    w->paused_at_ms = clock_ms();
}

/* A paced replay keeps the program's own time, pauses included. */
static void on_resume(wl_context *context) {
    watch *w = context->runner;
    if (!context->paced)
        w->start_ms += clock_ms() - w->paused_at_ms;
}

/* The RSS of this process before its first workload and any input: growth cannot show what an
 * allocator takes as it starts. Zero if it cannot be read. */
static double startup_bytes(void) {
    static memory_usage startup;
    wl_env *env = startup.rss_bytes == 0 ? host_open(false) : NULL;
    if (env != NULL) {
        host_purge(env);
        (void)memory_usage_read(&startup);
        host_close(env);
    }
    return startup.rss_bytes;
}

bool pass_memory(sample *self) {
    watch w = {.stride = 1, .slack_bytes = memory_usage_slack_bytes()};
    if (startup_bytes() > 0)
        sample_set(self, startup_bytes(), "startup_rss_bytes");
    if (!sample_open(self))
        return false;
    self->context.runner = &w;
    self->hooks.mark = on_mark;
    self->hooks.collecting = on_collecting;
    self->hooks.pause = on_pause;
    self->hooks.resume = on_resume;

    /* Free memory left from start-up would hide the first growth. */
    host_purge(self->context.env);
    memory_usage_prepare();
    w.unreadable = !memory_usage_read(&w.start);
    w.start_ms = clock_ms();
    add_point(self, (timeline_point){0, 0}, false);

    bool succeeded = sample_setup(self) && run_pass(self);
    if (succeeded && !w.freed)
        observe(self, false, true);
    sample_teardown(self);
    if (succeeded && !w.freed)
        observe_freed(self);
    sample_close(self);

    self->context.runner = NULL;
    if (!w.marked_progress)
        self->point_count = 0;
    return succeeded && (!w.unreadable || sample_fail(self, "cannot read /proc/self/status"));
}
