/* The model of a set's table against the core's real set, which is itself held to CPython's. */
#include "key_analysis.h"
#include "unit.h"

static void assert_model_is_the_real_set(const GString *text) {
    keys_file file;
    assert_true(keys_file_parse(&file, "f", text->str, text->len));
    oc_config config = oc_config_default();
    g_autoptr(key_analysis) analysis = key_analysis_new(&file, "f", &config, NULL);
    g_auto(key_objects) objects;
    assert_true(key_objects_open(&objects, &file, &config));
    const table_model *model = &analysis->tables[TABLE_SET].model;
    oc_object *set = oc_set_new(objects.rt);
    for (size_t i = 0; i < file.count; i++) {
        oc_object *key = key_objects_make(&objects, i);
        assert_int_equal(oc_set_add(objects.rt, set, key), OC_OK);
        oc_decref(objects.rt, key);
    }
    assert_int_equal(analysis->collisions.distinct_keys, oc_set_length(set));
    assert_int_equal(model->used, oc_set_length(set));
    assert_int_equal(model->slots, oc_set_slots(set));

    for (size_t slot = 0; slot < model->slots; slot++) {
        const model_slot *entry = &model->table[slot];
        if (entry->probes == 0)
            continue;
        oc_object *key = key_objects_make(&objects, entry->key);
        oc_set_location location;
        assert_int_equal(oc_set_locate(objects.rt, set, key, &location), OC_OK);
        assert_int_equal(location.slot, slot);
        assert_int_equal(location.probes, entry->probes);
        oc_decref(objects.rt, key);
    }
    oc_decref(objects.rt, set);
    keys_file_release(&file);
}

static void with_repeats_and_pile_ups(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int size = 1; size < 3000; size += 1 + size / 3) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < size; i++) {
            /* Adding n * (2**61 - 1) keeps the hash; in hex that is 2n, then 15 digits, less n. */
            guint64 multiple = (guint64)g_rand_int_range(random, 0, 60);
            guint64 hash = (guint64)g_rand_int_range(random, 1, 30) << 12;
            g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x%015" G_GINT64_MODIFIER "x\n",
                                   2 * multiple, hash - multiple);
        }
        assert_model_is_the_real_set(text);
    }
}

static void past_the_size_where_growth_slows(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 80000; i++)
        g_string_append_printf(text, "(%d,)\n", i);
    assert_model_is_the_real_set(text);
}

static void a_spent_budget_leaves_a_sound_table(void **state) {
    (void)state;
    enum { KEYS = 400 };
    uint64_t hashes[KEYS];
    uint32_t first_equal[KEYS];
    for (uint32_t i = 0; i < KEYS; i++) {
        hashes[i] = (uint64_t)i << 50;
        first_equal[i] = i;
    }
    for (uint64_t budget = 1; budget < 20000; budget += 97) {
        table_model set;
        table_model_build(&set, TABLE_SET,
                          &(model_keys){hashes, KEYS, first_equal, .budget = budget});
        size_t present = 0;
        for (size_t slot = 0; slot < set.slots; slot++)
            present += set.table[slot].probes != 0 && set.table[slot].key < set.used;
        assert_true(set.capped && set.used < KEYS);
        assert_int_equal(present, set.used);
        table_model_clear(&set);
    }
}

/* An 8-slot table has no linear runs. The second key finds its slot taken one time in 8, and each
 * further try likewise, so it takes 8/7 probes. */
static void the_random_baseline_matches_theory(void **state) {
    (void)state;
    probe_summary summary = table_model_random_probes(&(table_model){.slots = 8, .used = 2});
    assert_float_equal(summary.mean, (1 + 8.0 / 7) / 2, 0.005);
    /* At any size, a key's first slot is free as often as the table was empty when it came. */
    summary = table_model_random_probes(&(table_model){.slots = 1 << 24, .used = 1 << 23});
    assert_float_equal(summary.share[0], 0.75, 0.005);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_repeats_and_pile_ups),
        cmocka_unit_test(past_the_size_where_growth_slows),
        cmocka_unit_test(a_spent_budget_leaves_a_sound_table),
        cmocka_unit_test(the_random_baseline_matches_theory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
