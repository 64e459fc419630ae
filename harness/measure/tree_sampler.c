/* Reading a process's PSS walks its page tables. So that is done as often as a budget allows, and
 * in between the last reading is moved by the kernel's page counters. Those miss what a newborn
 * holds and what a worker copies on writing, so when either may hide a peak, a walk comes early. */
#include "tree_sampler.h"

#include "model.h"
#include "seconds.h"

#include <math.h>
#include <unistd.h>

/* Shares of the elapsed time that may go on reading counters, and on walking page tables. */
#define COUNTER_SHARE 0.009
#define WALK_SHARE 0.009
#define SHORTEST_INTERVAL_S 0.002
/* Many processes get more than that share, since a peak must not pass unseen. */
#define LONGEST_INTERVAL_S 0.05
#define SHORTEST_WALK_INTERVAL_S 0.01
/* By how much the peak may be in doubt before we walk, and before we give none. */
#define DOUBT_SHARE 0.02
#define LEAST_DOUBT_BYTES 0x1p20
#define UNREAD_SHARE 0.05

enum { MOST_POINTS = 256, LEAST_PATIENCE = 4, MOST_PATIENCE = 32 };

void tree_sampler_init(tree_sampler *self, tree_members *members, double started_s) {
    *self = (tree_sampler){.members = members,
                           .started_s = started_s,
                           .last_sample_s = started_s,
                           .mean_from_s = started_s,
                           .patience = LEAST_PATIENCE,
                           .timeline = g_array_new(false, false, sizeof(results_point))};
}

/* Between vfork and exec, a child reports its parent's pages as its own. That seldom lasts for two
 * samples, and then its counters are the parent's. */
static bool has_own_memory(const tree_sampler *self, const member *each) {
    const member *parent = tree_member_of(self->members, each->now.parent);
    if (each->now.size_bytes == 0 || parent == NULL)
        return each->now.size_bytes > 0;
    return each->samples > 1 && (each->now.size_bytes != parent->now.size_bytes ||
                                 each->now.anonymous_bytes != parent->now.anonymous_bytes ||
                                 each->now.mapped_bytes != parent->now.mapped_bytes);
}

/* Returns false if it has just ended. One that we may not read is taken to share nothing. */
static bool walk(member *each) {
    if (!each->was_walked || each->seen.cpu_ns != each->cpu_ns_at_walk) {
        each->faults = each->faults_at_walk = process_read_faults(each->folder);
        member_identify(each);
    }
    each->cpu_ns_at_walk = each->seen.cpu_ns;
    pages_access access = process_read_pages(each->folder, &each->pages);
    if (access == PAGES_GONE)
        return false;
    each->is_forbidden = access == PAGES_FORBIDDEN;
    if (each->is_forbidden) {
        each->pages = (process_pages){.pss_bytes = process_resident_bytes(&each->now)};
    } else {
        each->now.anonymous_bytes = each->pages.anonymous_bytes;
        each->now.mapped_bytes = each->pages.mapped_bytes;
    }
    each->at_walk = each->now;
    each->was_walked = true;
    return true;
}

static void forget_memory(member *each) {
    each->pages = (process_pages){0};
    each->now.size_bytes = 0;
    /* So that the next refresh reads it again. */
    each->now.state = 'R';
}

/* Shared reserved pages come from a common ancestor, so the largest set of them counts, once. */
static void divide_reserved_pages(GPtrArray *living) {
    double sum = 0, most = 0;
    for (guint i = 0; i < living->len; i++) {
        sum += ((const member *)living->pdata[i])->pages.shared_reserved_bytes;
        most = fmax(most, ((const member *)living->pdata[i])->pages.shared_reserved_bytes);
    }
    for (guint i = 0; sum > 0 && i < living->len; i++) {
        process_pages *pages = &((member *)living->pdata[i])->pages;
        pages->pss_bytes += pages->shared_reserved_bytes * most / sum;
        pages->shared_pss_bytes += pages->shared_reserved_bytes * most / sum;
        pages->shared_reserved_bytes = 0;
    }
}

/* The kernel also divides the pages of a library or an interpreter with whoever else runs it, which
 * would make a program's memory depend on its neighbours. The tree holds at least the code of its
 * process that has the most, so that one is given what the sum lacks. Data is left to the kernel,
 * as only it knows when a page is mapped twice. */
static void take_back_from_strangers(GPtrArray *living) {
    double sum = 0;
    member *most = NULL;
    for (guint i = 0; i < living->len; i++) {
        member *each = living->pdata[i];
        sum += each->pages.file_pss_bytes;
        if (each->pages.file_pss_bytes > 0 &&
            (most == NULL || each->now.code_bytes > most->now.code_bytes))
            most = each;
    }
    if (most == NULL || most->now.code_bytes <= sum)
        return;
    double taken = most->now.code_bytes - sum;
    most->pages.pss_bytes += taken;
    most->pages.mapped_pss_bytes += taken;
    most->pages.file_pss_bytes += taken;
}

static void walk_all(tree_sampler *self) {
    GPtrArray *living = self->members->living;
    double start_s = seconds_on(CLOCK_THREAD_CPUTIME_ID), total = 0, huge = 0;
    for (guint i = 0; i < living->len; i++)
        if (has_own_memory(self, living->pdata[i]) && !walk(living->pdata[i]))
            forget_memory(living->pdata[i]);
    divide_reserved_pages(living);
    take_back_from_strangers(living);
    for (guint i = 0; i < living->len; i++) {
        member *each = living->pdata[i];
        /* The share of one that ended meanwhile may have been counted again in the others. */
        process_counters after;
        if (i + 1 < living->len &&
            (!process_read_counters(&each->folder, &after) || after.size_bytes == 0))
            forget_memory(each);
        total += each->pages.pss_bytes;
        huge += fmin(each->pages.huge_bytes, each->pages.pss_bytes);
    }
    if (total > self->highest_walk_bytes) {
        self->highest_walk_bytes = total;
        self->peak_huge_bytes = huge;
    }
    self->last_walk_cpu_s = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start_s;
    self->walking_cpu_s += self->last_walk_cpu_s;
    self->last_walk_s = seconds_now();
}

/* New anonymous pages are its own. New mapped ones may be in every other process too. What a child
 * had when first seen is taken to be still in its parent's figure. */
static double pss_of(const tree_sampler *self, const member *each) {
    double mapped = each->now.mapped_bytes - each->at_walk.mapped_bytes;
    double borne = fmin(each->pages.mapped_pss_bytes / fmax(each->pages.mapped_bytes, 1), 1);
    double pss = each->pages.pss_bytes + each->now.anonymous_bytes - each->at_walk.anonymous_bytes +
                 mapped * borne / self->members->living->len;
    return fmin(fmax(pss, 0), process_resident_bytes(&each->now));
}

/* How much more than that it may hold. A fault that brought no new page may have copied one. */
static double doubt_of(member *each) {
    double mapped = fmax(each->now.mapped_bytes - each->at_walk.mapped_bytes, 0);
    if (!each->was_walked)
        return process_resident_bytes(&each->now);
    if (each->has_run && each->pages.copyable_bytes > 0)
        each->faults = process_read_faults(each->folder);
    double grown = fmax(each->now.anonymous_bytes - each->at_walk.anonymous_bytes, 0);
    double copied = (each->faults - each->faults_at_walk) * getpagesize() - grown;
    return mapped + fmin(fmax(copied, 0), each->pages.copyable_bytes);
}

static double sum_of_pss(const tree_sampler *self) {
    double total = 0;
    for (guint i = 0; i < self->members->living->len; i++)
        if (has_own_memory(self, self->members->living->pdata[i]))
            total += pss_of(self, self->members->living->pdata[i]);
    return total;
}

static bool may_hide_a_peak(const tree_sampler *self, double total) {
    double doubt = 0;
    for (guint i = 0; i < self->members->living->len; i++)
        if (has_own_memory(self, self->members->living->pdata[i]))
            doubt += doubt_of(self->members->living->pdata[i]);
    double peak = fmax(self->peak_bytes, total);
    return total + doubt > peak + fmax(DOUBT_SHARE * peak, LEAST_DOUBT_BYTES);
}

static void walk_if_due(tree_sampler *self, double now_s) {
    const GPtrArray *living = self->members->living;
    double total = sum_of_pss(self);
    bool is_doubted = may_hide_a_peak(self, total);
    bool is_due =
        self->walking_cpu_s + self->last_walk_cpu_s <= WALK_SHARE * (now_s - self->started_s) ||
        (is_doubted && now_s - self->last_walk_s >=
                           fmax(SHORTEST_WALK_INTERVAL_S, self->patience * self->last_walk_cpu_s));
    /* A newborn takes its share from the others at once, but counts only from its next sample. */
    self->has_put_off_walk = is_due && !self->has_put_off_walk && living->len > 1 &&
                             ((const member *)living->pdata[living->len - 1])->samples == 1;
    if (!is_due || self->has_put_off_walk)
        return;
    walk_all(self);
    if (sum_of_pss(self) > total * (1 + DOUBT_SHARE / 2))
        self->patience = LEAST_PATIENCE;
    else if (is_doubted)
        self->patience = fmin(2 * self->patience, MOST_PATIENCE);
}

/* How far above the last sample it rose, if the kernel's high-water mark says that it did. */
static double unseen_rise(const member *each) {
    bool rose = each->was_walked && each->before.size_bytes > 0 &&
                each->now.peak_bytes > each->before.peak_bytes;
    double mapped = fmax(each->now.mapped_bytes - each->before.mapped_bytes, 0);
    return rose ? fmax(each->now.peak_bytes - process_resident_bytes(&each->before) - mapped, 0)
                : 0;
}

static void add_point(tree_sampler *self, results_point point) {
    GArray *timeline = self->timeline;
    results_point *points = (results_point *)timeline->data;
    if (timeline->len > 0 && point.time_ms < self->point_from_ms + self->point_interval_ms) {
        if (point.rss_bytes >= points[timeline->len - 1].rss_bytes)
            points[timeline->len - 1] = point;
        return;
    }
    if (timeline->len == MOST_POINTS) {
        for (size_t i = 0; i < MOST_POINTS / 2; i++)
            points[i] = points[2 * i + (points[2 * i + 1].rss_bytes >= points[2 * i].rss_bytes)];
        g_array_set_size(timeline, MOST_POINTS / 2);
        self->point_interval_ms = 2 * point.time_ms / MOST_POINTS;
    }
    g_array_append_val(timeline, point);
    self->point_from_ms = point.time_ms;
}

/* How much of its RSS it may share, where that stands in for its PSS. */
static double unread_bytes(const member *each, double others_bytes) {
    return each->is_forbidden
               ? each->now.mapped_bytes + fmin(each->now.anonymous_bytes, others_bytes)
               : 0;
}

static void add_up(tree_sampler *self, double now_s) {
    const GPtrArray *living = self->members->living;
    double total = sum_of_pss(self), rise = 0, unread = 0;
    if (total == 0)
        return;
    for (guint i = 0; i < living->len; i++) {
        member *each = living->pdata[i];
        if (!has_own_memory(self, each))
            continue;
        tree_process *seen = &each->seen;
        rise = fmax(rise, unseen_rise(each));
        seen->peak_pss_bytes = fmax(seen->peak_pss_bytes, seen->pss_bytes + unseen_rise(each));
        seen->pss_bytes = pss_of(self, each);
        seen->peak_pss_bytes = fmax(seen->peak_pss_bytes, seen->pss_bytes);
        seen->others_pss_bytes = total - seen->pss_bytes;
        unread += unread_bytes(each, seen->others_pss_bytes);
        seen->most_mapped_data_bytes =
            fmax(seen->most_mapped_data_bytes, each->now.mapped_data_bytes);
        seen->read_s = now_s;
        seen->rss_bytes = process_resident_bytes(&each->now);
        /* Exec resets the mark, and rightly so in a child, which began with its parent's. */
        bool is_child = seen->parent != self->members->keeper;
        seen->peak_rss_bytes = fmax(is_child ? 0 : seen->peak_rss_bytes,
                                    each->now.peak_bytes + each->now.reserved_bytes);
    }
    double highest = fmax(total, self->last_bytes + rise);
    self->peak_bytes = fmax(self->peak_bytes, highest);
    self->least_peak_bytes =
        fmax(self->least_peak_bytes, highest - fmax(unread, self->last_unread_bytes));
    self->last_unread_bytes = unread;
    self->byte_seconds += (now_s - self->last_sample_s) * (self->last_bytes + total) / 2;
    self->last_bytes = total;
    self->last_sample_s = now_s;
    add_point(self, (results_point){1e3 * (now_s - self->started_s), total});
}

void tree_sampler_take(tree_sampler *self, bool must_walk) {
    double start_s = seconds_on(CLOCK_THREAD_CPUTIME_ID), walked_s = self->walking_cpu_s;
    tree_members_refresh(self->members);
    double now_s = seconds_now();
    if (must_walk)
        walk_all(self);
    else
        walk_if_due(self, now_s);
    add_up(self, now_s);
    double cost_s = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start_s;
    self->cpu_s += cost_s;
    /* The first sample finds every cache cold, and is no guide to the next. */
    double counting_s = self->timeline->len > 1 ? cost_s - (self->walking_cpu_s - walked_s) : 0;
    self->next_sample_s = now_s + fmin(fmax(counting_s / COUNTER_SHARE, SHORTEST_INTERVAL_S),
                                       fmax(LONGEST_INTERVAL_S, LEAST_PATIENCE * counting_s));
}

tree_memory tree_sampler_memory(const tree_sampler *self) {
    if (self->timeline->len == 0)
        return tree_memory_none(NULL);
    if (self->peak_bytes > self->least_peak_bytes * (1 + UNREAD_SHARE))
        return tree_memory_none(
            "Memory is left out: objbench may not read the PSS of some of the program's processes, "
            "as when they change user. Keep them as one user, or give objbench CAP_SYS_PTRACE "
            "(in Docker, `--cap-add SYS_PTRACE`).");
    double span_s = self->last_sample_s - self->mean_from_s;
    return (tree_memory){.peak_pss_bytes = self->peak_bytes,
                         .mean_pss_bytes =
                             span_s > 0 ? self->byte_seconds / span_s : self->last_bytes,
                         .last_pss_bytes = self->last_bytes,
                         .peak_huge_bytes = self->peak_huge_bytes};
}
