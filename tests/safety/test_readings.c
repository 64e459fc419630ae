/* Readings of /proc that a test cannot bring about without changing the machine. */
#include "process_reading.h"
#include "scratch.h"
#include "unit.h"

static void put(const char *folder, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void reserved_huge_pages_count(G_GNUC_UNUSED void **state) {
    g_autoptr(scratch_folder) folder = scratch_folder_new(NULL);
    put(folder, "status",
        "Name:\ta\nState:\tS\nVmSize:\t9000 kB\nRssAnon:\t100 kB\nHugetlbPages:\t6144 kB\n");
    put(folder, "smaps_rollup",
        "Rss: 100 kB\nPss: 100 kB\nAnonymous: 100 kB\nShared_Hugetlb: 2048 kB\n"
        "Private_Hugetlb: 4096 kB\n");
    process_counters counters;
    process_pages pages;
    assert_true(process_read_counters(&folder, &counters));
    assert_int_equal(process_resident_bytes(&counters), 6244 * 1024);
    assert_int_equal(process_read_pages(folder, &pages), PAGES_READ);
    assert_int_equal(pages.pss_bytes, 4196 * 1024);
    assert_int_equal(pages.shared_reserved_bytes, 2048 * 1024);
}

static void a_long_list_of_groups_hides_nothing(G_GNUC_UNUSED void **state) {
    g_autoptr(scratch_folder) folder = scratch_folder_new(NULL);
    g_autoptr(GString) status = g_string_new("Name:\tRssAnon: 1\nState:\tS\nGroups:\t");
    for (int i = 0; i < 65536; i++)
        g_string_append(status, "1000000000 ");
    put(folder, "status", g_string_append(status, "\nVmSize:\t900 kB\nRssAnon:\t100 kB\n")->str);
    process_counters counters;
    assert_true(process_read_counters(&folder, &counters));
    assert_int_equal(counters.anonymous_bytes, 100 * 1024);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reserved_huge_pages_count),
                                       cmocka_unit_test(a_long_list_of_groups_hides_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
