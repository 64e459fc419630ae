/* Lays out a heat map. Every cell prints its value, so there is no colour scale to read. */
#include "figure.h"
#include "format.h"

#include <math.h>

#define MAX_NAME_WIDTH 300.0
#define MAX_CELL_WIDTH 150.0
#define CELL_HEIGHT 24.0
#define BELOW_COLOUR 0x2f8fd0
#define ABOVE_COLOUR 0xeb8a2f

/* Around a reference, blue below and orange above; without one, darker blue for more. */
static guint32 cell_colour(const plot_options *options, axis_range range, double value) {
    double fraction = axis_fraction(range, value);
    if (!options->has_reference)
        return look_lighten(BELOW_COLOUR, 0.96 - 0.86 * fraction);
    double middle = axis_fraction(range, options->reference);
    double strength = fabs(fraction - middle) / fmax(middle, 1 - middle);
    return look_lighten(fraction < middle ? BELOW_COLOUR : ABOVE_COLOUR, 0.96 - 0.86 * strength);
}

static axis_range value_range(const plot *figure) {
    axis_range range = axis_empty(figure->options.log_x);
    if (figure->options.has_reference)
        axis_include(&range, figure->options.reference);
    for (guint s = 0; s < figure->series->len; s++)
        for (guint p = 0; p < figure_series_at(figure, s)->points->len; p++)
            axis_include(&range, figure_point_at(figure_series_at(figure, s), p).y);
    return axis_padded(range, 0, 0);
}

void layout_heat_map(canvas *page, const plot *figure) {
    guint rows = figure->categories->len, columns = figure->series->len;
    GArray *row_names = axis_ticks_new(), *column_names = axis_ticks_new();
    double widest_row = 0, cell_width = 50;
    for (guint r = 0; r < rows; r++) {
        axis_add_tick(row_names, r, figure->categories->pdata[r]);
        widest_row = fmax(widest_row, text_width(figure->categories->pdata[r]));
    }
    for (guint c = 0; c < columns; c++) {
        const char *name = figure_series_at(figure, c)->name;
        axis_add_tick(column_names, c, name != NULL ? name : "");
        cell_width = fmax(cell_width, fmin(text_width(name) + 8, MAX_CELL_WIDTH));
    }
    double left = FIGURE_MARGIN + fmin(widest_row, MAX_NAME_WIDTH) + 10;
    cell_width = fmax(cell_width, fmin((FIGURE_WIDTH - left - FIGURE_MARGIN) / columns, 240));
    canvas_start(page, fmax(FIGURE_WIDTH, left + columns * cell_width + FIGURE_MARGIN));
    canvas_heading(page, figure, false);

    axis_range range = value_range(figure);
    g_autoptr(GString) cells = g_string_new(NULL);
    for (guint c = 0; c < columns; c++) {
        const figure_series *series = figure_series_at(figure, c);
        for (guint p = 0; p < series->points->len; p++) {
            figure_point point = figure_point_at(series, p);
            formatted text =
                point.y == floor(point.y) ? format_count(point.y) : format_number(point.y);
            guint token = canvas_token(page, text.text, INFINITY);
            CANVAS_ROW(cells, c, point.x, cell_colour(&figure->options, range, point.y), token);
        }
    }
    pixel_box box = {left, page->height, left + columns * cell_width,
                     page->height + rows * CELL_HEIGHT};
    canvas_panel(page, box, figure->options.x_label, NAN);
    canvas_axis(page, 'x', (axis_range){-0.5, columns - 0.5, false}, column_names, cell_width - 8);
    canvas_axis(page, 'y', (axis_range){rows - 0.5, -0.5, false}, row_names, MAX_NAME_WIDTH);
    canvas_data(page, "cells", cells);
    canvas_run(page, "heat_map.gp");
    page->height = box.bottom + AXIS_HEIGHT;
}
