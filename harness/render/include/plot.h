/* Figures. Describe one, then hand it to document_plot; gnuplot draws it when the document is
 * rendered. Without gnuplot the document gets a note instead. Strings are copied, and stay text.
 * A value that is NAN is left out. */
#pragma once

#include "document.h"

typedef struct plot plot;

typedef enum {
    /* Horizontal. A cluster per category with a bar per series; x_label names the values. */
    PLOT_BARS,
    /* Horizontal. A bar per category with a segment per series. */
    PLOT_STACKED_BARS,
    /* As PLOT_BARS, with a dot for each value: for ratios and changes, and for a log axis. */
    PLOT_DOTS,
    /* A line per series through its points. */
    PLOT_LINES,
    /* A marker per point, named by the legend and, where there is room, beside the point. */
    PLOT_SCATTER,
    /* A row per category and a column per series, filled by plot_value; x_label goes under the
       columns. */
    PLOT_HEAT_MAP,
} plot_kind;

typedef struct {
    const char *title;   /* may be NULL */
    const char *x_label; /* with its unit */
    const char *y_label; /* with its unit; lines and scatter only */
    bool log_x;
    bool log_y;
    /* A rule across the value axis (y for lines and scatter), such as a ratio of 1. */
    bool has_reference;
    double reference;
    /* Dots: the axis reaches at least this far above the reference. */
    double least_reach;
    /* Lines: mark each point, and put the x ticks at the points if they are few. */
    bool markers;
    /* Bars: give each category a small panel and a scale of its own. */
    bool panels;
    /* All panels use one scale. */
    bool shared_scale;
} plot_options;

/* How a series looks. All zeros picks the next colour of the palette. */
typedef struct {
    const char *colour; /* "#rrggbb" */
    int variant;        /* tells apart series of one colour, by dashes, marker and shade */
    bool hollow;        /* for an arm without freelists */
} plot_style;

/* The fixed look of an arm, from its name: "jemalloc-nofreelist", "pymalloc:freelist.int=400". */
plot_style plot_arm_style(const char *arm);
/* Colours that stay apart under the common kinds of colour blindness. Wraps around. */
const char *plot_palette(unsigned index);

plot *plot_new(plot_kind kind, plot_options options);

/* Lines and scatter: starts a panel, which takes the series that follow. Panels share a legend. */
void plot_panel(plot *figure, const char *title);
/* Starts a series: the calls below add to the latest one. A NULL name has no legend entry. */
void plot_series(plot *figure, const char *name, plot_style style);
/* For bars, dots and heat maps. Categories appear in the order of first use. low and high bound
 * the interval, or are NAN. */
void plot_value(plot *figure, const char *category, double value, double low, double high);
/* For lines and scatter. low and high bound y, or are NAN. */
void plot_point(plot *figure, double x, double y, double low, double high);
/* For lines: a named tick on the x axis, in place of numbers. */
void plot_x_tick(plot *figure, double x, const char *label);

/* Takes the figure. One with no values adds nothing. name and caption as for document_figure. */
void document_plot(document *doc, const char *name, const char *caption, plot *figure);
