/* objcore against the committed transcripts of CPython 3.14.8. make_vectors.sh writes them. */
#include "replay.h"
#include "unit.h"

#include <string.h>

static void agrees_with_cpython(void **path) {
    FILE *transcript = fopen(*path, "r");
    assert_non_null(transcript);
    replay_totals totals = replay_transcript(transcript);
    fclose(transcript);
    assert_int_equal(totals.mismatches, 0);
    assert_true(totals.with_heap > 1000);
}

static size_t mismatches_in(const char *text) {
    FILE *transcript = fmemopen((char *)text, strlen(text), "r");
    size_t mismatches = replay_transcript(transcript).mismatches;
    fclose(transcript);
    return mismatches;
}

#define START "objbench-transcript 1 CPython 3.14.8\nepisode 0 example\n"

static void faulty_transcripts_do_not_pass(void **state) {
    (void)state;
    assert_int_equal(mismatches_in(START "sizeof r0\t16 | None*-1\nend\n"), 0);
    assert_int_equal(mismatches_in(START "sizeof r0\t17 | None*-1\nend\n"), 1);
    assert_int_equal(mismatches_in(START "sizeof r0\t16 | None*-1\n"), 1);
    assert_int_equal(mismatches_in(START "sizeof r64\t16 | None*-1\nend\n"), 1);
    assert_int_equal(mismatches_in(START "list.clear r0\t\nend\n"), 1);
    assert_int_equal(mismatches_in("objbench-transcript 2 CPython 3.14.8\nend\n"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(agrees_with_cpython, TEST_DIR "/vectors/edges.txt"),
        cmocka_unit_test_prestate(agrees_with_cpython, TEST_DIR "/vectors/sample.txt"),
        cmocka_unit_test(faulty_transcripts_do_not_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
