/* What CPython cannot be asked about the scalar types: running out of memory, the limits, and the
 * switches that it lacks. */
#include "unit.h"

#include <oc/oc.h>

#include <glib.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t live, requests;
    /* The request to refuse, counted from 1; 0 for none. */
    size_t failing;
} heap;

static void *heap_resize(void *ctx, void *old, size_t size) {
    heap *self = ctx;
    if (++self->requests == self->failing)
        return NULL;
    self->live += old == NULL;
    return realloc(old, size);
}

static void *heap_alloc(void *ctx, size_t size) {
    return heap_resize(ctx, NULL, size);
}

static void *heap_zalloc(void *ctx, size_t size) {
    void *block = heap_alloc(ctx, size);
    return block == NULL ? NULL : memset(block, 0, size);
}

static void heap_release(void *ctx, void *block) {
    ((heap *)ctx)->live -= block != NULL;
    free(block);
}

static heap memory;
static oc_runtime *rt;

static void open_runtime(const char *setting, const char *value) {
    oc_config config = oc_config_default();
    assert_int_equal(oc_config_set(&config, setting, value), OC_OK);
    memory = (heap){0};
    rt = oc_runtime_new(
        &(oc_allocator){"failing", &memory, heap_alloc, heap_zalloc, heap_resize, heap_release},
        &config);
    assert_non_null(rt);
}

static void close_runtime(void) {
    oc_runtime_free(rt);
    assert_int_equal(memory.live, 0);
}

static oc_object *parse(const char *text) {
    oc_object *number = NULL;
    assert_int_equal(oc_int_from_text(rt, text, strlen(text), &number), OC_OK);
    return number;
}

/* An operation under test. It may use `left`, `right` or `text`, and set either result. */
typedef struct {
    oc_object *left, *right;
    const char *text;
    oc_object *results[2];
} job;

typedef oc_status (*operation)(job *);

static oc_status made(job *j, oc_object *object) {
    j->results[0] = object;
    return object != NULL ? OC_OK : OC_NO_MEMORY;
}

static oc_status add(job *j) {
    return oc_int_add(rt, j->left, j->right, j->results);
}

static oc_status subtract(job *j) {
    return oc_int_subtract(rt, j->left, j->right, j->results);
}

static oc_status multiply(job *j) {
    return oc_int_multiply(rt, j->left, j->right, j->results);
}

static oc_status divide(job *j) {
    return oc_int_divmod(rt, j->left, j->right, &j->results[0], &j->results[1]);
}

static oc_status negate(job *j) {
    return made(j, oc_int_negate(rt, j->left));
}

static oc_status copy(job *j) {
    return made(j, oc_int_copy(rt, j->left));
}

static oc_status from_digits(job *j) {
    return oc_int_from_digits(rt, true, oc_int_digits(j->left), oc_int_digit_count(j->left),
                              j->results);
}

static oc_status from_text(job *j) {
    return oc_int_from_text(rt, j->text, strlen(j->text), j->results);
}

static oc_status from_i64(job *j) {
    return made(j, oc_int_from_i64(rt, strtoll(j->text, NULL, 10)));
}

static oc_status from_u64(job *j) {
    return made(j, oc_int_from_u64(rt, strtoull(j->text, NULL, 10)));
}

static oc_status new_float(job *j) {
    return made(j, oc_float_new(rt, (double)strlen(j->text)));
}

static oc_status new_bytes(job *j) {
    return made(j, oc_bytes_new(rt, j->text, strlen(j->text)));
}

static oc_status from_utf8(job *j) {
    return oc_str_from_utf8(rt, j->text, strlen(j->text), j->results);
}

static oc_status from_units(job *j) {
    return oc_str_from_units(rt, 1, j->text, strlen(j->text), j->results);
}

static oc_status print(job *j) {
    oc_text text = {0};
    oc_status status = oc_object_repr(rt, j->left, &text);
    if (status == OC_OK)
        status = made(j, oc_bytes_new(rt, text.data, text.length));
    oc_text_release(rt, &text);
    return status;
}

static GBytes *snapshot(const oc_object *object) {
    return g_bytes_new(object, oc_object_sizeof(object));
}

static void assert_unchanged(const oc_object *object, GBytes *before) {
    assert_memory_equal(object, g_bytes_get_data(before, NULL), g_bytes_get_size(before));
}

/* Refuses request 1, 2, 3... until the operation succeeds. Returns how many times it failed. */
static size_t sweep(operation run, job inputs) {
    g_autoptr(GBytes) left = snapshot(inputs.left);
    g_autoptr(GBytes) right = snapshot(inputs.right);
    for (size_t failures = 0;; failures++) {
        size_t live = memory.live;
        job attempt = inputs;
        memory.requests = 0;
        memory.failing = failures + 1;
        oc_status status = run(&attempt);
        memory.failing = 0;
        bool refused = memory.requests > failures;
        assert_int_equal(status, refused ? OC_NO_MEMORY : OC_OK);
        assert_true(refused ? !attempt.results[0] && !attempt.results[1]
                            : attempt.results[0] != NULL);
        oc_xdecref(rt, attempt.results[0]);
        oc_xdecref(rt, attempt.results[1]);
        assert_int_equal(memory.live, live);
        assert_unchanged(inputs.left, left);
        assert_unchanged(inputs.right, right);
        if (!refused)
            return failures;
    }
}

static void int_operations_survive_every_failure(void **state) {
    (void)state;
    open_runtime("freelists", "off");
    g_autofree char *large = g_strnfill(1600, '7');
    g_autofree char *larger = g_strnfill(4000, '8');
    larger[0] = '-';
    const char *texts[] = {"7",
                           "-1000",
                           "1000000",
                           "-1099511627876",
                           "1099511627776",
                           "-123456789012345678901234567890",
                           large,
                           larger};
    const operation operations[] = {add,         subtract,  multiply, divide,   negate, copy,
                                    from_digits, from_text, from_i64, from_u64, print};
    for (size_t op = 0; op < G_N_ELEMENTS(operations); op++) {
        size_t failures = 0;
        for (size_t a = 0; a < G_N_ELEMENTS(texts); a++) {
            for (size_t b = 0; b < G_N_ELEMENTS(texts); b++) {
                job inputs = {parse(texts[a]), parse(texts[b]), .text = texts[a]};
                failures += sweep(operations[op], inputs);
                oc_decref(rt, inputs.left);
                oc_decref(rt, inputs.right);
            }
        }
        assert_true(failures > 0);
    }
    close_runtime();
}

static void other_scalars_survive_every_failure(void **state) {
    (void)state;
    open_runtime("freelists", "off");
    const char *texts[] = {"plain", "café", "5 €", "😀"};
    const operation constructors[] = {new_float, new_bytes, from_utf8, from_units};
    for (size_t op = 0; op < G_N_ELEMENTS(constructors); op++) {
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            job inputs = {oc_none(), oc_none(), .text = texts[i]};
            assert_int_equal(sweep(constructors[op], inputs), 1);
            assert_int_equal(constructors[op](&inputs), OC_OK);
            assert_true(sweep(print, (job){inputs.results[0], .right = oc_none()}) >= 2);
            oc_decref(rt, inputs.results[0]);
        }
    }
    close_runtime();
}

static void text_past_the_limit_is_refused_at_once(void **state) {
    (void)state;
    open_runtime("freelists", "on");
    g_autofree char *nines = g_strnfill(OC_INT_MAX_TEXT_DIGITS + 1, '9');
    memory.requests = 0;
    assert_int_equal(from_text(&(job){.text = nines}), OC_VALUE_ERROR);
    assert_int_equal(memory.requests, 0);

    /* Leading zeros count, and make the longest text cheap to read. */
    memset(nines, '0', OC_INT_MAX_TEXT_DIGITS);
    assert_ptr_equal(parse(nines + 1), oc_int_from_i64(rt, 9));

    /* A digit holds more than nine decimals. */
    size_t count = OC_INT_MAX_TEXT_DIGITS / 9;
    g_autofree oc_digit *digits = g_new0(oc_digit, count);
    digits[count - 1] = 1;
    job huge = {0};
    assert_int_equal(oc_int_from_digits(rt, false, digits, count, &huge.left), OC_OK);
    memory.requests = 0;
    assert_int_equal(print(&huge), OC_VALUE_ERROR);
    assert_int_equal(memory.requests, 0);
    oc_decref(rt, huge.left);
    close_runtime();
}

static void results_past_the_limit_overflow(void **state) {
    (void)state;
    open_runtime("freelists", "on");
    /* Only the header is real: the refusal must come before any digit is read. */
    oc_int longest = {
        OC_STATIC_HEAD(&oc_int_type), (uintptr_t)OC_INT_MAX_DIGITS << OC_INT_COUNT_SHIFT, {1}};
    job inputs = {&longest.head, .right = oc_bool(true)};
    assert_int_equal(add(&inputs), OC_OVERFLOW_ERROR);
    assert_int_equal(multiply(&inputs), OC_OVERFLOW_ERROR);
    close_runtime();
}

static void bad_digits_and_units_are_refused(void **state) {
    (void)state;
    open_runtime("freelists", "on");
    oc_object *object = NULL;
    assert_int_equal(oc_int_from_digits(rt, false, (oc_digit[]){1 << 30, 1}, 2, &object),
                     OC_VALUE_ERROR);
    assert_int_equal(oc_str_from_units(rt, 3, "abc", 1, &object), OC_VALUE_ERROR);
    assert_int_equal(oc_str_from_units(rt, 4, (uint32_t[]){'a', 0x110000}, 2, &object),
                     OC_VALUE_ERROR);
    assert_int_equal(oc_str_from_units(rt, 4, "", SIZE_MAX / 4, &object), OC_NO_MEMORY);
    assert_null(oc_bytes_new(rt, "", SIZE_MAX));
    assert_null(object);
    close_runtime();
}

static void two_digit_freelist_serves_two_digits_only(void **state) {
    (void)state;
    open_runtime("freelist.int2", "1");
    oc_object *first = oc_int_from_i64(rt, INT64_C(1) << 40), *second = oc_int_negate(rt, first);
    oc_decref(rt, first);
    oc_decref(rt, second);
    assert_int_equal(oc_freelist_length(rt, OC_FREELIST_INT2), 1);

    memory.requests = 0;
    oc_decref(rt, oc_int_from_i64(rt, INT64_MAX));
    oc_decref(rt, oc_int_from_i64(rt, 1000));
    assert_int_equal(memory.requests, 2);
    oc_object *reused = oc_int_from_i64(rt, -(INT64_C(1) << 50));
    int64_t value = 0;
    assert_int_equal(memory.requests, 2);
    assert_int_equal(oc_int_to_i64(reused, &value), OC_OK);
    assert_true(value == -(INT64_C(1) << 50));
    oc_decref(rt, reused);
    close_runtime();
}

/* The values are CPython's hash("a") under each PYTHONHASHSEED. */
static void static_strings_follow_each_runtimes_seed(void **state) {
    (void)state;
    const char *seeds[] = {"0", "42"};
    const oc_hash expected[] = {4644417185603328019, -123207753977932514};
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++) {
        open_runtime("hash_seed", seeds[i]);
        job letter = {.text = "a"};
        assert_int_equal(from_utf8(&letter), OC_OK);
        oc_object *objects[] = {letter.results[0], letter.results[0], oc_bytes_new(rt, "a", 1)};
        for (size_t k = 0; k < G_N_ELEMENTS(objects); k++) {
            oc_hash hash = 0;
            assert_int_equal(oc_object_hash(rt, objects[k], &hash), OC_OK);
            assert_true(hash == expected[i]);
        }
        close_runtime();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(int_operations_survive_every_failure),
        cmocka_unit_test(other_scalars_survive_every_failure),
        cmocka_unit_test(text_past_the_limit_is_refused_at_once),
        cmocka_unit_test(results_past_the_limit_overflow),
        cmocka_unit_test(bad_digits_and_units_are_refused),
        cmocka_unit_test(two_digit_freelist_serves_two_digits_only),
        cmocka_unit_test(static_strings_follow_each_runtimes_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
