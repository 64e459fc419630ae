#include "usable_cores.h"

#include "kernel_file.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool lists(const char *controllers, const char *wanted) {
    size_t length = strlen(wanted);
    for (const char *at = controllers; (at = strstr(at, wanted)) != NULL; at += length)
        if ((at == controllers || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

/* Each line of /proc/self/cgroup is ID:CONTROLLERS:PATH. A container may see its own group at the
 * top of the mount, which the walk upwards reaches. */
double cgroup_least(const char *root, const char *controller, cgroup_limit *limit) {
    kernel_file groups;
    kernel_file_read(&groups, root, "proc/self/cgroup");
    char folder[PATH_MAX], *rest = groups.text;
    double least = INFINITY;
    for (char *path; (path = strsep(&rest, "\n")) != NULL;) {
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        bool unified = path != NULL && *controllers == '\0';
        if (path == NULL || (!unified && !lists(controllers, controller)))
            continue;
        int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, controllers);
        snprintf(folder + top, sizeof folder - (size_t)top, "%s/", path);
        for (char *slash; (slash = strrchr(folder + top, '/')) != NULL;) {
            *slash = '\0';
            least = fmin(least, limit(folder, unified));
        }
    }
    return least;
}

double cgroup_cpu_quota(const char *folder, bool unified) {
    if (!unified)
        return kernel_file_number(folder, "cpu.cfs_quota_us", "") /
               kernel_file_number(folder, "cpu.cfs_period_us", "");
    kernel_file limit;
    kernel_file_read(&limit, folder, "cpu.max");
    const char *period = strchr(limit.text, ' ');
    return period != NULL ? kernel_file_value(&limit, "") / (double)strtoll(period, NULL, 10) : NAN;
}

size_t usable_cores(void) {
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)fmax(1, fmin(cpus, cgroup_least("", "cpu", cgroup_cpu_quota)));
}
