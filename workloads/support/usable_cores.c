#include "usable_cores.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FILE_BYTES = 4096 };

/* With a newline before the first line too. */
static void read_lines(const char *folder, const char *file, char text[FILE_BYTES]) {
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd >= 0 ? read(fd, text + 1, FILE_BYTES - 2) : 0;
    text[0] = '\n';
    text[1 + (length > 0 ? length : 0)] = '\0';
    if (fd >= 0)
        close(fd);
}

static double number_at(const char *text) {
    char *end;
    long long number = strtoll(text, &end, 10);
    return end > text && number >= 0 ? (double)number : NAN;
}

double kernel_file_number(const char *folder, const char *file, const char *label) {
    char text[FILE_BYTES], start[64];
    read_lines(folder, file, text);
    int length = snprintf(start, sizeof start, "\n%s", label);
    const char *line = strstr(text, start);
    return line != NULL ? number_at(line + length) : NAN;
}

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
    char text[FILE_BYTES], folder[PATH_MAX], *rest = text;
    read_lines(root, "proc/self/cgroup", text);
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
    char text[FILE_BYTES];
    read_lines(folder, "cpu.max", text);
    const char *period = strchr(text, ' ');
    return period != NULL ? number_at(text) / number_at(period) : NAN;
}

size_t usable_cores(void) {
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)fmax(1, fmin(cpus, cgroup_least("", "cpu", cgroup_cpu_quota)));
}
