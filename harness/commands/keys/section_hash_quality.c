/* Each hash's speed and quality, drawn from the survey. */
#include "hash_quality.h"

#include "avalanche.h"
#include "format.h"
#include "hash_kinds.h"
#include "json_file.h"
#include "keys_output.h"
#include "plot.h"

#include <math.h>

/* One kind of hash within a survey. */
typedef struct {
    const hash_kind *kind;
    /* Owned: the entries of the survey's `hashes` that are of this kind. */
    json_object *hashes;
    json_object *families, *avalanche;
} part;

static part part_of(json_object *survey, const hash_kind *kind) {
    part self = {kind, json_object_new_array(),
                 json_member(survey, kind->families_member, json_type_array),
                 stored_object(survey, kind->avalanche_member)};
    json_object *all = json_member(survey, "hashes", json_type_array);
    for (size_t i = 0; i < json_length(all); i++)
        if (stored_text_is(json_object_array_get_idx(all, i), "setting", kind->setting))
            json_object_array_add(self.hashes, json_object_get(json_object_array_get_idx(all, i)));
    return self;
}

static json_object *hash_at(const part *self, size_t index) {
    return json_object_array_get_idx(self->hashes, index);
}

static const char *name_at(const part *self, size_t index) {
    return stored_text(hash_at(self, index), "name");
}

static json_object *family_at(const part *self, size_t index) {
    return json_object_array_get_idx(self->families, index);
}

/* The worse of the two tables. */
static double probe_ratio(json_object *findings) {
    double worst = NAN;
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) {
        json_object *table = stored_object(findings, keys_table_names[kind]);
        worst = fmax(worst, json_member_number(table, "mean_probes") /
                                json_member_number(table, "random_mean_probes"));
    }
    return worst;
}

/* Over the families that the choice of hash matters to. */
static double worst_probe_ratio(const part *self, size_t hash) {
    double worst = NAN;
    for (size_t i = 0; i < json_length(self->families); i++)
        if (stored_text_is(family_at(self, i), "setting", self->kind->setting))
            worst =
                fmax(worst, probe_ratio(stored_object(family_at(self, i), name_at(self, hash))));
    return worst;
}

static double bias_percent(const part *self, size_t hash) {
    return 100 * json_member_number(stored_object(self->avalanche, name_at(self, hash)), "bias");
}

static json_object *speed_of(const part *self, size_t hash, size_t size) {
    return stored_object(stored_object(hash_at(self, hash), "speed"),
                         self->kind->timed[size].workload);
}

static bool is_protected(json_object *hash) {
    return stored_text_is(hash, "protection", "keyed");
}

static const char *protection_words(json_object *hash) {
    return is_protected(hash)                           ? "protected"
           : stored_text_is(hash, "protection", "none") ? "no protection"
                                                        : "protection unknown";
}

static void add_speed_cell(document_table *table, json_object *speed) {
    table_cell(table, CELL_PLAIN, "%s", format_ns(json_member_number(speed, "ns_per_op")).text);
    stats_estimate ratio = {json_member_number(speed, "ratio"),
                            json_member_number(speed, "ratio_low"),
                            json_member_number(speed, "ratio_high"), 0};
    if (isfinite(ratio.value))
        table_detail(table, "%s (%s)", format_ratio(ratio.value).text, format_interval(ratio).text);
}

static void add_overview(document *doc, const part *self) {
    document_table *table = document_add_table(doc);
    table_column(table, self->kind->setting, ALIGN_LEFT);
    for (size_t size = 0; self->kind->timed[size].workload != NULL; size++)
        table_column(table, self->kind->timed[size].title, ALIGN_RIGHT);
    table_column(table, "Bias", ALIGN_RIGHT);
    table_column(table, "Worst probes", ALIGN_RIGHT);
    table_column(table, "Chosen keys", ALIGN_LEFT);
    for (size_t i = 0; i < json_length(self->hashes); i++) {
        json_object *hash = hash_at(self, i);
        table_row(table);
        table_cell(table, CELL_STRONG, "%s", name_at(self, i));
        table_detail(table, "%s", stored_text(hash, "summary"));
        for (size_t size = 0; self->kind->timed[size].workload != NULL; size++)
            add_speed_cell(table, speed_of(self, i, size));
        table_cell(table, CELL_PLAIN, "%s", format_percent(bias_percent(self, i) / 100).text);
        table_cell(table, CELL_PLAIN, "%s", format_ratio(worst_probe_ratio(self, i)).text);
        table_cell(table, is_protected(hash) ? CELL_PLAIN : CELL_WARNING, "%s",
                   protection_words(hash));
    }
}

static void plot_speed_against(document *doc, const part parts[HASH_KINDS], const char *name,
                               plot_options options, double (*quality)(const part *, size_t)) {
    options.x_label = "Time to hash (ns)";
    options.log_y = options.has_reference = true;
    plot *figure = plot_new(PLOT_SCATTER, options);
    unsigned colour = 0;
    for (const part *self = parts; self < parts + HASH_KINDS; self++) {
        g_autofree char *title =
            g_strdup_printf("A %s of %s", self->kind->noun, self->kind->timed[0].title);
        plot_panel(figure, title);
        for (size_t i = 0; i < json_length(self->hashes); i++) {
            json_object *hash = hash_at(self, i);
            g_autofree char *label =
                g_strconcat(name_at(self, i), is_protected(hash) ? "" : " *", NULL);
            plot_series(
                figure, label,
                (plot_style){.colour = plot_palette(colour++), .hollow = !is_protected(hash)});
            plot_point(figure, json_member_number(speed_of(self, i, 0), "ns_per_op"),
                       quality(self, i), NAN, NAN);
        }
    }
    document_plot(
        doc, name,
        "Lower left is better; the rule is a random hash. A hollow marker and a * mean no known protection against chosen keys.",
        figure);
}

static void add_speed_and_quality(document *doc, const part parts[HASH_KINDS]) {
    for (const part *self = parts; self < parts + HASH_KINDS; self++)
        add_overview(doc, self);
    double least_bias = NAN;
    if (json_length(parts->hashes) > 0)
        least_bias = avalanche_least_bias(
            json_member_number(stored_object(parts->avalanche, name_at(parts, 0)), "samples"));
    document_note(
        doc,
        "Times are for hashing an object whose hash is not cached, and ratios are to the first row. "
        "Bias is how far a flipped input bit is from flipping each bit of the hash half the time; "
        "sampling gives a perfect hash %s. Worst probes is the most slots that a lookup examines in "
        "any family, in a set or a dict, over that for a random hash. Without protection, whoever "
        "chooses the keys can make them all collide; with it, only while the hash seed is secret.",
        format_percent(least_bias).text);
    plot_speed_against(doc, parts, "hash-speed-probes",
                       (plot_options){.title = "Speed against lookup cost in the worst family",
                                      .y_label = "Probes, × random",
                                      .reference = 1},
                       worst_probe_ratio);
    plot_speed_against(doc, parts, "hash-speed-avalanche",
                       (plot_options){.title = "Speed against avalanche",
                                      .y_label = "Bias (%)",
                                      .reference = 100 * least_bias},
                       bias_percent);
}

static bool is_slow(json_object *findings) {
    return stored_text_is(findings, "verdict", "slow");
}

static void add_slow_families(document *doc, const part *self, size_t hash) {
    g_autoptr(GString) slow = g_string_new(NULL);
    for (size_t i = 0; i < json_length(self->families); i++) {
        json_object *findings = stored_object(family_at(self, i), name_at(self, hash));
        if (is_slow(findings))
            g_string_append_printf(
                slow, "%s%s (%s the probes of a random hash; cause: %s)", slow->len > 0 ? ", " : "",
                stored_text(family_at(self, i), "name"), format_ratio(probe_ratio(findings)).text,
                stored_text(findings, "cause"));
    }
    document_item(doc, "Slow with %s%s: %s.", name_at(self, hash),
                  hash == 0 ? ", as in CPython 3.14" : "", slow->len > 0 ? slow->str : "no family");
}

static void add_frozenset_outcome(document *doc, const part *self) {
    g_autoptr(GString) slow = g_string_new(NULL);
    size_t count = 0;
    double worst = NAN;
    for (size_t i = 0; i < json_length(self->families); i++) {
        if (!stored_text_is(family_at(self, i), "setting", FROZENSET_SETTING))
            continue;
        json_object *findings = stored_object(family_at(self, i), FROZENSET_OTHER_HASH);
        count++;
        worst = fmax(worst, probe_ratio(findings));
        if (is_slow(findings))
            g_string_append_printf(slow, "%s%s", slow->len > 0 ? ", " : "",
                                   stored_text(family_at(self, i), "name"));
    }
    if (count > 0)
        document_item(
            doc,
            "Slow with `" FROZENSET_SETTING "=" FROZENSET_OTHER_HASH
            "`, of the %zu families of frozensets: %s. The worst takes %s the probes of a random hash.",
            count, slow->len > 0 ? slow->str : "none", format_ratio(worst).text);
}

static void add_findings_row(document_table *table, const char *title, json_object *findings) {
    static const char *const widths[] = {"all_64", "high_32", "low_32"};
    json_object *collisions = stored_object(findings, "collisions");
    table_row(table);
    table_cell(table, CELL_PLAIN, "%s", title);
    table_cell(table, CELL_PLAIN, "%s",
               format_count(json_member_number(findings, "distinct_hashes")).text);
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        table_cell(
            table, CELL_PLAIN, "%s",
            format_count(json_member_number(stored_object(collisions, widths[i]), "found")).text);
    table_cell(
        table, CELL_MUTED, "%s",
        format_fixed(json_member_number(stored_object(collisions, "low_32"), "random"), 1).text);
    table_cell(table, CELL_PLAIN, "%s", format_ratio(probe_ratio(findings)).text);
    if (stored_text_is(findings, "verdict", "fine"))
        table_cell(table, CELL_PLAIN, "fine");
    else
        table_cell(table, is_slow(findings) ? CELL_VERY_BAD : CELL_BAD, "%s: %s",
                   stored_text(findings, "verdict"), stored_text(findings, "cause"));
    const char *judged = json_member_text(findings, "verdict_table");
    if (judged != NULL && !g_str_equal(judged, "both"))
        table_detail(table, "in a %s", judged);
}

static void add_families(document *doc, const part *self) {
    static const char *const counts[] = {"Hashes", "64 bits",   "High 32",
                                         "Low 32", "Random 32", "Probes"};
    document_table *table = document_add_table(doc);
    table_column(table, self->kind->setting, ALIGN_LEFT);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        table_column(table, counts[i], ALIGN_RIGHT);
    table_column(table, "Verdict", ALIGN_LEFT);
    for (size_t i = 0; i < json_length(self->families); i++) {
        json_object *family = family_at(self, i);
        g_autofree char *title = g_strdup_printf(
            "%s: %s; %s keys", stored_text(family, "name"), stored_text(family, "description"),
            format_count(json_member_number(stored_object(family, name_at(self, 0)), "keys")).text);
        table_group(table, title);
        if (stored_text_is(family, "setting", FROZENSET_SETTING)) {
            add_findings_row(table, FROZENSET_SETTING "=plain",
                             stored_object(family, name_at(self, 0)));
            add_findings_row(table, FROZENSET_SETTING "=" FROZENSET_OTHER_HASH,
                             stored_object(family, FROZENSET_OTHER_HASH));
            continue;
        }
        bool choice_matters =
            json_length(self->hashes) > 1 && stored_object(family, name_at(self, 1)) != NULL;
        for (size_t hash = 0; hash < (choice_matters ? json_length(self->hashes) : 1); hash++)
            add_findings_row(table, choice_matters ? name_at(self, hash) : "any",
                             stored_object(family, name_at(self, hash)));
    }
    document_note(
        doc,
        "After the distinct hashes come the collisions over all 64 bits and each "
        "half, and what a random hash would give in a half. Probes is the mean number "
        "of slots that a lookup examines, over that for a random hash, in the worse of the tables surveyed.");
}

static void plot_probes(document *doc, const part *self) {
    plot *figure = plot_new(PLOT_DOTS, (plot_options){.title = "Lookup cost by family of keys",
                                                      .x_label = "Probes, × those of a random hash",
                                                      .log_x = true,
                                                      .has_reference = true,
                                                      .reference = 1});
    for (size_t hash = 0; hash < json_length(self->hashes); hash++) {
        plot_series(figure, name_at(self, hash), (plot_style){0});
        for (size_t i = 0; i < json_length(self->families); i++)
            plot_value(figure, stored_text(family_at(self, i), "name"),
                       probe_ratio(stored_object(family_at(self, i), name_at(self, hash))), NAN,
                       NAN);
    }
    document_plot(doc, self->kind->families == FAMILY_OF_STRS ? "hash-probes-str" : "hash-probes",
                  NULL, figure);
}

static double percent_at(json_object *shares, size_t index) {
    return 100 * json_number_value(json_object_array_get_idx(shares, index));
}

static json_object *avalanche_array(const part *self, size_t hash, const char *member) {
    return json_member(stored_object(self->avalanche, name_at(self, hash)), member,
                       json_type_array);
}

static void plot_avalanche(document *doc, const part *self) {
    bool of_strs = self->kind->families == FAMILY_OF_STRS;
    const char *const words[][2] = {{"first_item", of_strs ? "first half" : "first item"},
                                    {"last_item", of_strs ? "last half" : "last item"}};
    plot *figure = plot_new(
        PLOT_LINES,
        (plot_options){.title = of_strs ? "Avalanche in 16 bytes" : "Avalanche in a pair of ints",
                       .x_label = of_strs ? "Bit flipped in the half" : "Bit flipped in the item",
                       .y_label = "Bits of the hash that flip (%)",
                       .has_reference = true,
                       .reference = 50});
    for (unsigned hash = 0; hash < json_length(self->hashes); hash++) {
        for (int word = 0; word < 2; word++) {
            json_object *shares = avalanche_array(self, hash, words[word][0]);
            g_autofree char *name = g_strdup_printf("%s, %s", name_at(self, hash), words[word][1]);
            plot_series(figure, name, (plot_style){.colour = plot_palette(hash), .variant = word});
            for (size_t bit = 0; bit < json_length(shares); bit++)
                plot_point(figure, (double)bit, percent_at(shares, bit), NAN, NAN);
        }
    }
    document_plot(doc, of_strs ? "hash-avalanche-str" : "hash-avalanche",
                  "A perfect mixer flips half the bits, whichever changed.", figure);
}

static void plot_matrix(document *doc, const part *self, size_t hash) {
    json_object *rows = avalanche_array(self, hash, "matrix");
    g_autofree char *title =
        g_strdup_printf("Where a change in the last item lands: %s", name_at(self, hash));
    plot *figure = plot_new(PLOT_HEAT_MAP,
                            (plot_options){.title = title, .x_label = "Cells: bits that flip (%)"});
    for (size_t column = 0; column < 8; column++) {
        g_autofree char *output = g_strdup_printf("hash byte %zu", column);
        plot_series(figure, output, (plot_style){0});
        for (size_t row = 0; row < json_length(rows); row++) {
            json_object *shares = json_object_array_get_idx(rows, row);
            g_autofree char *input = g_strdup_printf("item byte %zu", row);
            if (column < json_length(shares))
                plot_value(figure, input, percent_at(shares, column), NAN, NAN);
        }
    }
    g_autofree char *name = g_strconcat("hash-avalanche-", name_at(self, hash), NULL);
    document_plot(doc, name, "Byte 0 is the lowest, where a table's first slot comes from.",
                  figure);
}

static void add_part(document *doc, const part *self) {
    size_t count = json_length(self->hashes);
    if (count == 0)
        return;
    document_heading(doc, 2, "Families of keys under each %s hash", self->kind->noun);
    for (size_t hash = 0; hash < count; hash++)
        add_slow_families(doc, self, hash);
    add_frozenset_outcome(doc, self);
    add_families(doc, self);
    plot_probes(doc, self);
    plot_avalanche(doc, self);
    for (size_t hash = 0; hash < count && self->kind->families == FAMILY_OF_TUPLES; hash++)
        plot_matrix(doc, self, hash);
}

void section_hash_quality(document *doc, const results_run *run) {
    json_object *survey = results_section(run, HASH_QUALITY_SECTION);
    if (survey == NULL)
        return;
    document_heading(doc, 1, "Hash quality");
    if (json_member_number(survey, "version") != SURVEY_VERSION) {
        document_note(doc, "This survey is in a format that this objbench does not know.");
        return;
    }
    document_paragraph(
        doc, "How each hash spreads keys with regular structure. All but the times are "
             "counts, the same on every machine. For your own keys, run `objbench keys FILE`.");
    part parts[HASH_KINDS];
    for (size_t i = 0; i < HASH_KINDS; i++)
        parts[i] = part_of(survey, &hash_kinds[i]);
    if (json_member(survey, "hashes", json_type_array) != NULL)
        add_speed_and_quality(doc, parts);
    for (size_t i = 0; i < HASH_KINDS; i++) {
        add_part(doc, &parts[i]);
        json_object_put(parts[i].hashes);
    }
}
