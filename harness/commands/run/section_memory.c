/* "Where the memory is": RSS at the peak and after freeing, split by what it holds. */
#include "survey.h"

#include <math.h>

typedef struct {
    const char *key, *title;
} named;

static const named parts[] = {
    {"live", "live"},
    {"rounding", "rounding"},
    {"freelists", "freelists"},
    {"pinned", "pinned"},
    {"awaiting_purge", "awaiting purge"},
    {"metadata", "metadata"},
    {"workload", "workload"},
    {"remainder", "remainder"},
};

static const named moments[] = {{"peak", "at the peak of live bytes"}, {"freed", "after freeing"}};
static const named *const peak = &moments[0], *const freed = &moments[1];

static double bytes_of(const results_row *row, const named *moment, const char *part) {
    g_autofree char *metric = g_strdup_printf("breakdown.%s.%s_bytes", moment->key, part);
    return estimate_median(row, metric);
}

/* The rows with a breakdown, of one workload, in the order of the arms. */
static GPtrArray *rows_of(const results_run *run, const char *workload) {
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < run->arms->len; i++) {
        results_row *row = results_find_row(run, workload, results_arm_at(run, i)->name);
        if (!isnan(bytes_of(row, freed, "rss")))
            g_ptr_array_add(rows, row);
    }
    return rows;
}

static void add_introduction(document *doc) {
    document_heading(doc, 1, "Where the memory is");
    document_paragraph(
        doc, "Live is what the objects asked for, and rounding what size classes add to it. Pinned "
             "is free space in pools or pages that still hold an object, live or on a freelist. "
             "Awaiting purge is wholly free and still resident. Workload is the benchmark's own "
             "arrays. The remainder is what the allocator's statistics do not explain.");
    document_note(doc, "Each figure is growth since before set-up, so a small part can be "
                       "negative; the bars leave those out. A part marked ≤ comes from a count "
                       "that includes untouched pages, and is cut to the RSS that is left.");
}

/* Names the largest part that is neither the objects nor the benchmark's own. */
static void add_sentence(document *doc, const results_row *row, const named *moment) {
    const named *largest = NULL;
    double most = 0, rss = bytes_of(row, moment, "rss");
    for (const named *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        double bytes = bytes_of(row, moment, part->key);
        if (bytes > most && !g_str_equal(part->key, "live") &&
            !g_str_equal(part->key, "workload")) {
            most = bytes;
            largest = part;
        }
    }
    if (largest != NULL && rss > 0)
        document_item(doc, "`%s` holds %s %s, of which %s is live. The largest overhead is %s: %s.",
                      row->arm, format_bytes(rss).text, moment->title,
                      format_bytes(bytes_of(row, moment, "live")).text, largest->title,
                      format_bytes(most).text);
}

static const results_row *largest_row(const GPtrArray *rows, const named *moment) {
    const results_row *largest = rows->pdata[0];
    for (guint i = 1; i < rows->len; i++)
        if (bytes_of(rows->pdata[i], moment, "rss") > bytes_of(largest, moment, "rss"))
            largest = rows->pdata[i];
    return largest;
}

/* Arms without freelists differ too little to earn a bar; they are in the table. */
static void add_bars(plot *figure, const survey *facts, const GPtrArray *rows, const named *moment,
                     const char *part) {
    for (guint i = 0; i < rows->len; i++) {
        const results_row *row = rows->pdata[i];
        if (survey_is_twin(facts, row->arm) || isnan(bytes_of(row, moment, "rss")))
            continue;
        g_autofree char *category = g_strdup_printf("%s, %s", row->arm, moment->key);
        plot_value(figure, category, fmax(bytes_of(row, moment, part), 0) / MIB, NAN, NAN);
    }
}

static void add_plot(document *doc, const survey *facts, const char *workload,
                     const GPtrArray *rows) {
    plot *figure = plot_new(PLOT_STACKED_BARS, (plot_options){.x_label = "RSS (MiB)"});
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++) {
        bool is_remainder = i + 1 == G_N_ELEMENTS(parts);
        plot_series(figure, parts[i].title,
                    (plot_style){.colour = is_remainder ? "#bbbbbb" : plot_palette(i)});
        add_bars(figure, facts, rows, peak, parts[i].key);
        add_bars(figure, facts, rows, freed, parts[i].key);
    }
    g_autofree char *name = g_strconcat("breakdown-", workload, NULL);
    g_autofree char *caption = g_strdup_printf(
        "What the RSS of %s holds, at the peak of live bytes and after freeing.", workload);
    document_plot(doc, name, caption, figure);
}

static void add_table_row(document_table *table, const results_row *row, const named *moment) {
    table_row(table);
    table_cell(table, CELL_PLAIN, "%s", row->arm);
    table_cell(table, CELL_STRONG, "%s", format_bytes(bytes_of(row, moment, "rss")).text);
    for (const named *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        double bytes = bytes_of(row, moment, part->key);
        bool was_cut = g_str_equal(part->key, "awaiting_purge") &&
                       bytes_of(row, moment, "purge_ceiling") > bytes;
        table_cell(table, isnan(bytes) ? CELL_MUTED : CELL_PLAIN, "%s%s", was_cut ? "≤ " : "",
                   format_bytes(bytes).text);
    }
}

static void add_table(document *doc, const char *workload, const GPtrArray *rows) {
    document_begin_fold(doc, "The breakdown of %s on every arm", workload);
    document_table *table = document_add_table(doc);
    table_column(table, "arm", ALIGN_LEFT);
    table_column(table, "RSS", ALIGN_RIGHT);
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++)
        table_column(table, parts[i].title, ALIGN_RIGHT);
    for (const named *moment = peak; moment <= freed; moment++) {
        table_group(table, moment->title);
        for (guint i = 0; i < rows->len; i++)
            add_table_row(table, rows->pdata[i], moment);
    }
    document_end_fold(doc);
}

void section_memory(document *doc, const results_run *run) {
    g_autoptr(survey) facts = survey_new(run);
    bool introduced = false;
    for (guint i = 0; i < run->workloads->len; i++) {
        const char *workload = results_workload_at(run, i)->name;
        g_autoptr(GPtrArray) rows = rows_of(run, workload);
        if (rows->len == 0)
            continue;
        if (!introduced)
            add_introduction(doc);
        introduced = true;
        document_heading(doc, 2, "%s", workload);
        add_sentence(doc, largest_row(rows, peak), peak);
        add_sentence(doc, largest_row(rows, freed), freed);
        add_plot(doc, facts, workload, rows);
        add_table(doc, workload, rows);
    }
}
