#include "format.h"

#include "metric.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static formatted joined(const char *first, const char *second, const char *third) {
    formatted result;
    g_snprintf(result.text, sizeof result.text, "%s%s%s", first, second, third);
    return result;
}

static formatted absent(void) {
    return joined(FORMAT_ABSENT, "", "");
}

static formatted printed(char conversion, int precision, double value) {
    char pattern[16];
    g_snprintf(pattern, sizeof pattern, "%%.%d%c", precision, conversion);
    formatted result;
    g_ascii_formatd(result.text, sizeof result.text, pattern, value);
    return result;
}

formatted format_fixed(double value, int decimals) {
    if (!isfinite(value))
        return absent();
    if (fabs(value) >= 1e15)
        return printed('e', 2, value);
    formatted result = printed('f', decimals, value);
    bool negative_zero = result.text[0] == '-' && strpbrk(result.text, "123456789") == NULL;
    return negative_zero ? joined(result.text + 1, "", "") : result;
}

formatted format_exact(double value) {
    if (!isfinite(value))
        return joined("", "", "");
    for (int digits = 15;; digits++) {
        formatted result = printed('g', digits, value);
        if (digits == 17 || g_ascii_strtod(result.text, NULL) == value)
            return result;
    }
}

formatted format_count(double value) {
    formatted plain = format_fixed(value, 0);
    if (!(fabs(value) < 1e15))
        return plain;
    formatted result = {{0}};
    size_t length = strlen(plain.text), used = 0;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0 && plain.text[i - 1] != '-')
            result.text[used++] = ',';
        result.text[used++] = plain.text[i];
    }
    return result;
}

formatted format_number(double value) {
    if (!isfinite(value) || value == 0)
        return format_count(value);
    /* Rounding first, so that 9.996 counts as two digits before the point. */
    double rounded = g_ascii_strtod(printed('e', 2, fabs(value)).text, NULL);
    if (rounded >= 100)
        return format_count(value);
    if (rounded < 1e-4)
        return printed('e', 2, value);
    return format_fixed(value, 2 - (int)floor(log10(rounded) + 1e-9));
}

static formatted scaled(double value, double step, const char *const *units) {
    if (!isfinite(value))
        return absent();
    while (fabs(value) >= step - 0.5 && units[1] != NULL) {
        value /= step;
        units++;
    }
    return joined(format_number(value).text, " ", *units);
}

formatted format_ns(double nanoseconds) {
    static const char *const units[] = {"ns", "µs", "ms", "s", NULL};
    return scaled(nanoseconds, 1000, units);
}

formatted format_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", NULL};
    if (fabs(bytes) < 1024 && bytes == floor(bytes))
        return joined(format_count(bytes).text, " B", "");
    return scaled(bytes, 1024, units);
}

static formatted bare_ratio(double ratio) {
    return ratio >= 0.1 && ratio < 9.995 ? format_fixed(ratio, 2) : format_number(ratio);
}

formatted format_ratio(double ratio) {
    return isfinite(ratio) ? joined(bare_ratio(ratio).text, "×", "") : absent();
}

formatted format_interval(stats_estimate ratio) {
    if (!isfinite(ratio.low) || !isfinite(ratio.high))
        return absent();
    return joined(bare_ratio(ratio.low).text, "–", bare_ratio(ratio.high).text);
}

formatted format_percent(double fraction) {
    if (!isfinite(fraction))
        return absent();
    return joined(format_fixed(100 * fraction, fabs(fraction) < 0.9995 ? 1 : 0).text, "%", "");
}

formatted format_change(double ratio) {
    formatted percent = format_percent(ratio - 1);
    return isfinite(ratio) && percent.text[0] != '-' ? joined("+", percent.text, "") : percent;
}

formatted format_metric(const char *metric, double value) {
    switch (metric_unit_of(metric)) {
    case UNIT_NS_PER_OP:
    case UNIT_NS:
        return format_ns(value);
    case UNIT_BYTES:
        return format_bytes(value);
    case UNIT_SHARE:
        return format_percent(value);
    default:
        return value == floor(value) ? format_count(value) : format_number(value);
    }
}

const char *format_plural(size_t count) {
    return count == 1 ? "" : "s";
}
