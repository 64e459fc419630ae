#include "diagnosis.h"

#include "errors.h"
#include "estimate.h"
#include "metric.h"
#include "prediction.h"
#include "scratch.h"

#include <math.h>
#include <stdio.h>

#define MIB (1024.0 * 1024.0)
/* Growth and waiting blocks count from this many bytes, and this share of the live ones. */
#define LEAST_GROWTH_BYTES (1 * MIB)
#define LEAST_GROWTH_SHARE 0.05
#define LEAST_WAITING_BYTES (2 * MIB)
#define LEAST_WAITING_SHARE 0.10
/* Free memory counts from this many bytes, and this share of the RSS. */
#define LEAST_FREE_BYTES (8 * MIB)
#define LEAST_FREE_SHARE 0.25
/* From this share of it, the lesser of the pinned and the retained bytes is a finding too. */
#define LEAST_SECOND_SHARE 0.15
/* By this share a replay may pin more than the real RSS has room for. */
#define MOST_PINNED_ERROR 0.10
/* Growth has no bound, so it is the verdict unless something else is so many times as large. */
#define GROWTH_WEIGHT 8
/* Blocks that are freed leave up to so many times their bytes of free memory behind. */
#define FREE_BYTES_PER_BYTE 2

const char *memory_verdict_name(memory_verdict verdict) {
    static const char *const names[VERDICT_COUNT] = {"growth",   "cycles", "fragmentation",
                                                     "retained", "fine",   "unexplained"};
    return names[verdict];
}

const char *evidence_gap_name(evidence_gap gap) {
    static const char *const names[GAP_COUNT] = {NULL, "memory", "allocator", "phases"};
    return names[gap];
}

static double gained_bytes(const memory_account *self) {
    return self->recorded - self->outside;
}

static bool is_explained(const memory_account *self) {
    return !isnan(self->recorded) && prediction_explains(gained_bytes(self), self->replayed);
}

static void settle_accounts(diagnosis *self, const census *process, const results_row *replay) {
    const census_status *last = &process->last_status;
    bool has_rss = last->process.peak_rss_bytes > 0;
    double outside = (double)census_outside_bytes(process);
    self->peak = (memory_account){has_rss ? (double)last->process.peak_rss_bytes : NAN, outside,
                                  (double)process->highest_status.process.mmap_bytes,
                                  estimate_median(replay, METRIC_PEAK_RSS)};
    self->end = (memory_account){has_rss ? (double)census_rss_bytes(last) : NAN, outside,
                                 (double)last->process.mmap_bytes,
                                 estimate_median(replay, METRIC_AFTER_FREE_RSS)};
}

/* Sums the bytes that the slots pin, and with `process` charges them to its holders. */
static bool read_pinned(const char *path, uint32_t slots, census *process, double *sum,
                        GError **error) {
    FILE *file = fopen(path, "rbe");
    uint32_t slot = 0;
    *sum = 0;
    for (uint32_t bytes; file != NULL && slot < slots && fread(&bytes, sizeof bytes, 1, file) == 1;
         slot++) {
        *sum += bytes;
        if (process != NULL)
            census_pin(process, slot, bytes);
    }
    if (file != NULL)
        fclose(file);
    return slot == slots || fail_run(error, "the replay did not say what each block pins");
}

static bool replay_pins(diagnosis *self, const measure_plan *plan, const char *path,
                        GError **error) {
    pass_options options = plan->options;
    options.output = path;
    g_autoptr(GPtrArray) samples =
        pass_run(PASS_PINNED, plan->arms->pdata[0], (const job *const *)plan->jobs->pdata, 1,
                 &options, error);
    if (samples == NULL)
        return false;
    const pass_sample *sample = samples->pdata[0];
    if (sample->error != NULL)
        return fail_run(error, "cannot find what pins the memory: %s", sample->error);
    self->held_bytes = pass_sample_metric(sample, "held_bytes");
    return true;
}

/* The replay is on the default allocator. If the program ran on another, or trimmed its heap, the
 * replay's holes are not the program's. */
static bool replay_has_the_real_holes(const diagnosis *self, const census *process, double pinned) {
    const memory_account *end = &self->end;
    return !process->outline.header.on_other_allocator &&
           prediction_explains(end->replayed, gained_bytes(end) - end->mapped) &&
           !(pinned > (1 + MOST_PINNED_ERROR) * self->free_bytes + LEAST_FREE_BYTES);
}

static bool split_free_memory(diagnosis *self, census *process, const measure_plan *plan,
                              GError **error) {
    g_autoptr(scratch_folder) folder = scratch_folder_new(error);
    if (folder == NULL)
        return false;
    g_autofree char *path = g_build_filename(folder, "pinned", NULL);
    double pinned;
    if (!replay_pins(self, plan, path, error) ||
        !read_pinned(path, process->outline.slots, NULL, &pinned, error))
        return false;
    const memory_account *end = &self->end;
    self->free_bytes = fdim(gained_bytes(end) - end->mapped, self->held_bytes);
    self->pinned_bytes = self->retained_bytes = NAN;
    if (!replay_has_the_real_holes(self, process, pinned))
        return true;
    self->pinned_bytes = fmin(pinned, self->free_bytes);
    self->retained_bytes =
        fdim(fmin(end->replayed - self->held_bytes, self->free_bytes), self->pinned_bytes);
    return read_pinned(path, process->outline.slots, process, &pinned, error);
}

static bool is_much(double bytes, double share, double whole) {
    return bytes >= LEAST_FREE_BYTES && bytes >= share * whole;
}

/* The finding with the most weight is the verdict. */
static void weigh(diagnosis *self, memory_verdict verdict, double weight_bytes) {
    if (verdict != VERDICT_UNEXPLAINED)
        self->findings |= 1u << verdict;
    if (weight_bytes > self->weight_bytes) {
        self->verdict = verdict;
        self->weight_bytes = weight_bytes;
    }
}

static bool waits_much(double bytes, const census *process) {
    return bytes >= LEAST_WAITING_BYTES &&
           bytes >= LEAST_WAITING_SHARE * (double)process->holders.all.tally.at_peak.bytes;
}

/* Imports allocate in libraries, importlib above all. */
static bool grows_at_own_lines(const holders *known) {
    uint64_t bytes = 0;
    for (guint i = 0; i < known->lines->len; i++) {
        const holder *line = holder_at(known->lines, i);
        bytes += line->file != NULL && !line->in_library ? line->held.grown_bytes : 0;
    }
    return 2 * bytes >= known->all.grown_bytes;
}

/* Gives the bytes whose release these findings account for. */
static double judge_live_memory(diagnosis *self, const census *process) {
    const holding *all = &process->holders.all;
    double grown = (double)all->grown_bytes, waiting = (double)all->waiting.bytes;
    double released = (double)process->released_bytes;
    double suspected = (double)process->suspected_garbage_bytes;
    bool grows = grown >= LEAST_GROWTH_BYTES &&
                 grown >= LEAST_GROWTH_SHARE * ((double)all->tally.live.bytes + released);
    if (!process->outline.header.has_phases &&
        (waits_much(suspected, process) || (grows && !grows_at_own_lines(&process->holders)))) {
        self->gap = GAP_PHASES;
        weigh(self, VERDICT_UNEXPLAINED, fmax(grown, suspected));
        return released + suspected;
    }
    if (grows)
        weigh(self, VERDICT_GROWTH, GROWTH_WEIGHT * grown);
    if (waits_much(waiting, process))
        weigh(self, VERDICT_CYCLES, waiting);
    return (grows ? released : 0) + (waits_much(waiting, process) ? waiting : 0);
}

/* Memory may go back as the program finishes, as threads' heaps do. What the peak RSS has beyond
 * the most live bytes then tells the cost. It must exceed them, which no rounding of sizes does. */
static bool wastes_at_peak(diagnosis *self, const census *process) {
    const memory_account *peak = &self->peak;
    double live = (double)process->holders.all.tally.at_peak.bytes;
    self->peak_excess_bytes = fdim(fmin(peak->replayed, gained_bytes(peak) - peak->mapped), live);
    return is_explained(peak) && !process->outline.header.on_other_allocator &&
           is_much(self->peak_excess_bytes, LEAST_FREE_SHARE, peak->recorded) &&
           self->peak_excess_bytes >
               fmax(live, 2 * fmin(self->free_bytes, self->pinned_bytes + self->retained_bytes));
}

static void note_gap(diagnosis *self, evidence_gap gap, double bytes) {
    if (self->gap == GAP_NONE || bytes > self->weight_bytes)
        self->gap = gap;
    /* Without an RSS the amount is unknown, and the process is still not fine. */
    weigh(self, VERDICT_UNEXPLAINED, fmax(bytes, 1));
}

static void judge_free_memory(diagnosis *self, const census *process, double accounted_bytes) {
    /* What is said of the peak holds whatever the end, where threads may still be leaving. */
    self->is_about_peak = wastes_at_peak(self, process);
    const memory_account *lacking = !is_explained(&self->peak)  ? &self->peak
                                    : !is_explained(&self->end) ? &self->end
                                                                : NULL;
    if (self->is_about_peak)
        weigh(self, VERDICT_RETAINED, self->peak_excess_bytes);
    else if (lacking != NULL)
        note_gap(self, GAP_MEMORY, gained_bytes(lacking) - lacking->replayed);

    double free_bytes = fmin(self->free_bytes, self->pinned_bytes + self->retained_bytes);
    if (lacking != NULL || !is_much(free_bytes, LEAST_FREE_SHARE, self->end.recorded) ||
        free_bytes <= FREE_BYTES_PER_BYTE * accounted_bytes)
        return;
    if (isnan(self->pinned_bytes)) {
        note_gap(self, GAP_ALLOCATOR, free_bytes);
        return;
    }
    weigh(self,
          self->pinned_bytes >= self->retained_bytes ? VERDICT_FRAGMENTATION : VERDICT_RETAINED,
          free_bytes);
    if (is_much(fmin(self->pinned_bytes, self->retained_bytes), LEAST_SECOND_SHARE, free_bytes))
        self->findings |= FREE_MEMORY_FINDINGS;
}

bool diagnose(const measure_plan *plan, census *process, results_run *run, diagnosis *self,
              GError **error) {
    *self = (diagnosis){.verdict = VERDICT_FINE};
    if (!measure_run(plan, run, error))
        return false;
    const job *work = plan->jobs->pdata[0];
    settle_accounts(self, process, results_find_row(run, work->name, RESULTS_REFERENCE_ARM));
    if (!split_free_memory(self, process, plan, error))
        return false;
    judge_free_memory(self, process, judge_live_memory(self, process));
    return true;
}
