/* What /proc says of one process. `folder` is its folder there, or one of its threads'. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The kernel's counters, which are cheap to read. */
typedef struct process_counters {
    pid_t parent;
    /* That of its main thread, or of another once that has exited. */
    char state;
    guint name_hash;
    bool ignores_children, is_another_users;
    /* Pages of files and of shared memory are `mapped`. Reserved huge pages are outside the
     * kernel's RSS and `peak_bytes`, but inside `anonymous_bytes`. */
    double size_bytes, anonymous_bytes, mapped_bytes, reserved_bytes, peak_bytes;
    /* The mapped pages that may be of its executable and libraries, and the rest. */
    double code_bytes, mapped_data_bytes;
} process_counters;

/* From a walk of its page tables, at some 15 ms a GiB. */
typedef struct process_pages {
    double anonymous_bytes, mapped_bytes, huge_bytes;
    /* The kernel divides no reserved page among its users, so the shared ones are not in PSS. */
    double pss_bytes, shared_reserved_bytes;
    /* The parts of its PSS that are for shared pages, for mapped ones, and for those of files. */
    double shared_pss_bytes, mapped_pss_bytes, file_pss_bytes;
    /* How much it would add by writing to every anonymous page that it shares. */
    double copyable_bytes;
} process_pages;

/* `*folder` moves to a living thread, since one that has exited shows no memory. False if the
 * process is gone. */
bool process_read_counters(char **folder, process_counters *into);

typedef enum { PAGES_READ, PAGES_FORBIDDEN, PAGES_GONE } pages_access;
pages_access process_read_pages(const char *folder, process_pages *into);

/* Its minor page faults so far; 0 if it is gone. */
double process_read_faults(const char *folder);
/* The first words of its command line, or NULL if it has none now. */
GStrv process_read_words(const char *folder);
/* Its AT_RANDOM, which tells one program that it has executed from the next. 0 if unknown. */
guint64 process_read_image(const char *folder);

static inline double process_resident_bytes(const process_counters *of) {
    return of->anonymous_bytes + of->mapped_bytes;
}
