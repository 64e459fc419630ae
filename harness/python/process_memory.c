#include "process_memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char text[16384];

static uint64_t bytes_after(const char *lines, const char *label) {
    const char *line = strstr(lines, label);
    return line == NULL ? 0 : 1024 * strtoull(line + strlen(label), NULL, 10);
}

static uint64_t written_file_bytes(void) {
    int file = open("/proc/self/smaps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    uint64_t total = 0;
    unsigned long inode = 0;
    size_t kept = 0;
    for (ssize_t count; (count = read(file, text + kept, sizeof text - 1 - kept)) > 0;) {
        text[kept + (size_t)count] = '\0';
        char *line = text;
        for (char *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
            *end = '\0';
            if (sscanf(line, "%*x-%*x %*s %*x %*s %lu", &inode) != 1 && inode != 0)
                total += bytes_after(line, "Anonymous:");
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    close(file);
    return total;
}

process_memory process_memory_read(bool exact) {
    static uint64_t written_bytes, file_bytes_then;
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (process_memory){0};
    ssize_t count = read(file, text, sizeof text - 1);
    close(file);
    text[count > 0 ? count : 0] = '\0';
    process_memory now = {.peak_bytes = bytes_after(text, "\nVmHWM:"),
                          .resident_bytes = bytes_after(text, "\nVmRSS:"),
                          .anonymous_bytes = bytes_after(text, "\nRssAnon:"),
                          .file_bytes = bytes_after(text, "\nRssFile:")};
    if (exact || now.file_bytes > file_bytes_then + file_bytes_then / 8) {
        written_bytes = written_file_bytes();
        file_bytes_then = now.file_bytes;
    }
    uint64_t moved = written_bytes < now.anonymous_bytes ? written_bytes : now.anonymous_bytes;
    now.anonymous_bytes -= moved;
    now.file_bytes += moved;
    return now;
}
