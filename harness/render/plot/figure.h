/* The inside of a plot, and the steps that turn it into a gnuplot script.
 *
 * Layout happens here, in pixels from the top left, so that labels never collide. The scripts in
 * plots/ decide how things look. No text ever reaches gnuplot: it draws numbered tokens, which are
 * swapped for the escaped text in the finished SVG. */
#pragma once

#include "plot.h"

#define FIGURE_WIDTH 1000.0
#define WIDE_FIGURE_WIDTH 1200.0
#define FIGURE_MARGIN 12.0
/* Room under a panel for the ticks and the label of its x axis. */
#define AXIS_HEIGHT 50.0
#define LINE_HEIGHT 18.0

/* For bars, dots and heat maps, x is the index of the category. */
typedef struct {
    double x, y, low, high;
} figure_point;

typedef struct {
    char *name; /* may be NULL */
    plot_style style;
    guint panel;
    GArray *points; /* of figure_point */
} figure_series;

typedef struct {
    double position;
    char *label;
} figure_tick;

struct plot {
    plot_kind kind;
    plot_options options; /* owns its strings */
    GPtrArray *series;
    GPtrArray *categories;
    GHashTable *category_numbers; /* name -> index + 1 */
    GPtrArray *panels;            /* titles; empty for a figure of one panel */
    GArray *x_ticks;              /* of figure_tick */
    guint point_count;
};

static inline figure_series *figure_series_at(const plot *figure, guint index) {
    return g_ptr_array_index(figure->series, index);
}

static inline figure_point figure_point_at(const figure_series *series, guint index) {
    return g_array_index(series->points, figure_point, index);
}

/* style.c */

typedef struct {
    guint32 colour; /* 0xrrggbb, of lines and outlines */
    guint32 fill;
    int marker; /* gnuplot's point type */
    int dashes; /* gnuplot's dash type */
} series_look;

series_look look_of(plot_style style);
/* Moves a colour towards white by a fraction. */
guint32 look_lighten(guint32 colour, double fraction);

/* axis.c */

typedef struct {
    double low, high;
    bool log;
} axis_range;

axis_range axis_empty(bool log);
/* Ignores a value that the axis cannot show. */
void axis_include(axis_range *range, double value);
/* Adds these fractions of the span at each end, and gives a span to a range that has none. */
axis_range axis_padded(axis_range range, double below, double above);
/* From 0 at the low end to 1 at the high end. */
double axis_fraction(axis_range range, double value);
double axis_clamp(axis_range range, double value);
/* Round values that lie at least spacing pixels apart on an axis of this length. */
GArray *axis_round_ticks(axis_range range, double length, double spacing);
GArray *axis_ticks_new(void);
/* A NULL label is the number itself. */
void axis_add_tick(GArray *ticks, double position, const char *label);

/* canvas.c */

typedef struct {
    double left, top, right, bottom;
} pixel_box;

typedef struct {
    double width;
    double height; /* used so far; layout moves it down */
    GString *script;
    GPtrArray *texts; /* by token */
    /* Data for frame.gp. */
    GString *titles, *labels, *swatches, *samples;
    char *svg;     /* set by gnuplot_draw */
    GError *error; /* why it is not */
} canvas;

/* A generous estimate, since the reader's fonts are unknown. */
double text_width(const char *text);
/* Cuts the middle out of a text that is too wide. Free with g_free. */
char *text_fitted(const char *text, double width);

void canvas_start(canvas *page, double width);
/* The number that stands for a text, cut to width if need be. */
guint canvas_token(canvas *page, const char *text, double width);
/* Bold and plain text that starts at x and is centred on y. */
void canvas_title(canvas *page, double x, double y, const char *text, double width);
void canvas_label(canvas *page, double x, double y, const char *text, double width);
/* Plain text that ends at x. */
void canvas_label_ending(canvas *page, double x, double y, const char *text);
/* Lays out the figure's title, and if wanted its legend, and moves the height past them. */
void canvas_heading(canvas *page, const plot *figure, bool legend);
/* Places the next panel. */
void canvas_panel(canvas *page, pixel_box box, const char *x_label, double reference);
/* axis is 'x' or 'y'. Takes the ticks. */
void canvas_axis(canvas *page, char axis, axis_range range, GArray *ticks, double label_width);
/* Defines the data block $name, and empties rows. */
void canvas_data(canvas *page, const char *name, GString *rows);
/* Appends numbers as a line of data. */
void canvas_row(GString *rows, const double *numbers, size_t count);
#define CANVAS_ROW(rows, ...)                                                                      \
    canvas_row(rows, (const double[]){__VA_ARGS__},                                                \
               sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
/* Defines gnuplot's line style number. */
void canvas_style(canvas *page, guint number, series_look look);
/* Appends one of the scripts in plots/. */
void canvas_run(canvas *page, const char *script);
/* Completes the script. */
void canvas_finish(canvas *page);
void canvas_clear(canvas *page);

/* gnuplot.c */

/* Gives each finished canvas its SVG, with its texts in place of the tokens, or an error. */
void gnuplot_draw(canvas *pages, guint count);

/* One for each family of kinds. */
void layout_bars(canvas *page, const plot *figure);
void layout_lines(canvas *page, const plot *figure);
void layout_heat_map(canvas *page, const plot *figure);
