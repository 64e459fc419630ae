/* The ledger of requested sizes and the histogram of durations. */
#include "explain_histogram.h"
#include "explain_ledger.h"
#include "unit.h"

#include <string.h>

static histogram durations;
static ledger blocks;

static void short_durations_give_exact_quantiles(void **state) {
    (void)state;
    memset(&durations, 0, sizeof durations);
    static const uint64_t counts_and_ns[][2] = {{500, 20}, {490, 21}, {9, 255}, {1, 3000001}};
    for (size_t i = 0; i < 4; i++)
        for (uint64_t n = 0; n < counts_and_ns[i][0]; n++)
            histogram_add(&durations, counts_and_ns[i][1]);
    assert_int_equal(histogram_quantile_ns(&durations, 500), 20);
    assert_int_equal(histogram_quantile_ns(&durations, 501), 21);
    assert_int_equal(histogram_quantile_ns(&durations, 990), 21);
    assert_int_equal(histogram_quantile_ns(&durations, 999), 255);
    assert_int_equal(histogram_quantile_ns(&durations, 1000), 3000001);
}

static void long_durations_are_within_one_percent(void **state) {
    (void)state;
    for (uint64_t ns = 0; ns < UINT64_MAX / 2; ns += ns / 7 + 1) {
        memset(&durations, 0, sizeof durations);
        histogram_add(&durations, ns);
        histogram_add(&durations, UINT64_MAX);
        assert_in_range(histogram_quantile_ns(&durations, 500), ns, ns + ns / 128);
        assert_int_equal(histogram_quantile_ns(&durations, 999), UINT64_MAX);
    }
}

/* The ledger never reads a block, so the addresses can be made up. They cross three regions, and
 * each is the last that a 64 KiB span can hold. */
static void *address_of(size_t i) {
    return (void *)((i + 1) * 65536 - 8);
}

static size_t size_of(size_t i) {
    return i * 7919 % 20000;
}

static void the_ledger_returns_each_size_in_any_order(void **state) {
    (void)state;
    enum { COUNT = 10007 };
    size_t total = 0;
    for (size_t i = 0; i < COUNT; i++) {
        ledger_add(&blocks, address_of(i), size_of(i));
        total += size_of(i);
    }
    assert_true(ledger_resident_bytes(&blocks) >= COUNT * 4096);
    for (size_t step = 0; step < COUNT; step++) {
        size_t i = step * 31 % COUNT;
        assert_int_equal(blocks.requested_bytes, total);
        ledger_remove(&blocks, address_of(i));
        total -= size_of(i);
    }
    assert_int_equal(blocks.requested_bytes, 0);
    assert_int_equal(ledger_large_count(&blocks), 0);
    assert_false(blocks.overflowed);
    ledger_clear(&blocks);
    assert_int_equal(ledger_resident_bytes(&blocks), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_durations_give_exact_quantiles),
        cmocka_unit_test(long_durations_are_within_one_percent),
        cmocka_unit_test(the_ledger_returns_each_size_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
