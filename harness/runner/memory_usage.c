#include "memory_usage.h"

#include "support/kernel_file.h"

#include <fcntl.h>
#include <link.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The kernel keeps reserved huge pages out of RSS, and keeps no peak of them. */
static double most_reserved_bytes;

bool memory_usage_estimate(memory_usage *usage) {
    kernel_file status;
    kernel_file_read(&status, "/proc/self", "status");
    double reserved = kernel_file_bytes(&status, "HugetlbPages:");
    most_reserved_bytes = fmax(most_reserved_bytes, reserved);
    usage->huge_page_bytes = NAN;
    usage->rss_bytes = kernel_file_bytes(&status, "VmRSS:") + reserved;
    usage->peak_rss_bytes = kernel_file_bytes(&status, "VmHWM:") + most_reserved_bytes;
    return usage->rss_bytes > 0;
}

/* Some sandboxes have no smaps_rollup, and the estimate then stands. */
bool memory_usage_read(memory_usage *usage) {
    kernel_file pages;
    if (!memory_usage_estimate(usage))
        return false;
    if (kernel_file_read(&pages, "/proc/self", "smaps_rollup") == 0)
        return true;
    double reserved = kernel_file_bytes(&pages, "Private_Hugetlb:") +
                      kernel_file_bytes(&pages, "Shared_Hugetlb:");
    usage->rss_bytes = kernel_file_bytes(&pages, "Rss:") + reserved;
    usage->huge_page_bytes = kernel_file_bytes(&pages, "AnonHugePages:") + reserved;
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
    most_reserved_bytes = 0;
    /* Where this is refused, callers see a peak above the RSS and know not to trust it. */
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!write(file, "5", 1);
        close(file);
    }
}
