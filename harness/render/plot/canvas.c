/* Writes the parts of a gnuplot script that every kind of figure shares. */
#include "document/blocks.h"
#include "figure.h"
#include "format.h"

#include <math.h>
#include <string.h>

#define BOLD_WIDENING 1.15
#define LEGEND_SAMPLE_WIDTH 34.0

static double character_width(gunichar character) {
    if (character > 0x7f)
        return g_unichar_iswide(character) ? 13 : 9;
    if (strchr("ijl.,:;'|!/ ftr()-", (int)character) != NULL)
        return 4.4;
    if (strchr("mwMW@%=", (int)character) != NULL)
        return 11.4;
    return g_ascii_isupper(character) ? 8.6 : 7.3;
}

double text_width(const char *text) {
    double width = 0;
    for (const char *c = text; c != NULL && *c != '\0'; c = g_utf8_next_char(c))
        width += character_width(g_utf8_get_char(c));
    return width;
}

char *text_fitted(const char *text, double width) {
    if (text_width(text) <= width + 0.01)
        return g_strdup(text);
    const char *head_end = text, *tail = text + strlen(text);
    double used = text_width("…");
    for (bool from_tail = true;; from_tail = !from_tail) {
        const char *next = from_tail ? g_utf8_prev_char(tail) : head_end;
        used += character_width(g_utf8_get_char(next));
        if (used > width)
            return g_strdup_printf("%.*s…%s", (int)(head_end - text), text, tail);
        if (from_tail)
            tail = next;
        else
            head_end = g_utf8_next_char(head_end);
    }
}

void canvas_start(canvas *page, double width) {
    *page = (canvas){
        .width = width,
        .height = FIGURE_MARGIN / 2,
        .script = g_string_new(NULL),
        .texts = g_ptr_array_new_with_free_func(g_free),
        .titles = g_string_new(NULL),
        .labels = g_string_new(NULL),
        .swatches = g_string_new(NULL),
        .samples = g_string_new(NULL),
    };
}

guint canvas_token(canvas *page, const char *text, double width) {
    g_ptr_array_add(page->texts, text_fitted(text != NULL ? text : "", width));
    return page->texts->len - 1;
}

void canvas_row(GString *rows, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE] = "NaN";
        if (isfinite(numbers[i]))
            g_ascii_formatd(text, sizeof text, "%.12g", numbers[i]);
        g_string_append(rows, text);
        g_string_append_c(rows, i + 1 < count ? ' ' : '\n');
    }
}

void canvas_title(canvas *page, double x, double y, const char *text, double width) {
    guint token = canvas_token(page, text, width / BOLD_WIDENING);
    CANVAS_ROW(page->titles, x, y, token);
}

void canvas_label(canvas *page, double x, double y, const char *text, double width) {
    guint token = canvas_token(page, text, width);
    CANVAS_ROW(page->labels, x, y, token, 0);
}

void canvas_label_ending(canvas *page, double x, double y, const char *text) {
    guint token = canvas_token(page, text, INFINITY);
    CANVAS_ROW(page->labels, x, y, token, 1);
}

void canvas_style(canvas *page, guint number, series_look look) {
    g_string_append_printf(page->script,
                           "set style line %u linecolor rgb '#%06x' pointtype %d dashtype %d "
                           "linewidth line_width pointsize point_size\n",
                           number, look.colour, look.marker, look.dashes);
}

/* The first series of each name. */
static GPtrArray *legend_entries(const plot *figure) {
    GPtrArray *entries = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < figure->series->len; i++) {
        figure_series *series = figure_series_at(figure, i);
        if (series->name != NULL && series->points->len > 0 && g_hash_table_add(seen, series->name))
            g_ptr_array_add(entries, series);
    }
    return entries;
}

static void add_legend_sample(canvas *page, const plot *figure, series_look look, double x,
                              double y) {
    if (figure->kind == PLOT_BARS || figure->kind == PLOT_STACKED_BARS) {
        CANVAS_ROW(page->swatches, x + 19, y, look.fill, look.colour);
        return;
    }
    if (figure->kind != PLOT_LINES || figure->options.markers)
        CANVAS_ROW(page->samples, x + (figure->kind == PLOT_LINES ? 14 : 20), y, look.marker,
                   look.colour);
    if (figure->kind == PLOT_LINES)
        g_string_append_printf(page->script,
                               "legend_lines = legend_lines . 'set arrow from %ld,%ld rto 28,0 "
                               "nohead linecolor rgb %u dashtype %d linewidth line_width; '\n",
                               lround(x), lround(y), look.colour, look.dashes);
}

static void add_legend(canvas *page, const plot *figure) {
    g_autoptr(GPtrArray) entries = legend_entries(figure);
    if (entries->len == 0)
        return;
    double room = page->width - 2 * FIGURE_MARGIN, widest = 0;
    for (guint i = 0; i < entries->len; i++)
        widest = fmax(widest, text_width(((figure_series *)entries->pdata[i])->name));
    widest = fmin(widest, room / 2 - LEGEND_SAMPLE_WIDTH - 22);
    double pitch = widest + LEGEND_SAMPLE_WIDTH + 20;
    guint columns = (guint)(room / pitch), lines = (entries->len + columns - 1) / columns;
    for (guint i = 0; i < entries->len; i++) {
        const figure_series *series = entries->pdata[i];
        guint column = i / lines, line = i % lines;
        double x = FIGURE_MARGIN + column * pitch, y = page->height + (line + 0.5) * LINE_HEIGHT;
        add_legend_sample(page, figure, look_of(series->style), x, y);
        canvas_label(page, x + LEGEND_SAMPLE_WIDTH, y, series->name, widest);
    }
    page->height += lines * LINE_HEIGHT + 10;
}

void canvas_heading(canvas *page, const plot *figure, bool legend) {
    if (figure->options.title != NULL) {
        g_string_append_printf(page->script, "figure_title = %u\n",
                               canvas_token(page, figure->options.title, page->width / 1.35));
        page->height += 32;
    }
    if (legend)
        add_legend(page, figure);
}

void canvas_panel(canvas *page, pixel_box box, const char *x_label, double reference) {
    g_string_append_printf(page->script,
                           "left = %ld; top = %ld; right = %ld; bottom = %ld; x_label = %u\n"
                           "reference = %s\n",
                           lround(box.left), lround(box.top), lround(box.right), lround(box.bottom),
                           canvas_token(page, x_label, box.right - box.left + FIGURE_MARGIN),
                           isfinite(reference) ? format_exact(reference).text : "NaN");
    canvas_run(page, "panel.gp");
}

void canvas_axis(canvas *page, char axis, axis_range range, GArray *ticks, double label_width) {
    GString *script = page->script;
    g_string_append_printf(script, "unset logscale %c\nset %crange [%s:%s]\n", axis, axis,
                           format_exact(range.low).text, format_exact(range.high).text);
    if (range.log)
        g_string_append_printf(script, "set logscale %c\n", axis);
    g_string_append_printf(script, ticks->len > 0 ? "set %ctics (" : "unset %ctics", axis);
    for (guint i = 0; i < ticks->len; i++) {
        figure_tick tick = g_array_index(ticks, figure_tick, i);
        g_string_append_printf(script, "%s'{%u}' %s", i > 0 ? ", " : "",
                               canvas_token(page, tick.label, label_width),
                               format_exact(tick.position).text);
    }
    g_string_append(script, ticks->len > 0 ? ")\n" : "\n");
    g_array_unref(ticks);
}

void canvas_data(canvas *page, const char *name, GString *rows) {
    g_string_append_printf(page->script, "$%s << END\n%sEND\n", name, rows->str);
    g_string_truncate(rows, 0);
}

void canvas_run(canvas *page, const char *script) {
    g_autofree char *text =
        page->error == NULL ? document_read_shared("plots", script, &page->error) : NULL;
    if (text != NULL)
        g_string_append(page->script, text);
}

void canvas_finish(canvas *page) {
    canvas_data(page, "titles", page->titles);
    canvas_data(page, "labels", page->labels);
    canvas_data(page, "swatches", page->swatches);
    canvas_data(page, "samples", page->samples);
    canvas_run(page, "frame.gp");

    /* The size must come first, but is known only now. */
    g_autoptr(GString) panels = page->script;
    page->script = g_string_new(NULL);
    g_string_printf(page->script, "width = %ld; height = %ld\n", lround(page->width),
                    lround(page->height));
    canvas_run(page, "common.gp");
    g_string_append(page->script, panels->str);
}

void canvas_clear(canvas *page) {
    GString *buffers[] = {page->script, page->titles, page->labels, page->swatches, page->samples};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        g_string_free(buffers[i], true);
    g_ptr_array_unref(page->texts);
}
