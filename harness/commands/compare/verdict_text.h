/* A comparison in words, the same for every format. */
#pragma once

#include "compare.h"
#include "format.h"

/* A change in the row's unit: a percentage of the old value or, where that would mislead, an
 * amount. With `is_signed`, growth gets a plus. */
formatted verdict_amount(const comparison_row *row, double amount, bool is_signed);
formatted verdict_interval(const comparison_row *row);

/* "heap/live on pymalloc". Free these with g_free. */
char *verdict_subject(const comparison_row *row);
/* "time regressed: 1.80 ns to 2.20 ns, +22.2% (+21.0% to +23.5%), threshold 10.0%". */
char *verdict_sentence(const comparison_row *row);
/* "Failed: 2 regressed, 1 inconclusive, 40 unchanged." */
char *verdict_headline(const comparison *verdicts);

/* At most `limit` characters of a text that came from a user. */
char *verdict_clip(const char *text, glong limit);
