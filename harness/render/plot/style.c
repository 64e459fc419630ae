/* Colours, markers and dashes. The colours are from the palettes of Okabe and Ito and of Paul Tol,
 * both made for colour-blind readers; markers and dashes say the same again without colour. */
#include "arm_spec.h"
#include "figure.h"

#include <math.h>

static const char *const palette[] = {
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9",
    "#5f5f5f", "#332288", "#999933", "#882255", "#44aa99",
};
/* Users' allocators draw from here to the end. */
#define FIRST_SPARE_COLOUR 7

static const struct {
    const char *name;
    unsigned colour;
    int variant;
} known_arms[] = {
    {"pymalloc", 0, 0}, {"glibc", 1, 0},          {"jemalloc", 2, 0},
    {"mimalloc", 3, 0}, {"tcmalloc", 4, 0},       {"pymalloc-tuned", 5, 0},
    {"cpython", 6, 0},  {"cpython-malloc", 6, 1}, {"cpython-mimalloc", 6, 2},
};

const char *plot_palette(unsigned index) {
    return palette[index % G_N_ELEMENTS(palette)];
}

plot_style plot_arm_style(const char *arm) {
    g_auto(arm_spec) spec = {0};
    /* Another tool's results may name an arm anything, and still get a base. */
    (void)arm_spec_parse(&spec, arm, NULL);
    const char *name = spec.base;
    plot_style style = {.hollow = !arm_spec_has_freelists(&spec)};
    size_t spare_count = G_N_ELEMENTS(palette) - FIRST_SPARE_COLOUR;
    style.colour = palette[FIRST_SPARE_COLOUR + g_str_hash(name) % spare_count];
    for (size_t i = 0; i < G_N_ELEMENTS(known_arms); i++) {
        if (g_str_equal(name, known_arms[i].name)) {
            style.colour = palette[known_arms[i].colour];
            style.variant = known_arms[i].variant;
        }
    }
    if (spec.settings->len + spec.variables->len > (style.hollow ? 1 : 0))
        style.variant++;
    return style;
}

guint32 look_lighten(guint32 colour, double fraction) {
    guint32 result = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double channel = (colour >> shift) & 0xff;
        result |= (guint32)lround(channel + (255 - channel) * fraction) << shift;
    }
    return result;
}

series_look look_of(plot_style style) {
    /* Filled circle, square, triangle, diamond, inverted triangle and pentagon. The type one below
     * each is its outline. */
    static const int markers[] = {7, 5, 9, 13, 11, 15};
    static const double shades[] = {0, 0.3, 0.5, 0.15};
    /* common.gp defines these. */
    static const int solid_dashes[] = {1, 12, 13, 14}, hollow_dashes[] = {11, 15, 16, 17};

    size_t variant = (size_t)style.variant, shape = variant;
    for (size_t i = 0; i < G_N_ELEMENTS(palette); i++)
        if (g_str_equal(style.colour, palette[i]))
            shape += i;
    guint32 colour = look_lighten((guint32)g_ascii_strtoull(style.colour + 1, NULL, 16),
                                  shades[variant % G_N_ELEMENTS(shades)]);
    return (series_look){
        .colour = colour,
        .fill = style.hollow ? look_lighten(colour, 0.8) : colour,
        .marker = markers[shape % G_N_ELEMENTS(markers)] - style.hollow,
        .dashes = (style.hollow ? hollow_dashes : solid_dashes)[variant % G_N_ELEMENTS(shades)],
    };
}
