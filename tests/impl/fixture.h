/* A runtime for each test, on an allocator that counts blocks and can be made to fail. A test that
 * leaves a block behind fails. */
#pragma once

#include "unit.h"

#include <oc/oc.h>

extern oc_runtime *rt;

typedef struct heap_ledger {
    size_t live_blocks, requests, last_request_bytes;
    /* The request with this number fails; 0 is none. */
    size_t failing_request;
} heap_ledger;

extern heap_ledger ledger;

int open_runtime(void **state);
int close_runtime(void **state);
#define CORE_TEST(function) cmocka_unit_test_setup_teardown(function, open_runtime, close_runtime)

/* Runs the tests with the default settings, with each design alone, and with all of them. Returns
 * how many failed. */
int run_under_each_design(const struct CMUnitTest *tests, size_t count);
#define RUN_UNDER_EACH_DESIGN(tests) run_under_each_design(tests, sizeof(tests) / sizeof *(tests))

/* Replaces the runtime, and all kept objects, with a new one that has this setting. */
void restart_with(const char *name, const char *setting);

#define assert_ok(call) assert_int_equal((call), OC_OK)

/* Releases the object when the test ends. */
oc_object *keep(oc_object *object);

/* A new object from Python-like text: None, ints, floats, 'strs', (), [], {}, f{} for a
 * frozenset and d{key, value, ...} for a dict. Keys are added one by one, and (1) is a tuple. */
oc_object *parse(const char *text);

/* The same, kept. */
oc_object *value(const char *text);

/* A new list of the ints from `first` up to `end`. */
oc_object *int_range(int64_t first, int64_t end);

void assert_repr(oc_object *object, const char *expected);
oc_hash hash_of(oc_object *object);
bool holds(oc_object *left, oc_compare_op op, oc_object *right);
bool has_key(oc_object *set, oc_object *key);

/* A caller's type whose instances compare by `rank`, after calling the hook if there is one. */
typedef struct puppet {
    oc_object head;
    oc_hash hash;
    int64_t rank;
    size_t id;
} puppet;

extern oc_status (*puppet_hook)(puppet *left, puppet *right);

oc_object *puppet_new(oc_hash hash, int64_t rank);

/* Seeded, and 31 bits wide. */
uint64_t next_random(uint64_t *state);
