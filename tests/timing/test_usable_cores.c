/* CPU quotas, on copies of the kernel's files as its documentation gives them. */
#include "support/usable_cores.h"
#include "unit.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <math.h>

static void put(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void reads_the_unified_hierarchy(void **state) {
    (void)state;
    put("v2/proc/self/cgroup", "0::/pod/job\n");
    put("v2/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    put("v2/sys/fs/cgroup/pod/cpu.max", "max 100000\n");
    assert_true(isinf(cgroup_least("v2", "cpu", cgroup_cpu_quota)));
    put("v2/sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
    assert_true(cgroup_least("v2", "cpu", cgroup_cpu_quota) == 1.5);
}

/* In a container the group's own files are at the top, though its path is the host's. */
static void reads_the_first_version(void **state) {
    (void)state;
    put("v1/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    put("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    put("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_true(isinf(cgroup_least("v1", "cpu", cgroup_cpu_quota)));
    put("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
    assert_true(cgroup_least("v1", "cpu", cgroup_cpu_quota) == 2);
    assert_true(isinf(cgroup_least("v1", "memory", cgroup_cpu_quota)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_unified_hierarchy),
        cmocka_unit_test(reads_the_first_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
