#include "live_screening.h"

#include "live_advice.h"

/* One run's CPU time is this uncertain. Its memory, page faults and collector's share are not. */
#define NOISE 0.1
/* About what a page costs that was given back and is taken again. */
#define FAULT_NS 1500
/* A gain from this size on may take a place past the usual number. */
#define LARGE_GAIN 0.1

typedef struct candidate {
    char *arm;
    /* Shares of the default's figures that it saves. */
    double speed, peak, held, end;
    bool has_steady_speed, looks_free;
} candidate;

static double saving(const results_run *run, const char *arm, const char *metric) {
    return live_is_worth_noting(run, arm, metric) ? 1 - live_ratio(run, arm, metric).value : 0;
}

static double typical_cpu_ns(const results_run *run) {
    g_autofree double *times = g_new(double, run->arms->len);
    size_t count = 0;
    for (guint i = 0; i < run->arms->len; i++) {
        times[count] = live_median(run, results_arm_at(run, i)->name, live_cpu_metric(run));
        count += !isnan(times[count]);
    }
    return stats_median(times, count);
}

static candidate size_up(const results_run *run, const results_arm *entry) {
    char *arm = entry->name;
    const char *cpu = live_cpu_metric(run);
    candidate self = {.arm = arm,
                      .speed = 1 - live_ratio(run, arm, cpu).value,
                      .peak = saving(run, arm, live_peak_metric(run)),
                      .held = saving(run, arm, METRIC_TREE_MEAN_PSS),
                      .end = saving(run, arm, METRIC_TREE_END_PSS)};
    /* The collector's settings leave the rest of the program's time as it is. */
    double by_share =
        (1 - live_usual(run, METRIC_GC_SHARE)) / (1 - live_median(run, arm, METRIC_GC_SHARE));
    self.has_steady_speed = live_fact(run, arm, "python") != NULL && !isnan(by_share);
    if (self.has_steady_speed)
        self.speed = 1 - by_share;
    double usual_ns = typical_cpu_ns(run);
    double faults =
        live_median(run, arm, METRIC_MINOR_FAULTS) - live_usual(run, METRIC_MINOR_FAULTS);
    bool is_slower = self.has_steady_speed
                         ? self.speed < -STATS_TIE_MARGIN
                         : live_median(run, arm, cpu) > (1 + 2 * NOISE) * usual_ns ||
                               faults * FAULT_NS > NOISE / 2 * usual_ns;
    self.looks_free = !is_slower && fmin(self.peak, self.held) > -STATS_TIE_MARGIN;
    return self;
}

static double any_memory(const candidate *self) {
    double most = fmax(self->peak, fmax(self->held, self->end));
    double blend = (2 * self->peak + self->held + self->end) / 4;
    return most > STATS_TIE_MARGIN ? fmax(blend, STATS_TIE_MARGIN) : NAN;
}

static double free_memory(const candidate *self) {
    return self->looks_free ? any_memory(self) : NAN;
}

static double peak_memory(const candidate *self) {
    return self->peak > STATS_TIE_MARGIN ? self->peak : NAN;
}

static double any_speed(const candidate *self) {
    return self->speed - (self->has_steady_speed ? 0 : NOISE);
}

static double free_speed(const candidate *self) {
    return self->looks_free ? any_speed(self) : NAN;
}

/* Only more rounds can show such a gain. */
static double uncertain_speed(const candidate *self) {
    return self->has_steady_speed ? self->speed - 1 : self->speed;
}

typedef double (*promise)(const candidate *);

/* Adds the best arm if it promises at least `least`, and `lead` more than any that is in. */
static bool add_best(GPtrArray *finalists, const GArray *candidates, promise of, double least,
                     double lead) {
    const candidate *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *each = &g_array_index(candidates, candidate, i);
        if (g_ptr_array_find(finalists, each->arm, NULL))
            least = fmax(least, of(each) + lead);
        else if (!isnan(of(each)) && (best == NULL || of(each) > of(best)))
            best = each;
    }
    if (best == NULL || of(best) < least)
        return false;
    g_ptr_array_add(finalists, best->arm);
    return true;
}

GPtrArray *live_finalists(const results_run *first_round, guint most) {
    static const promise promises[] = {free_memory, any_speed, any_memory, free_speed, peak_memory};
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
    for (guint i = 1; i < first_round->arms->len; i++) {
        const results_arm *entry = results_arm_at(first_round, i);
        candidate each = size_up(first_round, entry);
        if (live_has_samples(first_round, entry->name) &&
            live_fact(first_round, entry->name, "not_advised") == NULL)
            g_array_append_val(candidates, each);
    }
    GPtrArray *finalists = g_ptr_array_new();
    guint usual = MIN(most, LIVE_USUAL_FINALISTS);
    for (size_t i = 0; i < G_N_ELEMENTS(promises) && finalists->len < most; i++)
        (void)add_best(finalists, candidates, promises[i], LARGE_GAIN, LARGE_GAIN / 2);
    for (size_t i = 0; i < G_N_ELEMENTS(promises) && finalists->len < usual; i++)
        (void)add_best(finalists, candidates, promises[i], STATS_TIE_MARGIN, STATS_TIE_MARGIN);
    while (finalists->len < usual &&
           add_best(finalists, candidates, uncertain_speed, -INFINITY, NAN))
        continue;
    return finalists;
}
