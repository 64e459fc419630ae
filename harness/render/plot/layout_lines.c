/* Lays out line and scatter plots, in one panel or a grid of them. */
#include "figure.h"

#include <math.h>

#define Y_TICKS_WIDTH 58.0
#define RIGHT_GAP 34.0
#define MAX_TICK_WIDTH 160.0
#define MAX_POINT_TICKS 16
#define MARKER_RADIUS 7.0

typedef struct {
    const plot *figure;
    guint number;
    pixel_box box;
    axis_range x, y;
} panel;

static bool holds(const panel *area, const figure_series *series) {
    return series->panel == area->number && series->points->len > 0;
}

static void find_ranges(panel *area) {
    const plot *figure = area->figure;
    const plot_options *options = &figure->options;
    bool scatter = figure->kind == PLOT_SCATTER;
    axis_range x = axis_empty(options->log_x), y = axis_empty(options->log_y);
    axis_range intervals = y;
    for (guint s = 0; s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        for (guint p = 0; (holds(area, series) || options->shared_scale) && p < series->points->len;
             p++) {
            figure_point point = figure_point_at(series, p);
            axis_include(&x, point.x);
            axis_include(&y, point.y);
            axis_include(&intervals, point.low);
            axis_include(&intervals, point.high);
        }
    }
    if (options->has_reference)
        axis_include(&y, options->reference);
    /* Lines start from zero, so that a small change looks small. */
    bool from_zero = !scatter && !options->log_y && !options->has_reference && y.low >= 0;
    if (from_zero)
        axis_include(&y, 0);
    axis_range limit = axis_padded(y, from_zero ? 0 : 0.5, 0.5);
    if (intervals.low <= intervals.high) {
        axis_include(&y, axis_clamp(limit, intervals.low));
        axis_include(&y, axis_clamp(limit, intervals.high));
    }
    double x_padding = scatter ? 0.12 : options->markers ? 0.04 : 0;
    area->x = axis_padded(x, x_padding, x_padding);
    area->y = axis_padded(y, from_zero ? 0 : 0.08, 0.08);
}

static int compare_ticks(const void *left, const void *right) {
    double a = ((const figure_tick *)left)->position, b = ((const figure_tick *)right)->position;
    return (a > b) - (a < b);
}

/* The caller's ticks, or one at each point; none if the points are too many. */
static GArray *wanted_ticks(const panel *area) {
    const plot *figure = area->figure;
    GArray *ticks = axis_ticks_new();
    for (guint i = 0; i < figure->x_ticks->len; i++) {
        figure_tick tick = g_array_index(figure->x_ticks, figure_tick, i);
        axis_add_tick(ticks, tick.position, tick.label);
    }
    bool at_points = ticks->len == 0 && figure->options.markers && figure->kind == PLOT_LINES;
    for (guint s = 0; at_points && s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        for (guint p = 0; holds(area, series) && p < series->points->len; p++) {
            figure_tick tick = {.position = figure_point_at(series, p).x};
            if (g_array_binary_search(ticks, &tick, compare_ticks, NULL))
                continue;
            if (ticks->len == MAX_POINT_TICKS)
                return g_array_set_size(ticks, 0);
            axis_add_tick(ticks, tick.position, NULL);
            g_array_sort(ticks, compare_ticks);
        }
    }
    g_array_sort(ticks, compare_ticks);
    return ticks;
}

/* Drops each tick whose label would touch the one before it or leave the figure. */
static GArray *x_ticks(const panel *area) {
    double length = area->box.right - area->box.left;
    g_autoptr(GArray) wanted = wanted_ticks(area);
    if (wanted->len == 0)
        return axis_round_ticks(area->x, length, 64);
    GArray *ticks = axis_ticks_new();
    double free_from = -Y_TICKS_WIDTH;
    for (guint i = 0; i < wanted->len; i++) {
        figure_tick tick = g_array_index(wanted, figure_tick, i);
        double centre = axis_fraction(area->x, tick.position) * length;
        double half = fmin(text_width(tick.label), MAX_TICK_WIDTH) / 2;
        half = fmin(half, fmin(length + RIGHT_GAP - centre, centre + Y_TICKS_WIDTH));
        if (centre >= 0 && centre <= length && centre - half >= free_from) {
            g_autofree char *label = text_fitted(tick.label, 2 * half);
            axis_add_tick(ticks, tick.position, label);
            free_from = centre + half + 8;
        }
    }
    return ticks;
}

static pixel_box marker_box(const panel *area, figure_point point) {
    pixel_box box = area->box;
    double x = box.left + axis_fraction(area->x, point.x) * (box.right - box.left);
    double y = box.bottom - axis_fraction(area->y, point.y) * (box.bottom - box.top);
    return (pixel_box){x - MARKER_RADIUS, y - MARKER_RADIUS, x + MARKER_RADIUS, y + MARKER_RADIUS};
}

static bool is_free(const panel *area, const GArray *taken, pixel_box box) {
    if (box.left < area->box.left || box.right > area->box.right)
        return false;
    for (guint i = 0; i < taken->len; i++) {
        pixel_box other = g_array_index(taken, pixel_box, i);
        if (box.left < other.right && other.left < box.right && box.top < other.bottom &&
            other.top < box.bottom)
            return false;
    }
    return true;
}

/* Tries each side of the marker: level with it, then just above, then just below. */
static bool name_point(canvas *page, const panel *area, const figure_series *series, GArray *taken,
                       const GArray *lines) {
    static const double shifts[] = {0, -MARKER_RADIUS - 2, MARKER_RADIUS + 2};
    pixel_box marker = marker_box(area, figure_point_at(series, 0));
    double width = text_width(series->name) + 8;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(shifts); i++) {
        bool on_right = i % 2 == 0;
        double left = on_right ? marker.right + 1 : marker.left - 1 - width, shift = shifts[i / 2];
        pixel_box box = {left, marker.top + shift, left + width, marker.bottom + shift};
        if (!is_free(area, taken, box) || !is_free(area, lines, box))
            continue;
        if (on_right)
            canvas_label(page, box.left + 2, box.top + MARKER_RADIUS, series->name, INFINITY);
        else
            canvas_label_ending(page, box.right - 2, box.top + MARKER_RADIUS, series->name);
        g_array_append_val(taken, box);
        return true;
    }
    return false;
}

static pixel_box line_box(const panel *area, figure_point from, figure_point to) {
    pixel_box a = marker_box(area, from), b = marker_box(area, to);
    return (pixel_box){a.left + MARKER_RADIUS, b.top + MARKER_RADIUS, b.left + MARKER_RADIUS,
                       a.top + MARKER_RADIUS};
}

/* Names each lone point where that covers no marker, name or reference line, and if it can, no
 * interval. The legend has the rest. */
static void name_points(canvas *page, const panel *area) {
    const plot *figure = area->figure;
    g_autoptr(GArray) taken = g_array_new(false, false, sizeof(pixel_box));
    g_autoptr(GArray) intervals = g_array_new(false, false, sizeof(pixel_box));
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(pixel_box));
    if (figure->options.has_reference) {
        double y = figure->options.reference;
        pixel_box rule = line_box(area, (figure_point){.x = area->x.low, .y = y},
                                  (figure_point){.x = area->x.high, .y = y});
        g_array_append_val(taken, rule);
    }
    for (guint s = 0; s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        for (guint p = 0; holds(area, series) && p < series->points->len; p++) {
            figure_point point = figure_point_at(series, p);
            pixel_box marker = marker_box(area, point);
            pixel_box interval = line_box(area, (figure_point){.x = point.x, .y = point.low},
                                          (figure_point){.x = point.x, .y = point.high});
            g_array_append_val(taken, marker);
            g_array_append_val(intervals, interval);
        }
    }
    for (guint s = 0; s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        if (holds(area, series) && series->points->len == 1 && series->name != NULL &&
            !name_point(page, area, series, taken, intervals))
            name_point(page, area, series, taken, none);
    }
}

static void draw_panel(canvas *page, panel area) {
    const plot *figure = area.figure;
    find_ranges(&area);
    g_autoptr(GString) points = g_string_new(NULL), intervals = g_string_new(NULL);
    guint count = 0;
    for (guint s = 0; s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        if (!holds(&area, series))
            continue;
        series_look look = look_of(series->style);
        canvas_style(page, ++count, look);
        for (guint p = 0; p < series->points->len; p++) {
            figure_point point = figure_point_at(series, p);
            CANVAS_ROW(points, point.x, point.y);
            if (point.high > point.low)
                CANVAS_ROW(intervals, point.x, axis_clamp(area.y, point.low),
                           axis_clamp(area.y, point.high), look_lighten(look.colour, 0.45));
        }
        g_string_append(points, "\n\n");
    }
    if (count == 0)
        return;
    canvas_panel(page, area.box, figure->options.x_label,
                 figure->options.has_reference ? figure->options.reference : NAN);
    canvas_axis(page, 'x', area.x, x_ticks(&area), MAX_TICK_WIDTH);
    canvas_axis(page, 'y', area.y, axis_round_ticks(area.y, area.box.bottom - area.box.top, 34),
                INFINITY);
    bool scatter = figure->kind == PLOT_SCATTER;
    g_string_append_printf(page->script, "series_count = %u; lines = %d; markers = %d\n", count,
                           !scatter, scatter || figure->options.markers);
    canvas_data(page, "points", points);
    canvas_data(page, "intervals", intervals);
    canvas_run(page, "lines.gp");
    if (scatter)
        name_points(page, &area);
}

void layout_lines(canvas *page, const plot *figure) {
    guint count = MAX(figure->panels->len, 1);
    guint columns = count == 1 ? 1 : count == 3 || count > 4 ? 3 : 2;
    double depth = count > 1 ? 230 : figure->kind == PLOT_SCATTER ? 420 : 320;
    canvas_start(page, count > 1 ? WIDE_FIGURE_WIDTH : FIGURE_WIDTH);
    canvas_heading(page, figure, true);
    double pitch = (page->width - FIGURE_MARGIN) / columns;
    for (guint i = 0; i < count; i++) {
        double x = FIGURE_MARGIN + (i % columns) * pitch, y = page->height + LINE_HEIGHT / 2;
        if (figure->panels->len > 0) {
            canvas_title(page, x, y, figure->panels->pdata[i], pitch - FIGURE_MARGIN);
            y += LINE_HEIGHT;
        }
        /* The y axis is labelled above itself, where the label reads level. */
        canvas_label(page, x, y, figure->options.y_label, pitch - FIGURE_MARGIN);
        pixel_box box = {x + Y_TICKS_WIDTH, y + LINE_HEIGHT, x + pitch - RIGHT_GAP,
                         y + LINE_HEIGHT + depth};
        draw_panel(page, (panel){.figure = figure, .number = i, .box = box});
        if (i % columns == columns - 1 || i == count - 1)
            page->height = box.bottom + AXIS_HEIGHT + (i < count - 1 ? 8 : 0);
    }
}
