/* The answer to "why is my set slow?", for people: the verdict first, then the evidence. */
#include "keys_output.h"

#include "format.h"
#include "plot.h"

#include <math.h>

/* From this size on, a pile-up is what a real set would visibly hang on. */
#define HUGE_PILE_UP 1000

static const char *const explanations[FAULT_COUNT] = {
    [FAULT_ITEMS] = "The items are to blame: the keys differ only in values that already hash "
                    "alike, so no mixer could tell them apart. `hash(-1)` is `hash(-2)`, numbers "
                    "hash modulo 2**61 - 1, and an ASCII str hashes as its bytes do. Offset those "
                    "numbers, or encode them as text.",
    [FAULT_TUPLE_MIXER] = "The tuple mixer is to blame: the items' hashes differ, and it loses the "
                          "difference. Pack the items into one str or bytes.",
    [FAULT_FROZENSET_MIXER] = "The frozenset mixer is to blame: the members' hashes differ, and it "
                              "loses the difference. Use `tuple(sorted(members))` as the key.",
};

static void add_verdict(document *doc, const key_analysis *analysis) {
    const collisions *found = &analysis->collisions;
    size_t lost = found->distinct_keys - found->distinct_hashes;
    formatted mean = format_number(analysis->probes.mean);
    formatted random = format_number(analysis->random_probes.mean);
    document_heading(doc, 1, "Verdict");
    switch (key_analysis_verdict(analysis)) {
    case VERDICT_FINE:
        document_paragraph(doc,
                           "Fine. No two distinct keys share a hash, and a lookup examines %s "
                           "slots where a random hash would examine %s.",
                           mean.text, random.text);
        break;
    case VERDICT_COLLISIONS:
        document_paragraph(doc,
                           "%s collision%s, too few to slow a set much: a lookup examines %s slots "
                           "where a random hash would examine %s.",
                           format_count((double)lost).text, format_plural(lost), mean.text,
                           random.text);
        break;
    case VERDICT_SLOW_PILE_UPS:
        document_paragraph(doc,
                           "Slow. %s distinct keys have only %s distinct hash%s, so a lookup first "
                           "compares the key with %s others, and examines %s slots where a random "
                           "hash would examine %s.",
                           format_count((double)found->distinct_keys).text,
                           format_count((double)found->distinct_hashes).text,
                           found->distinct_hashes == 1 ? "" : "es",
                           format_number(key_analysis_extra_comparisons(analysis)).text, mean.text,
                           random.text);
        break;
    case VERDICT_SLOW_CLUSTERS:
        document_paragraph(
            doc,
            "Slow. A lookup examines %s slots where a random hash would examine %s. "
            "The low bits of a hash pick the first slot, and these keys crowd into "
            "few of them. A number is its own hash, and even a tuple mixes its high bits "
            "poorly: shift or scale away the low bits that all keys share.",
            mean.text, random.text);
        break;
    }
    if (lost > 0)
        document_paragraph(doc, "%s", explanations[key_analysis_main_fault(analysis)]);
}

static void add_caveats(document *doc, const key_analysis *analysis) {
    if (analysis->set.capped)
        document_warning(doc,
                         "The work was capped: filling the set took too many probes, so the probe "
                         "lengths are for the first %s distinct keys. The whole set is slower "
                         "still. Collision counts cover every key.",
                         format_count((double)analysis->set.used).text);
    else if (analysis->collisions.largest[0].size >= HUGE_PILE_UP)
        document_note(
            doc,
            "A real set needs at least %s comparisons to take these keys. objbench "
            "capped its own work by counting them, not making them; the figures are exact.",
            format_count(analysis->collisions.colliding_pairs).text);
    if (analysis->nan_keys > 0)
        document_note(doc,
                      "Keys that hold a NaN: %s. Each equals no other key and hashes by address, "
                      "so its hash and slot change from run to run, as in Python.",
                      format_count((double)analysis->nan_keys).text);
}

static void add_width(document_table *table, const char *title, size_t keys, size_t distinct,
                      unsigned bits) {
    double expected = collisions_expected(keys, bits);
    table_row(table);
    table_cell(table, CELL_PLAIN, "%s", title);
    table_cell(table, CELL_PLAIN, "%s", format_count((double)distinct).text);
    table_cell(table, CELL_STRONG, "%s", format_count((double)(keys - distinct)).text);
    table_cell(table, CELL_PLAIN, "%s", format_fixed(expected, 2).text);
}

static void add_collisions(document *doc, const collisions *found) {
    document_heading(doc, 1, "Collisions");
    document_table *table = document_add_table(doc);
    table_column(table, "Bits", ALIGN_LEFT);
    table_column(table, "Distinct values", ALIGN_RIGHT);
    table_column(table, "Collisions", ALIGN_RIGHT);
    table_column(table, "A random hash", ALIGN_RIGHT);
    add_width(table, "All 64", found->distinct_keys, found->distinct_hashes, 64);
    add_width(table, "High 32", found->distinct_keys, found->distinct_high, 32);
    add_width(table, "Low 32", found->distinct_keys, found->distinct_low, 32);
    for (hash_fault fault = 0; fault < FAULT_COUNT; fault++)
        if (found->by_fault[fault] > 0)
            document_item(doc, "Due to the %s: %s of the 64-bit collisions.",
                          hash_fault_name(fault),
                          format_count((double)found->by_fault[fault]).text);
}

static void add_pile_ups(document *doc, const key_analysis *analysis) {
    const collisions *found = &analysis->collisions;
    size_t shown = MIN(found->pile_up_count, PILE_UPS_KEPT);
    if (shown == 0)
        return;
    document_heading(doc, 1, "Largest pile-ups (%zu of %s)", shown,
                     format_count((double)found->pile_up_count).text);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const pile_up *pile = found->largest; pile < found->largest + shown; pile++) {
        g_string_append_printf(text, "%s%s keys hash to %" G_GINT64_FORMAT ", due to the %s",
                               text->len > 0 ? "\n" : "", format_count((double)pile->size).text,
                               (gint64)pile->hash, hash_fault_name(pile->fault));
        for (size_t i = 0; i < MIN(pile->size, PILE_UP_EXAMPLES); i++) {
            g_autofree char *key = keys_excerpt(analysis->file, pile->examples[i]);
            g_string_append_printf(text, "\n  line %u: %s",
                                   keys_file_entry(analysis->file, pile->examples[i])->line, key);
        }
    }
    document_code(doc, text->str);
}

static char *bin_name(unsigned bin) {
    double top = (double)(UINT64_C(1) << bin);
    if (bin < 2)
        return g_strdup(format_count(top).text);
    return g_strconcat(format_count(top / 2 + 1).text, "–", format_count(top).text, NULL);
}

static bool bin_is_shown(const key_analysis *analysis, unsigned bin) {
    return analysis->probes.share[bin] > 0 || analysis->random_probes.share[bin] >= 0.0005;
}

static void plot_probes(document *doc, const key_analysis *analysis) {
    plot *figure = plot_new(PLOT_BARS, (plot_options){.title = "Slots examined to find a key",
                                                      .x_label = "Share of keys (%)"});
    const probe_summary *summaries[] = {&analysis->probes, &analysis->random_probes};
    for (size_t i = 0; i < G_N_ELEMENTS(summaries); i++) {
        plot_series(figure, i == 0 ? "These keys" : "A random hash", (plot_style){0});
        for (unsigned bin = 0; bin < PROBE_BINS; bin++) {
            g_autofree char *name = bin_name(bin);
            if (bin_is_shown(analysis, bin))
                plot_value(figure, name, 100 * summaries[i]->share[bin], NAN, NAN);
        }
    }
    document_plot(doc, "probe-lengths", NULL, figure);
}

static void add_probes(document *doc, const key_analysis *analysis) {
    const set_model *set = &analysis->set;
    document_heading(doc, 1, "Probe lengths");
    document_paragraph(doc, "Added in order, the keys fill %s of a table of %s slots.",
                       format_percent((double)set->used / (double)set->slots).text,
                       format_count((double)set->slots).text);
    document_table *table = document_add_table(doc);
    table_column(table, "Slots examined", ALIGN_LEFT);
    table_column(table, "These keys", ALIGN_RIGHT);
    table_column(table, "A random hash", ALIGN_RIGHT);
    for (unsigned bin = 0; bin < PROBE_BINS; bin++) {
        if (!bin_is_shown(analysis, bin))
            continue;
        g_autofree char *name = bin_name(bin);
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name);
        table_cell(table, CELL_PLAIN, "%s", format_percent(analysis->probes.share[bin]).text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_percent(analysis->random_probes.share[bin]).text);
    }
    table_row(table);
    table_cell(table, CELL_STRONG, "Mean");
    table_cell(table, CELL_STRONG, "%s", format_number(analysis->probes.mean).text);
    table_cell(table, CELL_STRONG, "%s", format_number(analysis->random_probes.mean).text);
    table_row(table);
    table_cell(table, CELL_PLAIN, "Longest");
    table_cell(table, CELL_PLAIN, "%s", format_count(analysis->probes.most).text);
    table_cell(table, CELL_MUTED, FORMAT_ABSENT);
    plot_probes(doc, analysis);
}

document *keys_to_document(const key_analysis *analysis) {
    g_autofree char *name = g_filename_display_name(analysis->name);
    g_autofree char *title = g_strconcat("Keys in ", name, NULL);
    document *doc = document_new(title);
    document_subtitle(doc, "%s key%s, %s distinct; tuple hash %s, hash seed %u",
                      format_count((double)analysis->file->count).text,
                      format_plural(analysis->file->count),
                      format_count((double)analysis->collisions.distinct_keys).text,
                      tuple_hash_name(analysis->config.tuple_hash), analysis->config.hash_seed);
    add_verdict(doc, analysis);
    add_caveats(doc, analysis);
    add_collisions(doc, &analysis->collisions);
    add_pile_ups(doc, analysis);
    add_probes(doc, analysis);
    return doc;
}
