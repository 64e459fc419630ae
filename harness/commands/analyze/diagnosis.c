#include "diagnosis.h"

#include "estimate.h"
#include "metric.h"
#include "prediction.h"
#include "scratch.h"
#include "shell_text.h"

#include <math.h>
#include <stdio.h>

#define MIB (1024.0 * 1024.0)
/* Growth counts from this many bytes, and this share of the live ones. */
#define LEAST_GROWTH_BYTES (1 * MIB)
#define LEAST_GROWTH_SHARE 0.05
/* Free memory counts from this many bytes, and this share of the RSS. */
#define LEAST_FREE_BYTES (8 * MIB)
#define LEAST_FREE_SHARE 0.25
/* From this share of it, the lesser of the pinned and the retained bytes is a finding too. */
#define LEAST_SECOND_SHARE 0.15
#define FREE_MEMORY_FINDINGS (1u << VERDICT_FRAGMENTATION | 1u << VERDICT_RETAINED)
/* Growth has no bound, so it is the verdict unless free memory is so many times as large. */
#define GROWTH_WEIGHT 8
/* A remedy must return this share of the free memory at issue, and of what the best one does. */
#define LEAST_RETURNED_SHARE 0.5
#define NEARLY_BEST 0.85

/* The smallest change first. None waits for a timer, so the replay need not keep the real pace. */
static const struct {
    const char *arm;
    bool needs_threads;
} candidates[] = {
    {"pymalloc:arena_max=1", true},
    {"pymalloc:trim_threshold=128K", false},
    {"pymalloc:beneath=jemalloc:dirty_decay_ms=0", false},
    {"jemalloc:dirty_decay_ms=0", false},
    {"mimalloc:purge_delay=0", false},
};

const char *memory_verdict_name(memory_verdict verdict) {
    static const char *const names[VERDICT_COUNT] = {"growth", "fragmentation", "retained", "fine",
                                                     "unexplained"};
    return names[verdict];
}

static bool is_explained(const memory_account *self) {
    return !isnan(self->recorded) &&
           prediction_explains(self->recorded - self->outside, self->replayed);
}

static void remedy_clear(gpointer item) {
    g_free(((remedy *)item)->arm);
    g_free(((remedy *)item)->environment);
}

void diagnosis_clear(diagnosis *self) {
    g_clear_pointer(&self->remedies, g_array_unref);
}

static double replayed(const measure_plan *plan, const results_run *run, const arm *on,
                       const char *metric) {
    const job *work = plan->jobs->pdata[0];
    return estimate_median(results_find_row(run, work->name, on->name), metric);
}

static void settle_accounts(diagnosis *self, const holdings *program, const measure_plan *plan,
                            const results_run *run) {
    const trace_status *last = &program->last_status;
    const arm *reference = plan->arms->pdata[0];
    bool has_rss = last->peak_rss_bytes > 0;
    double outside = (double)(program->first_status.anonymous_bytes + last->file_bytes);
    self->peak = (memory_account){has_rss ? (double)last->peak_rss_bytes : NAN, outside,
                                  (double)program->highest_status.mmap_bytes,
                                  replayed(plan, run, reference, METRIC_PEAK_RSS)};
    self->end = (memory_account){has_rss ? (double)(last->anonymous_bytes + last->file_bytes) : NAN,
                                 outside, (double)last->mmap_bytes,
                                 replayed(plan, run, reference, METRIC_AFTER_FREE_RSS)};
}

static bool read_pinned(diagnosis *self, holdings *program, const char *path, GError **error) {
    FILE *file = fopen(path, "rbe");
    uint32_t slot = 0;
    for (uint32_t bytes;
         file != NULL && slot < program->outline.slots && fread(&bytes, sizeof bytes, 1, file) == 1;
         slot++)
        holdings_pin(program, slot, bytes);
    if (file != NULL)
        fclose(file);
    self->pinned_bytes = (double)program->all.pinned_bytes;
    return slot == program->outline.slots ||
           fail_run(error, "the replay did not say what each block pins");
}

static bool find_pinned(diagnosis *self, holdings *program, const measure_plan *plan,
                        GError **error) {
    g_autoptr(scratch_folder) folder = scratch_folder_new(error);
    if (folder == NULL)
        return false;
    g_autofree char *path = g_build_filename(folder, "pinned", NULL);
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
    return read_pinned(self, program, path, error);
}

/* The program may have run on another allocator, or trimmed its heap: free memory counts only as
 * far as its own RSS had room for it. */
static double really_free_bytes(const diagnosis *self) {
    const memory_account *end = &self->end;
    return fmin(self->pinned_bytes + self->retained_bytes,
                end->recorded - end->outside - end->mapped - self->held_bytes);
}

static bool is_much(double bytes, double share, double whole) {
    return bytes >= LEAST_FREE_BYTES && bytes >= share * whole;
}

/* Memory may go back as the program finishes, as threads' heaps do. What the peak RSS has beyond
 * the most live bytes then tells the cost. It must exceed them, which no rounding of sizes does. */
static bool wastes_at_peak(diagnosis *self, const holdings *program) {
    const memory_account *peak = &self->peak;
    double live = (double)program->all.peak_bytes;
    self->peak_excess_bytes =
        fmax(0, fmin(peak->replayed, peak->recorded - peak->outside - peak->mapped) - live);
    return is_much(self->peak_excess_bytes, LEAST_FREE_SHARE, peak->recorded) &&
           self->peak_excess_bytes > fmax(live, 2 * really_free_bytes(self));
}

static void judge(diagnosis *self, const holdings *program) {
    self->grown_bytes = (double)holding_growth(&program->all);
    /* What is said of the peak holds whatever the end, where threads may still be leaving. */
    bool knows_end = is_explained(&self->end);
    self->is_about_peak = is_explained(&self->peak) && wastes_at_peak(self, program);
    if (!is_explained(&self->peak) || !(knows_end || self->is_about_peak)) {
        self->verdict = VERDICT_UNEXPLAINED;
        return;
    }
    self->verdict = VERDICT_FINE;
    double free_bytes = really_free_bytes(self);
    if (knows_end && is_much(free_bytes, LEAST_FREE_SHARE, self->end.recorded)) {
        self->verdict =
            self->pinned_bytes >= self->retained_bytes ? VERDICT_FRAGMENTATION : VERDICT_RETAINED;
        self->findings = 1u << self->verdict;
        if (is_much(fmin(self->pinned_bytes, self->retained_bytes), LEAST_SECOND_SHARE, free_bytes))
            self->findings = FREE_MEMORY_FINDINGS;
    }
    if (self->is_about_peak) {
        self->verdict = VERDICT_RETAINED;
        self->findings |= 1u << VERDICT_RETAINED;
        free_bytes = self->peak_excess_bytes;
    }
    if (self->grown_bytes >= LEAST_GROWTH_BYTES &&
        self->grown_bytes >= LEAST_GROWTH_SHARE * (double)program->all.live_bytes) {
        self->findings |= 1u << VERDICT_GROWTH;
        if (self->verdict == VERDICT_FINE || GROWTH_WEIGHT * self->grown_bytes >= free_bytes)
            self->verdict = VERDICT_GROWTH;
    }
}

static void add_variable(GString *text, const char *name, const char *value) {
    g_autofree char *word = shell_word(value);
    g_string_append_printf(text, "%s%s=%s", text->len > 0 ? " " : "", name, word);
}

static char *environment_of(const arm *self) {
    GString *text = g_string_new(NULL);
    if (!(self->spec.traits & ARM_HAS_ARENAS))
        add_variable(text, "PYTHONMALLOC", "malloc");
    if (self->malloc_library != NULL)
        add_variable(text, "LD_PRELOAD", self->malloc_library);
    for (guint i = 0; i < self->tuning->len; i++)
        add_variable(text, named_text_at(self->tuning, i)->name,
                     named_text_at(self->tuning, i)->text);
    return g_string_free(text, FALSE);
}

static GPtrArray *prepare_candidates(const installation *install, const holdings *program,
                                     results_run *run) {
    GPtrArray *arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free);
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (candidates[i].needs_threads && !program->has_threads)
            continue;
        g_autoptr(GError) missing = NULL;
        arm *candidate = arm_prepare(install, candidates[i].arm, NULL, &missing);
        if (candidate == NULL) {
            results_add_note(run, "`%s` was not tried: %s.", candidates[i].arm, missing->message);
            continue;
        }
        arm_store(candidate, run);
        g_ptr_array_add(arms, candidate);
    }
    return arms;
}

static void advise(diagnosis *self) {
    const remedy *each = (const remedy *)self->remedies->data;
    double best = 0;
    for (guint i = 0; i < self->remedies->len; i++)
        best = fmax(best, each[i].returned_bytes);
    double at_issue = self->is_about_peak ? self->peak_excess_bytes
                                          : fmax(self->pinned_bytes, self->retained_bytes);
    double enough = fmax(NEARLY_BEST * best, LEAST_RETURNED_SHARE * at_issue);
    for (guint i = 0; self->advised == NULL && i < self->remedies->len; i++)
        if (each[i].returned_bytes >= enough)
            self->advised = &each[i];
}

static bool try_remedies(diagnosis *self, const measure_request *request, const holdings *program,
                         results_run *run, GError **error) {
    g_autoptr(GPtrArray) arms = prepare_candidates(request->install, program, run);
    measure_plan plan = request->plan;
    plan.arms = arms;
    /* The verdict does not depend on these arms, so one that fails is only left out. */
    g_autoptr(GError) failure = NULL;
    if (arms->len > 0 && !measure_run(&plan, run, &failure) && !run->complete) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    for (guint i = 0; i < arms->len; i++) {
        const arm *tried = arms->pdata[i];
        double end_bytes = replayed(&plan, run, tried, METRIC_AFTER_FREE_RSS);
        double peak_bytes = replayed(&plan, run, tried, METRIC_PEAK_RSS);
        if (isnan(end_bytes)) {
            results_add_warning(run, "The replay on `%s` failed, so that setting was not checked.",
                                tried->name);
            continue;
        }
        remedy made = {.arm = g_strdup(tried->name),
                       .environment = environment_of(tried),
                       .end_bytes = self->end.outside + self->end.mapped + end_bytes,
                       .peak_bytes = self->peak.outside + self->peak.mapped + peak_bytes,
                       .returned_bytes = self->is_about_peak ? self->peak.replayed - peak_bytes
                                                             : self->end.replayed - end_bytes};
        g_array_append_val(self->remedies, made);
    }
    advise(self);
    return true;
}

bool diagnose(measure_request *request, holdings *program, results_run *run, diagnosis *self,
              GError **error) {
    *self = (diagnosis){.remedies = g_array_new(FALSE, FALSE, sizeof(remedy))};
    g_array_set_clear_func(self->remedies, remedy_clear);
    request->plan.kinds = PASS_MEMORY;
    if (!measure_run(&request->plan, run, error) ||
        !find_pinned(self, program, &request->plan, error))
        return false;
    settle_accounts(self, program, &request->plan, run);
    self->retained_bytes = fmax(0, self->end.replayed - self->held_bytes - self->pinned_bytes);
    judge(self, program);
    return !(self->findings & FREE_MEMORY_FINDINGS) ||
           try_remedies(self, request, program, run, error);
}
