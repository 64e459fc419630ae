/* The answer to "why is my set or dict slow?", for people: the verdict first, then the evidence. */
#include "keys_output.h"

#include "format.h"
#include "json_file.h"
#include "plot.h"

#include <math.h>

/* From this size on, a pile-up is what a real table would visibly hang on. */
#define HUGE_PILE_UP 1000
#define LEAST_SHOWN_RANDOM_SHARE 0.0005

json_object *stored_object(json_object *parent, const char *key) {
    return json_member(parent, key, json_type_object);
}

const char *stored_text(json_object *parent, const char *key) {
    const char *text = json_member_text(parent, key);
    return text != NULL ? text : FORMAT_ABSENT;
}

bool stored_text_is(json_object *parent, const char *key, const char *text) {
    return g_str_equal(stored_text(parent, key), text);
}

static formatted count_of(json_object *parent, const char *key) {
    return format_count(json_member_number(parent, key));
}

static formatted number_of(json_object *parent, const char *key) {
    return format_number(json_member_number(parent, key));
}

static json_object *table_of(json_object *findings, table_kind kind) {
    return stored_object(findings, keys_table_names[kind]);
}

static const char *judged_tables(json_object *findings) {
    return stored_text_is(findings, "verdict_table", "both")   ? "a set and in a dict"
           : stored_text_is(findings, "verdict_table", "dict") ? "a dict"
                                                               : "a set";
}

static void add_headline(document *doc, json_object *findings, double collisions) {
    const char *tables = judged_tables(findings);
    if (stored_text_is(findings, "verdict", "fine"))
        document_paragraph(
            doc, "Fine in %s. No two distinct keys share a hash, and lookups are short enough.",
            tables);
    else if (stored_text_is(findings, "verdict", "collisions"))
        document_paragraph(doc, "%s collision%s, too few to matter much in %s.",
                           format_count(collisions).text, collisions == 1 ? "" : "s", tables);
    else if (stored_text_is(findings, "cause", CAUSE_ABSENT_KEYS))
        document_paragraph(
            doc,
            "Slow in %s, for keys that are absent. The keys fill long stretches of the order in which slots are tried, and a lookup goes on until it meets an empty one. If others choose the keys, make them strs or bytes, whose hashes depend on a secret.",
            tables);
    else if (stored_text_is(findings, "cause", CAUSE_LOW_BITS))
        document_paragraph(
            doc,
            "Slow in %s. The low bits of a hash pick the first slot, and these keys "
            "crowd into few of them. A number is its own hash, and even a tuple mixes "
            "its high bits poorly: shift or scale away the low bits that all keys share.",
            tables);
    else
        document_paragraph(
            doc,
            "Slow in %s. %s distinct keys have only %s distinct hash%s, so a lookup "
            "first makes %s comparisons with other keys.",
            tables, count_of(findings, "distinct_keys").text,
            count_of(findings, "distinct_hashes").text,
            json_member_number(findings, "distinct_hashes") == 1 ? "" : "es",
            number_of(table_of(findings, stored_text_is(findings, "verdict_table", "dict")
                                             ? TABLE_DICT
                                             : TABLE_SET),
                      "extra_comparisons")
                .text);
}

static void add_advice(document *doc, json_object *blame) {
    size_t counts[FAULT_COUNT];
    for (hash_fault fault = 0; fault < FAULT_COUNT; fault++)
        counts[fault] = (size_t)json_object_get_uint64(
            json_member(blame, keys_blames[fault].member, json_type_int));
    document_paragraph(doc, "%s", keys_blames[hash_fault_commonest(counts)].advice);
}

static void add_verdict(document *doc, json_object *findings) {
    document_heading(doc, 1, "Verdict");
    if (stored_text_is(findings, "verdict", "none")) {
        document_warning(
            doc, "No verdict: the file holds a single key, which has nothing to collide with. "
                 "If it is your whole collection, write one key a line: "
                 "`for key in keys: print(repr(key))`.");
        return;
    }
    if (json_member_flag(findings, "may_be_hashes"))
        document_warning(
            doc,
            "These lines are all ints, and most are repeats, which count as one key. If they "
            "are the hashes of your keys, this verdict is not about your keys: add `--hashes`.");
    double collisions = json_member_number(findings, "distinct_keys") -
                        json_member_number(findings, "distinct_hashes");
    add_headline(doc, findings, collisions);
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        json_object *table = table_of(findings, kind);
        if (table != NULL)
            document_item(
                doc, "In a %s a lookup examines %s slots, where a random hash would examine %s.",
                keys_table_names[kind], number_of(table, "mean_probes").text,
                number_of(table, "random_mean_probes").text);
        if (!isnan(json_member_number(table, "mean_miss_probes")))
            document_item(doc, "For an absent key it examines %s, against %s.",
                          number_of(table, "mean_miss_probes").text,
                          number_of(table, "random_mean_miss_probes").text);
    }
    if (collisions > 0)
        add_advice(doc, stored_object(findings, "blame"));
}

static void add_caveats(document *doc, json_object *findings, json_object *piles) {
    bool capped = false;
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        json_object *table = table_of(findings, kind);
        capped |= json_member_flag(table, "capped");
        if (json_member_flag(table, "capped"))
            document_warning(
                doc,
                "The work was capped: filling the %s took too many probes, so its probe "
                "lengths are for the first %s distinct keys. The whole is slower "
                "still. Collision counts cover every key.",
                keys_table_names[kind], count_of(table, "keys").text);
    }
    if (!capped && json_length(piles) > 0 &&
        json_member_number(json_object_array_get_idx(piles, 0), "keys") >= HUGE_PILE_UP)
        document_note(
            doc,
            "A real table needs at least %s comparisons to take these keys. objbench "
            "capped its own work by counting them, not making them; the figures are exact.",
            format_count(json_member_number(findings, "distinct_keys") *
                         json_member_number(table_of(findings, TABLE_SET), "extra_comparisons"))
                .text);
    if (json_member_number(findings, "nan_keys") > 0)
        document_note(doc,
                      "Keys that hold a NaN: %s. Each equals no other key and hashes by address, "
                      "so its hash and slot change from run to run, as in Python.",
                      count_of(findings, "nan_keys").text);
}

static void add_collisions(document *doc, json_object *findings) {
    static const char *const widths[][2] = {
        {"all_64", "All 64"}, {"high_32", "High 32"}, {"low_32", "Low 32"}};
    document_heading(doc, 1, "Collisions");
    document_table *table = document_add_table(doc);
    table_column(table, "Bits", ALIGN_LEFT);
    table_column(table, "Distinct values", ALIGN_RIGHT);
    table_column(table, "Collisions", ALIGN_RIGHT);
    table_column(table, "A random hash", ALIGN_RIGHT);
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        json_object *width = stored_object(stored_object(findings, "collisions"), widths[i][0]);
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", widths[i][1]);
        table_cell(table, CELL_PLAIN, "%s",
                   format_count(json_member_number(findings, "distinct_keys") -
                                json_member_number(width, "found"))
                       .text);
        table_cell(table, CELL_STRONG, "%s", count_of(width, "found").text);
        table_cell(table, CELL_PLAIN, "%s",
                   format_fixed(json_member_number(width, "random"), 2).text);
    }
    json_object *blame = stored_object(findings, "blame");
    for (const keys_blame *each = keys_blames; each < keys_blames + FAULT_COUNT; each++)
        if (json_member_number(blame, each->member) > 0)
            document_item(doc, "Due to the %s: %s of the 64-bit collisions.", each->cause,
                          count_of(blame, each->member).text);
}

static void add_pile_ups(document *doc, json_object *findings, json_object *piles) {
    if (json_length(piles) == 0)
        return;
    document_heading(doc, 1, "Largest pile-ups (%zu of %s)", json_length(piles),
                     count_of(findings, "pile_up_count").text);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_length(piles); i++) {
        json_object *pile = json_object_array_get_idx(piles, i);
        g_string_append_printf(text, "%s%s keys hash to %s, due to the %s", i > 0 ? "\n" : "",
                               count_of(pile, "keys").text, stored_text(pile, "hash"),
                               stored_text(pile, "cause"));
        json_object *examples = json_member(pile, "examples", json_type_array);
        for (size_t j = 0; j < json_length(examples); j++) {
            json_object *example = json_object_array_get_idx(examples, j);
            g_string_append_printf(text, "\n  line %.0f: %s", json_member_number(example, "line"),
                                   stored_text(example, "key"));
        }
    }
    document_code(doc, text->str);
}

/* These keys or a random hash, in a set or a dict. */
typedef struct {
    char title[24];
    bool is_random;
    json_object *table, *shares;
} probe_column;

static double share_at(const probe_column *column, unsigned bin) {
    if (bin >= json_length(column->shares))
        return 0;
    return json_number_value(json_object_array_get_idx(column->shares, bin));
}

/* NULL for a bin that is not worth a row. */
static char *bin_name(const probe_column *columns, size_t count, unsigned bin) {
    bool shown = false;
    for (size_t i = 0; i < count; i++)
        shown |= share_at(&columns[i], bin) > (columns[i].is_random ? LEAST_SHOWN_RANDOM_SHARE : 0);
    if (!shown)
        return NULL;
    double top = (double)(UINT64_C(1) << bin);
    if (bin < 2)
        return g_strdup(format_count(top).text);
    return g_strconcat(format_count(top / 2 + 1).text, "–", format_count(top).text, NULL);
}

static void plot_probes(document *doc, const probe_column *columns, size_t count) {
    plot *figure = plot_new(PLOT_BARS, (plot_options){.title = "Slots examined to find a key",
                                                      .x_label = "Share of keys (%)"});
    for (unsigned i = 0; i < count; i++) {
        plot_series(figure, columns[i].title,
                    (plot_style){.colour = plot_palette(i / 2), .hollow = columns[i].is_random});
        for (unsigned bin = 0; bin < PROBE_BINS; bin++) {
            g_autofree char *name = bin_name(columns, count, bin);
            if (name != NULL)
                plot_value(figure, name, 100 * share_at(&columns[i], bin), NAN, NAN);
        }
    }
    document_plot(doc, "probe-lengths", NULL, figure);
}

static void tabulate_probes(document *doc, const probe_column *columns, size_t count) {
    document_table *table = document_add_table(doc);
    table_column(table, "Slots examined", ALIGN_LEFT);
    for (size_t i = 0; i < count; i++)
        table_column(table, columns[i].title, ALIGN_RIGHT);
    for (unsigned bin = 0; bin < PROBE_BINS; bin++) {
        g_autofree char *name = bin_name(columns, count, bin);
        if (name == NULL)
            continue;
        table_row(table);
        table_cell(table, CELL_PLAIN, "%s", name);
        for (size_t i = 0; i < count; i++)
            table_cell(table, CELL_PLAIN, "%s", format_percent(share_at(&columns[i], bin)).text);
    }
    table_row(table);
    table_cell(table, CELL_STRONG, "Mean");
    for (size_t i = 0; i < count; i++)
        table_cell(
            table, CELL_STRONG, "%s",
            number_of(columns[i].table, columns[i].is_random ? "random_mean_probes" : "mean_probes")
                .text);
    table_row(table);
    table_cell(table, CELL_PLAIN, "Longest");
    for (size_t i = 0; i < count; i++)
        table_cell(table, CELL_PLAIN, "%s",
                   columns[i].is_random ? FORMAT_ABSENT
                                        : count_of(columns[i].table, "max_probes").text);
}

static void add_probes(document *doc, json_object *findings) {
    document_heading(doc, 1, "Probe lengths");
    probe_column columns[2 * TABLE_KINDS];
    size_t count = 0;
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        json_object *table = table_of(findings, kind);
        if (table == NULL)
            continue;
        document_item(
            doc, "Added in order, the keys fill %s of a %s of %s slots.",
            format_percent(json_member_number(table, "keys") / json_member_number(table, "slots"))
                .text,
            keys_table_names[kind], count_of(table, "slots").text);
        for (int is_random = 0; is_random < 2; is_random++) {
            probe_column *column = &columns[count++];
            *column = (probe_column){
                .is_random = is_random,
                .table = table,
                .shares = json_member(table, is_random ? "random_probe_shares" : "probe_shares",
                                      json_type_array)};
            g_snprintf(column->title, sizeof column->title, "%s%s", keys_table_names[kind],
                       is_random ? ", random hash" : "");
        }
    }
    tabulate_probes(doc, columns, count);
    plot_probes(doc, columns, count);
}

static void add_subtitle(document *doc, json_object *findings) {
    const char *plural = json_member_number(findings, "keys") == 1 ? "" : "s";
    if (stored_text_is(findings, "input", "hashes")) {
        document_subtitle(doc, "%s key%s, known by hash alone; each line counts as a distinct key",
                          count_of(findings, "keys").text, plural);
        return;
    }
    document_subtitle(
        doc, "%s key%s, %s distinct; tuple hash %s, str hash %s, frozenset hash %s, hash seed %.0f",
        count_of(findings, "keys").text, plural, count_of(findings, "distinct_keys").text,
        stored_text(findings, "tuple_hash"), stored_text(findings, "str_hash"),
        stored_text(findings, "frozenset_hash"), json_member_number(findings, "hash_seed"));
}

document *keys_to_document(json_object *findings) {
    const char *file = json_member_text(findings, "file");
    g_autofree char *title = g_strconcat("Keys", file != NULL ? " in " : "", file, NULL);
    document *doc = document_new(title);
    json_object *piles = json_member(findings, "pile_ups", json_type_array);
    add_subtitle(doc, findings);
    add_verdict(doc, findings);
    add_caveats(doc, findings, piles);
    add_collisions(doc, findings);
    add_pile_ups(doc, findings, piles);
    add_probes(doc, findings);
    return doc;
}
