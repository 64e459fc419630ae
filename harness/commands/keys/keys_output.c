/* The forms for programs: TSV and JSON. */
#include "keys_output.h"

#include "json_file.h"

#include <inttypes.h>

#define EXCERPT_CHARACTERS 80

char *keys_excerpt(const keys_file *file, size_t index) {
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

const char *tuple_hash_name(oc_tuple_hash_kind kind) {
    return kind == OC_TUPLE_HASH_LEGACY ? "legacy" : "xxhash";
}

void keys_print_each(const key_analysis *analysis, FILE *out) {
    const set_model *set = &analysis->set;
    g_autofree uint32_t *slot_of = g_new(uint32_t, analysis->file->count);
    for (uint32_t slot = 0; slot < set->slots; slot++)
        if (set->table[slot].probes != 0)
            slot_of[set->table[slot].key] = slot;

    fputs("line\thash\tbytes\tslot\tprobes\n", out);
    for (size_t i = 0; i < analysis->file->count; i++) {
        fprintf(out, "%" PRIu32 "\t%" PRId64 "\t%" PRIu32 "\t",
                keys_file_entry(analysis->file, i)->line, (int64_t)analysis->hashes[i],
                analysis->bytes[i]);
        if (set->capped) {
            fputs("\t\n", out);
        } else {
            uint32_t slot = slot_of[analysis->collisions.first_equal[i]];
            fprintf(out, "%" PRIu32 "\t%" PRIu32 "\n", slot, set->table[slot].probes);
        }
    }
}

static void add_count(json_object *object, const char *key, size_t count) {
    json_object_object_add(object, key, json_object_new_int64((int64_t)count));
}

static void add_number(json_object *object, const char *key, double value) {
    json_object_object_add(object, key, json_number_new(value));
}

static json_object *add_child(json_object *object, const char *key, json_object *child) {
    json_object_object_add(object, key, child);
    return child;
}

static void add_verdict(json_object *root, const key_analysis *analysis) {
    key_verdict verdict = key_analysis_verdict(analysis);
    json_add_text(root, "verdict",
                  verdict == VERDICT_FINE         ? "fine"
                  : verdict == VERDICT_COLLISIONS ? "collisions"
                                                  : "slow");
    json_add_text(root, "cause",
                  verdict == VERDICT_FINE ? "none"
                  : verdict == VERDICT_SLOW_CLUSTERS
                      ? "low bits"
                      : hash_fault_name(key_analysis_main_fault(analysis)));
}

static void add_width(json_object *parent, const char *key, size_t keys, size_t distinct,
                      unsigned bits) {
    json_object *width = add_child(parent, key, json_object_new_object());
    add_count(width, "found", keys - distinct);
    add_number(width, "random", collisions_expected(keys, bits));
}

static void add_collisions(json_object *root, const collisions *found) {
    json_object *widths = add_child(root, "collisions", json_object_new_object());
    add_width(widths, "all_64", found->distinct_keys, found->distinct_hashes, 64);
    add_width(widths, "high_32", found->distinct_keys, found->distinct_high, 32);
    add_width(widths, "low_32", found->distinct_keys, found->distinct_low, 32);
    json_object *blame = add_child(root, "blame", json_object_new_object());
    add_count(blame, "items", found->by_fault[FAULT_ITEMS]);
    add_count(blame, "tuple_mixer", found->by_fault[FAULT_TUPLE_MIXER]);
    add_count(blame, "frozenset_mixer", found->by_fault[FAULT_FROZENSET_MIXER]);
}

static json_object *pile_up_to_json(const keys_file *file, const pile_up *pile) {
    json_object *object = json_object_new_object();
    /* As text, because many JSON readers round past 2^53. */
    g_autofree char *hash = g_strdup_printf("%" PRId64, (int64_t)pile->hash);
    json_add_text(object, "hash", hash);
    add_count(object, "keys", pile->size);
    json_add_text(object, "cause", hash_fault_name(pile->fault));
    json_object *examples = add_child(object, "examples", json_object_new_array());
    for (size_t i = 0; i < MIN(pile->size, PILE_UP_EXAMPLES); i++) {
        json_object *example = json_object_new_object();
        g_autofree char *text = keys_excerpt(file, pile->examples[i]);
        add_count(example, "line", keys_file_entry(file, pile->examples[i])->line);
        json_add_text(example, "key", text);
        json_object_array_add(examples, example);
    }
    return object;
}

static void add_set(json_object *root, const key_analysis *analysis) {
    json_object *set = add_child(root, "set", json_object_new_object());
    add_count(set, "keys", analysis->set.used);
    add_count(set, "slots", analysis->set.slots);
    add_child(set, "capped", json_object_new_boolean(analysis->set.capped));
    add_number(set, "mean_probes", analysis->probes.mean);
    add_number(set, "random_mean_probes", analysis->random_probes.mean);
    add_count(set, "max_probes", analysis->probes.most);
    add_number(set, "extra_comparisons", key_analysis_extra_comparisons(analysis));
}

json_object *keys_to_json(const key_analysis *analysis) {
    const collisions *found = &analysis->collisions;
    json_object *root = json_object_new_object();
    json_add_text(root, "format", KEYS_JSON_FORMAT);
    add_count(root, "version", KEYS_JSON_VERSION);
    json_add_text(root, "tuple_hash", tuple_hash_name(analysis->config.tuple_hash));
    add_count(root, "hash_seed", analysis->config.hash_seed);
    add_count(root, "keys", analysis->file->count);
    add_count(root, "distinct_keys", found->distinct_keys);
    add_count(root, "distinct_hashes", found->distinct_hashes);
    add_count(root, "nan_keys", analysis->nan_keys);
    add_verdict(root, analysis);
    add_collisions(root, found);
    add_set(root, analysis);
    add_count(root, "pile_up_count", found->pile_up_count);
    json_object *piles = add_child(root, "pile_ups", json_object_new_array());
    for (size_t i = 0; i < MIN(found->pile_up_count, PILE_UPS_KEPT); i++)
        json_object_array_add(piles, pile_up_to_json(analysis->file, &found->largest[i]));
    return root;
}
