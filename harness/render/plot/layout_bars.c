/* Lays out bars, stacked bars and dots: categories down the side, values along the bottom. */
#include "figure.h"
#include "format.h"

#include <math.h>

#define MAX_NAME_WIDTH 340.0
#define MAX_PANEL_COLUMNS 4
#define MIN_PANEL_WIDTH 200.0
#define PANEL_GAP 26.0
#define PANEL_PITCH 15.0
/* Kept free past the longest bar, for its value. */
#define VALUE_WIDTH 46.0

/* One bar or dot. row counts down from the top of its panel, in pixels. */
typedef struct {
    double row;
    double from;
    figure_point point;
    series_look look;
} mark;

typedef struct {
    const plot *figure;
    GArray *marks;
    GArray *names; /* ticks, at the rows that they name */
    double thickness;
} panel;

static panel panel_new(const plot *figure, double thickness) {
    return (panel){figure, g_array_new(false, false, sizeof(mark)), axis_ticks_new(), thickness};
}

/* An interval may widen the axis only so far, or one noisy value would flatten all the others. */
static axis_range value_range(const plot *figure, const GArray *marks) {
    axis_range values = axis_empty(figure->options.log_x);
    if (figure->kind != PLOT_DOTS)
        axis_include(&values, 0);
    if (figure->options.has_reference)
        axis_include(&values, figure->options.reference);
    if (figure->options.least_reach > 0)
        axis_include(&values, figure->options.reference + figure->options.least_reach);
    for (guint i = 0; i < marks->len; i++)
        axis_include(&values, g_array_index(marks, mark, i).point.y);
    double slack = figure->kind == PLOT_DOTS ? 1 : 0.25;
    axis_range limit = axis_padded(values, slack, slack), range = values;
    for (guint i = 0; i < marks->len; i++) {
        figure_point point = g_array_index(marks, mark, i).point;
        if (figure->kind == PLOT_DOTS || values.low < 0)
            axis_include(&range, axis_clamp(limit, point.low));
        axis_include(&range, axis_clamp(limit, point.high));
    }
    return range;
}

static double bar_origin(axis_range range) {
    return range.log ? range.low : 0;
}

/* Ratios get the two decimals that they have in tables. */
static formatted value_label(const plot *figure, double value) {
    bool is_ratio = figure->options.has_reference && figure->options.reference == 1;
    return is_ratio && value >= 0.1 && value < 1 ? format_fixed(value, 2) : format_number(value);
}

/* Moves a label that the reference line would strike through to the far side of it. */
static double clear_of_reference(const plot *figure, axis_range range, double length, double x) {
    if (!figure->options.has_reference)
        return x;
    double gap = axis_fraction(range, figure->options.reference) - axis_fraction(range, x);
    return gap > 0 && gap * length < VALUE_WIDTH ? figure->options.reference : x;
}

/* Takes the panel's arrays. */
static void draw_panel(canvas *page, panel content, pixel_box box, axis_range range) {
    const plot *figure = content.figure;
    double length = box.right - box.left;
    bool dots = figure->kind == PLOT_DOTS, stacked = figure->kind == PLOT_STACKED_BARS;
    double room = stacked ? 0.02 : VALUE_WIDTH / (length - VALUE_WIDTH);
    range = axis_padded(range, dots || range.log || range.low < 0 ? 0.04 : 0, room);

    g_autoptr(GString) shapes = g_string_new(NULL), intervals = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (guint i = 0; i < content.marks->len; i++) {
        mark m = g_array_index(content.marks, mark, i);
        double from = stacked ? m.from : bar_origin(range), end = m.point.y;
        if (dots)
            CANVAS_ROW(shapes, end, m.row, m.look.marker, m.look.colour);
        else
            CANVAS_ROW(shapes, from, end, m.row, m.look.fill, m.look.colour);
        if (stacked)
            continue;
        double last = axis_padded(range, 0, -room / (1 + room)).high;
        if (m.point.high > m.point.low) {
            end = fmax(end, fmin(m.point.high, last));
            CANVAS_ROW(intervals, axis_clamp(range, m.point.low), end, m.row, m.look.colour);
        }
        formatted label = value_label(figure, m.point.y);
        double start = clear_of_reference(figure, range, length, dots ? end : fmax(end, from));
        CANVAS_ROW(values, start, m.row, canvas_token(page, label.text, INFINITY));
    }
    canvas_panel(page, box, figure->options.x_label,
                 figure->options.has_reference ? figure->options.reference : NAN);
    canvas_axis(page, 'x', range, axis_round_ticks(range, length, 48), INFINITY);
    canvas_axis(page, 'y', (axis_range){box.bottom - box.top, 0, false}, content.names,
                MAX_NAME_WIDTH);
    g_string_append_printf(page->script, "thickness = %ld\n", lround(content.thickness));
    canvas_data(page, "shapes", shapes);
    canvas_data(page, "intervals", intervals);
    canvas_data(page, "values", values);
    canvas_run(page, dots ? "dots.gp" : "bars.gp");
    g_array_unref(content.marks);
}

static double names_edge(double widest) {
    return FIGURE_MARGIN + fmin(widest, MAX_NAME_WIDTH) + 10;
}

/* One panel. Within a category, the series that have a value lie side by side, or end to end. */
static void layout_clusters(canvas *page, const plot *figure) {
    guint count = figure->categories->len;
    bool stacked = figure->kind == PLOT_STACKED_BARS;
    g_autofree double *sizes = g_new0(double, count), *next = g_new0(double, count);
    double largest = 1;
    for (guint s = 0; s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        for (guint p = 0; p < series->points->len; p++) {
            double *size = &sizes[(guint)figure_point_at(series, p).x];
            *size = stacked ? 1 : *size + 1;
            largest = fmax(largest, *size);
        }
    }
    double pitch = largest > 1 ? 14 : 21, gap = largest > 1 ? 12 : 0, depth = 4, widest = 0;
    panel content = panel_new(figure, largest > 1 ? 11 : 15);
    for (guint c = 0; c < count; c++) {
        axis_add_tick(content.names, depth + sizes[c] * pitch / 2, figure->categories->pdata[c]);
        widest = fmax(widest, text_width(figure->categories->pdata[c]));
        next[c] = depth + pitch / 2;
        depth += sizes[c] * pitch + (c + 1 < count ? gap : 4);
    }

    /* Parts above and below zero stack apart. */
    g_autofree double *totals = g_new0(double, 2 * (gsize)count);
    for (guint s = 0; s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        for (guint p = 0; p < series->points->len; p++) {
            mark m = {.point = figure_point_at(series, p), .look = look_of(series->style)};
            guint c = (guint)m.point.x;
            m.row = next[c];
            if (stacked) {
                double *total = &totals[2 * c + (m.point.y < 0)];
                m.from = *total;
                *total += m.point.y;
                m.point = (figure_point){c, *total, NAN, NAN};
            } else {
                next[c] += pitch;
            }
            g_array_append_val(content.marks, m);
        }
    }
    canvas_start(page, FIGURE_WIDTH);
    canvas_heading(page, figure, true);
    pixel_box box = {names_edge(widest), page->height, page->width - 2 * FIGURE_MARGIN,
                     page->height + depth};
    draw_panel(page, content, box, value_range(figure, content.marks));
    page->height = box.bottom + AXIS_HEIGHT;
}

/* A panel per category, in a grid. The series are named at the start of each line of panels. */
static void layout_panels(canvas *page, const plot *figure) {
    guint count = figure->categories->len;
    g_autofree panel *panels = g_new0(panel, count);
    g_autoptr(GArray) all_marks = g_array_new(false, false, sizeof(mark));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint c = 0; c < count; c++)
        panels[c] = panel_new(figure, 11);
    double widest = 0;
    for (guint s = 0; s < figure->series->len; s++) {
        const figure_series *series = figure_series_at(figure, s);
        if (series->points->len == 0)
            continue;
        for (guint p = 0; p < series->points->len; p++) {
            mark m = {(names->len + 0.7) * PANEL_PITCH, 0, figure_point_at(series, p),
                      look_of(series->style)};
            g_array_append_val(panels[(guint)m.point.x].marks, m);
            g_array_append_val(all_marks, m);
        }
        g_ptr_array_add(names, series->name != NULL ? series->name : "");
        widest = fmax(widest, text_width(series->name));
    }

    canvas_start(page, count > 2 ? WIDE_FIGURE_WIDTH : FIGURE_WIDTH);
    canvas_heading(page, figure, false);
    double left = names_edge(widest), room = page->width - left + PANEL_GAP - 2 * FIGURE_MARGIN;
    guint columns = (guint)CLAMP(room / (MIN_PANEL_WIDTH + PANEL_GAP), 1, MAX_PANEL_COLUMNS);
    guint lines = MAX((count + columns - 1) / columns, 1);
    columns = (count + lines - 1) / lines;
    double pitch = room / columns, depth = (names->len + 0.4) * PANEL_PITCH;
    for (guint c = 0; c < count; c++) {
        double x = left + (c % columns) * pitch, y = page->height + LINE_HEIGHT + 4;
        pixel_box box = {x, y, x + pitch - PANEL_GAP, y + depth};
        canvas_title(page, x, y - 12, figure->categories->pdata[c], pitch - 6);
        for (guint n = 0; c % columns == 0 && n < names->len; n++)
            axis_add_tick(panels[c].names, (n + 0.7) * PANEL_PITCH, names->pdata[n]);
        draw_panel(page, panels[c], box,
                   value_range(figure, figure->options.shared_scale ? all_marks : panels[c].marks));
        if (c % columns == columns - 1 || c == count - 1)
            page->height = box.bottom + AXIS_HEIGHT + (c < count - 1 ? 6 : 0);
    }
}

void layout_bars(canvas *page, const plot *figure) {
    if (figure->options.panels && figure->kind != PLOT_STACKED_BARS)
        layout_panels(page, figure);
    else
        layout_clusters(page, figure);
}
