/* The sentences that lead the report. None calls an arm the best unless the data sets it apart. */
#include "parts.h"

#define MAX_NAMED_LEADERS 5

typedef struct {
    const char *superlative, *noun;
    bool terse; /* names neither the base nor the runners-up */
} wording;

static void append_amount(GString *text, const ranking *ranks, standing entry, wording words) {
    g_string_append(text, format_ratio_with_interval(entry.ratio).text);
    if (!words.terse)
        g_string_append_printf(text, " the %s of `%s`", words.noun, ranks->base);
}

/* ", at 0.87× (0.85–0.90) the time of `pymalloc`"; nothing for the base itself. */
static void append_ratio(GString *text, const ranking *ranks, standing entry, wording words) {
    if (!g_str_equal(entry.arm, ranks->base))
        append_amount(g_string_append(text, ", at "), ranks, entry, words);
}

static void append_tie(GString *text, const ranking *ranks, wording words) {
    standing best = ranking_at(ranks, 0);
    if (ranks->leader_count > MAX_NAMED_LEADERS) {
        g_string_append_printf(text, "%u of %u arms tie for %s, led by `%s`", ranks->leader_count,
                               ranks->standings->len, words.superlative, best.arm);
        append_ratio(text, ranks, best, words);
    } else {
        g_autoptr(GPtrArray) leaders = g_ptr_array_new();
        for (guint i = 0; i < ranks->standings->len; i++)
            if (ranking_at(ranks, i).leads)
                g_ptr_array_add(leaders, (void *)ranking_at(ranks, i).arm);
        g_autofree char *names = names_joined(leaders, MAX_NAMED_LEADERS);
        g_string_append_printf(text, "%s tie for %s", names, words.superlative);
        if (!names_hold(leaders, ranks->base))
            append_amount(g_string_append(text, ", the first at "), ranks, best, words);
    }
    g_string_append_c(text, '.');
}

static void append_place(GString *text, const char *place, const ranking *ranks, guint index,
                         wording words) {
    g_string_append_printf(text, " %s is `%s`", place, ranking_at(ranks, index).arm);
    append_ratio(text, ranks, ranking_at(ranks, index), words);
    g_string_append_c(text, '.');
}

/* For a ranking of two arms or more. The first word is not capitalised. */
static void append_verdict(GString *text, const ranking *ranks, wording words) {
    guint count = ranks->standings->len;
    standing best = ranking_at(ranks, 0);
    if (!ranks->judged) {
        g_string_append_printf(text, "`%s` had the lowest %s", best.arm, words.noun);
        append_ratio(text, ranks, best, words);
        g_string_append(text, ", but one round cannot tell a gap from noise.");
        return;
    }
    if (ranks->leader_count == count) {
        if (count == 2)
            g_string_append_printf(text, "`%s` and `%s` tie on %s.", name_at(ranks->arms, 0),
                                   name_at(ranks->arms, 1), words.noun);
        else
            g_string_append_printf(text, "all %u arms tie on %s.", count, words.noun);
        return;
    }
    if (ranks->leader_count > 1) {
        append_tie(text, ranks, words);
    } else {
        g_string_append_printf(text, "`%s` is %s", best.arm, words.superlative);
        append_ratio(text, ranks, best, words);
        g_string_append_c(text, '.');
        if (g_str_equal(best.arm, ranks->base) || (count > 2 && !words.terse))
            append_place(text, "Next", ranks, 1, words);
    }
    if (count > 2 && !words.terse && !ranking_at(ranks, count - 1).leads)
        append_place(text, "Last", ranks, count - 1, words);
}

static void append_scope(GString *text, const ranking *ranks, const char *kind) {
    if (ranks->workloads->len == 1)
        g_string_append_printf(text, "In `%s`, ", name_at(ranks->workloads, 0));
    else
        g_string_append_printf(text, "Over %u workloads%s, ", ranks->workloads->len, kind);
}

/* With nothing to rank, the figures themselves are the finding. */
static void add_extremes(document *doc, const survey *facts, const char *label, const char *arm,
                         const char *metric, const char *phrase) {
    const char *least = NULL, *most = NULL;
    double low = 0, high = 0;
    for (guint i = 0; i < facts->workloads->len; i++) {
        const char *workload = name_at(facts->workloads, i);
        double value = survey_median(facts, workload, arm, metric);
        if (value >= 0 && (least == NULL || value < low)) {
            least = workload;
            low = value;
        }
        if (value >= 0 && (most == NULL || value > high)) {
            most = workload;
            high = value;
        }
    }
    if (least != NULL && least == most)
        document_finding(doc, label, "On `%s`, %s %s in `%s`.", arm, phrase,
                         format_metric(metric, low).text, least);
    else if (least != NULL)
        document_finding(doc, label, "On `%s`, %s from %s in `%s` to %s in `%s`.", arm, phrase,
                         format_metric(metric, low).text, least, format_metric(metric, high).text,
                         most);
}

static void finding_fastest(document *doc, const survey *facts) {
    g_autoptr(ranking) ranks = ranking_new(facts, facts->contenders, facts->workloads, METRIC_TIME);
    if (ranks->arms->len == 1) {
        add_extremes(doc, facts, "Time", ranks->base, METRIC_TIME, "an operation takes");
    } else if (ranks->standings->len > 1) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_scope(text, ranks, "");
        append_verdict(text, ranks, (wording){"fastest", "time", false});
        document_finding(doc, "Fastest", "%s", text->str);
    } else if (ranks->arms->len > 1) {
        document_finding(doc, "Fastest", "No workload was timed on every arm, so none is ranked.");
    }
}

static void finding_smallest(document *doc, const survey *facts) {
    g_autoptr(ranking) ranks =
        ranking_new(facts, facts->contenders, facts->workloads, METRIC_PEAK_RSS);
    g_autoptr(GPtrArray) measured = survey_measured(facts, facts->workloads, METRIC_PEAK_RSS);
    if (facts->contenders->len == 1) {
        add_extremes(doc, facts, "Memory", facts->reference, METRIC_PEAK_RSS, "RSS grows");
    } else if (ranks->standings->len > 1) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_scope(text, ranks, " that reach 1 MiB");
        append_verdict(text, ranks, (wording){"smallest", "peak RSS", false});
        document_finding(doc, "Smallest", "%s", text->str);
    } else if (measured->len > 0) {
        document_finding(doc, "Smallest",
                         "No workload that every arm ran reaches 1 MiB of RSS, so memory is not "
                         "ranked. The `heap` workloads do.");
    }
}

void findings_overall(document *doc, const survey *facts) {
    finding_fastest(doc, facts);
    finding_smallest(doc, facts);
    finding_after_free(doc, facts);
    finding_freelists(doc, facts);
    finding_cpython(doc, facts);
}

static void append_group_verdict(GString *text, const survey *facts, const survey_group *group,
                                 const char *metric, wording words) {
    g_autoptr(ranking) ranks = ranking_new(facts, facts->contenders, group->workloads, metric);
    if (ranks->standings->len < 2)
        return;
    g_string_append(text, text->len > 0 ? " " : "");
    words.terse = g_str_equal(ranks->base, facts->reference);
    gsize start = text->len;
    append_verdict(text, ranks, words);
    text->str[start] = g_ascii_toupper(text->str[start]);
}

void findings_by_group(document *doc, const survey *facts) {
    for (guint i = 0; i < facts->groups->len; i++) {
        const survey_group *group = survey_group_at(facts, i);
        g_autoptr(GString) text = g_string_new(NULL);
        append_group_verdict(text, facts, group, METRIC_TIME, (wording){"fastest", "time", true});
        append_group_verdict(text, facts, group, METRIC_PEAK_RSS,
                             (wording){"smallest", "peak RSS", true});
        if (text->len > 0)
            document_finding(doc, group->name, "%s", text->str);
    }
}
