/* The choice of hash. Expected values are those of real interpreters, or published ones. */
#include "unit.h"

#include <oc/oc.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define assert_ok(status) assert_int_equal(status, OC_OK)

static oc_runtime *runtime_with(const char *setting, const char *name,
                                const oc_hash_function *extra, uint32_t seed) {
    oc_config config = oc_config_default();
    config.extra_hashes = extra;
    config.hash_seed = seed;
    assert_ok(oc_config_set(&config, setting, name));
    char read_back[OC_CONFIG_VALUE_BYTES];
    assert_ok(oc_config_get(&config, setting, read_back));
    assert_string_equal(read_back, name);
    oc_runtime *own = oc_runtime_new(NULL, &config);
    assert_non_null(own);
    return own;
}

static oc_hash take_hash(oc_runtime *own, oc_object *object) {
    oc_hash hash = 0;
    assert_ok(oc_object_hash(own, object, &hash));
    oc_decref(own, object);
    return hash;
}

static oc_hash hash_text(const char *name, uint32_t seed, const char *text) {
    oc_runtime *own = runtime_with("str_hash", name, NULL, seed);
    oc_object *str = NULL;
    assert_ok(oc_str_from_utf8(own, text, strlen(text), &str));
    oc_hash hash = take_hash(own, str);
    oc_runtime_free(own);
    return hash;
}

static void strs_hash_as_in_each_build_of_cpython(void **state) {
    (void)state;
    static const struct {
        const char *name;
        uint32_t seed;
        const char *text;
        oc_hash hash;
    } cases[] = {
        /* What CPython's own tests expect of a 64-bit little-endian build. */
        {"siphash13", 42, "abcdefghijk", 7764564197781545852},
        {"siphash24", 0, "abc", 4596069200710135518},
        {"siphash24", 42, "abcdefghijk", 4436719588892876975},
        {"siphash24", 42, "äú∑ℇ", -2947981342227738144},
        {"fnv", 0, "abc", 1453079729188098211},
        {"fnv", 42, "abc", -4410911502303878509},
        {"fnv", 42, "abcdefghijk", -5046230049376118746},
        {"fnv", 42, "äú∑ℇ", -4576729883824601543},
        /* From CPython 3.10, and from 2.7, whose hash is FNV's up to 8 bytes. */
        {"siphash24", 42, "a", 4770961679805687079},
        {"siphash24", 42, "0123456789abcdef01234567", 3233043729608778922},
        {"fnv", 42, "a", -5486454195961207828},
        {"fnv", 42, "abcdefgh", 7922951320539571006},
        {"fnv", 42, "", 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(hash_text(cases[i].name, cases[i].seed, cases[i].text), cases[i].hash);
}

/* Appendix A of the SipHash paper: the key and the message are the bytes 0, 1, 2... */
static void siphash24_gives_the_papers_vector(void **state) {
    (void)state;
    oc_runtime *own = runtime_with("str_hash", "siphash24", NULL, 0);
    oc_runtime_set_hash_key(own, 0x0706050403020100, 0x0f0e0d0c0b0a0908);
    assert_int_equal(take_hash(own, oc_bytes_new(own, "\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16", 15)),
                     0xa129ca6149be45e5);
    oc_runtime_free(own);
}

/* From XXH3_64bits_withSeed in libxxhash.so 0.8.1, seeded with the first word of the key. */
static void xxh3_is_that_of_libxxhash(void **state) {
    (void)state;
    oc_config config = oc_config_default();
    if (oc_config_set(&config, "str_hash", "xxh3") != OC_OK) {
        assert_null(getenv("CI"));
        skip();
    }
    assert_int_equal(hash_text("xxh3", 0, "abc"), 8696274497037089104);
    assert_int_equal(hash_text("xxh3", 42, "0123456789abcdef01234567"), 5481295624336567762);
}

static int64_t sum_items(const int64_t *item_hashes, size_t count) {
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (int64_t)(i + 1) * item_hashes[i];
    return sum;
}

static int64_t minus_size(const void *data, size_t size, const uint64_t key[2]) {
    (void)data;
    return (int64_t)(key[0] - size);
}

static const oc_hash_function own_hashes[] = {
    {.name = "sum", .tuple = sum_items}, {.name = "size", .bytes = minus_size}, {0}};

static void a_callers_tuple_hash_gets_every_item(void **state) {
    (void)state;
    oc_runtime *own = runtime_with("tuple_hash", "sum", own_hashes, 0);
    for (int64_t length = 0; length < 100; length++) {
        oc_object *ones = oc_tuple_new(own, (size_t)length);
        assert_non_null(ones);
        for (int64_t i = 0; i < length; i++)
            oc_tuple_set_item(ones, (size_t)i, oc_int_from_i64(own, 1));
        assert_int_equal(take_hash(own, oc_tuple_from_array_steal(own, &ones, 1)),
                         length * (length + 1) / 2);
    }
    assert_int_equal(take_hash(own, oc_int_pair_box(own, (oc_int_pair){-3, 1})), -2);
    oc_runtime_free(own);
}

static void a_callers_str_hash_never_gives_minus_one(void **state) {
    (void)state;
    oc_runtime *own = runtime_with("str_hash", "size", own_hashes, 0);
    assert_int_equal(take_hash(own, oc_bytes_new(own, "a", 1)), -2);
    assert_int_equal(take_hash(own, oc_bytes_new(own, "abcde", 5)), -5);
    oc_config config = own->config;
    assert_int_equal(oc_config_set(&config, "str_hash", "sum"), OC_VALUE_ERROR);
    assert_int_equal(oc_config_set(&config, "tuple_hash", "size"), OC_VALUE_ERROR);
    oc_runtime_free(own);
}

static void the_table_agrees_with_the_settings_and_the_core(void **state) {
    (void)state;
    char names[2][100] = {""};
    for (const oc_hash_function *hash = oc_hash_functions; hash->name != NULL; hash++) {
        char *end = strchr(names[hash->tuple == NULL], '\0');
        sprintf(end, "|%s", hash->name);
        if (hash->tuple == NULL)
            continue;
        oc_runtime *own = runtime_with("tuple_hash", hash->name, NULL, 0);
        assert_int_equal(take_hash(own, oc_int_pair_box(own, (oc_int_pair){7, -9})),
                         hash->tuple((int64_t[]){7, -9}, 2));
        oc_runtime_free(own);
    }
    assert_string_equal(names[0] + 1, oc_config_find("tuple_hash")->values);
    assert_string_equal(names[1] + 1, oc_config_find("str_hash")->values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strs_hash_as_in_each_build_of_cpython),
        cmocka_unit_test(siphash24_gives_the_papers_vector),
        cmocka_unit_test(xxh3_is_that_of_libxxhash),
        cmocka_unit_test(a_callers_tuple_hash_gets_every_item),
        cmocka_unit_test(a_callers_str_hash_never_gives_minus_one),
        cmocka_unit_test(the_table_agrees_with_the_settings_and_the_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
