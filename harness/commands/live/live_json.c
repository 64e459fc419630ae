#include "json_file.h"
#include "live_accuracy.h"
#include "live_advice.h"
#include "live_report.h"

#include <math.h>

/* The names in live.json, and in the samples. */
static const struct {
    const char *key, *metric;
    bool compared, predicted;
} figures[] = {
    {"cpu_ns", METRIC_TIME, true, false},
    {"wall_ns", METRIC_WALL_TIME, true, false},
    {METRIC_LOAD_TIME, METRIC_LOAD_TIME, true, false},
    {METRIC_TREE_PEAK_PSS, METRIC_TREE_PEAK_PSS, true, false},
    {METRIC_TREE_MEAN_PSS, METRIC_TREE_MEAN_PSS, true, false},
    {METRIC_TREE_END_PSS, METRIC_TREE_END_PSS, true, false},
    {METRIC_PROCESS_PEAK, METRIC_PROCESS_PEAK, true, false},
    {METRIC_PROCESS_END, METRIC_PROCESS_END, true, false},
    {METRIC_MINOR_FAULTS, METRIC_MINOR_FAULTS, true, false},
    {METRIC_SERVING_TIME, METRIC_SERVING_TIME, true, false},
    {METRIC_GC_TIME, METRIC_GC_TIME, true, false},
    {METRIC_GC_LONGEST_PAUSE, METRIC_GC_LONGEST_PAUSE, true, false},
    {METRIC_GC_SHARE, METRIC_GC_SHARE, false, false},
    {METRIC_GC_COLLECTIONS, METRIC_GC_COLLECTIONS, false, false},
    {METRIC_PEAK_RSS, METRIC_PEAK_RSS, false, true},
    {METRIC_AFTER_FREE_RSS, METRIC_AFTER_FREE_RSS, false, true},
    {METRIC_CALLS, METRIC_CALLS, false, true},
};

static void add_estimate(json_object *parent, const char *key, stats_estimate estimate) {
    if (isnan(estimate.value))
        return;
    json_object *entry = json_add_child(parent, key, json_object_new_object());
    json_add_number(entry, "value", estimate.value);
    json_add_number(entry, "low", estimate.low);
    json_add_number(entry, "high", estimate.high);
}

static void add_prediction(json_object *parent, const char *key, live_prediction prediction) {
    if (isnan(prediction.predicted) || isnan(prediction.real))
        return;
    json_object *entry = json_add_child(parent, key, json_object_new_object());
    json_add_number(entry, "predicted", prediction.predicted);
    json_add_number(entry, "real", prediction.real);
    json_add_number(entry, "real_min", prediction.real_min);
    json_add_number(entry, "real_max", prediction.real_max);
    json_add_number(entry, "error", prediction.error);
}

static void add_predictions(json_object *entry, const results_run *run, const char *arm) {
    live_gap gap = live_predict_gap(run, arm, RESULTS_REFERENCE_ARM);
    if (isnan(gap.predicted))
        return;
    json_object *all = json_add_child(entry, "prediction", json_object_new_object());
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (figures[i].predicted)
            add_prediction(all, figures[i].key, live_predict(run, arm, figures[i].metric));
    add_prediction(all, "cpu_ratio",
                   (live_prediction){gap.predicted, gap.real.value, NAN, NAN,
                                     gap.predicted / gap.real.value - 1});
}

static void add_arm(json_object *list, const results_run *run, const char *name, bool predicts) {
    json_object *entry = json_add_item(list);
    json_add_text(entry, "name", name);
    json_add_text(entry, "error", live_failure(run, name));
    static const char *const copied[] = {"environment", "preparation",  "python",      "left_out",
                                         "untried",     "screened_out", "not_advised", "processes"};
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++) {
        json_object *fact;
        if (json_object_object_get_ex(live_facts(run, name), copied[i], &fact))
            json_add_child(entry, copied[i], json_object_get(fact));
    }
    if (!live_has_samples(run, name))
        return;
    json_add_number(entry, "rounds", (double)live_rounds(run, name));
    json_object *real = json_add_child(entry, "real", json_object_new_object());
    json_object *ratio = json_add_child(entry, "ratio", json_object_new_object());
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        add_estimate(real, figures[i].key, estimate_metric(live_row(run, name), figures[i].metric));
        if (figures[i].compared)
            add_estimate(ratio, figures[i].key, live_ratio(run, name, figures[i].metric));
    }
    if (predicts)
        add_predictions(entry, run, name);
}

static void add_recommendation(json_object *list, const results_run *run, const live_choice *choice,
                               live_goal goal) {
    static const char *const goal_names[] = {[GOAL_SPEED] = "speed",
                                             [GOAL_WALL] = "wall time",
                                             [GOAL_PEAK] = "memory",
                                             [GOAL_HELD] = "held memory",
                                             [GOAL_END] = "end memory"};
    json_object *entry = json_add_item(list);
    const char *python = live_fact(run, choice->arm, "python");
    g_autofree char *side_effects = live_side_effects(run, choice->arm);
    json_add_text(entry, "arm", choice->arm);
    json_add_text(entry, "goal", goal_names[goal]);
    json_add_text(entry, "environment", live_fact(run, choice->arm, "environment"));
    json_add_text(entry, "python", python);
    json_add_text(entry, "where", python != NULL ? live_python_place(run) : NULL);
    json_add_text(entry, "side_effects", side_effects);
    add_estimate(entry, "ratio", live_judged_ratio(run, choice->arm, goal));
    json_add_flag(entry, "has_cost", choice->has_cost);
}

static void add_advice(json_object *root, const results_run *run) {
    static const char *const verdicts[] = {
        [LIVE_UNKNOWN] = "unknown", [LIVE_KEEP] = "keep the default", [LIVE_CHANGE] = "change"};
    live_advice advice = live_advise(run);
    json_add_text(root, "verdict", verdicts[advice.verdict]);
    json_object *list = json_add_child(root, "recommendations", json_object_new_array());
    for (guint i = 0; i < advice.choice_count; i++) {
        const live_choice *choice = &advice.choices[i];
        add_recommendation(list, run, choice, choice->goal);
        for (live_goal goal = 0; goal < GOAL_COUNT; goal++)
            if (goal != choice->goal && goal != GOAL_WALL && live_gains(run, choice->arm, goal))
                add_recommendation(list, run, choice, goal);
    }
}

static void add_ordering(json_object *root, const results_run *run) {
    g_auto(live_ordering) ordering = live_order(run);
    json_object *entry = json_add_child(root, "ordering", json_object_new_object());
    json_add_number(entry, "pairs", ordering.verdicts[GAP_CORRECT] + ordering.verdicts[GAP_WRONG]);
    json_add_number(entry, "correct", ordering.verdicts[GAP_CORRECT]);
    json_add_number(entry, "too_close", ordering.verdicts[GAP_TOO_CLOSE]);
    json_add_number(entry, "in_noise", ordering.verdicts[GAP_IN_NOISE]);
    json_object *list = json_add_child(entry, "gaps", json_object_new_array());
    for (guint i = 0; i < ordering.gaps->len; i++) {
        const live_gap *gap = &g_array_index(ordering.gaps, live_gap, i);
        json_object *element = json_add_item(list);
        json_add_text(element, "a", gap->arm);
        json_add_text(element, "b", gap->other);
        json_add_number(element, "real", gap->real.value);
        json_add_number(element, "real_low", gap->real.low);
        json_add_number(element, "real_high", gap->real.high);
        json_add_number(element, "predicted", gap->predicted);
        json_add_text(element, "verdict", live_gap_verdict_name(gap->verdict));
    }
}

json_object *live_to_json(const results_run *run) {
    json_object *root = json_object_new_object();
    json_add_text(root, "format", LIVE_FORMAT);
    json_add_child(root, "version", json_object_new_int(LIVE_VERSION));
    json_add_text(root, "program", results_context(run, "program"));
    json_add_child(root, "complete", json_object_new_boolean(run->complete));
    json_add_text(root, "runtime", results_context(run, "runtime"));
    json_add_text(root, "default", live_default(run));
    g_autoptr(GPtrArray) warnings = live_warnings(run);
    json_object *said = json_add_child(root, "warnings", json_object_new_array());
    for (guint i = 0; i < warnings->len; i++)
        json_object_array_add(said, json_object_new_string(warnings->pdata[i]));
    add_advice(root, run);
    json_object *own = json_member(live_program_facts(run), "own_memory", json_type_array);
    if (own != NULL)
        json_add_child(root, "own_memory", json_object_get(own));
    g_autofree char *obstacle = live_prediction_obstacle(run);
    json_object *list = json_add_child(root, "arms", json_object_new_array());
    for (guint i = 0; i < run->arms->len; i++)
        add_arm(list, run, results_arm_at(run, i)->name, obstacle == NULL);
    json_add_number(root, "explained_share", live_explained_share(run));
    if (live_trace_name(run) != NULL && obstacle == NULL)
        add_ordering(root, run);
    return root;
}
