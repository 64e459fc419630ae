/* Collects what a figure shows. */
#include "document/blocks.h"
#include "figure.h"

#include <math.h>

static void free_series(void *data) {
    figure_series *series = data;
    g_free(series->name);
    g_free((char *)series->style.colour);
    g_array_unref(series->points);
    g_free(series);
}

plot *plot_new(plot_kind kind, plot_options options) {
    plot *figure = g_new0(plot, 1);
    figure->kind = kind;
    figure->options = options;
    figure->options.title = block_clean_text(options.title);
    figure->options.x_label = block_clean_text(options.x_label);
    figure->options.y_label = block_clean_text(options.y_label);
    figure->series = g_ptr_array_new_with_free_func(free_series);
    figure->categories = g_ptr_array_new_with_free_func(g_free);
    figure->category_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    figure->panels = g_ptr_array_new_with_free_func(g_free);
    figure->x_ticks = axis_ticks_new();
    return figure;
}

static void free_plot(void *data) {
    plot *figure = data;
    g_free((char *)figure->options.title);
    g_free((char *)figure->options.x_label);
    g_free((char *)figure->options.y_label);
    g_ptr_array_unref(figure->series);
    g_ptr_array_unref(figure->categories);
    g_hash_table_unref(figure->category_numbers);
    g_ptr_array_unref(figure->panels);
    g_array_unref(figure->x_ticks);
    g_free(figure);
}

void plot_panel(plot *figure, const char *title) {
    g_ptr_array_add(figure->panels, block_clean_text(title));
}

/* A name keeps one look across panels, and two names never share one. */
static plot_style distinct_style(const plot *figure, const char *name, plot_style style) {
    for (guint i = 0; name != NULL && i < figure->series->len; i++)
        if (g_strcmp0(figure_series_at(figure, i)->name, name) == 0)
            return figure_series_at(figure, i)->style;
    if (style.colour == NULL)
        style.colour = plot_palette(figure->series->len);
    for (bool clash = name != NULL; clash; style.variant += clash) {
        clash = false;
        for (guint i = 0; i < figure->series->len && !clash; i++) {
            const figure_series *other = figure_series_at(figure, i);
            clash = other->name != NULL && g_str_equal(other->style.colour, style.colour) &&
                    other->style.variant == style.variant && other->style.hollow == style.hollow;
        }
    }
    return style;
}

void plot_series(plot *figure, const char *name, plot_style style) {
    figure_series *series = g_new0(figure_series, 1);
    series->name = block_clean_text(name);
    series->style = distinct_style(figure, series->name, style);
    series->style.colour = g_strdup(series->style.colour);
    series->panel = MAX(figure->panels->len, 1) - 1;
    series->points = g_array_new(false, false, sizeof(figure_point));
    g_ptr_array_add(figure->series, series);
}

static void add_point(plot *figure, figure_point point) {
    if (figure->series->len == 0)
        plot_series(figure, NULL, (plot_style){0});
    if (!isfinite(point.low) || !isfinite(point.high))
        point.low = point.high = NAN;
    g_array_append_val(figure_series_at(figure, figure->series->len - 1)->points, point);
    figure->point_count++;
}

static bool can_show(double value, bool log) {
    return fabs(value) < 1e100 && (!log || value > 1e-100);
}

void plot_value(plot *figure, const char *category, double value, double low, double high) {
    if (!can_show(value, figure->options.log_x))
        return;
    g_autofree char *name = block_clean_text(category);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(figure->category_numbers, name));
    if (number == 0) {
        number = figure->categories->len + 1;
        g_ptr_array_add(figure->categories, name);
        g_hash_table_insert(figure->category_numbers, g_steal_pointer(&name),
                            GUINT_TO_POINTER(number));
    }
    add_point(figure, (figure_point){number - 1, value, low, high});
}

void plot_point(plot *figure, double x, double y, double low, double high) {
    if (can_show(x, figure->options.log_x) && can_show(y, figure->options.log_y))
        add_point(figure, (figure_point){x, y, low, high});
}

void plot_x_tick(plot *figure, double x, const char *label) {
    g_autofree char *text = block_clean_text(label);
    axis_add_tick(figure->x_ticks, x, text);
}

static void lay_out(canvas *page, const plot *figure) {
    if (figure->kind == PLOT_LINES || figure->kind == PLOT_SCATTER)
        layout_lines(page, figure);
    else if (figure->kind == PLOT_HEAT_MAP)
        layout_heat_map(page, figure);
    else
        layout_bars(page, figure);
    canvas_finish(page);
}

static void draw_plots(figure_drawing *drawings, guint count) {
    g_autofree canvas *pages = g_new(canvas, count);
    for (guint i = 0; i < count; i++)
        lay_out(&pages[i], drawings[i].data);
    gnuplot_draw(pages, count);
    for (guint i = 0; i < count; i++) {
        drawings[i].svg = g_steal_pointer(&pages[i].svg);
        drawings[i].error = g_steal_pointer(&pages[i].error);
        canvas_clear(&pages[i]);
    }
}

void document_plot(document *doc, const char *name, const char *caption, plot *figure) {
    if (figure->point_count == 0)
        free_plot(figure);
    else
        document_defer_figure(doc, name, caption, (deferred_figure){draw_plots, free_plot, figure});
}
