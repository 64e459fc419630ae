/* The one reader of the small texts in /proc and /sys. It allocates nothing and needs no linking,
 * so the processes that we measure can use it. */
#pragma once

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KERNEL_FILE_BYTES = 4096, KERNEL_LINE_BYTES = 1024 };

typedef struct kernel_file {
    /* With a newline before the first line too. */
    char text[KERNEL_FILE_BYTES];
} kernel_file;

/* Cuts long lines, since a list of groups can come before the figures and take any room. Returns 0,
 * with errno set, if nothing could be read. */
static inline size_t kernel_file_read(kernel_file *into, const char *folder, const char *name) {
    char *text = into->text;
    snprintf(text, KERNEL_FILE_BYTES, "%s/%s", folder, name);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    size_t kept = 1, column = 0;
    for (ssize_t room = 0, count = 0; fd >= 0 && count == room && kept + 1 < KERNEL_FILE_BYTES;) {
        room = (ssize_t)(KERNEL_FILE_BYTES - 1 - kept);
        const char *fresh = text + kept;
        count = read(fd, text + kept, (size_t)room);
        for (ssize_t i = 0; i < count; i++) {
            column = fresh[i] == '\n' ? 0 : column + 1;
            if (column < KERNEL_LINE_BYTES)
                text[kept++] = fresh[i];
        }
    }
    if (fd >= 0)
        close(fd);
    text[0] = '\n';
    text[kept] = '\0';
    return kept - 1;
}

/* What follows `label` at the start of a line, or NULL. */
static inline const char *kernel_file_after(const kernel_file *file, const char *label) {
    for (const char *at = file->text + 1; *at != '\0' && (at = strstr(at, label)) != NULL; at++)
        if (at[-1] == '\n')
            return at + strlen(label);
    return NULL;
}

/* The number there. NAN if there is none. */
static inline double kernel_file_value(const kernel_file *file, const char *label) {
    const char *text = kernel_file_after(file, label);
    char *end = NULL;
    long long number = text != NULL ? strtoll(text, &end, 10) : -1;
    return end != text && number >= 0 ? (double)number : NAN;
}

/* For a number in kB. 0 if there is none. */
static inline double kernel_file_bytes(const kernel_file *file, const char *label) {
    double kib = kernel_file_value(file, label);
    return isnan(kib) ? 0 : 1024 * kib;
}

static inline double kernel_file_number(const char *folder, const char *name, const char *label) {
    kernel_file file;
    kernel_file_read(&file, folder, name);
    return kernel_file_value(&file, label);
}
