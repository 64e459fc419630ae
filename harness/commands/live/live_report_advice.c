/* The recommendation in words, and the lines that deploy it. */
#include "cures.h"
#include "format.h"
#include "live_advice.h"
#include "live_report.h"

#include <string.h>

static const char *goal_name(const results_run *run, live_goal goal) {
    const char *names[] = {[GOAL_SPEED] = "CPU time",
                           [GOAL_WALL] = live_is_server(run) ? "the load's time" : "wall time",
                           [GOAL_PEAK] = "peak memory",
                           [GOAL_HELD] = "mean memory",
                           [GOAL_END] = "memory at the end"};
    return names[goal];
}

/* The default's figure, times a ratio. */
static formatted format_amount(const results_run *run, live_goal goal, double ratio) {
    const char *metric = live_goal_metric(run, goal);
    bool is_bytes = metric_unit_of(metric) == UNIT_BYTES;
    formatted amount = format_number(ratio * live_usual(run, metric) / (is_bytes ? 1 << 20 : 1e9));
    g_strlcat(amount.text, is_bytes ? " MiB" : " s", sizeof amount.text);
    return amount;
}

static double ratio_of(const results_run *run, const char *arm, live_goal goal) {
    return live_ratio(run, arm, live_goal_metric(run, goal)).value;
}

static void append_change(GString *text, const results_run *run, const char *arm, live_goal goal) {
    g_string_append_printf(text, "%s%s from %s to %s", text->len > 0 ? ", and " : "",
                           goal_name(run, goal), format_amount(run, goal, 1).text,
                           format_amount(run, goal, ratio_of(run, arm, goal)).text);
}

typedef bool (*change_test)(const results_run *run, const char *arm, live_goal goal);

/* Beside another change, wall time and the mean mostly repeat CPU time and the peak. */
static double interest_of(const results_run *run, const char *arm, live_goal goal) {
    double weight = live_weigh(goal, ratio_of(run, arm, goal));
    return goal == GOAL_WALL || goal == GOAL_HELD ? weight / 10 : weight;
}

/* Names two goals at most, of which `first` is one unless it is GOAL_COUNT. */
static char *list_changes(const results_run *run, const char *arm, live_goal first,
                          change_test changes) {
    GString *text = g_string_new(NULL);
    live_goal named = GOAL_COUNT;
    for (int count = 0; count < 2; count++) {
        live_goal best = GOAL_COUNT;
        for (live_goal goal = 0; goal < GOAL_COUNT; goal++)
            if (goal != named && changes(run, arm, goal) &&
                (best == GOAL_COUNT || interest_of(run, arm, goal) > interest_of(run, arm, best)))
                best = goal;
        named = count == 0 && first != GOAL_COUNT ? first : best;
        if (named != GOAL_COUNT)
            append_change(text, run, arm, named);
    }
    return g_string_free(text, false);
}

const char *live_python_place(const results_run *run) {
    return cure_line_place(json_member_number(live_program_facts(run), "pythons") > 1);
}

char *live_side_effects(const results_run *run, const char *arm) {
    g_auto(arm_spec) spec = {0};
    (void)arm_spec_parse(&spec, arm, NULL);
    const char *threshold = arm_spec_setting(&spec, ARM_GC_THRESHOLD);
    g_autofree char *text = cure_side_effects(threshold, arm_spec_setting(&spec, ARM_GC_FREEZE));
    double before_ns = live_usual(run, METRIC_GC_LONGEST_PAUSE);
    double after_ns = live_median(run, arm, METRIC_GC_LONGEST_PAUSE);
    if (threshold == NULL || !(after_ns > LIVE_LARGE_COST * before_ns))
        return g_steal_pointer(&text);
    return g_strdup_printf("%s The longest pause grows from %s to %s.", text,
                           format_ns(before_ns).text, format_ns(after_ns).text);
}

/* A terminal report indents further lines, and a run replaces secrets and bytes that are not UTF-8.
 */
static bool survives_printing(const char *command) {
    return command != NULL &&
           !g_regex_match_simple("[[:cntrl:]\\x{FFFD}]|hidden-[[:xdigit:]]{4}-", command, 0, 0);
}

static void add_environment(document *doc, const results_run *run, const char *arm) {
    const char *line = live_fact(run, arm, "environment");
    const char *preparation = live_fact(run, arm, "preparation");
    const char *program = results_context(run, "program");
    if (line == NULL || *line == '\0')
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

static void add_choice(document *doc, const results_run *run, const live_choice *choice,
                       bool is_second) {
    const char *arm = choice->arm, *python = live_fact(run, arm, "python");
    g_autofree char *gains = list_changes(run, arm, choice->goal, live_gains);
    g_autofree char *costs = list_changes(run, arm, GOAL_COUNT, live_costs);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "`%s` cuts %s.", arm, gains);
    if (*costs != '\0')
        g_string_append_printf(text, " It raises %s.", costs);
    stats_estimate cpu = live_ratio(run, arm, live_cpu_metric(run));
    if (!live_costs(run, arm, GOAL_SPEED) && cpu.high > LIVE_LARGE_COST)
        g_string_append_printf(text, " Noise could hide up to %s more CPU time.",
                               format_amount(run, GOAL_SPEED, cpu.high - 1).text);
    if (python != NULL)
        g_string_append_printf(text, " Add this line %s.", live_python_place(run));
    const char *price = choice->has_cost                              ? "a price"
                        : live_has_metric(run, live_peak_metric(run)) ? "no cost"
                                                                      : "an unknown cost in memory";
    g_autofree char *label = g_strconcat(is_second ? "Or, at " : "At ", price, NULL);
    document_finding(doc, label, "%s", text->str);
    g_autofree char *side_effects = live_side_effects(run, arm);
    if (python != NULL) {
        document_code(doc, python);
        document_paragraph(doc, "%s", side_effects != NULL ? side_effects : "");
    }
    add_environment(doc, run, arm);
}

static void add_own_memory(document *doc, const results_run *run) {
    json_object *list = json_member(live_program_facts(run), "own_memory", json_type_array);
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *entry = json_object_array_get_idx(list, i);
        bool is_reached = json_member_flag(entry, "is_reached");
        document_finding(doc, is_reached ? "Its own allocator" : "Not reached",
                         "Up to %s is memory that `%s` holds outside malloc. %s",
                         format_bytes(json_member_number(entry, "bytes")).text,
                         json_member_text_or_empty(entry, "name"),
                         is_reached ? "Its switches were tried."
                                    : "No arm here changes that; if it has a switch, try it with "
                                      "`--arms current:env.NAME=VALUE`.");
    }
}

static void add_gaps(document *doc, const results_run *run, const live_advice *advice) {
    const live_choice *open = &advice->unresolved;
    if (open->arm != NULL)
        document_finding(doc, "Unresolved",
                         "`%s` seems to cut %s from %s to %s, but these rounds cannot prove it. "
                         "Name it in `--arms`, with more `--rounds`.",
                         open->arm, goal_name(run, open->goal),
                         format_amount(run, open->goal, 1).text,
                         format_amount(run, open->goal, open->ratio).text);
    add_own_memory(doc, run);
    if (advice->can_judge && !live_has_metric(run, live_peak_metric(run)))
        document_finding(doc, "Not judged", "Memory could not be read; the warning says why.");
    double untried = json_member_number(live_program_facts(run), "untried_arms");
    if (untried > 0)
        document_finding(doc, "Not tried", "`--budget` left too little time for %.0f arm%s.",
                         untried, format_plural((size_t)untried));
    if (advice->hidden_saving > 0 && open->arm == NULL)
        document_note(doc, "Noise could hide a saving of up to %s of CPU time. To narrow that, %s.",
                      format_amount(run, GOAL_SPEED, advice->hidden_saving).text,
                      live_is_server(run) || live_is_interleaved(run)
                          ? "run fewer `--arms` with more `--rounds`"
                          : "add `--interleave`, if copies of the program can run at once, or "
                            "more `--rounds`");
}

void live_add_advice(document *doc, const results_run *run) {
    live_advice advice = live_advise(run);
    document_heading(doc, 1, "Recommendation");
    if (!advice.can_judge)
        document_finding(doc, "None",
                         "That takes at least %d rounds of the default and of one other arm that "
                         "can be advised.",
                         LIVE_LEAST_ROUNDS);
    else if (advice.verdict == LIVE_KEEP)
        document_finding(doc, "Keep the default",
                         "Nothing beats `%s` beyond noise, in time or by 1 MiB of memory.",
                         live_default(run));
    else if (advice.verdict == LIVE_UNKNOWN && advice.unresolved.arm == NULL)
        document_finding(doc, "None", "No arm gains in what was measured, but that leaves a gap.");
    for (guint i = 0; i < advice.choice_count; i++)
        add_choice(doc, run, &advice.choices[i],
                   i > 0 && advice.choices[i - 1].has_cost == advice.choices[i].has_cost);
    add_gaps(doc, run, &advice);
}
