#include "fixture.h"

#include <stdlib.h>
#include <string.h>

oc_runtime *rt;
heap_ledger ledger;
oc_status (*puppet_hook)(puppet *left, puppet *right);

static oc_object *kept[512];
static size_t kept_count;

static void *ledger_resize(void *ctx, void *block, size_t size) {
    ledger.last_request_bytes = size;
    if (++ledger.requests == ledger.failing_request)
        return NULL;
    ledger.live_blocks += block == NULL;
    return oc_libc_allocator.resize(ctx, block, size);
}

static void *ledger_alloc(void *ctx, size_t size) {
    return ledger_resize(ctx, NULL, size);
}

static void *ledger_zalloc(void *ctx, size_t size) {
    void *block = ledger_alloc(ctx, size);
    return block != NULL ? memset(block, 0, size) : NULL;
}

static void ledger_release(void *ctx, void *block) {
    ledger.live_blocks -= block != NULL;
    oc_libc_allocator.release(ctx, block);
}

static void start(const oc_config *config) {
    static const oc_allocator allocator = {"ledger",      NULL,          ledger_alloc,
                                           ledger_zalloc, ledger_resize, ledger_release};
    ledger = (heap_ledger){0};
    puppet_hook = NULL;
    rt = oc_runtime_new(&allocator, config);
    assert_non_null(rt);
}

/* NULL for the defaults. */
static const oc_config *config_of_tests;

int open_runtime(void **state) {
    (void)state;
    start(config_of_tests);
    return 0;
}

int run_under_each_design(const struct CMUnitTest *tests, size_t count) {
    static const char *const designs[][2] = {{"freelists", "by_size"},
                                             {"small_ints", "310"},
                                             {"set_presize", "on"},
                                             {"dict_index", "tagged"},
                                             {"frozenset_hash", "mixed"}};
    static oc_config one, all;
    all = oc_config_default();
    int failed = _cmocka_run_group_tests("defaults", tests, count, NULL, NULL);
    config_of_tests = &one;
    for (size_t i = 0; i < sizeof designs / sizeof *designs; i++) {
        one = oc_config_default();
        failed += oc_config_set(&one, designs[i][0], designs[i][1]) != OC_OK;
        failed += oc_config_set(&all, designs[i][0], designs[i][1]) != OC_OK;
        print_message("With %s=%s:\n", designs[i][0], designs[i][1]);
        failed += _cmocka_run_group_tests(designs[i][0], tests, count, NULL, NULL);
    }
    config_of_tests = &all;
    print_message("With every design:\n");
    return failed + _cmocka_run_group_tests("all", tests, count, NULL, NULL);
}

int close_runtime(void **state) {
    (void)state;
    while (kept_count > 0)
        oc_decref(rt, kept[--kept_count]);
    assert_int_equal(rt->depth, 0);
    assert_int_equal(rt->dealloc_depth, 0);
    oc_runtime_free(rt);
    assert_int_equal(ledger.live_blocks, 0);
    return 0;
}

void restart_with(const char *name, const char *setting) {
    close_runtime(NULL);
    oc_config config = oc_config_default();
    assert_ok(oc_config_set(&config, name, setting));
    start(&config);
}

oc_object *keep(oc_object *object) {
    assert_non_null(object);
    assert_true(kept_count < sizeof kept / sizeof *kept);
    return kept[kept_count++] = object;
}

static oc_object *parse_next(const char **text);

static oc_object *parse_container(const char **text) {
    char kind = **text;
    *text += kind == 'f' || kind == 'd' ? 2 : 1;
    oc_object *items[64];
    size_t count = 0;
    for (; strchr(")]}", **text) == NULL; *text += strspn(*text, ", "))
        items[count++] = parse_next(text);
    ++*text;
    oc_object *container = kind == '('   ? oc_tuple_from_array(rt, items, count)
                           : kind == '[' ? oc_list_from_array(rt, items, count)
                           : kind == 'd' ? oc_dict_new(rt)
                           : kind == '{' ? oc_set_new(rt)
                                         : oc_frozenset_new(rt);
    for (size_t i = 0; kind == 'd' && i + 1 < count; i += 2)
        assert_ok(oc_dict_set(rt, container, items[i], items[i + 1]));
    for (size_t i = 0; i < count; i++) {
        if (oc_is_any_set(container))
            assert_ok(oc_set_add(rt, container, items[i]));
        oc_decref(rt, items[i]);
    }
    return container;
}

static oc_object *parse_next(const char **text) {
    const char *start = *text;
    if (strchr("([{fd", *start) != NULL)
        return parse_container(text);
    size_t length = strcspn(start, ",)]}");
    *text += length;
    oc_object *scalar = oc_none();
    if (*start == '\'')
        assert_ok(oc_str_from_utf8(rt, start + 1, length - 2, &scalar));
    else if (*start != 'N' && oc_int_from_text(rt, start, length, &scalar) != OC_OK)
        scalar = oc_float_new(rt, strtod(start, NULL));
    return scalar;
}

oc_object *parse(const char *text) {
    return parse_next(&text);
}

oc_object *value(const char *text) {
    return keep(parse(text));
}

oc_object *int_range(int64_t first, int64_t end) {
    oc_object *list = oc_list_new(rt, (size_t)(end - first));
    for (int64_t i = first; i < end; i++)
        oc_list_init_item(list, (size_t)(i - first), oc_int_from_i64(rt, i));
    return list;
}

void assert_repr(oc_object *object, const char *expected) {
    oc_text text = {0};
    assert_ok(oc_object_repr(rt, object, &text));
    assert_string_equal(text.data, expected);
    oc_text_release(rt, &text);
}

oc_hash hash_of(oc_object *object) {
    oc_hash hash = 0;
    assert_ok(oc_object_hash(rt, object, &hash));
    return hash;
}

bool holds(oc_object *left, oc_compare_op op, oc_object *right) {
    bool result = false;
    assert_ok(oc_object_compare(rt, left, right, op, &result));
    return result;
}

bool has_key(oc_object *set, oc_object *key) {
    bool found = false;
    assert_ok(oc_set_contains(rt, set, key, &found));
    return found;
}

static oc_status puppet_hash(oc_runtime *runtime, oc_object *self, oc_hash *hash) {
    (void)runtime;
    *hash = ((puppet *)self)->hash;
    return OC_OK;
}

static oc_status puppet_compare(oc_runtime *runtime, oc_object *self, oc_object *other,
                                oc_compare_op op, bool *result) {
    (void)runtime;
    if (other->type != self->type)
        return OC_NOT_IMPLEMENTED;
    puppet *left = (puppet *)self, *right = (puppet *)other;
    oc_status status = puppet_hook != NULL ? puppet_hook(left, right) : OC_OK;
    *result = oc_order_satisfies(left->rank - right->rank, op);
    return status;
}

oc_object *puppet_new(oc_hash hash, int64_t rank) {
    static const oc_type type = {.name = "puppet", .hash = puppet_hash, .compare = puppet_compare};
    puppet *made = (puppet *)oc_object_new(rt, &type, sizeof *made);
    assert_non_null(made);
    *made = (puppet){.head = made->head, .hash = hash, .rank = rank};
    return &made->head;
}

uint64_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state >> 33;
}
