/* The forms for programs: TSV and JSON. */
#include "keys_output.h"

#include "json_file.h"

#include <inttypes.h>

#define EXCERPT_CHARACTERS 80

const char *const keys_table_names[TABLE_KINDS] = {"set", "dict"};

const keys_blame keys_blames[FAULT_COUNT] = {
    [FAULT_ITEMS] = {"items", "items",
                     "The items are to blame: the keys differ only in values that already hash "
                     "alike, so no mixer could tell them apart. `hash(-1)` is `hash(-2)`, numbers "
                     "hash modulo 2**61 - 1, and an ASCII str hashes as its bytes do. Offset those "
                     "numbers, or encode them as text."},
    [FAULT_TUPLE_MIXER] =
        {"tuple mixer", "tuple_mixer",
         "The tuple mixer is to blame: the items' hashes differ, and it loses the "
         "difference. Pack the items into one str or bytes."},
    [FAULT_FROZENSET_MIXER] =
        {"frozenset mixer", "frozenset_mixer",
         "The frozenset mixer is to blame: the members' hashes differ, and it "
         "loses the difference. Use `tuple(sorted(members))` as the key."},
    [FAULT_STR_HASH] = {"str hash", "str_hash",
                        "The str hash is to blame: it gives different text the same hash. Choose "
                        "another with `--str-hash`."},
    [FAULT_OWN_HASH] =
        {"keys' own hash", "own_hash",
         "The keys' own hash is to blame. In `__hash__`, return the hash of a tuple of "
         "every field that `__eq__` compares: `hash((self.x, self.y))`. Adding or "
         "xoring fields loses their differences."},
};

/* The key as written, cut short if it is long. */
static char *keys_excerpt(const keys_file *file, size_t index) {
    const char *text = keys_file_text(file, index);
    const char *end = text + keys_file_entry(file, index)->text_bytes;
    GString *excerpt = g_string_new(NULL);
    for (int taken = 0; text < end && taken < EXCERPT_CHARACTERS; taken++) {
        /* A raw control character in a str would otherwise steer the terminal. */
        gunichar character = g_utf8_get_char(text);
        if (character == '\t')
            g_string_append_c(excerpt, ' ');
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(excerpt, "\\x%02x", character);
        else
            g_string_append_unichar(excerpt, character);
        text = g_utf8_next_char(text);
    }
    if (text < end)
        g_string_append(excerpt, "…");
    return g_string_free(excerpt, FALSE);
}

void keys_print_each(const key_analysis *analysis, FILE *out) {
    const table_model *set = &analysis->tables[TABLE_SET].model;
    g_autofree uint32_t *slot_of = g_new(uint32_t, analysis->file->count);
    for (uint32_t slot = 0; slot < set->slots; slot++)
        if (set->table[slot].probes != 0)
            slot_of[set->table[slot].key] = slot;

    fputs("line\thash\tbytes\tslot\tprobes\n", out);
    for (size_t i = 0; i < analysis->file->count; i++) {
        fprintf(out, "%" PRIu32 "\t%" PRId64 "\t", keys_file_entry(analysis->file, i)->line,
                (int64_t)analysis->hashes[i]);
        if (!analysis->file->of_hashes)
            fprintf(out, "%" PRIu32, analysis->bytes[i]);
        if (set->capped) {
            fputs("\t\t\n", out);
        } else {
            uint32_t slot = slot_of[analysis->collisions.first_equal[i]];
            fprintf(out, "\t%" PRIu32 "\t%" PRIu32 "\n", slot, set->table[slot].probes);
        }
    }
}

static void add_count(json_object *object, const char *key, size_t count) {
    json_object_object_add(object, key, json_object_new_int64((int64_t)count));
}

static void add_number(json_object *object, const char *key, double value) {
    json_object_object_add(object, key, json_number_new(value));
}

static void add_verdict(json_object *object, const key_analysis *analysis, key_verdict verdict) {
    static const char *const words[] = {[VERDICT_NONE] = "none",
                                        [VERDICT_FINE] = "fine",
                                        [VERDICT_COLLISIONS] = "collisions",
                                        [VERDICT_SLOW_MISSES] = "slow",
                                        [VERDICT_SLOW_CLUSTERS] = "slow",
                                        [VERDICT_SLOW_PILE_UPS] = "slow"};
    json_add_text(object, "verdict", words[verdict]);
    json_add_text(object, "cause",
                  verdict <= VERDICT_FINE          ? "none"
                  : verdict == VERDICT_SLOW_MISSES ? CAUSE_ABSENT_KEYS
                  : verdict == VERDICT_SLOW_CLUSTERS
                      ? CAUSE_LOW_BITS
                      : keys_blames[hash_fault_commonest(analysis->collisions.by_fault)].cause);
}

static void add_worse_verdict(json_object *root, const key_analysis *analysis) {
    key_verdict set = key_analysis_verdict(analysis, TABLE_SET),
                dict = key_analysis_verdict(analysis, TABLE_DICT);
    add_verdict(root, analysis, MAX(set, dict));
    json_add_text(root, "verdict_table",
                  set == dict ? "both" : keys_table_names[set > dict ? TABLE_SET : TABLE_DICT]);
}

static void add_width(json_object *parent, const char *key, size_t keys, size_t distinct,
                      unsigned bits) {
    json_object *width = json_add_child(parent, key, json_object_new_object());
    add_count(width, "found", keys - distinct);
    add_number(width, "random", collisions_expected(keys, bits));
}

static void add_collisions(json_object *root, const collisions *found) {
    json_object *widths = json_add_child(root, "collisions", json_object_new_object());
    add_width(widths, "all_64", found->distinct_keys, found->distinct_hashes, 64);
    add_width(widths, "high_32", found->distinct_keys, found->distinct_high, 32);
    add_width(widths, "low_32", found->distinct_keys, found->distinct_low, 32);
    json_object *blame = json_add_child(root, "blame", json_object_new_object());
    for (hash_fault fault = 0; fault < FAULT_COUNT; fault++)
        add_count(blame, keys_blames[fault].member, found->by_fault[fault]);
}

static json_object *pile_up_to_json(const keys_file *file, const pile_up *pile) {
    json_object *object = json_object_new_object();
    /* As text, because many JSON readers round past 2^53. */
    g_autofree char *hash = g_strdup_printf("%" PRId64, (int64_t)pile->hash);
    json_add_text(object, "hash", hash);
    add_count(object, "keys", pile->size);
    json_add_text(object, "cause", keys_blames[pile->fault].cause);
    json_object *examples = json_add_child(object, "examples", json_object_new_array());
    for (size_t i = 0; i < MIN(pile->size, PILE_UP_EXAMPLES); i++) {
        json_object *example = json_object_new_object();
        g_autofree char *text = keys_excerpt(file, pile->examples[i]);
        add_count(example, "line", keys_file_entry(file, pile->examples[i])->line);
        json_add_text(example, "key", text);
        json_object_array_add(examples, example);
    }
    return object;
}

static void add_shares(json_object *object, const char *key, const probe_summary *probes) {
    size_t bins = PROBE_BINS;
    while (bins > 0 && probes->share[bins - 1] == 0)
        bins--;
    json_object *shares = json_add_child(object, key, json_object_new_array());
    for (size_t bin = 0; bin < bins; bin++)
        json_object_array_add(shares, json_number_new(probes->share[bin]));
}

static void add_table(json_object *root, const key_analysis *analysis, table_kind kind) {
    const key_table *table = &analysis->tables[kind];
    json_object *object = json_add_child(root, keys_table_names[kind], json_object_new_object());
    add_count(object, "keys", table->model.used);
    add_count(object, "slots", table->model.slots);
    json_add_child(object, "capped", json_object_new_boolean(table->model.capped));
    add_number(object, "mean_probes", table->probes.mean);
    add_number(object, "random_mean_probes", table->random_probes.mean);
    add_number(object, "mean_miss_probes", table->probes.miss_mean);
    add_number(object, "random_mean_miss_probes", table->random_probes.miss_mean);
    add_count(object, "max_probes", table->probes.most);
    add_number(object, "extra_comparisons", key_analysis_extra_comparisons(analysis, kind));
    add_verdict(object, analysis, key_analysis_verdict(analysis, kind));
    add_shares(object, "probe_shares", &table->probes);
    add_shares(object, "random_probe_shares", &table->random_probes);
}

static void add_source(json_object *root, const key_analysis *analysis) {
    g_autofree char *name = g_filename_display_name(analysis->name);
    json_add_text(root, "file", name);
    json_add_text(root, "input", analysis->file->of_hashes ? "hashes" : "keys");
    if (analysis->file->of_hashes)
        return;
    json_add_text(root, "tuple_hash", oc_config_tuple_hash(&analysis->config)->name);
    json_add_text(root, "str_hash", oc_config_str_hash(&analysis->config)->name);
    json_add_text(root, "frozenset_hash",
                  analysis->config.mixed_frozenset_hash ? "mixed" : "plain");
    add_count(root, "hash_seed", analysis->config.hash_seed);
}

json_object *keys_to_json(const key_analysis *analysis) {
    const collisions *found = &analysis->collisions;
    json_object *root = json_object_new_object();
    json_add_text(root, "format", KEYS_JSON_FORMAT);
    add_count(root, "version", KEYS_JSON_VERSION);
    add_source(root, analysis);
    add_count(root, "keys", analysis->file->count);
    add_count(root, "distinct_keys", found->distinct_keys);
    add_count(root, "distinct_hashes", found->distinct_hashes);
    add_count(root, "nan_keys", analysis->nan_keys);
    json_add_child(root, "may_be_hashes", json_object_new_boolean(analysis->may_be_hashes));
    add_worse_verdict(root, analysis);
    add_collisions(root, found);
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++)
        add_table(root, analysis, kind);
    add_count(root, "pile_up_count", found->pile_up_count);
    json_object *piles = json_add_child(root, "pile_ups", json_object_new_array());
    for (size_t i = 0; i < MIN(found->pile_up_count, PILE_UPS_KEPT); i++)
        json_object_array_add(piles, pile_up_to_json(analysis->file, &found->largest[i]));
    return root;
}
