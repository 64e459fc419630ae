/* Each way in which a process can differ from its arm is refuted, and named. */
#include "deployment.h"
#include "unit.h"

#include <string.h>

/* Any file that exists can stand for the library. */
#define LIBRARY TEST_DIR "/test_proof.c"

static const testimony good = {.object_allocator = "malloc",
                               .malloc_library = TEST_DIR "/../live/test_proof.c",
                               .small_blocks = BLOCKS_OWNED,
                               .large_blocks = BLOCKS_OWNED,
                               .runtime = RUNTIME_CPYTHON,
                               .first_gc_threshold = 50,
                               .gc_threshold = 50,
                               .will_freeze = true,
                               .tuning = "MALLOC_CONF=narenas:1\n"};

static void expect(const testimony *proof, const char *fault) {
    g_autoptr(GPtrArray) variables = named_texts_new(), settings = named_texts_new();
    named_texts_add(settings, ARM_GC_THRESHOLD, "50");
    named_texts_add(settings, ARM_GC_FREEZE, "exit");
    named_texts_add(variables, "MALLOC_CONF", "narenas:1");
    const deployment tuned_malloc = {.base = &(arm){0},
                                     .spec = {.settings = settings},
                                     .freelists = true,
                                     .objects = "malloc",
                                     .library = LIBRARY,
                                     .variables = variables,
                                     .environment = (char *[]){"MALLOC_CONF=narenas:1", NULL}};
    g_autofree char *found = deployment_refute(&tuned_malloc, proof);
    if (fault == NULL ? found != NULL : found == NULL || strstr(found, fault) == NULL)
        fail_msg("wanted '%s', found '%s'", fault ? fault : "", found ? found : "");
}

#define EXPECT_AFTER(change, fault)                                                                \
    do {                                                                                           \
        testimony proof = good;                                                                    \
        change;                                                                                    \
        expect(&proof, fault);                                                                     \
    } while (0)

static void the_right_process_passes(void **state) {
    (void)state;
    expect(&good, NULL);
    EXPECT_AFTER(proof.small_blocks = proof.large_blocks = BLOCKS_UNKNOWN, NULL);
}

static void any_other_is_refuted(void **state) {
    (void)state;
    EXPECT_AFTER(g_strlcpy(proof.object_allocator, "pymalloc", 32), "objects come from pymalloc");
    EXPECT_AFTER(g_strlcpy(proof.malloc_library, TEST_DIR, 512), "malloc comes from");
    EXPECT_AFTER(proof.small_blocks = BLOCKS_DENIED, "does not serve");
    EXPECT_AFTER(proof.large_blocks = BLOCKS_DENIED, "does not serve");
    EXPECT_AFTER(proof.freelists_are_off = true, "freelists are off");
    EXPECT_AFTER(proof.malloc_blocks = BLOCKS_DENIED, "blocks that malloc returns");
    EXPECT_AFTER(proof.arenas_served = 1, "arenas come from");
    EXPECT_AFTER(proof.first_gc_threshold = 700, "gc.threshold did not reach");
    EXPECT_AFTER(proof.gc_threshold = 9, "threshold itself, to 9");
    EXPECT_AFTER(proof.gc_threshold = 0, "turns the collector off");
    EXPECT_AFTER(proof.will_freeze = false, "gc.freeze did not reach");
    EXPECT_AFTER(proof.tuning[0] = '\0', "MALLOC_CONF did not reach");
    EXPECT_AFTER(g_strlcat(proof.tuning, "MALLOC_ARENA_MAX=1\n", 64), "sets MALLOC_ARENA_MAX=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_right_process_passes),
                                       cmocka_unit_test(any_other_is_refuted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
