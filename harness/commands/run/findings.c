/* The sentences that open the report, and one for each group. No ranking pools unlike groups. */
#include "lead.h"
#include "parts.h"

#include <math.h>

#define MOST_SENTENCES 6

/* What people ask, and the group that answers it. */
static const struct {
    const char *group, *label;
} questions[] = {
    {"program", "Python programs"},
    {"heap", "Small objects"},
    {"block", "Large blocks"},
    {"threads", "Threads"},
};

/* Where no program ran, replays of their allocations stand in. */
static const survey_group *group_answering(const survey *facts, guint question) {
    const survey_group *group = survey_find_group(facts, questions[question].group);
    return group == NULL && question == 0 ? survey_find_group(facts, "trace") : group;
}

GPtrArray *findings_leading_groups(const survey *facts) {
    GPtrArray *groups = g_ptr_array_new();
    for (guint q = 0; q < G_N_ELEMENTS(questions); q++)
        if (group_answering(facts, q) != NULL)
            g_ptr_array_add(groups, (void *)group_answering(facts, q));
    /* The programs and the freelists may each take a sentence more. */
    guint room =
        groups->len == 0 || facts->groups->len <= MOST_SENTENCES - 2 ? MOST_SENTENCES - 2 : 0;
    for (guint g = 0; g < facts->groups->len && groups->len < room; g++)
        if (!g_ptr_array_find(groups, facts->groups->pdata[g], NULL))
            g_ptr_array_add(groups, facts->groups->pdata[g]);
    return groups;
}

static void add_answer(document *doc, const survey *facts, const survey_group *group) {
    g_auto(lead) ranks = lead_of(facts, group);
    const char *label = group->name;
    for (guint q = 0; q < G_N_ELEMENTS(questions); q++)
        label = group == group_answering(facts, q) ? questions[q].label : label;
    bool is_programs = survey_is_program(facts, name_at(group->workloads, 0));
    g_autofree char *others = NULL;
    g_autofree char *sentence = is_programs ? lead_advice(&ranks, &others) : lead_sentence(&ranks);
    if (sentence == NULL)
        return;
    if (group == group_answering(facts, 0) && !is_programs)
        others = g_strdup("No whole program ran, so this is from replays of allocations alone, "
                          "whose gaps are wider than a program's.");
    /* On a small heap another arm may win. */
    g_autofree char *scoped = g_strconcat(
        label, !is_programs && survey_is_scaled_down(facts) ? ", scaled down" : "", NULL);
    document_finding(doc, scoped, "%s%s%s", sentence, others != NULL ? " " : "",
                     others != NULL ? others : "");
}

/* With nothing to rank, the figures themselves are the finding. */
static void add_extremes(document *doc, const survey *facts, const char *label, const char *metric,
                         const char *phrase) {
    const char *arm = facts->reference, *least = NULL, *most = NULL;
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

void findings_answer(document *doc, const survey *facts) {
    if (facts->arms->len == 1) {
        add_extremes(doc, facts, "Time", METRIC_TIME, "an operation takes");
        add_extremes(doc, facts, "Memory", METRIC_PEAK_RSS, "the peak is");
        return;
    }
    g_autoptr(GPtrArray) groups = findings_leading_groups(facts);
    for (guint g = 0; g < groups->len; g++)
        add_answer(doc, facts, groups->pdata[g]);
    finding_freelists(doc, facts);
}

void findings_by_group(document *doc, const survey *facts) {
    for (guint g = 0; g < facts->groups->len; g++) {
        g_auto(lead) ranks = lead_of(facts, survey_group_at(facts, g));
        g_autofree char *sentence = lead_sentence(&ranks);
        if (sentence != NULL)
            document_finding(doc, survey_group_at(facts, g)->name, "%s", sentence);
    }
}
