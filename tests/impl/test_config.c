/* The switches: their names, and that each has its effect. Hashes are real CPython's. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

static void assert_setting(const oc_config *config, const char *name, const char *expected) {
    char text[OC_CONFIG_VALUE_BYTES];
    assert_ok(oc_config_get(config, name, text));
    assert_string_equal(text, expected);
}

static void settings_have_cpythons_defaults_and_read_back(void **state) {
    (void)state;
    static const struct {
        const char *name, *initial, *changed;
    } settings[] = {
        {"freelists", "on", "off"},        {"freelist.tuple", "2000", "0"},
        {"freelist.tuple.1", "2000", "1"}, {"freelist.tuple.20", "2000", "1000000000"},
        {"freelist.int", "100", "400"},    {"freelist.float", "100", "2"},
        {"freelist.list", "80", "3"},      {"freelist.tuple_iter", "10", "4"},
        {"freelist.list_iter", "10", "5"}, {"freelist.set", "0", "6"},
        {"freelist.int2", "0", "7"},       {"tuple_hash", "xxhash", "legacy"},
        {"hash_cache", "on", "off"},       {"hash_seed", "0", "4294967295"},
        {"gc.threshold", "2000", "0"},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        oc_config config = oc_config_default();
        assert_non_null(oc_config_find(settings[i].name));
        assert_setting(&config, settings[i].name, settings[i].initial);
        assert_ok(oc_config_set(&config, settings[i].name, settings[i].changed));
        assert_setting(&config, settings[i].name, settings[i].changed);
    }
}

static void every_setting_takes_the_values_of_its_sweep(void **state) {
    (void)state;
    for (const oc_config_setting *setting = oc_config_settings; setting->name != NULL; setting++) {
        bool is_pattern = strcmp(setting->name, "freelist.tuple.N") == 0;
        const char *name = is_pattern ? "freelist.tuple.7" : setting->name;
        oc_config config = oc_config_default();
        assert_setting(&config, name, setting->default_value);
        char values[128];
        snprintf(values, sizeof values, "%s", setting->sweep);
        for (char *word = strtok(values, ","); word != NULL; word = strtok(NULL, ",")) {
            assert_ok(oc_config_set(&config, name, word));
            assert_setting(&config, name, word);
        }
    }
}

static void the_threshold_decides_when_a_collection_is_due(void **state) {
    (void)state;
    for (int off = 0; off < 2; off++) {
        restart_with("gc.threshold", off ? "0" : "3");
        value("[[], []]");
        assert_false(rt->gc.scheduled);
        value("[[], [], [], []]");
        assert_int_equal(rt->gc.scheduled, !off);
    }
}

static void one_tuple_length_can_differ(void **state) {
    (void)state;
    oc_config config = oc_config_default();
    assert_ok(oc_config_set(&config, "freelist.tuple.2", "9"));
    assert_setting(&config, "freelist.tuple.3", "2000");
    assert_setting(&config, "freelist.tuple", "mixed");
}

static void bad_names_and_values_change_nothing(void **state) {
    (void)state;
    static const char *const names[] = {
        "",   "freelist", "freelist.", "freelist.tuple.0", "freelist.tuple.21", "freelist.tuple.N",
        "int"};
    static const char *const values[] = {"",   "-1",         "1.5",
                                         "5x", "1000000001", "18446744073709551617"};
    oc_config config = oc_config_default();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_int_equal(oc_config_set(&config, names[i], "1"), OC_KEY_ERROR);
        assert_null(oc_config_find(names[i]));
    }
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        assert_int_equal(oc_config_set(&config, "freelist.int", values[i]), OC_VALUE_ERROR);
    assert_int_equal(oc_config_set(&config, "hash_seed", "4294967296"), OC_VALUE_ERROR);
    assert_int_equal(oc_config_set(&config, "hash_cache", "maybe"), OC_VALUE_ERROR);
    assert_setting(&config, "freelist.int", "100");
    assert_setting(&config, "hash_cache", "on");
}

static void the_legacy_hash_is_that_of_cpython_3_7(void **state) {
    (void)state;
    assert_int_equal(hash_of(oc_empty_tuple), 5740354900026072187);
    restart_with("tuple_hash", "legacy");
    assert_int_equal(hash_of(oc_empty_tuple), 3527539);
    assert_int_equal(hash_of(value("(0)")), 3430018387555);
    assert_int_equal(hash_of(value("(3, 3)")), 3713083796994153381);
    assert_int_equal(hash_of(value("(-3, -3)")), 3713083796994153381);
}

static void the_hash_cache_can_be_off(void **state) {
    (void)state;
    for (int cached = 0; cached < 2; cached++) {
        restart_with("hash_cache", cached ? "on" : "off");
        oc_object *tuple = value("(1, 2, 3)");
        assert_int_equal(hash_of(tuple), 529344067295497451);
        assert_int_equal(oc_object_known_hash(tuple), cached ? 529344067295497451 : OC_HASH_UNSET);
    }
}

static void the_seed_or_a_raw_key_decides_str_hashes(void **state) {
    (void)state;
    assert_int_equal(hash_of(value("'abc'")), -4594863902769663758);
    oc_runtime_set_hash_key(rt, 0xdc504fd368cd90af, 0xb920bb9ffe99e9c1);
    assert_int_equal(hash_of(value("'abc'")), 3869580338025362921);
    restart_with("hash_seed", "42");
    assert_int_equal(hash_of(value("'abc'")), 3869580338025362921);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CORE_TEST(settings_have_cpythons_defaults_and_read_back),
        CORE_TEST(every_setting_takes_the_values_of_its_sweep),
        CORE_TEST(the_threshold_decides_when_a_collection_is_due),
        CORE_TEST(one_tuple_length_can_differ),
        CORE_TEST(bad_names_and_values_change_nothing),
        CORE_TEST(the_legacy_hash_is_that_of_cpython_3_7),
        CORE_TEST(the_hash_cache_can_be_off),
        CORE_TEST(the_seed_or_a_raw_key_decides_str_hashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
