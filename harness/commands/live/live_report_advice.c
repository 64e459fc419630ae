/* The recommendation in words, and the line that deploys it. */
#include "format.h"
#include "live_advice.h"
#include "live_arm.h"
#include "live_report.h"

static const char *const goal_names[] = {[GOAL_SPEED] = "CPU time",
                                         [GOAL_PEAK] = "peak memory",
                                         [GOAL_HELD] = "memory held over time",
                                         [GOAL_END] = "memory at the end"};

const char *live_deployment(const results_run *run, const char *arm) {
    return json_member_text(live_facts(run, arm), "environment");
}

char *live_preparation(const results_run *run, const char *arm) {
    return g_strdup(json_member_text(live_facts(run, arm), "preparation"));
}

/* "CPU time -8.1%", and how far the change could go either way. */
static void append_change(GString *text, const results_run *run, const char *arm, const char *title,
                          const char *metric) {
    stats_estimate ratio = live_ratio(run, arm, metric);
    stats_verdict verdict = stats_judge_ratio(ratio);
    if (verdict == STATS_UNKNOWN)
        return;
    g_string_append_printf(text, "%s%s %s (%s to %s)", text->len > 0 ? ", " : "", title,
                           verdict == STATS_SAME         ? "the same"
                           : verdict == STATS_UNRESOLVED ? "unresolved"
                                                         : format_change(ratio.value).text,
                           format_change(ratio.low).text, format_change(ratio.high).text);
}

/* A terminal report indents further lines, and a run replaces bytes that are not UTF-8. */
static bool survives_printing(const char *command) {
    return command != NULL && !g_regex_match_simple("[[:cntrl:]\\x{FFFD}]", command, 0, 0);
}

static void add_deployment(document *doc, const results_run *run, const char *arm) {
    g_autofree char *preparation = live_preparation(run, arm);
    const char *line = live_deployment(run, arm), *program = results_context(run, "program");
    if (line == NULL)
        return;
    if (preparation != NULL)
        document_note(doc, "`LD_PRELOAD` cannot hold a path with a space, colon or dollar sign, so "
                           "copy the library first.");
    if (!survives_printing(program)) {
        document_note(doc, "Put this before your command, on the same line.");
        program = NULL;
    }
    g_autofree char *command = g_strjoin(" ", line, program, NULL);
    g_autofree char *commands = g_strconcat(preparation != NULL ? preparation : "", command, NULL);
    document_code(doc, commands);
}

/* An arm that is best for several goals is named once, at the first of them. */
static void add_pick(document *doc, const results_run *run, const live_advice *advice,
                     guint index) {
    const live_pick *pick = &advice->picks[index];
    g_autoptr(GString) label = g_string_new(NULL), changes = g_string_new(NULL);
    for (guint i = 0; i < advice->pick_count; i++) {
        if (advice->picks[i].arm == pick->arm && i < index)
            return;
        if (advice->picks[i].arm == pick->arm)
            g_string_append_printf(label, "%s %s", label->len > 0 ? " and" : "For",
                                   goal_names[advice->picks[i].goal]);
    }
    append_change(changes, run, pick->arm, "CPU time", METRIC_TIME);
    if (live_is_server(run))
        append_change(changes, run, pick->arm, "the load's time", METRIC_LOAD_TIME);
    else
        append_change(changes, run, pick->arm, "wall time", METRIC_WALL_TIME);
    append_change(changes, run, pick->arm, "peak memory", live_peak_metric(run));
    append_change(changes, run, pick->arm, "mean memory", METRIC_TREE_MEAN_PSS);
    append_change(changes, run, pick->arm, "memory at the end", METRIC_TREE_END_PSS);
    document_finding(doc, label->str, "Use `%s`%s: %s.", pick->arm,
                     pick->has_cost ? ", if its cost is worth paying" : "", changes->str);
    add_deployment(doc, run, pick->arm);
}

void live_add_advice(document *doc, const results_run *run) {
    live_advice advice = live_advise(run);
    const live_pick *saving = &advice.unproven_saving;
    document_heading(doc, 1, "Recommendation");
    if (!advice.can_judge)
        document_finding(doc, "None",
                         "That takes at least %d rounds of the default and of one other arm.",
                         LIVE_LEAST_ROUNDS);
    else if (advice.pick_count == 0 && saving->arm == NULL)
        document_finding(doc, "Keep the default",
                         "Nothing beats `%s` beyond noise, in CPU time or in memory.",
                         live_default(run));
    for (guint i = 0; i < advice.pick_count; i++)
        add_pick(doc, run, &advice, i);
    if (saving->arm != NULL)
        document_finding(
            doc, "Unresolved",
            "`%s` changed %s by %s, but these rounds cannot prove it. Name it in `--arms`, with more `--rounds`.",
            saving->arm, goal_names[saving->goal], format_change(saving->ratio.value).text);
    if (!advice.is_too_noisy)
        return;
    const char *remedy =
        live_is_server(run) || live_is_interleaved(run)
            ? "run fewer `--arms` with more `--rounds`"
            : "add `--interleave`, if copies of the program can run at once, or more `--rounds`";
    const live_pick *unproven = &advice.unproven;
    if (unproven->arm != NULL)
        document_paragraph(doc,
                           "`%s` came nearest on CPU time, at %s, but allowing for the number of "
                           "arms that is anywhere from %s to %s. To settle it, %s.",
                           unproven->arm, format_change(unproven->ratio.value).text,
                           format_change(unproven->ratio.low).text,
                           format_change(unproven->ratio.high).text, remedy);
    else
        document_paragraph(
            doc, "The noise could hide a saving of up to %s in CPU time. To narrow that, %s.",
            format_percent(1 - advice.best_case).text, remedy);
}
