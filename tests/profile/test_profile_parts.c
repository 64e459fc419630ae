/* The readers of perf and strace, on excerpts of their real output, and what is made of stacks. */
#include "flame_graph.h"
#include "perf_output.h"
#include "strace_output.h"
#include "unit.h"

#include <math.h>
#include <string.h>

static char *read_sample(const char *name) {
    g_autofree char *path = g_build_filename(TEST_DIR, name, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/* Its five samples are in pymalloc, in the collector, in a page fault, in a jemalloc without
 * symbols, and in the runner's talk with perf. */
static void reads_stacks(void **state) {
    (void)state;
    g_autofree char *text = read_sample("perf-6.1.script");
    g_autoptr(call_node) root = call_tree_new();
    stack_quality quality = {0};
    perf_read_stacks(text, NULL, root, &quality);
    assert_int_equal(root->total, 4);
    assert_int_equal(quality.lost, 7);
    assert_int_equal(quality.with_source, 4);
    assert_true(quality.period_ns == 2004008);

    guint64 parts[PART_COUNT] = {0};
    const guint64 expected[PART_COUNT] = {
        [PART_ALLOCATOR] = 2, [PART_COLLECTOR] = 1, [PART_KERNEL] = 1};
    call_tree_parts(root, parts);
    assert_memory_equal(parts, expected, sizeof parts);

    g_autofree char *folded = call_tree_folded(root);
    assert_non_null(strstr(folded, "\nrun_cycles;wl_gc_poll;oc_gc_poll;oc_gc_run_scheduled;"
                                   "oc_gc_collect;oc_gc_collect;count_outside_references 1\n"));
    assert_true(g_str_has_suffix(folded, ";oc_memory_alloc;[libjemalloc.so.2] 1\n"));
    assert_null(strstr(folded, "sample_run"));

    json_object *stored = call_tree_to_json(root);
    g_autoptr(call_node) again = call_tree_new();
    call_tree_read(again, stored);
    json_object_put(stored);
    g_autofree char *folded_again = call_tree_folded(again);
    assert_string_equal(folded_again, folded);
    guint64 parts_again[PART_COUNT] = {0};
    call_tree_parts(again, parts_again);
    assert_memory_equal(parts_again, expected, sizeof parts);
    assert_int_equal(again->total, 4);
}

static void attributes_frames(void **state) {
    (void)state;
    static const struct {
        stack_frame frame;
        profile_part caller, expected;
    } cases[] = {
        {{"alloc", "", "/impl/objbench/allocators/glibc.c:9"}, PART_CORE, PART_ALLOCATOR},
        {{"oc_decref", "", "/workloads/objbench/impl/src/a.c:1"}, PART_WORKLOAD, PART_CORE},
        {{"oc_decref", "", "b/../impl/src/a.c:1"}, PART_COLLECTOR, PART_COLLECTOR},
        {{"free", "/lib/libc.so.6", ""}, PART_COLLECTOR, PART_ALLOCATOR},
        {{"memset", "/lib/libc.so.6", ""}, PART_CORE, PART_CORE},
        {{"memset", "/lib/libc.so.6", ""}, PART_ALLOCATOR, PART_ALLOCATOR},
        {{"memset", "/lib/libc.so.6", ""}, PART_UNKNOWN, PART_UNKNOWN},
        {{"operator delete[]", "/lib/libmimalloc.so.2.0", ""}, PART_CORE, PART_ALLOCATOR},
        {{"grab", "/opt/libmine.so.1", ""}, PART_CORE, PART_ALLOCATOR},
        {{"tuple_alloc", "", "/src/Objects/tupleobject.c:50"}, PART_WORKLOAD, PART_CORE},
        {{"arena_map_get", "", "/src/Objects/obmalloc.c:7"}, PART_CORE, PART_ALLOCATOR},
        {{"[unknown]", "/bin/python3.14", ""}, PART_WORKLOAD, PART_CORE},
        {{"_PyGC_Collect", "/bin/python3.14", ""}, PART_CORE, PART_COLLECTOR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(part_name(frame_part(&cases[i].frame, cases[i].caller, "libmine.so.1")),
                            part_name(cases[i].expected));
}

static void add_stack(call_node *root, const char *inner, const char *middle, const char *outer) {
    const stack_frame frames[] = {{inner, "", ""}, {middle, "", ""}, {outer, "", ""}};
    call_tree_add(root, frames, G_N_ELEMENTS(frames), PART_WORKLOAD, NULL);
}

static void counts_recursion_once(void **state) {
    (void)state;
    g_autoptr(call_node) root = call_tree_new();
    add_stack(root, "walk", "walk", "run");
    add_stack(root, "walk", "walk.cold", "run");
    add_stack(root, "leaf", "walk", "run");
    g_autoptr(GArray) costs = call_tree_functions(root);
    const function_cost *top = &g_array_index(costs, function_cost, 0);
    assert_string_equal(top->name, "walk");
    assert_int_equal(top->self, 2);
    assert_int_equal(top->total, 3);
}

static void draws_widths_and_changes(void **state) {
    (void)state;
    g_autoptr(call_node) root = call_tree_new(), baseline = call_tree_new();
    add_stack(root, "less<a&b>", "walk", "run");
    for (int i = 0; i < 3; i++)
        add_stack(root, "most", "walk", "run");
    add_stack(baseline, "most", "walk", "run");
    g_autofree char *svg =
        flame_graph_svg("<title>", (flame_tree){root, 10}, &(flame_tree){baseline, 60}, "");
    assert_true(g_regex_match_simple("most: 75.0% .* 30.0 ns .* against 60.0 ns</title>"
                                     "<rect x=\"300\" y=\"\\d+\" width=\"900\"",
                                     svg, 0, 0));
    assert_non_null(strstr(svg, "less&lt;a&amp;b&gt;: 25.0%"));
    assert_non_null(strstr(svg, "&lt;title&gt;"));
}

static void reads_counters(void **state) {
    (void)state;
    const char *text = "# started on Fri\n\n"
                       "<not supported>;;cycles;0;100.00;;\n"
                       "1200;;instructions:u;5000;100.00;;\n"
                       "40;;cpu_core/branch-misses/u;30;75.00;;\n"
                       "16;;cpu_atom/branch-misses/u;10;25.00;;\n";
    assert_true(isnan(perf_read_count(text, "cycles")));
    assert_true(isnan(perf_read_count(text, "branch")));
    assert_true(perf_read_count(text, "instructions") == 1200);
    /* 30 on the one kind of core and 4 on the other, each scaled up to the whole run. */
    assert_true(perf_read_count(text, "branch-misses") == 34);
}

/* The log has calls before, between and after two regions, and calls that threads interrupt. */
static void counts_system_calls_in_the_region(void **state) {
    (void)state;
    g_autofree char *log = read_sample("strace-6.1.log");
    guint64 counts[MEMORY_CALL_COUNT];
    const guint64 expected[MEMORY_CALL_COUNT] = {4, 3, 0, 0, 3, 0};
    assert_true(strace_count_calls(log, counts));
    assert_memory_equal(counts, expected, sizeof counts);
    assert_false(strace_count_calls("7 brk(NULL) = 0x1000\n", counts));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_stacks),
        cmocka_unit_test(attributes_frames),
        cmocka_unit_test(counts_recursion_once),
        cmocka_unit_test(draws_widths_and_changes),
        cmocka_unit_test(reads_counters),
        cmocka_unit_test(counts_system_calls_in_the_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
