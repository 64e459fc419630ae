#include "verdict_text.h"

#include <math.h>

formatted verdict_amount(const comparison_row *row, double amount, bool is_signed) {
    if (!isfinite(amount))
        return format_number(NAN);
    formatted size = row->absolute ? format_metric(row->metric->key, round(amount))
                                   : format_percent(amount / fabs(row->old));
    formatted result;
    bool plus = is_signed && size.text[0] != '-' && amount != 0;
    g_snprintf(result.text, sizeof result.text, "%s%s", plus ? "+" : "", size.text);
    return result;
}

formatted verdict_interval(const comparison_row *row) {
    formatted result = format_number(NAN);
    if (row->low == row->high && row->metric->kind == KIND_COUNT)
        g_strlcpy(result.text, "exact", sizeof result.text);
    else if (isfinite(row->low) && isfinite(row->high))
        g_snprintf(result.text, sizeof result.text, "%.28s to %.28s",
                   verdict_amount(row, row->low, true).text,
                   verdict_amount(row, row->high, true).text);
    return result;
}

char *verdict_subject(const comparison_row *row) {
    return g_strconcat(row->workload, *row->arm != '\0' ? " on " : "", row->arm, NULL);
}

char *verdict_sentence(const comparison_row *row) {
    GString *text = g_string_new(NULL);
    if (row->metric != NULL)
        g_string_append_printf(text, "%s ", row->metric->name);
    g_string_append(text, verdict_name(row->verdict));
    if (row->metric != NULL && isfinite(row->change))
        g_string_append_printf(text, ": %s to %s, %s (%s), threshold %s, smallest detectable %s",
                               format_metric(row->metric->key, row->old).text,
                               format_metric(row->metric->key, row->new).text,
                               verdict_amount(row, row->change, true).text,
                               verdict_interval(row).text,
                               verdict_amount(row, row->limit, false).text,
                               verdict_amount(row, row->detectable, false).text);
    if (row->reason != NULL)
        g_string_append_printf(text, ": %s", row->reason);
    return g_string_free(text, false);
}

static const char *outcome_of(const comparison *verdicts) {
    const guint *tally = verdicts->tally;
    if (comparison_status(verdicts) != EXIT_FINE)
        return "Failed";
    if (tally[VERDICT_UNCHANGED] + tally[VERDICT_IMPROVED] == 0)
        return "Not judged";
    return tally[VERDICT_INCONCLUSIVE] + tally[VERDICT_MISSING] > 0 ? "Passed, with gaps"
                                                                    : "Passed";
}

char *verdict_headline(const comparison *verdicts) {
    GString *text = g_string_new(outcome_of(verdicts));
    const char *separator = ": ";
    for (verdict kind = 0; kind < VERDICT_COUNT; kind++) {
        if (verdicts->tally[kind] == 0)
            continue;
        g_string_append_printf(text, "%s%u %s", separator, verdicts->tally[kind],
                               verdict_name(kind));
        separator = ", ";
    }
    g_string_append_c(text, '.');
    return g_string_free(text, false);
}

char *verdict_clip(const char *text, glong limit) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_utf8_strlen(valid, -1) <= limit)
        return g_steal_pointer(&valid);
    g_autofree char *start = g_utf8_substring(valid, 0, limit - 1);
    return g_strconcat(start, "…", NULL);
}
