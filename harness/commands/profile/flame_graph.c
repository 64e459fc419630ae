#include "flame_graph.h"

#include "format.h"
#include "plot.h"

#include <math.h>

/* In pixels. flame_graph.js reads what it needs of these from the drawing. */
enum { WIDTH = 1200, ROW = 18, TOP = 58, CHARACTER = 7, PADDING = 3 };
/* Frames with a smaller share are left out: below a pixel even when zoomed in tenfold. */
#define LEAST_SHARE 1e-4

static const char dearer[] = "#e8832a", cheaper[] = "#4f9fdc", level[] = "#e3e6ea";

typedef struct drawing {
    GString *frames;
    flame_tree tree;
    const flame_tree *baseline;
    guint rows;
} drawing;

const char *flame_part_colour(profile_part part) {
    static const unsigned places[] = {[PART_ALLOCATOR] = 1,
                                      [PART_CORE] = 5,
                                      [PART_COLLECTOR] = 4,
                                      [PART_KERNEL] = 3,
                                      [PART_WORKLOAD] = 2};
    return part == PART_UNKNOWN ? "#b4bac2" : plot_palette(places[part]);
}

static bool is_drawn(const drawing *self, const call_node *node) {
    return (double)node->total >= LEAST_SHARE * (double)self->tree.root->total;
}

static guint count_rows(const drawing *self, const call_node *node) {
    guint above = 0;
    for (GTreeNode *at = g_tree_node_first(node->callees); at != NULL; at = g_tree_node_next(at)) {
        guint rows =
            is_drawn(self, g_tree_node_value(at)) ? count_rows(self, g_tree_node_value(at)) : 0;
        above = MAX(above, rows);
    }
    return above + 1;
}

static void append_markup(GString *svg, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void append_markup(GString *svg, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(svg, text);
}

static char *label_for(const char *name, double width) {
    glong room = (glong)((width - 2 * PADDING) / CHARACTER);
    if (g_utf8_strlen(name, -1) <= room)
        return g_strdup(name);
    g_autofree char *start = g_utf8_substring(name, 0, MAX(room - 1, 0));
    return room < 3 ? g_strdup("") : g_strconcat(start, "…", NULL);
}

/* `twin` is the same stack in the baseline, or NULL. `start` counts the samples to its left. */
static void draw_frame(drawing *self, const call_node *node, const call_node *twin, guint64 start,
                       guint row) {
    double all = (double)self->tree.root->total, share = (double)node->total / all;
    double ns = (double)node->total * self->tree.ns_per_op, opacity = 0.7;
    const char *colour = flame_part_colour(node->part);
    g_autoptr(GString) detail = g_string_new(NULL);
    g_string_printf(detail, "%s of the samples, %s per operation", format_percent(share).text,
                    format_ns(ns).text);
    if (self->baseline != NULL) {
        double was = twin != NULL ? (double)twin->total * self->baseline->ns_per_op : 0;
        double change = (ns - was) / MAX(ns, was);
        colour = fabs(change) < 0.1 ? level : change > 0 ? dearer : cheaper;
        opacity = colour == level ? 1 : 0.2 + 0.8 * fabs(change);
        g_string_append_printf(detail, ", against %s", twin != NULL ? format_ns(was).text : "none");
    }
    double x = WIDTH * (double)start / all;
    guint y = TOP + (self->rows - 1 - row) * ROW;
    formatted left = format_exact(round(x * 1e3) / 1e3);
    g_autofree char *label = label_for(node->name, WIDTH * share);
    append_markup(self->frames,
                  "<g data-name=\"%s\"><title>%s: %s</title><rect x=\"%s\" y=\"%u\" width=\"%s\" "
                  "height=\"%d\" fill=\"%s\" fill-opacity=\"%s\" stroke=\"#fff\" "
                  "stroke-width=\"0.5\"/><text x=\"%s\" dx=\"%d\" y=\"%u\">%s</text></g>\n",
                  node->name, node->name, detail->str, left.text, y,
                  format_exact(round(WIDTH * share * 1e3) / 1e3).text, ROW - 1, colour,
                  format_fixed(opacity, 2).text, left.text, PADDING, y + ROW - 5, label);

    for (GTreeNode *at = g_tree_node_first(node->callees); at != NULL; at = g_tree_node_next(at)) {
        const call_node *callee = g_tree_node_value(at);
        if (is_drawn(self, callee))
            draw_frame(self, callee, twin ? g_tree_lookup(twin->callees, callee->name) : NULL,
                       start, row + 1);
        start += callee->total;
    }
}

static void draw_key(GString *svg, int place, const char *colour, const char *name) {
    append_markup(svg,
                  "<rect x=\"%d\" y=\"33\" width=\"13\" height=\"13\" fill=\"%s\" "
                  "fill-opacity=\"0.8\"/><text x=\"%d\" y=\"44\">%s</text>\n",
                  place * 105, colour, place * 105 + 18, name);
}

char *flame_graph_svg(const char *title, flame_tree tree, const flame_tree *baseline,
                      const char *script) {
    GString *svg = g_string_new(NULL);
    drawing self = {svg, tree, baseline, 0};
    self.rows = count_rows(&self, tree.root);
    guint height = TOP + self.rows * ROW + 4;
    g_autofree char *valid_title = g_utf8_make_valid(title, -1);
    append_markup(svg,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                  "viewBox=\"0 0 %d %u\" font-family=\"Helvetica, Arial, sans-serif\" "
                  "font-size=\"13\" fill=\"#1c2430\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                  "<text y=\"20\" font-size=\"16\" font-weight=\"bold\">%s</text>\n"
                  "<text x=\"%d\" y=\"44\" text-anchor=\"end\" fill=\"#5d6775\">Point at a frame "
                  "for its time. Click it to zoom in, and the lowest to zoom out.</text>\n",
                  WIDTH, height, WIDTH, height, valid_title, WIDTH);
    if (baseline != NULL) {
        draw_key(svg, 0, dearer, "more time");
        draw_key(svg, 1, level, "within 10%");
        draw_key(svg, 2, cheaper, "less time");
    }
    for (profile_part part = 0; baseline == NULL && part < PART_UNKNOWN; part++)
        draw_key(svg, (int)part, flame_part_colour(part), part_name(part));
    append_markup(svg,
                  "<g font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\" "
                  "font-size=\"11.5\" cursor=\"pointer\" data-character=\"%d\">\n",
                  CHARACTER);
    draw_frame(&self, tree.root, baseline != NULL ? baseline->root : NULL, 0, 0);
    g_string_append_printf(svg, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", script);
    return g_string_free(svg, false);
}
