/* The sentences that lead the report. None calls an arm the best unless the data sets it apart. */
#include "parts.h"

#include <math.h>

#define MAX_NAMED_LEADERS 5

typedef struct {
    const char *superlative, *noun;
    bool terse;     /* names neither the base nor the runners-up */
    guint findings; /* how many are read together with this one */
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

static void append_shared_lead(GString *text, const ranking *ranks, leaders front, wording words) {
    standing best = ranking_at(ranks, 0);
    bool few = front.arms->len <= MAX_NAMED_LEADERS;
    g_autofree char *names =
        few ? names_joined(front.arms, MAX_NAMED_LEADERS)
            : g_strdup_printf("%u of %u arms", front.arms->len, ranks->standings->len);
    if (front.all_same)
        g_string_append_printf(text, "%s tie for %s", names, words.superlative);
    else
        g_string_append_printf(text, "the %s is unresolved among %s", words.superlative, names);
    if (!few)
        g_string_append_printf(text, ", led by `%s`", best.arm);
    if (!g_str_equal(best.arm, ranks->base))
        append_amount(g_string_append(text, few ? ", the first at " : " at "), ranks, best, words);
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
    g_auto(leaders) front = ranking_leaders(ranks, words.findings);
    if (!front.judged) {
        g_string_append_printf(text, "`%s` had the lowest %s", best.arm, words.noun);
        append_ratio(text, ranks, best, words);
        g_string_append(text, ", but one round cannot tell a gap from noise.");
        return;
    }
    if (front.arms->len == count) {
        g_autofree char *all =
            count == 2 ? names_joined(ranks->arms, 2) : g_strdup_printf("all %u arms", count);
        if (front.all_same)
            g_string_append_printf(text, "%s are the same in %s", all, words.noun);
        else
            g_string_append_printf(text, "%s is unresolved between %s", words.noun, all);
        if (!front.all_same && !g_str_equal(best.arm, ranks->base)) {
            g_string_append_printf(text, "; `%s` measured lowest", best.arm);
            append_ratio(text, ranks, best, words);
        }
        g_string_append_c(text, '.');
        return;
    }
    if (front.arms->len > 1) {
        append_shared_lead(text, ranks, front, words);
    } else {
        g_string_append_printf(text, "`%s` is %s", best.arm, words.superlative);
        append_ratio(text, ranks, best, words);
        g_string_append_c(text, '.');
        if (g_str_equal(best.arm, ranks->base) || (count > 2 && !words.terse))
            append_place(text, "Next", ranks, 1, words);
    }
    if (count > 2 && !words.terse && !names_hold(front.arms, ranking_at(ranks, count - 1).arm))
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

/* A mean can be led by a few workloads with very large gaps, as those on large blocks have. */
static void append_lone_cause(GString *text, const ranking *ranks) {
    standing best = ranking_at(ranks, 0);
    for (guint g = 0; g < ranks->facts->groups->len; g++) {
        const survey_group *group = ranks->facts->groups->pdata[g];
        g_autoptr(GPtrArray) others = g_ptr_array_new();
        for (guint i = 0; i < ranks->workloads->len; i++)
            if (!names_hold(group->workloads, name_at(ranks->workloads, i)))
                g_ptr_array_add(others, ranks->workloads->pdata[i]);
        if (others->len == ranks->workloads->len || 2 * others->len <= ranks->workloads->len)
            continue;
        stats_estimate rest =
            estimate_mean_ratio(ranks->facts->run, others, best.arm, ranks->base, METRIC_TIME);
        if (stats_judge_ratio(best.ratio) == STATS_LOWER && rest.value >= 1)
            g_string_append_printf(text,
                                   " The lead rests on the `%s` group: without it, `%s` takes %s.",
                                   group->name, best.arm, format_ratio_with_interval(rest).text);
    }
}

/* Returns whether there was a ranking to tell. */
static bool add_fastest(document *doc, const char *label, const ranking *ranks, const char *kind) {
    if (ranks->standings->len < 2)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    append_scope(text, ranks, kind);
    append_verdict(text, ranks, (wording){"fastest", "time", false, 1});
    append_lone_cause(text, ranks);
    document_finding(doc, label, "%s", text->str);
    return true;
}

static void finding_fastest(document *doc, const survey *facts) {
    g_autoptr(ranking) all = ranking_new(facts, facts->contenders, facts->workloads, METRIC_TIME);
    g_autoptr(ranking) allocating =
        ranking_new(facts, facts->contenders, facts->allocating, METRIC_TIME);
    if (add_fastest(doc, "Fastest", allocating, " that call the allocator"))
        add_fastest(doc, "Overall", all, " of every kind");
    else if (all->arms->len == 1)
        add_extremes(doc, facts, "Time", all->base, METRIC_TIME, "an operation takes");
    else if (!add_fastest(doc, "Fastest", all, "") && all->arms->len > 1)
        document_finding(doc, "Fastest", "No workload was timed on every arm, so none is ranked.");
}

/* Where our core's arms are the contenders, the interpreters have a ranking of their own. */
static void finding_interpreters(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    for (guint a = 0; facts->contenders == facts->core_arms && a < facts->cpython_arms->len; a++)
        if (survey_is_plain_interpreter(facts, name_at(facts->cpython_arms, a)))
            g_ptr_array_add(plain, facts->cpython_arms->pdata[a]);
    g_autoptr(ranking) ranks = ranking_new(facts, plain, facts->workloads, METRIC_TIME);
    add_fastest(doc, "Interpreters", ranks, "");
}

/* The workloads' growth alone would hide an allocator that takes its memory before they start. */
static void finding_startup(document *doc, const survey *facts) {
    g_autoptr(GPtrArray) arms = NULL, common = NULL;
    ranking_choose(facts, facts->contenders, facts->workloads, METRIC_STARTUP_RSS, &arms, &common);
    if (arms->len < 2 || !ranking_can_count_startup(facts, arms, common))
        return;
    const char *least = NULL, *most = NULL;
    double low = INFINITY, high = -INFINITY;
    for (guint a = 0; a < arms->len; a++) {
        double bytes =
            survey_total(facts, common, name_at(arms, a), METRIC_STARTUP_RSS) / common->len;
        least = bytes < low ? name_at(arms, a) : least;
        most = bytes > high ? name_at(arms, a) : most;
        low = fmin(low, bytes);
        high = fmax(high, bytes);
    }
    if (high - low >= LARGE_PEAK_BYTES)
        document_finding(doc, "Start-up",
                         "Before any work, a process holds from %s on `%s` to %s on `%s`.",
                         format_bytes(low).text, least, format_bytes(high).text, most);
}

static void finding_resolution(document *doc, const survey *facts) {
    double typical = estimate_resolution(facts->run, NULL);
    if (!isnan(typical))
        document_finding(
            doc, "Resolution",
            "On one workload, gaps under %s are beyond this run, as an identical twin of `%s` shows. Means over many are sharper.",
            format_percent(typical).text, facts->reference);
}

static const char *peak_noun(const ranking *ranks) {
    return ranks->counts_startup ? "peak RSS (start-up included)" : "peak RSS";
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
        append_verdict(text, ranks, (wording){"smallest", peak_noun(ranks), false, 1});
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
    finding_startup(doc, facts);
    finding_after_free(doc, facts);
    finding_freelists(doc, facts);
    finding_cpython(doc, facts);
    finding_interpreters(doc, facts);
    finding_resolution(doc, facts);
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
        append_group_verdict(text, facts, group, METRIC_TIME,
                             (wording){"fastest", "time", true, facts->groups->len});
        append_group_verdict(text, facts, group, METRIC_PEAK_RSS,
                             (wording){"smallest", "peak RSS", true, facts->groups->len});
        if (text->len > 0)
            document_finding(doc, group->name, "%s", text->str);
    }
}
