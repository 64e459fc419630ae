/* Hash quality on the built-in families of keys, from the survey that `objbench keys` makes. */
#include "hash_quality.h"

#include "estimate.h"
#include "metric.h"
#include "plot.h"
#include "ratio_cell.h"

#include "json_file.h"

#include <math.h>

#define KNOWN_VERSION 1

static const struct {
    const char *key, *title;
} tuple_hashes[] = {{"xxhash", "current"}, {"legacy", "before 3.8"}};

static json_object *child(json_object *object, const char *key) {
    return json_member(object, key, json_type_object);
}

static size_t length_of(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static const char *text_of(json_object *object, const char *key) {
    const char *text = json_member_text(object, key);
    return text != NULL ? text : FORMAT_ABSENT;
}

static double probe_ratio(json_object *result) {
    json_object *set = child(result, "set");
    return json_member_number(set, "mean_probes") / json_member_number(set, "random_mean_probes");
}

static bool is_slow(json_object *result) {
    return g_str_equal(text_of(result, "verdict"), "slow");
}

static void add_finding(document *doc, json_object *families, size_t hash) {
    g_autoptr(GString) slow = g_string_new(NULL);
    for (size_t i = 0; i < length_of(families); i++) {
        json_object *family = json_object_array_get_idx(families, i);
        json_object *result = child(family, tuple_hashes[hash].key);
        if (is_slow(result))
            g_string_append_printf(slow, "%s%s (%s the probes of a random hash; cause: %s)",
                                   slow->len > 0 ? ", " : "", text_of(family, "name"),
                                   format_ratio(probe_ratio(result)).text,
                                   text_of(result, "cause"));
    }
    document_item(doc, "Slow %s: %s.",
                  hash == 0 ? "in CPython 3.14" : "with the pre-3.8 tuple hash",
                  slow->len > 0 ? slow->str : "no family");
}

static void add_collision_cell(document_table *table, json_object *result, const char *width) {
    json_object *counts = child(child(result, "collisions"), width);
    table_cell(table, CELL_PLAIN, "%s", format_count(json_member_number(counts, "found")).text);
}

static void add_result_row(document_table *table, const char *title, json_object *result) {
    json_object *half = child(child(result, "collisions"), "low_32");
    table_row(table);
    table_cell(table, CELL_PLAIN, "%s", title);
    table_cell(table, CELL_PLAIN, "%s",
               format_count(json_member_number(result, "distinct_hashes")).text);
    add_collision_cell(table, result, "all_64");
    add_collision_cell(table, result, "high_32");
    add_collision_cell(table, result, "low_32");
    table_cell(table, CELL_MUTED, "%s", format_fixed(json_member_number(half, "random"), 1).text);
    table_cell(table, CELL_PLAIN, "%s", format_ratio(probe_ratio(result)).text);
    if (g_str_equal(text_of(result, "verdict"), "fine"))
        table_cell(table, CELL_PLAIN, "fine");
    else
        table_cell(table, is_slow(result) ? CELL_VERY_BAD : CELL_BAD, "%s: %s",
                   text_of(result, "verdict"), text_of(result, "cause"));
}

static void add_families(document *doc, json_object *families) {
    static const char *const counts[] = {"Hashes", "64 bits",   "High 32",
                                         "Low 32", "Random 32", "Probes"};
    document_table *table = document_add_table(doc);
    table_column(table, "Tuple hash", ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        table_column(table, counts[i], ALIGN_RIGHT);
    table_column(table, "Verdict", ALIGN_LEFT);
    for (size_t i = 0; i < length_of(families); i++) {
        json_object *family = json_object_array_get_idx(families, i);
        json_object *current = child(family, "xxhash"), *legacy = child(family, "legacy");
        g_autofree char *title = g_strdup_printf(
            "%s: %s; %s keys", text_of(family, "name"), text_of(family, "description"),
            format_count(json_member_number(current, "keys")).text);
        table_group(table, title);
        add_result_row(table, legacy != NULL ? tuple_hashes[0].title : "no tuples", current);
        if (legacy != NULL)
            add_result_row(table, tuple_hashes[1].title, legacy);
    }
    document_note(doc,
                  "After the distinct hashes come the collisions over all 64 bits and each "
                  "half, and what a random hash would give in a half. Probes is the mean number "
                  "of slots that a lookup examines in a real set, over that for a random hash.");
}

static void plot_probes(document *doc, json_object *families) {
    plot *figure = plot_new(PLOT_DOTS, (plot_options){.title = "Lookup cost by family of keys",
                                                      .x_label = "Probes, × those of a random hash",
                                                      .log_x = true,
                                                      .has_reference = true,
                                                      .reference = 1});
    for (size_t hash = 0; hash < G_N_ELEMENTS(tuple_hashes); hash++) {
        plot_series(figure, tuple_hashes[hash].title, (plot_style){0});
        for (size_t i = 0; i < length_of(families); i++) {
            json_object *family = json_object_array_get_idx(families, i);
            plot_value(figure, text_of(family, "name"),
                       probe_ratio(child(family, tuple_hashes[hash].key)), NAN, NAN);
        }
    }
    document_plot(doc, "hash-probes", NULL, figure);
}

static double percent_at(json_object *shares, size_t index) {
    return 100 * json_object_get_double(json_object_array_get_idx(shares, index));
}

static void plot_avalanche(document *doc, json_object *avalanche) {
    static const char *const items[][2] = {{"first_item", "first item"},
                                           {"last_item", "last item"}};
    plot *figure = plot_new(PLOT_LINES, (plot_options){.title = "Avalanche in a pair of ints",
                                                       .x_label = "Bit flipped in the item",
                                                       .y_label = "Bits of the hash that flip (%)",
                                                       .has_reference = true,
                                                       .reference = 50});
    for (unsigned hash = 0; hash < G_N_ELEMENTS(tuple_hashes); hash++) {
        for (int item = 0; item < 2; item++) {
            json_object *shares = json_member(child(avalanche, tuple_hashes[hash].key),
                                              items[item][0], json_type_array);
            g_autofree char *name =
                g_strdup_printf("%s, %s", tuple_hashes[hash].title, items[item][1]);
            plot_series(figure, name, (plot_style){.colour = plot_palette(hash), .variant = item});
            for (size_t bit = 0; bit < length_of(shares); bit++)
                plot_point(figure, (double)bit, percent_at(shares, bit), NAN, NAN);
        }
    }
    document_plot(doc, "hash-avalanche", "A perfect mixer flips half the bits, whichever changed.",
                  figure);
}

static void plot_matrix(document *doc, json_object *avalanche, size_t hash) {
    json_object *rows =
        json_member(child(avalanche, tuple_hashes[hash].key), "matrix", json_type_array);
    g_autofree char *title =
        g_strdup_printf("Where a change in the last item lands: %s", tuple_hashes[hash].title);
    plot *figure = plot_new(PLOT_HEAT_MAP,
                            (plot_options){.title = title, .x_label = "Cells: bits that flip (%)"});
    for (size_t column = 0; column < 8; column++) {
        g_autofree char *output = g_strdup_printf("hash byte %zu", column);
        plot_series(figure, output, (plot_style){0});
        for (size_t row = 0; row < length_of(rows); row++) {
            json_object *shares = json_object_array_get_idx(rows, row);
            g_autofree char *input = g_strdup_printf("item byte %zu", row);
            if (column < length_of(shares))
                plot_value(figure, input, percent_at(shares, column), NAN, NAN);
        }
    }
    g_autofree char *name = g_strconcat("hash-avalanche-", tuple_hashes[hash].key, NULL);
    document_plot(doc, name, "Byte 0 is the lowest, where a set's first slot comes from.", figure);
}

void section_hash_quality(document *doc, const results_run *run) {
    json_object *survey = results_section(run, "hash_quality");
    if (survey == NULL)
        return;
    document_heading(doc, 1, "Hash quality");
    if (json_member_number(survey, "version") != KNOWN_VERSION) {
        document_note(doc, "This survey is in a format that this objbench does not know.");
        return;
    }
    json_object *families = json_member(survey, "families", json_type_array);
    document_paragraph(doc, "How CPython's hashes spread keys with regular structure. These are "
                            "counts, the same on every machine. For your own keys, run "
                            "`objbench keys FILE`.");
    for (size_t hash = 0; hash < G_N_ELEMENTS(tuple_hashes); hash++)
        add_finding(doc, families, hash);
    add_families(doc, families);
    plot_probes(doc, families);
    plot_avalanche(doc, child(survey, "avalanche"));
    for (size_t hash = 0; hash < G_N_ELEMENTS(tuple_hashes); hash++)
        plot_matrix(doc, child(survey, "avalanche"), hash);
}
