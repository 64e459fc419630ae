#include "memory_usage.h"

#include <fcntl.h>
#include <link.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads two fields, each in KiB, from one of the kernel's files. */
static bool read_kib(const char *path, const char *const labels[2], double *const bytes[2]) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char text[16384];
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    for (size_t i = 0; i < 2; i++) {
        const char *line = strstr(text, labels[i]);
        if (line == NULL)
            return false;
        *bytes[i] = 1024.0 * (double)strtoull(line + strlen(labels[i]), NULL, 10);
    }
    return true;
}

bool memory_usage_estimate(memory_usage *usage) {
    usage->huge_page_bytes = NAN;
    return read_kib("/proc/self/status", (const char *[]){"\nVmRSS:", "\nVmHWM:"},
                    (double *[]){&usage->rss_bytes, &usage->peak_rss_bytes});
}

/* Some sandboxes have no smaps_rollup, and the estimate then stands. */
bool memory_usage_read(memory_usage *usage) {
    if (!memory_usage_estimate(usage))
        return false;
    (void)read_kib("/proc/self/smaps_rollup", (const char *[]){"\nRss:", "\nAnonHugePages:"},
                   (double *[]){&usage->rss_bytes, &usage->huge_page_bytes});
    return true;
}

double memory_usage_slack_bytes(void) {
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    return (double)(cpus * (cpus > 16 ? 2 * cpus : 32)) * getpagesize();
}

__attribute__((no_sanitize("address", "thread", "undefined"))) static int
touch_segments(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    size_t page = (size_t)getpagesize();
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R))
            continue;
        const volatile char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        for (size_t offset = 0; offset < segment->p_filesz; offset += page)
            (void)start[offset];
    }
    return 0;
}

__attribute__((noinline)) static void touch_stack(void) {
    char stack[1 << 17];
    explicit_bzero(stack, sizeof stack);
}

void memory_usage_prepare(void) {
    dl_iterate_phdr(touch_segments, NULL);
    touch_stack();
    /* Where this is refused, callers see a peak above the RSS and know not to trust it. */
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!write(file, "5", 1);
        close(file);
    }
}
