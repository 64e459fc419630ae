/* The recommendation in words, and the line that deploys it. */
#include "format.h"
#include "live_advice.h"
#include "live_arm.h"
#include "live_report.h"

/* "CPU time -8.1%", or for a tie how far the change could go either way. */
static void append_change(GString *text, const char *title, stats_estimate ratio) {
    if (stats_is_tie(stats_judge_ratio(ratio)))
        g_string_append_printf(text, "%s tied", title);
    else
        g_string_append_printf(text, "%s %s", title, format_change(ratio.value).text);
    g_string_append_printf(text, " (%s to %s)", format_change(ratio.low).text,
                           format_change(ratio.high).text);
}

static const live_arm *find_arm(const results_run *run, const GPtrArray *arms, const char *name) {
    guint index = 0;
    g_ptr_array_find(run->arms, results_find_arm(run, name), &index);
    return arms->pdata[index];
}

/* A terminal report indents further lines, and a run replaces bytes that are not UTF-8. */
static bool survives_printing(const char *command) {
    return !g_regex_match_simple("[[:cntrl:]\\x{FFFD}]", command, 0, 0);
}

static void add_pick(document *doc, const results_run *run, const live_arm *self,
                     const live_pick *pick) {
    g_autoptr(GString) changes = g_string_new(NULL);
    append_change(changes, "CPU time", live_ratio(run, pick->arm, METRIC_TIME));
    append_change(changes, ", wall time", live_ratio(run, pick->arm, METRIC_WALL_TIME));
    append_change(changes, ", peak RSS", live_ratio(run, pick->arm, METRIC_PROCESS_PEAK));
    document_finding(doc, metric_unit_of(pick->metric) == UNIT_BYTES ? "For memory" : "For speed",
                     "Use `%s`%s: %s.", pick->arm,
                     pick->has_cost ? ", if its cost is worth paying" : "", changes->str);
    g_autofree char *preparation = live_arm_preparation(self), *line = live_arm_deployment(self);
    if (preparation != NULL)
        document_note(doc, "`LD_PRELOAD` cannot hold a path with a space, colon or dollar sign, so "
                           "copy the library first.");
    const char *program = results_context(run, "program");
    if (!survives_printing(program)) {
        document_note(doc, "Put this before your command, on the same line.");
        program = NULL;
    }
    g_autofree char *command = g_strjoin(" ", line, program, NULL);
    g_autofree char *commands = g_strconcat(preparation != NULL ? preparation : "", command, NULL);
    document_code(doc, commands);
}

void live_add_advice(document *doc, const results_run *run, const GPtrArray *arms) {
    live_advice advice = live_advise(run);
    document_heading(doc, 1, "Recommendation");
    if (!advice.can_judge)
        document_finding(doc, "None",
                         "That takes at least %d rounds of the default and of one other arm.",
                         LIVE_LEAST_ROUNDS);
    else if (advice.pick_count == 0)
        document_finding(doc, "Keep the default",
                         "Nothing beats it beyond noise, in CPU time or in peak RSS.");
    for (guint i = 0; i < advice.pick_count; i++)
        add_pick(doc, run, find_arm(run, arms, advice.picks[i].arm), &advice.picks[i]);
    const live_pick *unproven = &advice.unproven;
    if (unproven->arm != NULL)
        document_paragraph(doc,
                           "`%s` came nearest on CPU time, at %s, but allowing for the number of "
                           "arms that is anywhere from %s to %s. To settle it, run that arm alone "
                           "with more `--rounds`.",
                           unproven->arm, format_change(unproven->ratio.value).text,
                           format_change(unproven->ratio.low).text,
                           format_change(unproven->ratio.high).text);
    else if (advice.can_judge && advice.pick_count == 0 && advice.best_case < 1 - STATS_TIE_MARGIN)
        document_paragraph(
            doc,
            "The noise could hide a saving of up to %s in CPU time. More `--rounds`, or a quieter machine, would narrow that.",
            format_percent(1 - advice.best_case).text);
}
