/* Ranges and ticks. */
#include "figure.h"
#include "format.h"

#include <math.h>
#include <string.h>

axis_range axis_empty(bool log) {
    return (axis_range){INFINITY, -INFINITY, log};
}

void axis_include(axis_range *range, double value) {
    if (!(fabs(value) < 1e100) || (range->log && value < 1e-100))
        return;
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

static double along(axis_range range, double value) {
    return range.log ? log10(value) : value;
}

axis_range axis_padded(axis_range range, double below, double above) {
    if (range.low > range.high)
        range.low = range.high = range.log ? 1 : 0;
    double low = along(range, range.low), high = along(range, range.high);
    if (high - low <= 1e-6 * fmax(fabs(high), 1e-6)) {
        double half = range.log ? 0.05 : high == 0 ? 1 : fabs(high) / 10;
        low -= low != 0 || range.log ? half : 0;
        high += half;
    }
    double span = high - low;
    low -= below * span;
    high += above * span;
    return range.log ? (axis_range){pow(10, low), pow(10, high), true}
                     : (axis_range){low, high, false};
}

double axis_fraction(axis_range range, double value) {
    double low = along(range, range.low);
    return (along(range, value) - low) / (along(range, range.high) - low);
}

double axis_clamp(axis_range range, double value) {
    return CLAMP(value, range.low, range.high);
}

static void clear_tick(void *data) {
    g_free(((figure_tick *)data)->label);
}

GArray *axis_ticks_new(void) {
    GArray *ticks = g_array_new(false, false, sizeof(figure_tick));
    g_array_set_clear_func(ticks, clear_tick);
    return ticks;
}

static char *tick_label(double value) {
    if (fabs(value) >= 1e6 && fabs(value) < 1e12 && fmod(value, 1e5) == 0)
        return g_strconcat(format_exact(value / 1e6).text, "M", NULL);
    if (fabs(value) >= 1000 && value == floor(value))
        return g_strdup(format_count(value).text);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.8g", value));
}

void axis_add_tick(GArray *ticks, double position, const char *label) {
    figure_tick tick = {position, label != NULL ? g_strdup(label) : tick_label(position)};
    g_array_append_val(ticks, tick);
}

static void add_linear_ticks(GArray *ticks, axis_range range, double most) {
    double least_step = (range.high - range.low) / most;
    double power = pow(10, floor(log10(least_step)));
    double digit = least_step / power;
    double step = power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
    for (gint64 i = (gint64)ceil(range.low / step); (double)i * step <= range.high; i++)
        axis_add_tick(ticks, (double)i * step, NULL);
}

/* The densest of these patterns that leaves room, repeated in every decade. */
static void add_log_ticks(GArray *ticks, axis_range range, double most) {
    static const struct {
        double closest; /* the least gap, in decades */
        double digits[8];
    } patterns[] = {
        {0.124, {1, 1.5, 2, 3, 5, 7}},
        {0.301, {1, 2, 5}},
        {0.477, {1, 3}},
        {INFINITY, {1}},
    };
    double least_gap = log10(range.high / range.low) / most;
    size_t chosen = 0;
    while (patterns[chosen].closest < least_gap)
        chosen++;
    int stride = (int)ceil(least_gap);
    for (int decade = (int)floor(log10(range.low)); pow(10, decade) <= range.high; decade++) {
        for (const double *digit = patterns[chosen].digits; *digit > 0; digit++) {
            double value = *digit * pow(10, decade);
            if (decade % stride == 0 && value >= range.low && value <= range.high)
                axis_add_tick(ticks, value, NULL);
        }
    }
}

GArray *axis_round_ticks(axis_range range, double length, double spacing) {
    GArray *ticks = axis_ticks_new();
    double most = fmax(length / spacing, 2);
    /* Over a short span a log axis is nearly even, and too few of its own ticks fall inside. */
    if (range.log && range.high / range.low > 3)
        add_log_ticks(ticks, range, most);
    else
        add_linear_ticks(ticks, range, range.log ? most * 0.75 : most);
    return ticks;
}
