/* Whether runs did the same work, by what they printed. */
#include "output_likeness.h"
#include "unit.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static output_sketch sketch_of(const char *text) {
    output_sketch sketch = {0};
    int file = memfd_create("printed", 0);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    output_sketch_add_file(&sketch, file);
    close(file);
    return sketch;
}

/* `second` may be NULL. */
static output_habit habit_of(const char *first, const char *second) {
    output_habit habit = {0};
    for (const char *const *text = (const char *[]){first, second, NULL}; *text != NULL; text++) {
        output_sketch sketch = sketch_of(*text);
        output_habit_add(&habit, &sketch);
    }
    return habit;
}

static output_likeness likeness(const char *first, const char *second, const char *run) {
    output_habit habit = habit_of(first, second);
    output_sketch sketch = sketch_of(run);
    return output_compare(&habit, &sketch);
}

static void variation_and_small_changes_are_ordinary(void **state) {
    (void)state;
    assert_int_equal(likeness("", "", ""), OUTPUT_SAME);
    assert_int_equal(likeness("sum 12\n", "sum 12\n", "sum 12\n"), OUTPUT_SAME);
    assert_int_equal(likeness("1700000001 ok", "1700000002 ok", "1700000009 ok"), OUTPUT_ALIKE);
    assert_int_equal(likeness("pid 4711", NULL, "pid 4720"), OUTPUT_ALIKE);
    assert_int_equal(likeness("took 0.5s", "took 0.5s", "took 0.1s"), OUTPUT_ALIKE);
    assert_int_equal(likeness("qzkfw", "bnmxa", "plotr"), OUTPUT_ALIKE);
    assert_int_equal(likeness("read 9 rows of data", "read 9 rows of data", "read 9 lines of data"),
                     OUTPUT_ALIKE);
    assert_int_equal(likeness("sum 12", "sum 12", "warning: this call is deprecated\nsum 12"),
                     OUTPUT_ALIKE);
    assert_int_equal(likeness("0 errors at 1", "0 errors at 2", "0 errors at 3"), OUTPUT_ALIKE);
}

static void something_else_is_told(void **state) {
    (void)state;
    assert_int_equal(likeness("", "", "no input"), OUTPUT_OTHER);
    assert_int_equal(likeness("sum 12", "sum 12", ""), OUTPUT_OTHER);
    assert_int_equal(likeness("sum 12", "sum 12", "sum 0"), OUTPUT_OTHER);
    assert_int_equal(likeness("1700000001 ok", "1700000002 ok", "1700000003 busy"), OUTPUT_OTHER);
    assert_int_equal(likeness("the tool starts up\n7", NULL, "the tool starts up\nImportError"),
                     OUTPUT_OTHER);
}

static char *numbered_lines(guint from, guint to) {
    GString *text = g_string_new(NULL);
    for (guint i = from; i < to; i++)
        g_string_append_printf(text, "row %u\n", i);
    return g_string_free(text, false);
}

static void long_output_is_sampled_fairly(void **state) {
    (void)state;
    g_autofree char *usual = numbered_lines(0, 200000), *shifted = numbered_lines(900, 200900),
                    *other = numbered_lines(300000, 500000), *end = numbered_lines(160000, 200000);
    assert_int_equal(likeness(usual, usual, shifted), OUTPUT_ALIKE);
    assert_int_equal(likeness(usual, usual, other), OUTPUT_OTHER);
    assert_int_equal(likeness(usual, usual, end), OUTPUT_OTHER);
}

static void work_is_undone_only_if_it_also_costs_little(void **state) {
    (void)state;
    output_habit habit = habit_of("sum 12", "sum 12");
    output_sketch same = sketch_of("sum 12"), other = sketch_of("cannot open the input");
    assert_true(output_shows_work_undone(&habit, &other, 0.1));
    assert_false(output_shows_work_undone(&habit, &other, 0.9));
    assert_false(output_shows_work_undone(&habit, &same, 0.01));
    assert_true(output_habit_is_exact(&habit));
    for (int i = 0; i < HABIT_RUNS; i++)
        output_habit_add(&habit, &other);
    assert_false(output_habit_is_exact(&habit));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variation_and_small_changes_are_ordinary),
        cmocka_unit_test(something_else_is_told),
        cmocka_unit_test(long_output_is_sampled_fairly),
        cmocka_unit_test(work_is_undone_only_if_it_also_costs_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
